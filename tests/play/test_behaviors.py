import json
import multiprocessing
import sys
import threading
from collections import Counter, OrderedDict, defaultdict
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest

import config
import game
from engines.position import Cell
from game import BEHAVIORS, DriftingMines, MineBehavior, Status, TelegraphedMines
from play.behavior import time_limit
from play.behavior.memory import dump_memory, load_memory
from play.behavior.trials import try_out
from play.rules import Rules
from play.turn import open_board, plan_turn
from renderer import display_grid
from support.boards import Table, causes, cells, played


@pytest.fixture
def table_with(monkeypatch):
    """A table whose behaviour is one function of `self` and `board`."""

    def make(hook, members=(), **rules):
        def on_post_action(self, board, game, action):
            hook(self, board)

        kind = type("Own", (MineBehavior,), {"on_post_action": on_post_action, **dict(members)})
        monkeypatch.setitem(BEHAVIORS, "own", kind)
        return Table(behavior="own", **rules)

    return make


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    game.add_behavior_folder(tmp_path)
    return tmp_path


class Diary(MineBehavior):
    def __init__(self):
        self.seen = {}

    def on_post_action(self, board, game, action):
        self.seen[game.turn] = (set(action.played), [len(action.uncovered)])


def test_the_hook_runs_after_each_turn_that_leaves_the_board_in_play_and_keeps_its_state():
    table = Table(behavior=f"{__name__}:Diary")
    for cell in ("A4", "E7", "B4"):
        table.play(f"ann: {cell}")
    assert table.state.memory == {"seen": {1: (cells("A4"), [1]), 2: (cells("E7"), [18])}}
    opened = open_board(1, Rules(behavior=f"{__name__}:Diary"), Random(1), 0)
    assert list(opened.state.memory["seen"]) == [0]


def test_a_fifth_of_the_mines_are_warned_and_different_ones_each_turn():
    rules, rng = Rules(16, 16, 40, behavior="telegraphed"), Random(1)
    state = open_board(1, rules, rng, 0).state
    assert TelegraphedMines.DEFAULT_TELEGRAPH_FRACTION == 0.20
    for _ in range(10):
        after = plan_turn(state, [], rules, rng, 0).state
        board = after.board
        assert len(board.warnings) == 8 and board.warnings <= board.mines - state.board.warnings
        assert board.position().warned == state.board.warned | board.warnings
        assert "".join(display_grid(board)).count("!") == 8
        state = after


@pytest.mark.parametrize(("fraction", "warned"), [(0, 1), (0.5, 2), (1, 4)])
def test_the_count_is_of_unspent_mines_and_at_least_one(fraction, warned):
    table = Table(behavior="telegraphed", telegraph_fraction=fraction, knockout=True, spares=1)
    table.play("ann: B4")
    table.play()
    assert len(table.board.warnings - table.board.spent) == warned


def test_a_warned_cell_cannot_be_opened_until_its_warning_clears():
    table = Table(behavior="telegraphed")
    table.play()
    (warned,) = table.board.warnings
    turn = table.state.turn
    assert causes(table.play(f"ann: {warned}"), "ann") == ["warned"]
    assert causes(table.play(f"ann@{turn}: {warned}", "bob: A6"), "ann") == ["warned"]
    table.board.warn(())
    assert played(table.play(f"ann: {warned}")) == [str(warned)]


def test_a_warning_covers_a_pennant_and_a_flag_on_a_warned_cell_is_no_bet():
    table = Table()
    table.play("early: flag A7")
    table.board.warn(cells("A7 B8"))
    assert display_grid(table.board)[0][6] == "!"
    receipts = table.play("late: flag A7 B8", "later: flag B8").receipts
    assert [len(receipt.unbet_flags) for receipt in receipts.values()] == [2, 1]
    assert (display_grid(table.board)[0][6], display_grid(table.board)[1][7]) == ("F", "F")
    assert table.play("end: A9").flag_scores == {"early": 1}


def test_only_an_unspent_mine_can_be_warned():
    with pytest.raises(ValueError, match="unspent mine"):
        Table().board.warn(cells("A4"))


def test_the_published_names_describe_the_board_and_show_no_player_s_flag(table_with):
    def look(self, board):
        squares = [board.grid[1][3], board.grid[1][2]]
        self.seen = [(s.is_mine, s.is_revealed, s.adjacent_mines, s.is_flagged) for s in squares]
        self.shape = (board.config.rows, board.config.cols, board.neighbors(0, 0))
        board.grid[1][3].is_flagged = False

    table = table_with(look)
    table.play("ann: flag B4, open A4")
    assert table.state.memory == {
        "seen": [(True, False, 0, False), (False, True, 1, False)],
        "shape": (5, 9, [(0, 1), (1, 0), (1, 1)]),
    }
    assert table.board.pennants == cells("B4")


