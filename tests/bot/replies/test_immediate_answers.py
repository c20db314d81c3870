"""Answers that cannot wait for the turn: read-backs, questions, refusals and requests."""

import httpx
import pytest

from engines.network import records
from support.boards import (
    answers_to,
    ask,
    delete,
    facets_of,
    last_turn,
    newest,
    opened,
    post_elsewhere,
    rig,
    texts,
    turn,
)
from support.meddling import Meddler
from support.says import counted, says

pytestmark = pytest.mark.usefixtures("undrawn")


UNSURE = "{} for me, zebra fans"
UNCLEAR = "is {} safe?"


@pytest.fixture
def world(make_world):
    return rig(make_world())


@pytest.mark.parametrize("text", ["A4", "flag B4, open A4", "A4 please 🤞", "lovely day", "yes"])
def test_a_sure_reading_and_chatter_get_no_immediate_answer(world, text):
    assert not ask(world, "ann", text)


def test_an_unsure_move_is_read_back_and_counts(world):
    (answer,) = ask(world, "ann", UNSURE.format("E4"))
    assert (
        says(answer, "ask.move", cells="E4")
        and says(answer, "ask.say_yes_or_no")
        and "zebra" not in answer
    )
    world.next_post()
    assert opened(world) == ["E4"]


def test_only_the_first_read_back_says_how_to_avoid_them(world):
    first, second = (ask(world, "ann", UNSURE.format(cell))[0] for cell in ("E4", "C4"))
    assert says(first, "ask.tip") and not says(second, "ask.tip")
    assert not ask(world, "ann", "zebra fans will see why, I hope.\nopen A4")


@pytest.mark.parametrize("under_the_answer", [True, False])
def test_no_withdraws_an_unsure_reading_and_leaves_an_earlier_move(world, under_the_answer):
    world.say("ann", "C4")
    ask(world, "ann", "flag A7. " + UNSURE.format("E7"))
    (answer,) = ask(world, "ann", "no", newest(world) if under_the_answer else None)
    assert says(answer, "ask.withdrawn", cell="E7") and says(answer, "ask.your_move", cell="C4")
    world.next_post()
    assert opened(world) == ["C4"] and not world.saved.state.bets


def test_no_counts_under_a_read_back_whose_confirmation_was_lost(world):
    def lose_the_response(method, request, forward):
        if method in ("createRecord", "getRecord"):
            forward(request)
            return httpx.Response(502)
        return None

    meddler = Meddler(world, lose_the_response)
    world.say("ann", UNSURE.format("E7"))
    world.poll()
    meddler.stop()
    world.say("ann", "no", newest(world))
    world.next_post()
    assert last_turn(world).chooser == "silence"


def test_a_cell_replaces_an_unsure_move_and_leaves_its_flags(world):
    ask(world, "ann", "flag A7. " + UNSURE.format("E7"))
    world.say("ann", "no, C4", newest(world))
    world.next_post()
    assert opened(world) == ["C4"] and world.saved.state.bets


def test_an_unsure_move_on_a_proven_mine_gets_the_same_read_back_and_is_dropped(world):
    on_a_mine = world.say("ann", UNSURE.format("B4"))
    (on_a_safe_cell,) = ask(world, "bob", UNSURE.format("E4"))
    assert answers_to(world, on_a_mine) == [on_a_safe_cell.replace("E4", "B4")]
    world.next_post()
    assert opened(world) == ["E4"] and says(answers_to(world, on_a_mine)[1], "refusal.unconfirmed")


def test_yes_makes_an_unsure_move_sure_even_on_a_proven_mine(world):
    ask(world, "ann", UNSURE.format("B4"))
    world.say("ann", "yes", newest(world))
    world.next_post()
    assert opened(world) == ["B4"]


def test_yes_plays_the_cell_of_the_question_that_it_sits_under(world):
    assert "E4" in ask(world, "ann", UNCLEAR.format("E4"))[0]
    question = newest(world)
    ask(world, "ann", UNCLEAR.format("B4"))
    world.say("ann", "yes", question)
    world.next_post()
    assert opened(world) == ["E4"] and last_turn(world).chooser == "crowd"


