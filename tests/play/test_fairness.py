"""Safe votes stand together, and one that loses is paid: in the planner, then through the tick."""

import pytest

from bot.replies.turn_so_far import read_turn_so_far
from engines.position import Cell
from game import Status
from play import saving
from play.report import Chooser
from play.turn import abandon
from sandbox.crowd import Crowd
from support.audit import scores_that_do_not_add_up
from support.boards import STANDARD, Table, opened, rig
from web.turn_in_words import as_players_see_it, forecast

FIELD_CASE = "B4 B4 A4 C4 E4"  # two new accounts on a proven mine, then three safe cells


def votes(cells):
    return [f"voter{at}: {cell}" for at, cell in enumerate(cells.split())]


def fair(picture=STANDARD, **rules):
    return Table(picture, **{"safe_majority": True, "pay_safe_votes": True, **rules})


@pytest.mark.parametrize(
    ("cells", "opens", "overruled"),
    [
        (FIELD_CASE, "A4", "B4"),
        ("B4 B4 B4 D4 A4", "A4", "B4"),
        ("B4 A4", "A4", "B4"),
        ("B4 E9", "E9", "B4"),  # a proven mine loses even to a gamble
        ("A7 A7 A4 C4 E4", "A4", "A7"),
        ("A7 A7 A4 C4 C4", "C4", "A7"),
        ("B4 B4 B4 A7 A7 A4 C4 E4", "A4", "B4"),
        ("E9 E9 A4 C4", "E9", None),  # the safe votes only equal it
        ("E9 A4", "E9", None),  # two voters still decide
        ("B4", "B4", None),
        ("B4 D4", "B4", None),
        ("A4 A4 B4 C4", "A4", None),
    ],
)
def test_safe_votes_stand_together(cells, opens, overruled):
    report = fair().play(*votes(cells))
    assert report.played == [Cell.named(opens)]
    assert report.overruled == (overruled and Cell.named(overruled))
    assert report.chooser is (Chooser.SAFE_MAJORITY if overruled else Chooser.CROWD)
    assert report.by_crowd and report.voters == len(cells.split())


def test_if_only_split_gambles_are_left_the_bot_plays():
    report = fair().play(*votes("B4 B4 A7 E9 C8"))
    assert (report.chooser, report.plays[0].risk) == (Chooser.NO_QUORUM, 0)
    assert report.overruled == Cell.named("B4")


@pytest.mark.parametrize("off", [{"safe_majority": False}, {"quorum": 0}])
def test_switched_off_the_most_votes_win(off):
    assert fair(**off).play(*votes(FIELD_CASE)).status is Status.LOST


def test_a_board_that_was_saved_before_these_rules_plays_on_without_them():
    table = fair()
    saved = saving.dump_rules(table.rules)
    del saved["safe_majority"], saved["pay_safe_votes"]
    table.rules = saving.load_rules(saved)
    assert (table.play(*votes(FIELD_CASE)).status, table.awards) == (Status.LOST, [])


def test_the_rules_use_the_public_position_alone():
    none_at_a7 = STANDARD.replace("ooo...*.*", "ooo..*..*")
    one, other = (fair(layout).play(*votes("A7 A7 A4 C4 E4")) for layout in (STANDARD, none_at_a7))
    assert one == other


def test_a_safe_vote_that_loses_is_paid_when_its_cell_opens_and_no_sooner():
    table = fair(cell_points=3)
    report = table.play("ann: A4", "bob: C4")
    assert (report.late_points, report.move_scores) == ({}, {"ann": 3})
    assert table.play("ann: C4").late_points == {"bob": 3}
    assert table.awards[1:] == [("ann", "move", 3), ("bob", "move", 3)]


def test_it_is_paid_when_the_board_ends_and_a_lucky_gamble_is_not():
    table = fair()
    table.play("ann: A4", "bob: C4")
    table.play("ann: E4", "cy: E9", "dee: E4")
    assert table.play("ann: B4").late_points == {"bob": 1}


def test_a_player_earns_from_a_cell_only_once():
    table = fair()
    table.play("ann: A4", "bob: C4")
    table.play("ann: E4", "bob: C4")
    table.play("ann: C4", "bob: C4")
    assert table.play("ann: B4").move_scores["bob"] == 1


def test_an_abandoned_board_pays_its_safe_votes():
    table = fair(cell_points=2)
    table.play("ann: A4", "bob: C4")
    assert abandon(table.state, table.rules)[1] == [("bob", "move", 2)]


