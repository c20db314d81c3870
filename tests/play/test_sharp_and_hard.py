"""The bot's modesty, hard boards and the table of sharp calls, in the planner and the simulator."""

from random import Random

import pytest

import solver
from game import Size, deal, hard_steps_in
from play import saving
from play.rules import Rules
from sandbox.targets import Lab
from support.boards import Table, cells, played


def test_the_bot_takes_the_safe_cell_that_is_least_likely_to_flood():
    rng = Random(1)
    boards = [deal(Size(9, 9, 13), rng).board for _ in range(40)]
    floods = [
        sum(len(board.copy().open(choose(board.position()))) for board in boards)
        for choose in (solver.dullest_cell, solver.safest_cell)
    ]
    assert floods[0] < floods[1] / 1.5


def test_a_board_from_before_these_rules_plays_on_without_them():
    saved = saving.dump_rules(Rules())
    for key in ("learner_moves", "modest_bot", "hard_steps"):
        del saved[key]
    rules = saving.load_rules(saved)
    assert (rules.learner_moves, rules.modest_bot, rules.hard_steps) == (0, False, 0)


@pytest.mark.parametrize("seed", range(3))
def test_a_hard_board_has_its_hard_steps_and_needs_no_guess(seed):
    dealt = deal(Size(9, 9, 13), Random(seed), hard_steps=5)
    assert dealt.no_guess and hard_steps_in(dealt.board) >= 5


def test_past_what_can_be_found_the_hardest_board_seen_is_dealt():
    dealt = deal(Size(6, 6, 3), Random(1), hard_steps=99)
    assert dealt.no_guess and 0 < dealt.hard_steps < 99


def test_a_call_is_sharp_if_one_number_at_a_time_does_not_prove_it():
    assert solver.sharp_cells(Table().board.position()) == cells("A4 C4 E4")
    table = Table()
    report = table.play("ann: A4", "bob: E7", "cy: A9 for me, zebra fans")
    assert played(report) == ["A4"]
    assert {(who, worth) for who, _, worth in report.sharpness} == {
        ("ann", 1),
        ("bob", -1),
        ("cy", -1),
    }
    assert not solver.sharp_cells(solver.Position.from_grid(["1?1?"], mines=1))


@pytest.mark.statistics
def test_a_patchy_crowd_is_left_the_floods_and_the_finish():
    lab = Lab(games=200, seed=1, jobs=1)
    now, before = (
        lab.one(f"--voters 8 --turnout 0.3 --night 8 --modest-bot {on}") for on in (1, 0)
    )
    assert now["bot_cells"] <= 0.25 and now["bot_floods"] <= 0.1 and now["bot_finishes"] <= 0.05
    assert now["median_hours"] <= before["median_hours"] + 5


@pytest.mark.statistics
def test_an_expert_tops_the_weeks_sharpest_and_a_guesser_is_never_placed():
    summary = Lab(games=200, seed=1, jobs=1).one("--voters 8 --experts 1 --guessers 1 --skill 0.95")
    assert summary["expert_tops"] >= 0.95 and summary["guesser_in_top_three"] == 0
