"""One open question: a yes or a no counts wherever it is put, and erasing wins nothing."""

import json

import pytest

from bot import forgetting
from bot.bot import load_conduct
from bot.publishing import outbox, weekly_standings
from bot.schedule import DAY
from engines.network.records import web_url
from sandbox.crowd import Crowd
from support.boards import (
    answers_to,
    ask,
    facets_of,
    newest,
    opened,
    reported,
    restore,
    rig,
    texts,
    turn,
)
from support.meddling import Meddler, failing, run_for
from support.says import says
from votes import is_plain_yes, parse_reply

pytestmark = pytest.mark.usefixtures("undrawn")

UNSURE = "{} for me, zebra fans"
UNCLEAR = "is {} safe?"
PLACES = ("the answer", "their own reply", "the board")


@pytest.fixture
def world(make_world):
    return rig(make_world())


@pytest.fixture
def knockout(make_world):
    return rig(make_world(KNOCKOUT="1", KNOCKOUT_SPARES="9"))


def asked(world, text):
    """Ann writes, and the bot asks. Returns the post to reply to for each place."""
    own = world.say("ann", text)
    world.poll()
    return dict(zip(PLACES, (newest(world), own, None), strict=True))


def moves(world):
    return [row[0] for row in world.bot.db._rows("SELECT cell FROM moves")]


def ann(world):
    return world.bot.db.player(world.network.register("ann.test"))


def erase(world):
    ask(world, "ann", "forget me")
    return ask(world, "ann", "yes")


@pytest.mark.parametrize("text", ["right-click C2", "right click C2", "long-press C2", "RMB C2"])
def test_a_players_words_for_flagging_flag(text):
    reading = parse_reply(text)
    assert (reading.vote, list(map(str, reading.flags)), reading.sure) == (None, ["C2"], True)


@pytest.mark.parametrize(
    "text",
    ["no-go C2", "~~C2~~", "!C2", "-C2", "C\u03362\u0336", "C2*", "> C2", "C2 :(", "right C2"],
)
def test_a_sign_that_can_turn_a_reply_round_is_never_sure(text):
    assert not parse_reply(text).sure


@pytest.mark.parametrize("text", ["C١", "C१", "*C1*", "(C1)", "C1!", "C1 - thanks", "C-1"])
def test_digits_of_any_script_and_harmless_signs_are_sure(text):
    assert (str(parse_reply(text).vote), parse_reply(text).sure) == ("C1", True)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("no", ["Sorry, that's not what I meant", "absolutely not"])
def test_a_no_withdraws_in_each_place(world, place, no):
    (answer,) = ask(world, "ann", no, asked(world, UNSURE.format("E4"))[place])
    world.next_post()
    assert says(answer, "ask.withdrawn", cell="E4") and not moves(world)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("doubt", [UNSURE, UNCLEAR])
def test_a_yes_plays_a_gamble_in_each_place(world, place, doubt):
    assert not ask(world, "ann", "ok go for it", asked(world, doubt.format("E7"))[place])
    world.next_post()
    assert opened(world) == ["E7"]


@pytest.mark.parametrize(("cell", "played"), [("E4", ["E4"]), ("E7", []), ("B4", [])])
def test_with_no_yes_an_unsure_move_is_played_only_if_it_is_sound(world, cell, played):
    reply = asked(world, UNSURE.format(cell))["their own reply"]
    world.next_post()
    assert moves(world) == played
    assert says(answers_to(world, reply)[-1], "refusal.unconfirmed") == (not played)


def test_a_yes_under_an_earlier_read_back_is_no_yes_to_a_later_one(world):
    first = asked(world, UNSURE.format("E4"))["the answer"]
    asked(world, UNSURE.format("B4"))
    world.say("ann", "yes", first)
    world.next_post()
    assert moves(world) == ["E4"]


