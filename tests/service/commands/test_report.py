"""`report`, run as the operator runs it."""

import json
from contextlib import closing
from functools import partial

import httpx
import pytest

from bluesky import PublicView
from bot import schedule
from bot.publishing import turns
from bot.replies import inbox
from engines.network import records
from engines.network.network import Ref
from sandbox.crowd import Crowd
from service.commands.report import gather
from support.boards import ask, block, delete, mentioning, newest, rig, turn, write
from support.servers import Install, eventually

pytestmark = pytest.mark.usefixtures("undrawn")

ODD = "who feeds the cat?"
MISREAD = "my granny was born in E7 street"


@pytest.fixture
def world(operated):
    """Ann and Bob have a point each."""
    world = rig(operated(KNOCKOUT="1"))
    turn(world, ann="A4", bob="C4")
    return world


def report(run, *args):
    return json.loads(run("report", "--json", *args)[1])


def quoted(run, name="unanswered"):
    return [entry["text"] for entry in report(run)[name]]


def ask_naming(world, name, named):
    """Ask a question under the board that starts with a mention of another player."""
    board = Ref(world.live_post, world.network.posts[world.live_post]["cid"])
    record = records.as_reply(records.post_record("", [], world.clock.time), board, board)
    uri = write(world, name, record | mentioning(world.network.register(named), named, ODD))
    world.poll()
    return uri


def test_the_report_has_the_boards_of_its_days(world, run):
    (board,) = report(run)["boards"]
    assert (board["result"], board["turns"], board["players"]) == ("playing", 1, 2)
    assert board["rules"]["knockout"] and "knockout" in run("report")[1]
    world.clock.sleep(8 * schedule.DAY)
    assert not report(run)["boards"] and report(run, "--days", 9)["boards"]


def test_a_question_that_got_no_answer_is_listed_as_harmless_text(world, run):
    hostile = "who feeds the cat?\n\x1b[2J\x9b31m\u202e <b>"
    ask(world, "cy", hostile)
    ask(world, "dee", "help?")
    turn(world, ann="E4?", bob="good morning")
    assert [(row["handle"], row["text"]) for row in report(run)["unanswered"]] == [
        ("cy.test", hostile)
    ]
    printed = run("report")[1]
    assert "who feeds the cat?\\n\\x1b[2J" in printed and printed.replace("\n", "").isprintable()


def test_a_withdrawn_reading_and_an_unclear_one_are_listed(world, run):
    ask(world, "cy", "my granny was born in E7 street")
    world.say("cy", "no", newest(world))
    turn(world, dee="E4 or A5", ann="E4")
    listed = {row["handle"]: (row["fault"], row["reading"]) for row in report(run)["misread"]}
    assert listed.keys() == {"cy.test", "dee.test"} and listed["dee.test"][0] == "unclear"
    assert listed["cy.test"][0] == "withdrawn" and "E7" in listed["cy.test"][1]


@pytest.mark.parametrize(("sabotage", "turns"), [("paced", 27), ("fresh", 6)])
def test_a_saboteur_is_named_and_no_clumsy_player(operated, run, sabotage, turns):
    world = operated(REPLY_BUDGET="0", BIG_BOARD_DAY="off")
    crowd = Crowd(voters=3, skill=0.7, slips=0.02, saboteurs=1, sabotage=sabotage, pace=3)
    world.next_post()
    for _ in range(turns):
        world.play_turn(crowd)
    named = [row["handle"] for row in report(run)["suspects"]]
    assert named and all(handle.startswith("saboteur") for handle in named)
    for handle in named:
        block(world, world.network.register(handle))
    assert not report(run)["suspects"]


def test_every_entry_is_whole_linked_and_in_local_time(world, run, monkeypatch):
    monkeypatch.setenv("LEADERBOARD_TZ", "Asia/Tokyo")
    uri = ask_naming(world, "cy", "ann.test")
    ask(world, "dee", family := f"👩‍👩‍👧 {ODD}")
    turn(world, eve="E4 or A5")
    run("points", "ann.test", 1)
    lists, printed = report(run), run("report")[1]
    assert quoted(run) == [f"@ann.test {ODD}", family] and family in printed
    assert lists["unanswered"][0]["url"] == records.web_url(uri)
    assert lists["boards"][0]["url"] == records.web_url(world.live_post)
    for entry in (entry for entries in lists.values() for entry in entries):
        assert entry["local_time"].endswith("+09:00") and entry["local_time"][11:16] in printed
        assert entry["url"] in printed and entry["at"] not in printed


