import copy
from random import Random

import pytest

import solver
from game import Status
from play.replies import Reply
from play.report import Chooser
from play.turn import plan_turn
from support.boards import Table, causes, played


def test_the_planner_is_pure():
    table = Table(behavior="telegraphed")
    before = copy.deepcopy(table.state)
    replies = [Reply("r", "ann", "flag B4, open A4", 0)]
    first, second = (plan_turn(table.state, replies, table.rules, Random(1), 0) for _ in "12")
    assert table.state == before != first.state
    assert first == second


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("we picked C4", ["unclear"]),
        ("we picked A1", []),  # open, so it is history
        ("is C4 a mine?", []),
    ],
)
def test_history_that_names_a_hidden_cell_is_not_ignored(text, told):
    report = Table().play("bob: A4", f"ann: {text}")
    assert played(report) == ["A4"]
    assert (causes(report, "ann") if "ann" in report.receipts else []) == told


def test_an_account_has_one_vote_its_latest():
    report = Table().play("ann: A4", "ann: C4")
    assert (played(report), report.voters) == (["C4"], 1)


@pytest.mark.parametrize(
    ("text", "cause"), [("A1", "open"), ("K1", "off the board"), ("C4 or E4", "unclear")]
)
def test_an_invalid_move_leaves_the_earlier_one_standing(text, cause):
    report = Table().play("ann: A4", f"ann: {text}")
    assert (played(report), causes(report, "ann")) == (["A4"], [cause])


def test_cancelling_withdraws_only_that_move_and_revives_none():
    assert played(Table().play("ann: E4", "ann: cancel C4", "bob: cancel E4")) == ["E4"]
    assert Table().play("ann: A4", "ann: E4", "ann: cancel E4").chooser is Chooser.SILENCE
    assert played(Table().play("ann: A4", "ann: Cancel A4. Meant E4")) == ["E4"]


@pytest.mark.parametrize(
    "text", ["wait, B4 is a mine!", "don't open B4", "never mind", "ignore that"]
)
def test_a_move_can_be_taken_back_in_other_words(text):
    assert Table().play("ann: B4", f"ann: {text}").chooser is Chooser.SILENCE


def test_calling_ones_own_move_risky_does_not_take_it_back():
    assert played(Table().play("ann: E7", "ann: E7 is risky, I know")) == ["E7"]


def test_most_votes_win_and_a_tie_goes_to_the_cell_called_first():
    assert played(Table().play("ann: A4", "bob: C4", "cy: C4")) == ["C4"]
    assert played(Table().play("ann: E4", "bob: C4", "cy: C4", "di: E4", "ann: E4")) == ["E4"]


def test_the_caller_is_the_earliest_player_still_backing_it():
    report = Table().play("ann: C4", "bob: C4", "cy: C4", "ann: A4")
    assert report.plays[0].players == ("bob", "cy")


def test_one_or_two_voters_always_decide_and_a_mine_ends_the_board():
    report = Table().play("ann: A7", "bob: A4")
    assert (played(report), report.status) == (["A7"], Status.LOST)


def test_without_a_quorum_the_bot_opens_its_safest_cell():
    table = Table()
    safest = solver.safest_cell(table.board.position())
    report = table.play("ann: B4", "bob: A7", "cy: E9")
    assert (report.chooser, played(report)) == (Chooser.NO_QUORUM, [str(safest)])
    assert (table.awards, table.state.crowd_turns) == ([], 0)
    assert played(Table(quorum=0).play("ann: B4", "bob: A7", "cy: E9")) == ["B4"]


def test_the_earliest_call_as_safe_as_the_bots_is_taken_as_the_crowds():
    table = Table()
    report = table.play("ann: B4", "bob: E4", "cy: A4")
    assert (report.chooser, report.plays[0].players) == (Chooser.RESCUED, ("bob",))
    assert (table.awards, table.state.crowd_turns) == ([("bob", "move", 1)], 1)


def test_with_no_votes_the_bot_plays_and_a_wrong_flag_cannot_steer_it():
    plain, misled = Table().play(), Table().play("ann: flag A4 C4", "bob: flag E4")
    assert plain.chooser is Chooser.SILENCE
    assert played(plain) == played(misled)
    assert plain.plays[0].risk == 0


def test_the_caller_earns_the_tier_for_each_cell_and_backers_earn_it_once():
    table = Table(cell_points=3, pay_safe_votes=False)
    table.play("ann: E7", "bob: E7", "cy: A4")
    table.play("ann: B4")
    assert table.awards == [("ann", "move", 54), ("bob", "move", 3)]


def test_a_late_reply_counts_from_the_two_previous_posts_only():
    table = Table()
    for cell in ("A4", "C4", "E4"):
        table.play(f"ann: {cell}")
    report = table.play("old@0: A5", "stale@1: C4", "late@1: A6")
    assert played(report) == ["A6"]
    assert (causes(report, "old"), causes(report, "stale")) == (["too late"], ["open"])