def test_a_warning_set_through_the_grid_shows_until_it_is_cleared(table_with):
    def flag_for_two_turns(self, board):
        self.calls = getattr(self, "calls", 0) + 1
        if self.calls != 2:
            board.grid[1][3].is_flagged = self.calls == 1
        board.grid[3][3].is_flagged = True  # never shown, so never known
        board.grid[3][3].is_flagged = False

    table = table_with(flag_for_two_turns)
    assert [table.play().warnings for _ in range(3)] == [cells("B4"), cells("B4"), set()]
    assert table.board.warned == cells("B4")


@pytest.mark.parametrize(("setting", "fraction"), [(None, 0.75), (0.5, 0.5)])
def test_a_class_s_own_randomness_and_fraction_give_way_to_the_game_s(
    table_with, setting, fraction
):
    def init(self):
        self._rng, self.telegraph_fraction = Random(), 0.75

    def note(self, board):
        self.noted = (self._rng.random(), self.telegraph_fraction)

    table = table_with(note, {"__init__": init}, telegraph_fraction=setting)
    table.play()
    assert table.state.memory == {"noted": (Random(1).random(), fraction)}


def test_a_mine_moves_only_if_it_is_unknown_and_only_to_an_empty_hidden_cell():
    board = Table().board
    board.open(Cell.named("A9"), spares=1)
    board.warn(cells("A7"))
    board.warn(())
    mines = board.mines
    for move in ("A9 C9", "A7 C9", "A4 C9", "B4 D4", "B4 B3", "B4 F1"):
        assert not board.move_mine(*map(Cell.named, move.split()))
    assert board.mines == mines
    assert board.move_mine((1, 3), (2, 8))
    assert board.mines ^ mines == cells("B4 C9")


def test_a_number_that_drops_to_a_blank_floods_and_only_seen_numbers_count_as_changed(table_with):
    def move(self, board):
        board.move_mine((1, 3), (4, 8))
        board.recompute_adjacency()

    table = table_with(move)
    report = table.play("ann: A4")
    assert report.changed == cells("A3 B3 C3")
    assert report.after.grid[:2] == ["000001???", "0000012??"]


def test_a_failed_call_leaves_board_and_memory_as_they_were_but_its_warnings_lapse(table_with):
    def fail_second_time(self, board):
        self.calls = getattr(self, "calls", 0) + 1
        board.warn(cells("A7"))
        if self.calls == 2:
            board.move_mine((1, 3), (4, 8))

    table = table_with(fail_second_time)
    mines = table.board.mines
    assert not table.play().fault
    assert "recompute_adjacency" in table.play().fault
    assert (table.board.mines, table.board.warnings) == (mines, set())
    assert table.state.memory == {"calls": 1}


def test_a_fault_gives_the_line_but_no_message_that_could_hold_the_layout(table_with):
    def tell(self, board):
        raise KeyError(" ".join(map(str, board.mines)))

    line = tell.__code__.co_firstlineno + 1
    expected = f"the mine behaviour own failed: it raised KeyError at line {line} of"
    assert table_with(tell).play().fault == f"{expected} test_behaviors.py"
    assert "(there is no fog)" in table_with(lambda self, board: board.fog).play().fault


def spin(*_):
    while True:
        pass


def spin_through_errors(*_):
    while True:
        with suppress(Exception):
            spin()


@pytest.fixture
def short_limit(monkeypatch):
    monkeypatch.setattr(time_limit, "SECONDS", 0.05)


@pytest.mark.parametrize("members", [{}, {"__init__": spin}])
def test_a_call_that_loops_is_stopped_and_named_and_the_turn_goes_on(
    table_with, short_limit, members
):
    def warn_and_loop(self, board):
        board.warn([min(board.mines)])
        spin_through_errors()

    table, before = table_with(warn_and_loop, members), set(threading.enumerate())
    with ThreadPoolExecutor(1) as off_the_main_thread:
        report = off_the_main_thread.submit(table.play, "ann: A4").result()
    assert "own failed: it was still running after 0.05 seconds" in report.fault
    assert played(report) == ["A4"] and not report.warnings
    for thread in set(threading.enumerate()) - before:
        thread.join(timeout=30)
        assert not thread.is_alive()
    assert "still running" in try_out("own")


def test_a_call_that_blocks_is_not_joined_by_others_and_the_behaviour_returns_after_it(
    table_with, short_limit, monkeypatch
):
    release, calls = threading.Event(), []

    def wait(self, board):
        calls.append(threading.current_thread())
        release.wait()

    table = table_with(wait)
    assert "still running" in table.play().fault
    monkeypatch.setattr(time_limit, "SECONDS", 30)
    assert "has not ended" in table.play().fault and len(calls) == 1
    release.set()
    calls[0].join()
    assert not table.play().fault