def say(world, cells):
    for at, cell in enumerate(cells.split()):
        world.say(f"voter{at}", cell)


def points(world, name):
    did = world.network.register(f"{name}.test")
    return world.bot.db.move_points([did]).get(did, 0)


def test_through_restarts_two_new_accounts_lose_to_three_safe_cells_which_are_all_paid(make_world):
    world = rig(make_world())
    say(world, FIELD_CASE)
    world.restart(SAFE_MAJORITY="0", PAY_SAFE_VOTES="0")  # the board keeps its own rules
    world.next_post()
    assert opened(world) == ["A4"]
    assert [points(world, f"voter{at}") for at in range(5)] == [0, 0, 1, 0, 0]
    for cell, paid in (("C4", [1, 0]), ("B4", [1, 1])):
        world.restart()
        world.say("zed", cell)
        world.next_post()
        assert [points(world, "voter3"), points(world, "voter4")] == paid
    assert not scores_that_do_not_add_up(world.bot.db)


@pytest.mark.parametrize("kind", ["paced", "fresh"])
def test_through_restarts_two_saboteurs_who_are_never_stopped_lose_no_board(make_world, kind):
    crowd = Crowd(voters=3, skill=1, saboteurs=2, sabotage=kind, pace=2)
    endings = []
    world = make_world(
        LEARNER_MOVES="0", TIERS="6x6:5", NO_GUESS="1", BIG_BOARD_DAY="off", CAUTION="0"
    )
    for safe_majority in "01":
        world.restart(SAFE_MAJORITY=safe_majority)
        world.next_post()
        while world.saved.state.playing:
            world.restart()
            world.play_turn(crowd)
        endings.append(world.saved.state.board.status)
    assert endings == [Status.LOST, Status.WON]


def test_through_restarts_a_blunder_benches_its_caller_and_costs_no_spare(make_world):
    world = rig(make_world(KNOCKOUT="1", KNOCKOUT_SPARES="0"))
    say(world, "B4" + " A4" * 8)
    world.restart(CROWD_SCALING="0")
    world.next_post()
    world.restart()
    world.say("voter0", "C4")
    world.say("voter1", "D4")
    world.say("voter2", "E4")
    world.next_post()
    state = world.saved.state
    assert (state.playing, state.board.spent, len(state.benched)) == (True, frozenset(), 2)
    assert state.board.is_hidden(Cell.named("C4"))


def test_through_restarts_a_caution_holds_for_30_days_and_no_longer(make_world):
    world = rig(make_world(BIG_BOARD_DAY="off", LEADERBOARD_DAY="off"))
    for safe in ("A4", "C4", "E4"):
        say(world, f"B4 {safe}")
        world.next_post()
        world.restart()
    for days, status in ((29, Status.PLAYING), (1, Status.LOST)):
        world.say("voter0", "B4")
        world.clock.sleep(days * 86_400)
        world.restart()
        world.next_post()
        assert world.saved.state.board.status is status


def test_a_new_board_pays_a_player_who_also_scored_in_the_last_turn(make_world):
    world = rig(make_world())
    for cells in ("A4 C4", "E4 E4"):
        say(world, cells)
        world.next_post()
    world.bot.db.meta.new_board = True
    world.next_post()
    assert (world.saved.state.number, points(world, "voter1")) == (2, 2)


@pytest.mark.parametrize(
    ("knockout", "cells", "reason"),
    [
        ("0", FIELD_CASE, "Set aside as a proven mine: B4. The 3 voters are split"),
        ("0", "B4 A4", "Set aside as a proven mine: B4. It has the only vote"),
        ("0", "A7 A7 A4 C4 E4", "safe votes together outnumber it"),
        ("1", "B4 D4" + " A4" * 7, "costs no spare: B4, D4"),
        ("1", "B4 " * 9, "No other move counts"),
    ],
)
def test_the_forecast_gives_the_true_reason_and_tells_a_player_nothing(
    make_world, knockout, cells, reason
):
    world = rig(make_world(KNOCKOUT=knockout))
    say(world, cells)
    world.poll()
    snapshot = read_turn_so_far(world.bot.db, world.saved, world.clock.now())
    operators, players = forecast(snapshot), forecast(as_players_see_it(snapshot), for_player=True)
    world.next_post()
    assert reason in operators.why and operators.cells == opened(world)
    assert players.cells[0] == cells.split()[0] and reason not in players.why