def test_yes_plays_nothing_that_was_not_offered(world):
    assert says(ask(world, "ann", "A5 or A6")[0], "ask.which_of")
    assert says(ask(world, "ann", "yes", newest(world))[0], "ask.which_of")
    world.say("bob", "yes", newest(world))
    world.say("cy", "yes", world.say("cy", UNCLEAR.format("B4")))
    world.next_post()
    assert last_turn(world).chooser == "silence"


def test_a_yes_that_misses_its_turn_is_told_so(world):
    ask(world, "ann", UNCLEAR.format("E7"))
    question = newest(world)
    world.next_post()
    assert says(ask(world, "ann", "yes", question)[0], "ask.too_late")


def test_an_unclear_reply_is_asked_about_on_every_turn_and_not_again_at_the_close(world):
    for _ in range(3):
        uri = world.say("ann", "A8 or A9")
        world.poll()
        world.restart()
        world.poll()
        world.next_post()
        assert len(answers_to(world, uri)) == 1


def test_an_unsure_vote_that_came_too_late_to_read_back_is_named_at_the_close(world):
    turn(world, ann="A4", bob="A4")
    assert says(
        turn(world, ann="C4", bob=UNSURE.format("E4"))["bob"], "mode.voting.unplayed", cell="E4"
    )


@pytest.mark.parametrize(
    ("slip", "reason"),
    [("A1", "refusal.open"), ("F1", "refusal.off_board"), ("flag A7 B8 A9", "refusal.over_cap")],
)
def test_a_slip_is_explained_in_time_to_mend_it(world, slip, reason):
    uri = world.say("ann", slip)
    world.poll()
    assert says(answers_to(world, uri)[0], reason)
    mended = world.say("ann", "E4", newest(world))
    world.next_post()
    assert opened(world) == ["E4"] and not says(answers_to(world, mended)[0], reason)


def test_a_slip_that_is_already_mended_gets_no_answer(world):
    slip = world.say("ann", "A1")
    assert not ask(world, "ann", "E4") and not answers_to(world, slip)


def test_flags_of_a_deleted_reply_do_not_count_against_the_cap(world):
    first = world.say("ann", "flag A7 B8")
    world.poll()
    delete(world, first)
    assert not ask(world, "ann", "flag A9")


def test_a_player_gets_three_a_turn_and_an_opt_out_is_confirmed_past_that(world):
    answered = [bool(ask(world, "ann", text)) for text in ("help", "stats", "A1", "help", "stop")]
    assert answered == [True, True, True, False, True]
    assert not ask(world, "ann", "stop") and ask(world, "ann", "start")
    world.next_post()
    assert ask(world, "ann", "help")


def test_past_the_budget_a_slip_waits_for_the_close_and_stop_still_works(make_world):
    world = rig(make_world(REPLY_BUDGET="1"))
    assert ask(world, "ann", "help")
    slip = world.say("cy", "A1")
    assert ask(world, "bob", "stop") and not answers_to(world, slip)
    assert turn(world, bob="A4") == {"bob": ""} and says(answers_to(world, slip)[0], "refusal.open")


@pytest.mark.parametrize("polls_between", [1, 5])
@pytest.mark.parametrize(
    "parrot", [lambda text: text, lambda _: "help", lambda _: "A1, zebra"], ids=range(3)
)
def test_a_bot_that_replies_to_every_answer_is_soon_left_alone(make_world, parrot, polls_between):
    world = rig(make_world(POLL_SECONDS="300"))
    world.say("parrot", UNSURE.format("A1"))
    replied_to, quiet_since = set(), 0
    for poll in range(72):
        world.poll()
        for post in world.bot_posts() if poll % polls_between == 0 else ():
            is_answer = world.bot.db.post(records.key_of(post["uri"])).player
            if is_answer and post["uri"] not in replied_to:
                replied_to.add(post["uri"])
                world.say("parrot", parrot(post["value"]["text"])[:300], post["uri"])
                quiet_since = poll
    assert 0 < len(replied_to) <= 10 and quiet_since < 48


