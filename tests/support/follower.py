"""What a follower can see of the bot from outside, and whether its verdict agrees."""

import json
from collections import Counter
from itertools import islice
from typing import NamedTuple

import renderer
from engines.network import records
from engines.network.network import POSTS
from engines.network.views import dig
from support.boards import mentioning
from support.says import says
from support.spells import HIDDEN

LOOK_EVERY = 1200  # seconds, at the least
LOOKS_TO_ATTENTION = 5  # at which a grievance still stands
LOOKS_TO_ALARM = 12
UNANSWERED_TURNS = 5
TIMES_POSTED = 3
UNSEEN = "the account cannot be seen"
PLEAS = ("board.needs_a_human", "board.your_finish")


def undrawn_picture(view, *_, **__):
    """Stand in for the picture, which is slow to draw, with the facts that it shows."""
    shown = json.dumps([view.board, view.turn, view.grid, view.status]).encode()
    return renderer.Picture(shown, 1, 1, renderer.describe(view))


class BoardPost(NamedTuple):
    uri: str
    at: tuple  # the board and the turn
    grid: list
    is_ending: bool
    asks_for_a_human: bool


class Follower:
    """Reads the bot's feed, and never its database."""

    def __init__(self, spells):
        self.spells, self.network = spells, spells.network
        self.boards = []
        self.unanswered_turns = self.unanswered_mentions = 0
        self.looks = Counter()  # by grievance
        self._posts_read = self._mentions_made = 0

    def read_the_feed(self):
        for post in islice(self.spells.published.values(), self._posts_read, None):
            self._posts_read += 1
            record = post["value"]
            parent = dig(record, "reply", "parent", "uri")
            if parent and self.spells.did not in parent:
                self.unanswered_turns = 0
                if parent == dig(record, "reply", "root", "uri"):
                    self.unanswered_mentions = 0
            elif not parent and renderer.grid_in(records.alt_of(record)):
                self._read_board(post["uri"], record)

    def _read_board(self, uri, record):
        board, turn, grid, status = json.loads(self.network.picture(record))
        is_repeat = bool(self.boards) and self.boards[-1].at == (board, turn)
        asks = is_repeat and any(says(record["text"], plea) for plea in PLEAS)
        self.boards.append(BoardPost(uri, (board, turn), grid, status != "playing", asks))
        self.unanswered_turns += bool(turn) and not is_repeat

    def mention_the_bot(self):
        """Ask for help away from the board, which only a notification can bring to the bot."""
        self._mentions_made += 1
        self.unanswered_mentions += 1
        did = self.network.register(f"passerby{self._mentions_made}.test")
        record = records.post_record("", [], self.network.now())
        record |= mentioning(self.spells.did, "minesweeper.test", "help")
        self.network.xrpc_create_record(did, {"collection": POSTS, "record": record})

    def grievances(self):
        last = [post.at for post in self.boards[-TIMES_POSTED - 1 :] if not post.asks_for_a_human]
        found = {
            UNSEEN: self.spells.kind == HIDDEN,
            "the same turn keeps being posted": last and last.count(last[-1]) >= TIMES_POSTED,
            "nobody is answered": self.unanswered_turns >= UNANSWERED_TURNS,
            "mentions go unanswered": self.spells.kind
            and self.unanswered_mentions > UNANSWERED_TURNS,
        }
        standing = [grievance for grievance, stands in found.items() if stands]
        self.looks = Counter({grievance: self.looks[grievance] for grievance in standing})
        return standing
