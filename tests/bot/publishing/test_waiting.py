"""An empty room: the bot waits for a human before it gambles, and sits out quiet hours."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from service.commands import post_now
from support.boards import ask, boards_posted, last_turn, opened, pacific, rig, texts, turn
from support.says import counted, says

pytestmark = pytest.mark.usefixtures("undrawn")


HOUR = 3600
COIN_FLIP = "oo* oo."  # nothing proves which of A3 and B3 is the mine


def pass_time(world, until):
    """Tick at each deadline up to this time, from a new process each time."""
    while world.saved.deadline <= until:
        world.restart()
        world.next_post()
    world.clock.time = until


def test_the_bot_asks_once_for_a_human_and_guesses_when_its_patience_ends(make_world):
    world = rig(make_world(GUESS_WAIT_HOURS="3"), COIN_FLIP)
    world.next_post()
    asked_at = world.clock.time
    assert says(texts(world)[-1], "board.needs_a_human")
    assert says(texts(world)[-1], "board.waiting", time=counted(3, "hour"))
    pass_time(world, asked_at + 3 * HOUR - 1)
    assert len(boards_posted(world)) == 2 and world.saved.state.turn == 0
    world.next_post()
    assert world.saved.state.turn == 1 and last_turn(world).chooser == "silence"


@pytest.mark.parametrize("under", [0, 1], ids=["the board", "the plea"])
def test_a_move_ends_the_wait_at_the_next_deadline(make_world, under):
    world = rig(make_world(), COIN_FLIP)
    pass_time(world, world.clock.time + 4 * HOUR)
    world.say("ann", "B3", world.bot_posts()[under]["uri"])
    world.next_post()
    assert opened(world) == ["B3"] and last_turn(world).by_crowd


def test_a_slip_made_during_a_wait_is_answered_and_a_flag_is_kept(make_world):
    world = rig(make_world(), COIN_FLIP)
    world.say("bob", "flag A3")
    assert says(turn(world, ann="A1")["ann"], "refusal.open")
    assert world.saved.state.turn == 0
    turn(world, ann="B3")
    assert world.bot.db.player(world.network.register("bob.test")).flag_points


@pytest.mark.parametrize("settings", [{"GUESS_WAIT_HOURS": "0"}, {"QUIET_HOURS": "8-12"}])
def test_the_turn_command_plays_at_once(make_world, settings):
    world = rig(make_world(start=pacific(2026, 6, 2, 7, 30), **settings), COIN_FLIP)
    world.clock.sleep(HOUR)
    post_now.turn(world.bot)
    assert world.saved.state.turn == 1


@pytest.mark.parametrize("evening", [(2026, 6, 2), (2026, 3, 7), (2026, 10, 31)], ids=str)
def test_quiet_hours_follow_the_local_clock_through_restarts_and_clock_changes(make_world, evening):
    world = rig(
        make_world(start=pacific(*evening, 22, 30), QUIET_HOURS="23-7", LEADERBOARD_DAY="off")
    )
    while world.saved.state.turn == 0:
        world.restart()
        world.next_post()
    woke = datetime.fromtimestamp(world.clock.time, ZoneInfo("America/Los_Angeles"))
    assert (woke.hour, woke.minute) == (7, 30) and len(texts(world)) == 2


def test_a_move_in_quiet_hours_is_played_and_the_next_board_waits_for_morning(make_world):
    world = rig(make_world(start=pacific(2026, 6, 2, 22), QUIET_HOURS="23-7"))
    turn(world, ann="B4")
    assert says(boards_posted(world)[-1]["text"], "ending.next", time=counted(8, "hour"))
    assert says(ask(world, "bob", "A4")[0], "command.next_board")
    world.next_post()
    assert world.saved.state.number == 2 and world.clock.time == pacific(2026, 6, 3, 7)


def test_a_quiet_players_risky_unsure_move_is_read_back_once_the_bot_waits(make_world):
    world = rig(make_world(start=pacific(2026, 6, 2, 22, 30), QUIET_HOURS="23-7"))
    ask(world, "ann", "quiet")
    assert says(turn(world, ann="E7 for me, zebra fans")["ann"], "ask.read_back")
    world.say("ann", "yes")
    world.next_post()
    assert opened(world) == ["E7"]
