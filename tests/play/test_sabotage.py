"""Caution and crowd scaling through the real tick, with the bot restarted before every turn."""

import pytest

from bot.bot import load_conduct
from game import Status
from play.caution import RUNS
from sandbox.crowd import Crowd
from support.boards import answers_to, boards_posted, rig
from support.says import counted, says

pytestmark = [pytest.mark.statistics, pytest.mark.usefixtures("undrawn")]


# Safe votes that stand together, or the learners' rule, would leave caution nothing to do here.
SMALL_BOARDS = {
    "TIERS": "6x6:5",
    "NO_GUESS": "1",
    "BIG_BOARD_DAY": "off",
    "SAFE_MAJORITY": "0",
    "LEARNER_MOVES": "0",
}


def play_board(world, crowd):
    world.next_post()
    while world.saved.state.playing:
        world.restart()
        world.play_turn(crowd)
    return world.saved.state


def record_of(world, name):
    did = world.network.register(f"{name}.test")
    return load_conduct(world.bot.db, [did])[did]


def test_a_saboteur_ends_two_boards_and_then_no_more(make_world):
    world = make_world(**SMALL_BOARDS)
    crowd = Crowd(voters=1, skill=1, saboteurs=1)
    endings = [play_board(world, crowd).board.status for _ in range(5)]
    assert endings == [Status.LOST] * 2 + [Status.WON] * 3
    assert record_of(world, "saboteur0").cautioned and not record_of(world, "otter").cautions


def test_without_caution_a_saboteur_ends_every_board(make_world):
    world = make_world(**SMALL_BOARDS, CAUTION="0")
    crowd = Crowd(voters=1, skill=1, saboteurs=1)
    assert {play_board(world, crowd).board.status for _ in range(4)} == {Status.LOST}


def test_a_patient_saboteurs_second_caution_is_longer(make_world):
    world = make_world(**SMALL_BOARDS)
    crowd = Crowd(voters=1, skill=1, saboteurs=1, sabotage="patient")
    for _ in range(15):
        play_board(world, crowd)
        if record_of(world, "saboteur0").cautions > 1:
            break
    assert record_of(world, "saboteur0").run_left > RUNS[0]


def test_a_held_back_player_is_told_in_their_own_answer_and_in_no_board_post(make_world):
    world = make_world(**SMALL_BOARDS)
    for _ in range(3):
        play_board(world, Crowd(voters=1, skill=1, saboteurs=1))
    posts_before = len(boards_posted(world))
    rig(world)
    gamble = world.say("saboteur0", "B4")
    world.say("otter", "A4")
    world.next_post()
    assert says(" ".join(answers_to(world, gamble)), "refusal.held_back", cell="B4")
    for post in boards_posted(world)[posts_before:]:
        assert "saboteur" not in post["text"] and not says(post["text"], "refusal.held_back")


def test_a_large_crowd_gains_spares_at_once_and_a_larger_board_next(make_world):
    world = make_world(KNOCKOUT="1", BIG_BOARD_DAY="off", REPLY_BUDGET="0")
    state = play_board(world, Crowd(voters=50, skill=1))
    assert state.busiest == 50
    assert says(boards_posted(world)[1]["text"], "news.spares_gained", spares=counted(7, "spare"))
    world.restart()
    world.next_post()
    assert (world.saved.rules.rows, world.saved.rules.cols) == (16, 16)


@pytest.mark.parametrize(("at_the_start", "status"), [("1", Status.PLAYING), ("0", Status.LOST)])
def test_a_board_in_play_keeps_the_scaling_that_it_started_with(make_world, at_the_start, status):
    world = rig(make_world(KNOCKOUT="1", CROWD_SCALING=at_the_start))
    world.restart(CROWD_SCALING="0" if at_the_start == "1" else "1")
    for number, cell in enumerate(["B4", "D4", "A7", *["A4"] * 6]):
        world.say(f"player{number}", cell)
    world.next_post()
    assert world.saved.state.board.status is status