def test_no_tags_ends_mentions_but_not_answers_until_tag_me(make_world):
    world = rig(make_world(MILESTONES="1 10"))
    assert says(ask(world, "ann", "no tags")[0], "command.no_tags")
    assert says(turn(world, ann="A4")["ann"], "result.shows", points=counted(1, "point"))
    assert says(texts(world)[-1], "milestone.one_player", name="ann.test") and "@ann" not in str(
        texts(world)
    )
    assert says(ask(world, "ann", "tag me")[0], "command.tag_me")
    turn(world, ann="E7")
    assert facets_of(world.bot_posts()[-1]["value"])[0][:2] == ("mention", "@ann.test")


def test_a_confirmation_fits_beside_the_longest_read_back(make_world):
    world = rig(make_world(FLAG_CAP="9"))
    ask(world, "ann", "stop")
    marks = "flag A5 A6 A7 A8. check B5 B6 B7 B8. uncheck B5. unflag A5. Zebra"
    assert says(ask(world, "ann", f"open E4. {marks}. You can tag me again")[0], "command.start")


def test_stop_works_in_a_quote_and_a_move_there_is_told_where_to_go(world):
    board = world.live_post
    assert says(post_elsewhere(world, "ann", "stop", quoting=board)[0], "command.stop")
    assert says(post_elsewhere(world, "bob", "E4", quoting=board)[0], "command.misplaced")
    assert not post_elsewhere(world, "cy", "this game is a zebra of a thing", quoting=board)
    world.next_post()
    assert last_turn(world).chooser == "silence"


def test_stop_from_a_slow_clock_is_found_on_a_busy_account(world):
    for minute in range(15):
        for voter in range(4):
            world.say(f"voter{minute}x{voter}", "A4")
        world.poll()
    assert says(post_elsewhere(world, "ann", "stop", slow_by=600)[0], "command.stop")


@pytest.mark.parametrize("first", ["lovely day", "A4"])
@pytest.mark.parametrize(
    "next_reply", ["don't open {}", UNCLEAR, "never mind", "don't open A4", "is A4 safe?"]
)
def test_no_later_answer_tells_a_proven_mine_from_a_safe_cell(world, first, next_reply):
    heard = {}
    for name, cell in (("ann", "B4"), ("bob", "E4")):
        world.say(name, first)
        ask(world, name, UNSURE.format(cell))
        heard[cell] = str(ask(world, name, next_reply.format(cell))).replace(cell, "it")
    assert heard["B4"] == heard["E4"]


@pytest.mark.parametrize(("last", "chooser"), [("lovely day", "crowd"), ("cancel A4", "silence")])
def test_a_misread_move_leaves_the_earlier_one_unless_that_is_taken_back(world, last, chooser):
    for text in ("A4", UNSURE.format("B4"), last):
        ask(world, "ann", text)
    world.next_post()
    assert last_turn(world).chooser == chooser and opened(world) != ["B4"]


def test_no_after_yes_withdraws_the_cell_that_was_offered(world):
    ask(world, "ann", UNCLEAR.format("E4"))
    question = newest(world)
    ask(world, "ann", "yes", question)
    ask(world, "ann", "no", question)
    world.next_post()
    assert last_turn(world).chooser == "silence"


def test_a_second_no_does_not_win_back_a_place_in_the_order(world):
    world.say("ann", "A4")
    world.say("bob", "C4")
    for text in (UNSURE.format("E4"), "no", "no"):
        ask(world, "ann", text)
    world.next_post()
    assert opened(world) == ["C4"]


@pytest.mark.parametrize("mark", ["flag J10", "check A1"])
def test_a_failed_mark_is_not_told_to_reply_with_a_cell_which_would_open_it(world, mark):
    assert not says(ask(world, "ann", mark)[0], "refusal.still_time")


def test_a_check_that_is_cleared_in_its_turn_is_not_explained(world):
    world.say("ann", "check B4")
    assert not says(turn(world, ann="uncheck B4, open A4")["ann"], "notice.first_check")
