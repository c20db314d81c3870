"""Yes and no in context, and the ways in which a reply could go astray."""

import httpx
import pytest

from engines.network import records
from engines.network.network import Ref
from support.boards import (
    answers_to,
    ask,
    delete,
    last_turn,
    mentioning,
    newest,
    opened,
    post_elsewhere,
    rig,
    texts,
    turn,
    write,
)
from support.meddling import Meddler
from support.says import says

pytestmark = pytest.mark.usefixtures("undrawn")


UNSURE = "{} for me, zebra fans"
UNCLEAR = "is {} safe?"


@pytest.fixture
def world(make_world):
    return rig(make_world())


def nobody_moved(world):
    return last_turn(world).chooser == "silence"


def post_by_hand(world, text, parent=None):
    """The operator posts from the bot's account, in an app."""
    if parent:
        return world.network.reply(world.did, text, parent)
    record = records.post_record(text, [], world.clock.time)
    return world.bot.network.create(records.tid(world.clock.time + 1), record).uri


@pytest.mark.parametrize(
    "no", ["No, sorry", "no that's not what I meant", "withdraw", '"no"', "não", "いいえ", "stop"]
)
def test_a_no_under_a_read_back_withdraws_the_move_and_is_confirmed(world, no):
    ask(world, "ann", UNSURE.format("E7"))
    (answer,) = ask(world, "ann", no, newest(world))
    assert says(answer, "ask.withdrawn", cell="E7")
    world.next_post()
    assert nobody_moved(world)


@pytest.mark.parametrize("yes", ["ok", "yes play it", "sí"])
def test_a_yes_under_a_question_plays_the_cell_and_needs_no_answer(world, yes):
    ask(world, "ann", UNCLEAR.format("E7"))
    assert not ask(world, "ann", yes, newest(world))
    world.next_post()
    assert opened(world) == ["E7"]


def test_neither_is_told_how_things_stand_and_a_no_under_that_still_withdraws(world):
    ask(world, "ann", UNSURE.format("E7"))
    (answer,) = ask(world, "ann", "zebra", newest(world))
    assert says(answer, "ask.neither") and says(answer, "ask.move", cells="E7")
    assert says(ask(world, "ann", "no", newest(world))[0], "ask.withdrawn")
    world.next_post()
    assert nobody_moved(world)


def test_a_no_first_seen_as_the_turn_closes_is_confirmed_too(world):
    ask(world, "ann", UNSURE.format("E7"))
    no = world.say("ann", "nope", newest(world))
    world.next_post()
    assert nobody_moved(world) and says(answers_to(world, no)[0], "ask.withdrawn")


@pytest.mark.parametrize("warning", ["E7는 지뢰 같아요", "不要点E7", "niet op E7 drukken", "f e7"])
def test_a_warning_that_the_bot_cannot_read_opens_nothing(world, warning):
    ask(world, "ann", warning)
    world.next_post()
    assert nobody_moved(world)


@pytest.mark.parametrize("handle", ["Minesweeper.test", "its-old-name.test"])
def test_a_mention_is_known_by_its_did(world, handle):
    assert says(post_elsewhere(world, "ann", "stop", handle=handle)[0], "command.stop")


def test_a_stop_meant_for_somebody_else_opts_nobody_out(world):
    other = world.network.register("minesweeper.tests.test")
    board = Ref(world.live_post, world.network.posts[world.live_post]["cid"])
    record = records.post_record("", [], world.clock.time)
    record |= mentioning(other, "minesweeper.tests.test", "stop")
    write(world, "ann", records.as_reply(record, board, board))
    world.poll()
    assert turn(world, ann="A4")["ann"]


@pytest.mark.parametrize("polled_after", [True, False])
def test_an_edited_reply_counts_as_it_now_reads(world, polled_after):
    vote = world.say("ann", "A4")
    world.poll()
    world.network.edit(vote, "C4")
    if polled_after:
        world.poll()
    world.next_post()
    assert opened(world) == ["C4"]


def test_an_edit_counts_from_its_own_time_and_cannot_reach_into_a_later_turn(world):
    early = world.say("ann", "A4")
    ask(world, "bob", "E4")
    world.network.edit(early, "C4")
    world.next_post()
    assert opened(world) == ["E4"]
    world.network.edit(early, "A4")
    world.next_post()
    assert nobody_moved(world)


def test_a_correction_outlives_the_reply_that_it_sits_under(world):
    first = world.say("ann", "A4")
    world.say("ann", "sorry, C4", first)
    delete(world, first)
    world.next_post()
    assert opened(world) == ["C4"]


def test_commands_cannot_starve_read_backs(world):
    requests = [world.say(f"asker{n}", "help") for n in range(10) for _ in range(3)]
    world.poll()
    assert sum(bool(answers_to(world, uri)) for uri in requests) == 10
    assert says(ask(world, "ann", UNSURE.format("E7"))[0], "ask.read_back")


def test_an_unsure_move_that_was_never_read_back_is_played_only_if_it_is_sound(make_world):
    world = rig(make_world(KNOCKOUT="1", REPLY_BUDGET="3"))
    for name in "abc":
        ask(world, name, "A1")
    risky = world.say("ann", UNSURE.format("E7"))
    assert not ask(world, "bob", UNSURE.format("E4"))
    world.next_post()
    assert opened(world) == ["E4"]
    assert says(answers_to(world, risky)[0], "refusal.unconfirmed", cell="E7")


def test_a_read_back_that_its_turn_has_outlived_is_dropped(world):
    def refuse_writes(method, request, forward):
        return httpx.Response(503) if method == "createRecord" else None

    meddler = Meddler(world, refuse_writes)
    ask(world, "ann", UNSURE.format("E4"))
    meddler.stop()
    world.next_post()
    world.poll()
    assert opened(world) == ["E4"] and not world.bot.db.outbox()
    assert not any(says(text, "ask.read_back") for text in texts(world))


