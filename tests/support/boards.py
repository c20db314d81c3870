"""Boards with a known layout, and short ways to play and read them."""

import json
import re
from contextlib import redirect_stdout
from datetime import datetime
from io import StringIO
from random import Random
from zoneinfo import ZoneInfo

import httpx

from bluesky import PublicView
from bot.bot import view_of
from engines.network import records
from engines.network.network import POSTS, Ref
from engines.network.records import alt_of
from engines.position import Cell
from game import Board
from play import saving
from play.caution import Conduct
from play.replies import Reply
from play.rules import Rules
from play.state import State
from play.turn import plan_turn
from renderer import grid_in
from sandbox.embedded import URL
from service.commands import reset_and_restore
from service.commands.report import gather

# `*` is a mine, `o` starts open, `.` is hidden and safe. The numbers prove that B4 and D4 are
# mines and that A4, C4 and E4 are safe. Opening E7 floods 18 cells.
STANDARD = """
    ooo...*.*
    ooo*...*.
    ooo......
    ooo*.....
    ooo......
"""


REGULAR = Conduct(calls=Rules().learner_moves, sound_calls=Rules().learner_moves)


def pacific(*moment):
    return datetime(*moment, tzinfo=ZoneInfo("America/Los_Angeles")).timestamp()


TUESDAY = pacific(2026, 6, 2, 9)


def cells(names):
    return {Cell.named(name) for name in names.split()}


def board_from(picture=STANDARD):
    rows = picture.split()
    marked = {
        mark: [Cell(r, c) for r, row in enumerate(rows) for c, at in enumerate(row) if at == mark]
        for mark in "*o"
    }
    board = Board(len(rows), len(rows[0]), frozenset(marked["*"]))
    board.open(*marked["o"])
    return board


class Table:
    """The planner alone, with the state saved and loaded again between any two turns."""

    def __init__(self, picture=STANDARD, seed=1, **rules):
        self.state = State(board_from(picture))
        board = self.state.board
        self.rules = Rules(board.rows, board.cols, len(board.mines), **rules)
        self.rng = Random(seed)
        self.awards = []

    @property
    def board(self):
        return self.state.board

    def play(self, *lines):
        """Each line is "player: text", or "player@turn: text" for a reply to an earlier post."""
        replies = []
        for at, line in enumerate(lines):
            player, turn, text = re.fullmatch(r"(?s)(\w+)(?:@(\d+))?: (.*)", line).groups()
            replies.append(Reply(f"r{at}", player, text, int(turn or self.state.turn)))
        regulars = dict.fromkeys((reply.player for reply in replies), REGULAR)
        outcome = plan_turn(self.state, replies, self.rules, self.rng, 0, regulars)
        self.state = saving.load_state(saving.dump_state(outcome.state))
        self.awards += outcome.awards
        return outcome.report


def played(report):
    return [str(play.cell) for play in report.plays]


def causes(report, player):
    return [refusal.fate.value for refusal in report.receipts[player].refusals]


def rig(world, picture=STANDARD, *, learners=False):
    """Open a board in this world, and swap in a known layout. Unless `learners`, nobody is one."""
    world.next_post()
    db, (state, rules, deadline) = world.bot.db, world.saved
    state.board = board_from(picture)
    size = {"rows": state.board.rows, "cols": state.board.cols, "mines": len(state.board.mines)}
    off = {} if learners else {"learner_moves": 0}
    db._run("UPDATE boards SET rules = json_patch(rules, ?)", json.dumps(size | off))
    db.save_board(saving.dump_state(state), saving.dump_rules(rules), 0, deadline)
    view = json.dumps(view_of(state, rules).dump())
    db._run("UPDATE turns SET view = ? WHERE board = ?", view, state.number)
    return world


def board_posts(posted):
    return [record for record in posted if grid_in(alt_of(record))]


def texts(world):
    return [post["value"]["text"] for post in world.bot_posts()]


def boards_posted(world):
    return board_posts(post["value"] for post in world.bot_posts())


def last_turn(world):
    """The saved row of the latest turn: `chooser`, `voters` and so on."""
    return world.bot.db.turns(world.saved.state.number)[-1]


def opened(world):
    """The cells that the latest turn played."""
    return json.loads(last_turn(world).view)["played"]


def turn(world, **said):
    """Play a turn with no poll in it, and return what each player was told."""
    uris = {name: world.say(name, text) for name, text in said.items()}
    world.next_post()
    return {name: " | ".join(answers_to(world, uri)) for name, uri in uris.items()}


def ask(world, name, text, parent=None):
    """Reply, and return the answers that come within two polls."""
    uri = world.say(name, text, parent)
    world.poll()
    world.poll()
    return answers_to(world, uri)


def reported(world):
    """The operator's report, checked against this world's network."""
    appview = PublicView(URL, transport=world.network)
    return gather(world.bot.db, world.bot.settings, appview, world.clock.time)


def newest(world):
    """The URI of the bot's latest post."""
    return world.bot_posts()[-1]["uri"]


def delete(world, uri):
    """Delete a post, as its author would."""
    world.network.delete(uri)


def block(world, did):
    """Block an account, as the operator would."""
    record = {"collection": "app.bsky.graph.block", "record": {"subject": did}}
    world.network.xrpc_create_record(world.did, record)


def write(world, name, record, collection=POSTS, **address):
    """Create a record in a player's account, through the network's own API. Returns its URI."""
    world.network.register(f"{name}.test")
    with httpx.Client(base_url=f"{URL}/xrpc/", transport=world.network) as http:
        login = {"identifier": f"{name}.test", "password": ""}
        token = http.post("com.atproto.server.createSession", json=login).json()["accessJwt"]
        return http.post(
            "com.atproto.repo.createRecord",
            json={"collection": collection, "record": record, **address},
            headers={"authorization": f"Bearer {token}"},
        ).json()["uri"]


def mentioning(did, handle, text):
    """The text and facets of a post that starts with a mention."""
    index = {"byteStart": 0, "byteEnd": len(f"@{handle}".encode())}
    features = [{"$type": "app.bsky.richtext.facet#mention", "did": did}]
    return {"text": f"@{handle} {text}", "facets": [{"index": index, "features": features}]}


def post_elsewhere(world, name, text, *, slow_by=0, quoting=None, handle="minesweeper.test"):
    """Quote a post, or else mention the bot, and return the answers that come within two polls."""
    record = records.post_record(text, [], world.clock.time - slow_by)
    if quoting:
        record = records.with_quote(record, Ref(quoting, world.network.posts[quoting]["cid"]))
    else:
        record |= mentioning(world.did, handle, text)
    uri = write(world, name, record)
    world.poll()
    world.poll()
    return answers_to(world, uri)


def answers_to(world, uri):
    return [
        post["value"]["text"]
        for post in world.bot_posts()
        if post["value"].get("reply", {}).get("parent", {}).get("uri") == uri
    ]


def facets_of(record):
    """Each facet as its kind, the text that it covers, and its target."""
    found = []
    for facet in record.get("facets", []):
        covered = record["text"].encode()[facet["index"]["byteStart"] : facet["index"]["byteEnd"]]
        feature = dict(facet["features"][0])
        found.append((feature.pop("$type").partition("#")[2], covered.decode(), *feature.values()))
    return found


def votes(world):
    """The cell that the latest turn played, and how many players had a move in it."""
    return (*opened(world), last_turn(world).voters)


def restore(world, backup):
    """Stop the bot, put a backup in place as the operator would, and start it again."""
    world.bot.db.close()
    with redirect_stdout(StringIO()):
        reset_and_restore.restore(world.bot.db.path, backup)
    world.restart()
