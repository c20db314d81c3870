import os
from random import Random

import pytest

import config
from config import Settings
from game import Size, Status
from play import crowds, ladder, saving
from play.ladder import NextBoard, rules_for
from play.replies import Reply
from play.rules import Blunders, Rules
from play.state import State
from play.turn import plan_turn
from sandbox import targets
from support.boards import Table, board_from, played

EIGHT_ON_A4 = [f"player{at}: A4" for at in range(8)]


def rules(tier=3, crowd=0, big=False, week=1, **given):
    settings = config.load({**os.environ, "KNOCKOUT": "1", **given})
    return rules_for(NextBoard(tier, big), settings, crowd=crowd, week=week)


def spares_by_turn(rules, crowds_by_turn):
    """The board's spares after each turn, in which that many players call a safe cell."""
    state, spares = State(board_from()), []
    for players, cell in zip(crowds_by_turn, ("A4", "C4", "E4"), strict=False):
        replies = [Reply("", f"player{at}", cell, state.turn) for at in range(players)]
        outcome = plan_turn(state, replies, rules, Random(1), 0)
        state = saving.load_state(saving.dump_state(outcome.state))
        spares.append(outcome.report.spares)
    return spares


@pytest.mark.parametrize("tier", [1, 2, 3])
def test_up_to_eight_players_play_the_published_game(tier):
    small = rules(tier, crowd=crowds.SMALL_CROWD)
    assert small.size == rules(tier, CROWD_SCALING="0").size
    assert spares_by_turn(small, [crowds.SMALL_CROWD]) == [tier]


def test_spares_grow_with_the_busiest_turn_and_never_shrink():
    assert spares_by_turn(rules(), [5, 50, 5]) == [3, 10, 10]


def test_a_spare_comes_each_time_that_the_crowd_grows_by_a_third():
    gained = [crowds.spares_earned(rules(), players) for players in range(50)]
    assert [gained.index(spares) for spares in range(1, 8)] == [9, 11, 15, 19, 26, 34, 45]


def test_a_board_that_was_saved_before_there_were_blunders_keeps_its_rules():
    saved = saving.dump_rules(rules())
    del saved["blunders_past"]
    assert spares_by_turn(saving.load_rules(saved), [50, 200]) == [9, 15]
    table = Table()
    table.rules = saving.load_rules(saved)
    assert table.play("ann: B4", *EIGHT_ON_A4).plays[0].mine


def test_past_eight_a_proven_mine_benches_its_callers_stays_hidden_and_costs_no_spare():
    table = Table(knockout=True, spares=0)
    report = table.play("ann: B4", "bob: B4", *EIGHT_ON_A4[1:])
    blunder = report.plays[-1]
    assert (blunder.blunder, blunder.mine, blunder.players) == (True, False, ("ann", "bob"))
    assert (report.status, set(report.benched)) == (Status.PLAYING, {"ann", "bob"})
    assert table.board.is_hidden(blunder.cell) and blunder.cell not in report.played
    assert "ann" not in report.move_scores


def test_up_to_eight_it_is_a_mine_and_so_is_any_mine_that_was_not_proven():
    for replies in (["ann: B4", *EIGHT_ON_A4[1:]], ["ann: A7", *EIGHT_ON_A4]):
        assert Table(knockout=True).play(*replies).status is Status.LOST


def test_blunders_outlast_the_crowd_and_a_turn_of_nothing_else_is_the_bots():
    table = Table(knockout=True)
    table.play("ann: C4", *EIGHT_ON_A4)
    report = table.play("ann: B4")
    assert (report.status, report.by_crowd, report.plays[0].players) == (Status.PLAYING, False, ())
    assert set(report.benched) == {"ann"}


def test_after_a_large_crowd_the_big_board_has_fewer_spares_and_blunders_from_the_start():
    boards = [rules(big=True, crowd=players) for players in (8, 20, 50, 200)]
    assert [board.spares for board in boards] == [4, 1, 2, 4]
    assert [board.blunders is Blunders.ALWAYS for board in boards] == [False, True, True, True]
    assert [saving.load_rules(saving.dump_rules(board)) for board in boards] == boards
    assert rules(big=True, crowd=50, BIG_BOARD="22x22:77").spares == 2
    assert spares_by_turn(boards[2], [5, 50, 100]) == [2, 2, 4]
    for given in (
        {"BIG_BOARD_SPARES": "4"},
        {"CROWD_SCALING": "0"},
        {"BIG_BOARD_BEHAVIOR": "classic"},
    ):
        assert rules(big=True, crowd=50, **given) == rules(big=True, **given)