def test_a_loop_that_catches_every_stop_is_brought_to_a_halt(table_with, short_limit):
    caught = []

    def catch_everything(self, board):
        while True:
            try:
                spin()
            except BaseException as stop:
                caught.append(stop)

    table = table_with(catch_everything)
    assert table.play().fault and table.play().fault
    so_far = len(caught)
    assert table.play().fault and len(caught) == so_far


def test_news_is_one_short_line_for_one_turn_and_a_failed_call_gives_none(monkeypatch):
    class Crier(MineBehavior):
        def on_post_action(self, board, game, action):
            if game.turn != 2:
                game.announce("Hush.")
                game.announce("Mines\n hum. " * 20)
            assert game.turn != 3

    monkeypatch.setitem(BEHAVIORS, "crier", Crier)
    table = Table(behavior="crier")
    first, second, failed = (table.play().news for _ in range(3))
    assert first.startswith("Mines hum. Mines") and len(first) <= 80
    assert (second, failed, table.state.memory) == ("", "", {})


def test_no_behaviour_can_end_a_board_at_its_opening(table_with):
    table_with(lambda self, board: setattr(board, "status", Status.WON))
    opened = open_board(1, Rules(behavior="own"), Random(1), 0)
    assert opened.state.playing and "before anybody could play" in opened.report.fault


def test_memory_comes_back_from_json_with_its_types():
    kept = [Counter("aab"), OrderedDict(b=1), {(1, 2)}, frozenset(cells("A1")), {1: [None]}, (0.5,)]
    loaded = load_memory(json.loads(json.dumps(dump_memory({"kept": kept}))))["kept"]
    assert loaded == kept
    assert list(map(type, loaded)) == list(map(type, kept))
    with pytest.raises(TypeError, match="cannot keep a defaultdict"):
        dump_memory({"kept": defaultdict(int)})


def test_a_few_mines_drift_a_step_each_turn_whatever_is_flagged():
    rules = Rules(11, 11, 24, behavior="drifting")
    for seed in range(10):
        state = open_board(1, rules, Random(seed), 0).state
        flagged = state.copy()
        flagged.board.pennants |= flagged.board.mines
        after, same = (plan_turn(s, [], rules, Random(seed), 0).state for s in (state, flagged))
        assert after.board.mines == same.board.mines
        if after.playing:
            arrived, shape = after.board.mines - state.board.mines, state.board.shape
            assert 1 <= len(arrived) <= DriftingMines.DRIFT
            assert all(state.board.mines.intersection(shape.beside(cell)) for cell in arrived)


@pytest.mark.parametrize(
    ("rule", "given"),
    [("Mines\n  hum.", "Mines hum."), (None, ""), ("hum " * 40, "hum " * 26 + "hum…")],
)
def test_a_rule_is_one_line_that_fits_a_post(table_with, rule, given):
    table_with(None, {"rule": rule})
    assert game.rule_of("own") == given
    assert game.rule_of("missing:Class") == ""


@pytest.mark.parametrize("name", ["play", "game", "random", "unheard_of"])
def test_a_behaviour_file_loads_whatever_it_is_called(folder, name):
    (folder / f"beside_{name}.py").write_text("RULE = 'Mines hum.'")
    (folder / f"{name}.py").write_text(
        "from random import Random\n"
        "from game import MineBehavior\n"
        f"from beside_{name} import RULE\n"
        "class Own(MineBehavior): rule = RULE"
    )
    assert game.rule_of(f"{name}:Own") == "Mines hum."
    assert game.load_behavior(f"{name}:Own") is game.load_behavior(f"{name}:Own")
    assert sys.modules["game"] is game


def test_a_spawned_worker_finds_the_behaviour_folder(folder):
    (folder / "play.py").write_text("import game\nclass Own(game.MineBehavior): rule = 'Hum.'")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(game.rule_of, "play:Own").result() == "Hum."


def test_our_own_module_is_not_loaded_twice_when_the_home_is_the_checkout(folder):
    game.add_behavior_folder(config.CODE)
    assert game.load_behavior("game:DriftingMines") is DriftingMines


def test_a_file_that_exits_as_it_loads_is_refused_by_name(folder):
    (folder / "solver.py").write_text("raise SystemExit('no')")
    with pytest.raises(ValueError, match=r"solver:Own cannot be loaded \(SystemExit: no\)"):
        game.load_behavior("solver:Own")


def test_trial_boards_pass_our_behaviours_and_find_a_fault_that_needs_a_spent_mine(table_with):
    assert [try_out(name) for name in BEHAVIORS] == [""] * len(BEHAVIORS)
    table_with(lambda self, board: board.warn(board.spent))
    assert "ValueError (only an unspent mine can be warned)" in try_out("own")