def test_a_yes_to_some_other_answer_confirms_nothing(world):
    asked(world, UNSURE.format("B4"))
    world.say("ann", "ok", asked(world, "stats")["the answer"])
    world.next_post()
    assert not moves(world)


@pytest.mark.parametrize(("word", "played"), [("yes", ["E7"]), ("👍", []), ("correct", [])])
def test_only_a_plain_yes_under_a_withdrawal_makes_the_move_again(world, word, played):
    ask(world, "ann", "no", asked(world, UNSURE.format("E7"))["the answer"])
    world.say("ann", word, newest(world))
    world.next_post()
    assert moves(world) == played


def test_a_no_holds_once_it_is_deleted(world):
    asked(world, UNSURE.format("E4"))
    no = world.say("ann", "no")
    world.poll()
    world.network.delete(no)
    world.next_post()
    assert not moves(world)


def test_a_yes_that_is_edited_into_a_no_withdraws(world):
    asked(world, UNSURE.format("E4"))
    word = world.say("ann", "ok")
    world.poll()
    world.network.edit(word, "not what I meant")
    world.next_post()
    assert not moves(world)


@pytest.mark.parametrize("text", ["take my move back", "I changed my mind"])
def test_a_player_can_take_a_move_back_without_naming_it(world, text):
    world.say("ann", "E4")
    turn(world, ann=text)
    assert not moves(world)


@pytest.mark.parametrize("text", ["flag D4 instead of B4", "zebra, flag D4 instead of B4"])
def test_a_flag_in_place_of_another_leaves_one_bet(world, text):
    world.say("ann", "flag B4")
    turn(world, ann=text)
    assert [list(map(str, bets)) for bets in world.saved.state.bets.values()] == [["D4"]]


@pytest.mark.parametrize("place", PLACES)
def test_a_restore_in_mid_turn_remembers_what_was_asked(world, place):
    backup = world.bot.db.back_up(world.clock.time)
    places = asked(world, UNCLEAR.format("E7"))
    restore(world, backup)
    world.say("ann", "yes", places[place])
    world.next_post()
    assert opened(world) == ["E7"]


def test_a_turn_that_an_older_format_left_open_keeps_its_yes_and_no(world):
    asked(world, UNSURE.format("E4"))
    ask(world, "ann", "no")
    for statement in ("DELETE FROM questions", "UPDATE replies SET says = '', about = ''"):
        world.bot.db._run(statement)
    world.next_post()
    assert not moves(world)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("yes", ["yes", "Yes please!", "yes, erase me"])
def test_a_plain_yes_erases_in_each_place(world, place, yes):
    turn(world, ann="A4")
    (goodbye,) = ask(world, "ann", yes, asked(world, "forget me")[place])
    assert says(goodbye, "command.forgotten") and says(goodbye, "command.kept") and not ann(world)


@pytest.mark.parametrize(
    "text", ["I'm fine", "do it later", "ok, let me think about it", "👍", "yes?", "~~yes~~", "ok"]
)
def test_anything_else_erases_nothing_and_closes_the_question(world, text):
    turn(world, ann="A4")
    question = asked(world, "forget me")["the answer"]
    assert not is_plain_yes(text, erasing=True)
    for word in (text, "yes"):
        assert says(ask(world, "ann", word, question)[0], "command.not_forgotten")
    assert ann(world).move_points == 1


def test_the_question_about_erasing_lasts_a_day(world):
    question = asked(world, "forget me")["the answer"]
    world.clock.sleep(DAY)
    assert says(ask(world, "ann", "yes", question)[0], "command.not_forgotten") and ann(world)


def test_a_no_in_the_same_poll_wins(world):
    asked(world, "forget me")
    world.say("ann", "yes")
    ask(world, "ann", "wait, no!")
    assert ann(world) and not world.bot.db.forgotten()


