"""Mine behaviours through the real tick, with a restart after every post."""

import json
import re
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import config
import solver
from engines.network.records import alt_of
from engines.position import DIGITS, Cell, Position
from game import BEHAVIORS, MineBehavior, Status
from renderer import View, describe, grid_in
from sandbox.crowd import Crowd
from sandbox.world import World
from support.boards import TUESDAY, boards_posted, last_turn, rig, texts
from support.says import says

IN_THE_PUBLISHED_NAMES = """
from game import MineBehavior


class Beacons(MineBehavior):
    lit = ()

    def on_post_action(self, board, game, action):
        for r, c in self.lit:
            board.grid[r][c].is_flagged = False
        dark = [
            (r, c)
            for r in range(board.config.rows)
            for c in range(board.config.cols)
            if board.grid[r][c].is_mine
            and not board.grid[r][c].is_revealed
            and not board.grid[r][c].is_flagged
        ]
        self.lit = set(self._rng.sample(dark, max(1, int(len(dark) * self.telegraph_fraction))))
        for r, c in self.lit:
            board.grid[r][c].is_flagged = True
"""
DOCUMENTED = re.findall(
    r"```python\n(.*?)```", (config.CODE / "docs/behaviours.md").read_text(), re.S
)


@pytest.fixture
def world_with(make_world, tmp_path, monkeypatch):
    """A world whose behaviour is the class in this source, saved in its home as play.py."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def make(source, **settings):
        (tmp_path / "world0").mkdir()
        (tmp_path / "world0/play.py").write_text(source)
        name = re.search(r"class (\w+)", source)[1]
        return make_world(MINE_BEHAVIOR=f"play:{name}", **settings)

    return make


def live_alt(world):
    return alt_of(boards_posted(world)[-1])


def fault(world):
    return world.bot.db.meta.behavior_fault


def safe_cells(board):
    return [cell for cell in board.position().hidden() if cell not in board.mines]


def play_safely(world):
    """Play one safe cell, or open the first board, and restart."""
    if world.bot.db.latest_board():
        world.say("ann", str(safe_cells(world.saved.state.board)[0]))
    world.next_post()
    world.restart()
    return world.saved.state


def check_the_live_post_is_true(world):
    state, rules, _ = world.saved
    board, grid = state.board, grid_in(live_alt(world))
    assert len(board.mines) == rules.mines
    for cell in board.shape.cells:
        shown, beside = grid[cell.row][cell.col], board.shape.beside(cell)
        if shown in DIGITS:
            assert cell not in board.mines
            assert int(shown) == len(board.mines.intersection(beside))
        if shown == "0":
            assert not any(map(board.is_hidden, beside))
        if shown in "!*":
            assert cell in board.mines
    if state.playing:
        analysis = solver.analyse(Position.from_grid(grid, rules.mines, board.warned))
        assert board.mines.isdisjoint(analysis.safe)
        assert all(analysis.risk(cell) < 1 for cell in safe_cells(board))


def test_a_class_in_the_published_names_warns_of_8_of_40_mines_a_turn(world_with):
    world = world_with(IN_THE_PUBLISHED_NAMES, TIERS="16x16:40")
    shown = set()
    for _ in range(6):
        board = play_safely(world).board
        assert "".join(grid_in(live_alt(world))).count("!") == 8
        check_the_live_post_is_true(world)
        shown.add(board.warnings)
        world.say("bob", f"flag {min(board.mines - board.pennants)}")
    assert len(shown) == 6 and board.pennants and not fault(world)


def test_the_documented_class_that_warns_keeps_its_count_and_gives_its_rule(world_with):
    world = world_with(DOCUMENTED[0], TIERS="16x16:50")
    warned = [len(play_safely(world).board.warnings) for _ in range(12)]
    assert set(warned) == {0, 1} and (1, 1) not in pairwise(warned)
    assert "After three slow turns in a row, one mine shows itself." in texts(world)[0]


def test_the_documented_class_in_the_published_names_moves_a_mine_each_turn(world_with):
    world = world_with(DOCUMENTED[1], TIERS="16x16:50")
    layouts = []
    for _ in range(6):
        layouts.append(play_safely(world).board.mines)
        check_the_live_post_is_true(world)
    assert [len(old - new) for old, new in pairwise(layouts)] == [1] * 5


def an_open_cell(board):
    return next(cell for cell in board.shape.cells if not board.is_hidden(cell))


def alter_a_number(self, board):
    board.symbols = board.symbols.replace("0", "1", 1)


def hide_a_cell(self, board):
    board.symbols = board.symbols.replace("0", "?", 1)


def lose_a_mine(self, board):
    board.mines -= {min(board.mines)}
    board.recompute_adjacency()


def add_a_mine(self, board):
    board.mines |= {safe_cells(board)[0]}
    board.recompute_adjacency()


def bury_a_mine(self, board):
    board.mines = board.mines - {min(board.mines - board.warned)} | {an_open_cell(board)}
    board.recompute_adjacency()


def push_a_mine_off(self, board):
    board.mines = board.mines - {min(board.mines)} | {(-1, 0)}


def warn_falsely(self, board):
    row, col = safe_cells(board)[0]
    board.grid[row][col].is_flagged = True


def spend_a_hidden_mine(self, board):
    board.spent |= {min(board.mines)}


def flag_a_mine(self, board):
    board.pennants.add(min(board.mines))


def grow(self, board):
    board.rows += 1


def tell_the_layout(self, board):
    raise RuntimeError(f"mines at {' '.join(map(str, board.mines))}")


def leave(self, board):
    sys.exit()


def keep_a_defaultdict(self, board):
    self.kept = defaultdict(int)


def keep_a_loop(self, board):
    self.kept = []
    self.kept.append(self.kept)


def warn_truly(self, board):
    board.warn([max(board.mines)])


def move_a_mine(self, board):
    board.move_mine(min(board.mines), safe_cells(board)[-1])
    board.recompute_adjacency()


# What a hook may do in one call, and the cause that is named for it.
DEEDS = {
    alter_a_number: "a wrong number",
    hide_a_cell: "hid a cell",
    lose_a_mine: "left 49 mines on a board of 50",
    add_a_mine: "left 51 mines on a board of 50",
    bury_a_mine: "a mine under an open cell",
    push_a_mine_off: "a mine off the board",
    warn_falsely: "a false warning",
    spend_a_hidden_mine: "which mines are spent",
    flag_a_mine: "the players' flags",
    grow: "the board's shape",
    tell_the_layout: "raised RuntimeError",
    leave: "raised SystemExit",
    keep_a_defaultdict: "cannot keep a defaultdict",
    keep_a_loop: "cannot be stored",
    warn_truly: None,
    move_a_mine: None,
}


@settings(max_examples=8)
@example(deeds=list(DEEDS), knockout=False, seed=0)
@given(
    deeds=st.lists(st.sampled_from(list(DEEDS)), min_size=2, max_size=5),
    knockout=st.booleans(),
    seed=st.integers(0, 999),
)
def test_a_misbehaving_hook_is_named_and_never_spoils_a_board_or_stalls_a_turn(
    deeds, knockout, seed
):

    class Unruly(MineBehavior):
        def on_post_action(self, board, game, action):
            deeds[game.turn](self, board)

    chosen = {"MINE_BEHAVIOR": "unruly", "TIERS": "16x16:50", "KNOCKOUT": str(int(knockout))}
    with TemporaryDirectory() as home, patch.dict(BEHAVIORS, unruly=Unruly):
        world = World(Path(home), chosen, TUESDAY, seed)
        for turn, deed in enumerate(deeds):
            assert play_safely(world).turn == turn
            assert len(boards_posted(world)) == turn + 1
            check_the_live_post_is_true(world)
            if cause := DEEDS[deed]:
                assert "unruly" in fault(world) and cause in fault(world)
                assert not re.search(r"\b[A-P]\d+\b", fault(world))
        world.bot.db.close()


def test_a_counter_is_still_a_counter_after_a_restart(make_world, monkeypatch):

    class Tally(MineBehavior):
        def __init__(self):
            self.calls = Counter()

        def on_post_action(self, board, game, action):
            self.calls[game.turn] += 1

    monkeypatch.setitem(BEHAVIORS, "tally", Tally)
    world = make_world(MINE_BEHAVIOR="tally")
    for _ in range(3):
        state = play_safely(world)
    assert state.memory == {"calls": {0: 1, 1: 1, 2: 1}} and not fault(world)


@pytest.mark.parametrize("knockout", "01")
@pytest.mark.parametrize(
    ("end", "status"),
    [
        (lambda board: board.open(*safe_cells(board)), Status.WON),
        (lambda board: setattr(board, "status", Status.WON), Status.WON),
        (lambda board: board.open(Cell.named("A9")), Status.LOST),
        (lambda board: setattr(board, "status", Status.LOST), Status.LOST),
    ],
    ids=["opens the rest", "declares a win", "opens a mine", "declares a loss"],
)
def test_bets_are_paid_when_a_behaviour_ends_the_board(
    make_world, monkeypatch, end, status, knockout
):

    class Ending(MineBehavior):
        def on_post_action(self, board, game, action):
            if game.turn:
                end(board)

    monkeypatch.setitem(BEHAVIORS, "ending", Ending)
    world = rig(make_world(MINE_BEHAVIOR="ending", KNOCKOUT=knockout))
    world.say("bob", "flag B4 D4")
    state = play_safely(world)
    assert (state.board.status, state.bets) == (status, {})
    assert list(state.flag_scores.values()) == [2]
    assert says(live_alt(world), "alt.flags", right=2, wrong=0)
    check_the_live_post_is_true(world)


@pytest.mark.parametrize("knockout", "01")
def test_on_a_drifting_board_every_posted_number_and_proof_is_true(make_world, knockout):
    world = make_world(MINE_BEHAVIOR="drifting", KNOCKOUT=knockout, TIERS="11x11:20")
    state, marked = play_safely(world), 0
    while state.playing:
        before = state.board.position()
        world.play_turn(Crowd(voters=3, skill=0.95, flaggers=1))
        world.restart()
        state = world.saved.state
        check_the_live_post_is_true(world)
        after = state.board.position()
        opened = [cell for cell in before.shape.cells if before[cell] in DIGITS]
        changed = {cell for cell in opened if before[cell] != after[cell]}
        view = View.load(json.loads(last_turn(world).view))
        assert view.changed == changed and live_alt(world) == describe(view)
        marked += len(changed)
    assert marked and not fault(world)


def test_on_a_drifting_board_a_right_and_a_wrong_flag_cannot_be_told_apart(make_world):
    """The two layouts differ only in one far mine, which in the first is under the flag."""
    wall = "oo*........."
    layouts = [f"{wall} {row} {wall} {wall}" for row in ("oo*.....*...", "oo*.......*.")]
    flag_was_right, posted = set(), []
    for layout in layouts:
        world = rig(make_world(MINE_BEHAVIOR="drifting"), layout)
        flag_was_right.add(Cell.named("B9") in world.saved.state.board.mines)
        world.say("bob", "flag B9")
        world.say("ann", "C4")
        world.next_post()
        assert world.saved.state.playing and "9 flagged" in live_alt(world)
        posted.append([post["value"] for post in world.bot_posts()])
    assert flag_was_right == {True, False}
    assert posted[0] == posted[1]
