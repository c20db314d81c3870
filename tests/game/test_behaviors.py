import re
from random import Random

import pytest

import config
from game import MineBehavior, TelegraphedMines
from play.rules import Rules
from play.turn import open_board, plan_turn
from renderer import display_grid
from support.boards import Table, causes, cells, played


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


def test_the_documented_example_loads_from_the_home_folder_and_survives_restarts(
    make_world, tmp_path
):
    page = (config.CODE / "docs/behaviours.md").read_text()
    (tmp_path / "world0").mkdir()
    (tmp_path / "world0/mercy.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    world = make_world(MINE_BEHAVIOR="mercy:Mercy", TIERS="16x16:50", NO_GUESS="1")
    warned = []
    for _ in range(12):
        world.next_post()
        world.restart()
        warned.append(len(world.saved.state.board.warnings))
    assert set(warned) == {0, 1}
    assert "1, 1" not in str(warned)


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
