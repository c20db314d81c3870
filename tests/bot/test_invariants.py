"""Properties of whole games, with twin worlds that differ only in what must not show."""

import logging
import tempfile
from itertools import combinations
from pathlib import Path
from random import Random

from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from bot.posts.richtext import graphemes
from engines.network.records import alt_of
from faults import MODES
from sandbox.world import World
from support.audit import scores_that_do_not_add_up
from support.boards import TUESDAY, facets_of
from support.twins import another_layout, set_layout

# Shrinking a whole game takes minutes, and a deploy would wait for it.
UNSHRUNK = settings(phases=[Phase.generate])
VERBS = (
    "{}",
    "{}",
    "{}",
    "flag {}",
    "flag {}",
    "unflag {}",
    "check {}",
    "cancel {}",
    "stats",
    "{} or A1",
)
REPLIES = st.lists(
    st.tuples(st.integers(0, 4), st.sampled_from(VERBS), st.integers(0, 999)), max_size=6
)


def say_all(world, replies):
    """Mostly safe cells, so that boards last. It is the test that peeks, not the bot."""
    board = world.saved.state.board
    hidden = board.position().hidden()
    safe = [cell for cell in hidden if cell not in board.mines] or hidden
    said = []
    for player, verb, pick in replies:
        choices = safe if verb == "{}" and pick % 8 else [*hidden, board.shape.cells[0]]
        said.append((f"p{player}", verb.format(choices[pick % len(choices)])))
        world.say(*said[-1])
    return said


class Lines(logging.Handler):
    def __init__(self):
        super().__init__()
        self.lines = []

    def emit(self, record):
        self.lines.append(record.getMessage())


@settings(UNSHRUNK, max_examples=25)
@given(st.integers(0, 999), st.booleans(), st.lists(REPLIES, min_size=1, max_size=4))
def test_two_layouts_with_one_public_history_give_identical_output(seed, knockout, turns):
    logger, script, outputs, layout = logging.getLogger("minesweeper"), [], [], None
    logger.setLevel(logging.INFO)
    with tempfile.TemporaryDirectory() as home:
        for twin in "ab":
            world = World(
                Path(home, twin), {"KNOCKOUT": str(knockout), "MILESTONES": "3"}, TUESDAY, seed
            )
            world.next_post()
            if layout:
                set_layout(world, layout)
            logger.addHandler(log := Lines())
            for number, replies in enumerate(turns):
                if twin == "a":
                    script.append(say_all(world, replies))
                elif number < len(outputs):
                    for line in script[number]:
                        world.say(*line)
                else:
                    break
                world.next_post()
                output = (world.bot_posts(), dict(world.network.blobs), list(log.lines))
                if twin == "b":
                    assert output == outputs[number]  # a right flag in one is wrong in the other
                elif world.saved.state.playing:
                    outputs.append(output)
                    layout = another_layout(world.saved.state.board, Random(seed))
                else:
                    break
            logger.removeHandler(log)
            world.bot.db.close()


class Games(RuleBasedStateMachine):
    """`twin` gets the same moves as `world`, but none of the marks and none of the restarts."""

    @initialize(mode=st.sampled_from(MODES), seed=st.integers(0, 999))
    def start(self, mode, seed):
        self.home = tempfile.TemporaryDirectory()
        given = {**mode, "TIERS": "6x6:6 7x7:9", "MILESTONES": "3 9"}
        self.world, self.twin = (World(Path(self.home.name, n), given, TUESDAY, seed) for n in "ab")
        self.turn([])

    @rule(replies=REPLIES)
    def turn(self, replies):
        if self.world.bot.db.latest_board() and self.world.saved.state.playing:
            for name, text in say_all(self.world, replies):
                if not text.startswith(("unflag", "check")):
                    # To flag one's own move is to take it back, and that much the twin must do.
                    self.twin.say(name, text.replace("flag", "cancel"))
        self.world.next_post()
        self.twin.next_post()

    @rule()
    def restart(self):
        self.world.restart()

    @invariant()
    def totals_equal_their_recorded_causes(self):
        assert scores_that_do_not_add_up(self.world.bot.db) == []

    @invariant()
    def posts_are_within_the_limits(self):
        assert not self.world.bot.trouble
        for record in (post["value"] for post in self.world.bot_posts()):
            assert graphemes(record["text"]) <= 300 and len(alt_of(record)) <= 2000
            assert ("tag", "#Minesweeper", "Minesweeper") in facets_of(record)
            ranges = [range(*facet["index"].values()) for facet in record["facets"]]
            assert not any(set(a) & set(b) for a, b in combinations(ranges, 2))

    @invariant()
    def warnings_and_play_are_the_same_whatever_is_flagged(self):
        ours, theirs = self.world.saved.state, self.twin.saved.state
        assert ours.posted() == theirs.posted() and ours.move_scores == theirs.move_scores

    def teardown(self):
        if hasattr(self, "home"):
            self.world.bot.db.close()
            self.twin.bot.db.close()
            self.home.cleanup()


TestGames = Games.TestCase
TestGames.settings = settings(UNSHRUNK, max_examples=20, stateful_step_count=25)