@pytest.mark.parametrize("polled_between", [False, True])
def test_what_follows_the_yes_counts_as_a_new_players(world, polled_between):
    turn(world, ann="E7")
    asked(world, "forget me")
    yes = world.say("ann", "yes")
    if polled_between:
        world.poll()
    world.say("ann", "A4", yes)
    world.say("ann", "stop")
    world.next_post()
    assert (ann(world).move_points, ann(world).opted_out) == (1, 1)


def test_a_bench_and_a_record_outlast_erasing(knockout):
    turn(knockout, ann="B4")
    did = ann(knockout).did
    record = load_conduct(knockout.bot.db, [did])
    erase(knockout)
    assert did not in "".join(knockout.bot.db._sql.iterdump())
    assert says(ask(knockout, "ann", "D4")[0], "refusal.benched")
    assert load_conduct(knockout.bot.db, [did]) == record


def test_they_outlast_an_erasure_while_the_turn_is_being_posted(knockout):
    meddler = Meddler(knockout, failing(["createRecord"]))
    turn(knockout, ann="B4")
    did = ann(knockout).did
    forgetting.forget(knockout.bot.db, did, knockout.clock.time)
    meddler.stop()
    run_for(knockout, 600, step=300)
    assert not knockout.bot.db.players()
    assert says(ask(knockout, "ann", "D4")[0], "refusal.benched")
    assert load_conduct(knockout.bot.db, [did])[did].calls == 1


def test_after_thirty_days_only_the_hash_is_left(knockout):
    turn(knockout, ann="B4")
    did_hash = forgetting.hash_of(ann(knockout).did)
    erase(knockout)
    knockout.clock.sleep(forgetting.KEPT_DAYS * DAY)
    knockout.next_post()
    db = knockout.bot.db
    assert "".join(db._sql.iterdump()).count(did_hash) == 1 and not db.forgotten()[did_hash].conduct


def test_erasing_renews_no_limit(world):
    for _ in range(12):
        for text in ("help", "A1", "forget me", "yes"):
            world.say("ann", text)
            world.poll()
    assert len(world.bot_posts()) - 1 <= 3 + 6


@pytest.mark.statistics
def test_a_saboteur_who_is_forgotten_after_each_mine_wins_nothing_and_is_reported(make_world):
    def lost_boards(forgets):
        world = make_world(
            KNOCKOUT="1", TIERS="9x9:13", NO_GUESS="1", BIG_BOARD_DAY="off", LEARNER_MOVES="0"
        )
        world.next_post()
        while world.saved.state.number <= 6:
            world.play_turn(Crowd(3, skill=1, saboteurs=1))
            for text in ("forget me", "yes") if forgets else ():
                world.say("saboteur0", text)
                world.poll()
        suspects = reported(world)["suspects"]
        return world.bot.db.count_boards("lost"), suspects, world

    usual, (named,), _ = lost_boards(forgets=False)
    forgetting_too, (pointer,), world = lost_boards(forgets=True)
    assert forgetting_too <= usual and named["handle"] == "saboteur0.test"
    (goodbye,) = (post for post in world.bot_posts() if web_url(post["uri"]) == pointer["url"])
    assert world.network.register("saboteur0.test") in json.dumps(goodbye["value"]["reply"])
    ask(world, "saboteur0", "stats")
    assert reported(world)["suspects"][0]["handle"] == named["handle"]


def test_forgetting_a_player_named_like_a_word_leaves_the_word(world):
    turn(world, safe="A4")
    forgetting.forget(world.bot.db, world.network.register("safe.test"), world.clock.time)
    text = world.bot.db.turns(1)[-1].text
    assert "@safe" not in text and says(text, "status.to_go")


def test_a_quiet_player_is_named_in_the_standings_and_not_notified(world):
    turn(world, ann="A4")
    ask(world, "ann", "quiet")
    posted = len(texts(world))
    weekly_standings.queue_now(world.bot)
    outbox.send(world.bot)
    named = [facet for post in world.bot_posts()[posted:] for facet in facets_of(post["value"])]
    assert {kind for kind, name, _ in named if name == "@ann"} == {"link"}