def test_the_new_spares_cover_the_turn_that_earned_them():
    table = Table(knockout=True, spares=1, spares_grow=True)
    onlookers = [f"player{at}: A4" for at in range(7)]
    report = table.play("ann: B4", "bob: D4", *onlookers)
    assert (report.status, report.spares_gained) == (Status.PLAYING, 1)


def test_a_large_crowd_gets_a_larger_board_at_its_tiers_density_and_points():
    boards = [rules(crowd=players) for players in (8, 9, 20, 50, 20_000)]
    sizes = ["11x11:24", "13x13:34", "15x15:45", "16x16:51", "16x16:51"]
    assert [str(board.size) for board in boards] == sizes
    assert {(board.tier, board.cell_points) for board in boards} == {(3, 3)}
    assert crowds.size_for(Size(20, 10, 30), 200) == Size(20, 16, 48)


def test_a_larger_board_has_spares_to_match_even_if_its_crowd_stays_away():
    assert spares_by_turn(rules(crowd=200), [2, 50, 200]) == [6, 8, 13]


def test_voting_boards_do_not_grow():
    assert rules(crowd=200, KNOCKOUT="0") == rules(KNOCKOUT="0")


def test_set_spares_are_fixed_and_so_is_a_single_tiers_size():
    assert spares_by_turn(rules(crowd=200, KNOCKOUT_SPARES="2"), [200]) == [2]
    assert spares_by_turn(rules(big=True, BIG_BOARD_SPARES="8"), [200]) == [8]
    assert str(rules(crowd=200, TIERS="9x9:13").size) == "9x9:13"


def test_switched_off_neither_the_board_nor_its_spares_grow():
    off = rules(crowd=200, CROWD_SCALING="0")
    assert (str(off.size), spares_by_turn(off, [200])) == ("11x11:24", [3])
    assert off.blunders is Blunders.NEVER


def test_a_board_that_was_saved_before_there_was_scaling_keeps_its_spares():
    saved = saving.dump_rules(rules())
    del saved["small_crowd_spares"]
    assert spares_by_turn(saving.load_rules(saved), [200]) == [3]


def test_the_big_boards_spares_suit_its_size_in_each_week():
    month = "14x14:31 18x18:52 22x22:77 26x26:88"
    boards = [rules(big=True, week=week, BIG_BOARD=month) for week in range(1, 6)]
    assert [(board.rows, board.spares) for board in boards] == [
        (14, 3),
        (18, 5),
        (22, 8),
        (26, 7),
        (26, 7),
    ]


def test_safe_calls_in_the_fatal_turn_earn_a_backers_points_and_open_nothing():
    table = Table(knockout=True, spares=0, cell_points=2)
    report = table.play("ann: A4", "bob: B4", "cy: E7", "di: D4")
    assert (report.status, played(report)) == (Status.LOST, ["A4", "B4"])
    assert table.state.move_scores == {"ann": 2, "cy": 2}


@pytest.mark.parametrize(("cap", "points"), [(5, 5), (20, 18), (0, 18)])
def test_one_moves_points_are_capped(cap, points):
    table = Table(knockout=True, move_cap=rules(big=True, BIG_BOARD_MOVE_CAP=str(cap)).move_cap)
    table.play("ann: E7", "bob: E7")
    assert table.state.move_scores == {"ann": points, "bob": 1}


def test_fifty_knockout_players_get_a_game_that_they_usually_win():
    lab = targets.Lab(games=60, seed=1, jobs=1)
    off, on = lab.sweep(f"{targets.KNOCKOUT_LADDER} --voters 50 --crowd-scaling 0,1")
    assert off["cleared"] < 0.6 < on["cleared"] < 1
    assert off["median_turns"] < targets.FEWEST_MEDIAN_TURNS <= on["median_turns"]


def test_the_default_rules_are_the_shipped_game(tmp_path):
    assert Rules() == ladder.rules_for(ladder.NextBoard(), Settings(minesweeper_home=tmp_path))