def test_a_no_just_after_the_last_turn_is_told_that_it_came_too_late(world):
    ask(world, "ann", UNSURE.format("A7"))
    read_back = newest(world)
    world.say("ann", "yes", read_back)
    world.next_post()
    assert not world.saved.state.playing
    assert says(ask(world, "ann", "no", read_back)[0], "ask.too_late")


def test_an_answer_by_hand_and_an_outage_of_notifications_do_not_stop_the_next_board(world):
    post_by_hand(world, "Thanks for playing!", world.say("ann", "lovely game"))
    turn(world, ann="B4")
    Meddler(
        world, lambda method, *_: httpx.Response(503) if method == "listNotifications" else None
    )
    world.next_post()
    assert world.saved.state.number == 2


def test_a_move_under_an_announcement_or_in_a_mention_is_told_where_to_play(world):
    announcement = post_by_hand(world, "A new season starts today!")
    assert says(ask(world, "ann", "A4", announcement)[0], "command.misplaced")
    assert says(post_elsewhere(world, "bob", "D4 please")[0], "command.misplaced")


def test_an_account_that_was_once_gone_is_back_in_the_standings(world):
    turn(world, ann="A4")
    world.bot.db.update_player(world.network.register("ann.test"), left_out=True)
    assert says(ask(world, "ann", "stats")[0], "stats.points", place=1, players=1)


def test_a_yes_to_forget_me_that_is_read_as_the_turn_closes_leaves_nothing_on_the_board(world):
    turn(world, ann="A4")
    ask(world, "ann", "forget me")
    world.say("ann", "yes", newest(world))
    turn(world, bob="C4")
    assert world.network.register("ann.test") not in world.bot.db.latest_board().state


def test_forget_me_asks_first_and_only_a_yes_erases(world):
    ann = world.network.register("ann.test")
    turn(world, ann="A4")
    assert says(ask(world, "ann", "forget me")[0], "command.forget_me")
    assert says(ask(world, "ann", "hmm", newest(world))[0], "command.not_forgotten")
    assert world.bot.db.player(ann)
    ask(world, "ann", "please delete my data")
    assert says(ask(world, "ann", "yes", newest(world))[0], "command.forgotten")
    world.next_post()
    assert world.bot.db.player(ann) is None


@pytest.mark.parametrize("earlier", ["E7", UNSURE.format("E7")])
def test_a_no_withdraws_every_call_of_its_cell(world, earlier):
    ask(world, "ann", earlier)
    ask(world, "ann", "E7 it is then, zebra fans")
    ask(world, "ann", "no", newest(world))
    world.next_post()
    assert nobody_moved(world)


@pytest.mark.parametrize("place", ["the board", "the move", "a yes", "an edited move's read-back"])
def test_a_plain_no_counts_wherever_it_is_the_next_thing_said(world, place):
    move = world.say("ann", UNSURE.format("E7"))
    world.poll()
    under = {"the board": None, "the move": move}.get(place, newest(world))
    if place == "a yes":
        under = world.say("ann", "yes", under)
    elif place == "an edited move's read-back":
        world.network.edit(move, "flag B4, open E7")
        world.poll()
    assert says(ask(world, "ann", "No, sorry", under)[0], "ask.withdrawn", cell="E7")
    world.next_post()
    assert nobody_moved(world)


@pytest.mark.parametrize("other", ["what a morning", "flag B4, it can't be anything else"])
def test_other_talk_on_the_board_withdraws_nothing(world, other):
    ask(world, "ann", UNSURE.format("E4"))
    ask(world, "ann", other)
    world.next_post()
    assert opened(world) == ["E4"]


def test_thanks_for_a_withdrawal_do_not_bring_the_move_back(world):
    ask(world, "ann", UNSURE.format("E7"))
    ask(world, "ann", "no", newest(world))
    assert not ask(world, "ann", "ok", newest(world))
    world.next_post()
    assert nobody_moved(world)


def test_naming_the_cell_under_its_read_back_calls_it_again(world):
    ask(world, "ann", UNSURE.format("E4"))
    read_back = newest(world)
    world.say("ann", "C4")
    world.say("ann", "actually E4", read_back)
    world.next_post()
    assert opened(world) == ["E4"]


def test_a_no_that_is_too_late_changes_nothing_and_a_cell_there_is_a_new_move(world):
    ask(world, "ann", UNSURE.format("E4"))
    read_back = newest(world)
    world.next_post()
    assert not ask(world, "ann", "C4", read_back)
    assert says(ask(world, "ann", "cancel that", read_back)[0], "ask.too_late")
    world.next_post()
    assert opened(world) == ["C4"]


def test_a_move_that_is_read_back_beside_a_confirmed_choice_counts(world):
    ask(world, "ann", "stop")
    assert says(ask(world, "ann", "E7 for me zebra. You can tag me again")[0], "ask.read_back")
    world.say("ann", "yes", newest(world))
    world.next_post()
    assert opened(world) == ["E7"]


def test_a_no_counts_under_a_read_back_that_landed_after_the_bot_gave_it_up(world):
    held = []

    def hold_then_refuse(method, request, forward):
        if method == "createRecord":
            held.append(request)
            return httpx.Response(502 if len(held) == 1 else 400)
        return None

    meddler = Meddler(world, hold_then_refuse)
    ask(world, "ann", UNSURE.format("E4"))
    assert not world.bot.db.outbox()
    meddler.stop()
    meddler.forward(held[0])
    world.say("ann", "No, sorry", newest(world))
    world.next_post()
    assert nobody_moved(world)