def test_a_question_leaves_once_it_is_answered_by_hand_deleted_or_blocked(world, run):
    uris = {name: world.say(name, f"{name}: {ODD}") for name in ("cy", "dee", "eve", "fay")}
    world.next_post()
    assert len(quoted(run)) == len(uris)
    world.network.reply(world.did, "I do", uris["cy"])
    delete(world, uris["dee"])
    block(world, world.network.register("eve.test"))
    world.say("ann", "good question", uris["fay"])
    assert quoted(run) == [f"fay: {ODD}"]


def test_a_question_that_the_bot_answers_when_it_is_asked_again_leaves(world, run):
    for text in ("help", "stats", "about", "who is winning?"):
        ask(world, "cy", text)
    assert quoted(run) == ["who is winning?"]
    turn(world, ann="E4")
    assert ask(world, "cy", "standings") and not quoted(run)


def test_a_reply_that_was_cleared_up_leaves(world, run):
    ask(world, "cy", MISREAD)
    ask(world, "cy", "no", newest(world))
    ask(world, "cy", "yes", newest(world))
    turn(world, dee="E4 or A5", eve="A5 or E4", ann="E4")
    assert quoted(run, "misread") == ["E4 or A5", "A5 or E4"]
    ask(world, "dee", "A5")
    assert quoted(run, "misread") == ["A5 or E4"]


def test_an_edit_is_quoted_as_it_stands_or_leaves(world, run):
    uris = [
        world.say(name, text) for name, text in (("cy", ODD), ("dee", ODD), ("eve", "A5 or A6"))
    ]
    world.next_post()
    for uri, text in zip(uris, ("who feeds the dog?", "never mind", "A5"), strict=True):
        world.network.edit(uri, text)
    assert quoted(run) == ["who feeds the dog?"] and not quoted(run, "misread")


def test_a_forgotten_player_is_neither_quoted_nor_named_in_a_quote(world, run):
    ask(world, "ann", ODD)
    ask_naming(world, "cy", "ann.test")
    ask(world, "dee", f"ann.test, {ODD}")
    for text in ("forget me", "yes"):
        ask(world, "ann", text)
    assert len(quoted(run)) == 2 and "ann.test" not in run("report", "--json")[1]


def test_a_writer_who_has_said_stop_is_marked(world, run):
    for text in (ODD, "stop"):
        ask(world, "cy", text)
    assert [entry["opted_out"] for entry in report(run)["unanswered"]] == [True]


def test_with_no_network_it_lists_what_was_saved_and_says_so(world, run, monkeypatch):
    def refuse(request):
        raise httpx.ConnectError("down")

    ask_naming(world, "cy", "ann.test")
    assert "could not be checked" not in run("report")[1]
    offline = partial(PublicView, transport=httpx.MockTransport(refuse))
    monkeypatch.setattr("service.commands.report.PublicView", offline)
    status, printed, _ = run("report")
    assert status == 0 and "could not be checked" in printed and f"[…] {ODD}" in printed
    assert [entry["checked"] for entry in report(run)["unanswered"]] == [False]


@pytest.mark.system
def test_bluesky_shows_what_has_been_dealt_with(servers, tmp_path):
    install, ann = Install(servers, tmp_path), servers.person("otter")
    bot, operator = install.bot(), install.account

    def listed():
        lists = gather(bot.db, bot.settings, PublicView(servers.appview), bot.now())
        return [(entry["text"], entry["checked"]) for entry in lists["unanswered"]]

    with closing(bot.db):
        turns.post_board_now(bot)
        board = install.boards()[-1]["ref"]
        answered, deleted, hidden = (ann.reply(ODD, board) for _ in range(3))
        ann.reply(parent=board, **mentioning(operator.did, operator.handle, ODD))
        eventually(lambda: inbox.poll(bot) or len(listed()) == 4)
        operator.reply("I do", answered, root=board)
        ann.delete(deleted)
        gate = {"post": board.uri, "hiddenReplies": [hidden.uri]}
        operator.write("app.bsky.feed.threadgate", gate, rkey=records.key_of(board.uri))
        eventually(lambda: listed() == [(f"@{operator.handle} {ODD}", True)])
