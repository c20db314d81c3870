"""Which replies count, and in what order, through the real tick."""

import httpx
import pytest

from bot.replies.turn_so_far import Absence, read_turn_so_far
from bot.tick import tick
from engines.network import records
from support.boards import answers_to, boards_posted, delete, last_turn, opened, rig, votes
from support.meddling import Meddler, failing, run_for
from support.says import says
from votes import parse_reply

pytestmark = pytest.mark.usefixtures("undrawn")


def last(world):
    return boards_posted(world)[-1]["text"]


class Tampering(httpx.BaseTransport):
    """Lets a test change the network's JSON answers on their way to the bot."""

    def __init__(self, world, change):
        self.network, self.change = world.network, change
        world.transport = self
        world.restart()

    def handle_request(self, request):
        response = self.network.handle_request(request)
        answer = response.json()
        self.change(request.url.path.rpartition(".")[2], answer)
        return httpx.Response(response.status_code, json=answer)


def blind(*methods):
    def change(method, answer):
        if method in methods:
            answer.update(notifications=[], posts=[])
            answer.get("thread", {}).update(replies=[])

    return change


def test_a_reply_under_somebody_elses_is_discussion(make_world):
    world = rig(make_world())
    theirs = world.say("bob", "B4", world.say("ann", "A4"))
    world.say("bob", "B4", theirs)
    world.say("ann", "D4", theirs)
    world.next_post()
    assert votes(world) == ("A4", 1)


def test_a_move_under_the_bots_answer_counts_only_for_the_player_answered(make_world):
    world = rig(make_world())
    world.say("ann", "A4")
    world.next_post()
    answer = world.bot_posts()[-1]["uri"]
    world.say("bob", "B4", answer)
    world.say("ann", "E4", answer)
    world.next_post()
    assert votes(world) == ("E4", 1)


def test_a_reply_is_used_up_by_the_first_turn_that_reads_it(make_world):
    world = rig(make_world())
    world.say("ann", "A4")
    world.say("bob", "B4")
    world.next_post()
    world.next_post()
    assert last_turn(world).chooser == "silence"


def test_none_carries_over_to_another_board_and_the_writer_is_told(make_world):
    world = rig(make_world())
    first = world.live_post
    world.say("ann", "B4")
    world.next_post()
    between, again = world.say("bob", "A4"), world.say("bob", "C4")
    world.poll()
    assert says(answers_to(world, between)[0], "refusal.finished") and not answers_to(world, again)
    world.next_post()
    after = world.say("cy", "A4", first)
    world.next_post()
    assert says(last(world), "own_move.nothing_playable") and says(
        answers_to(world, after)[0], "refusal.finished"
    )


def test_order_is_by_first_poll_and_that_survives_a_restart(make_world):
    world = rig(make_world())
    world.clock.sleep(100)
    world.say("ann", "A4")
    world.poll()
    world.restart()
    world.clock.sleep(-150)  # dated before ann's, though after the board post
    world.say("bob", "C4")
    world.next_post()
    assert votes(world) == ("A4", 2)


def test_a_reply_dated_before_its_post_ranks_last(make_world):
    world = rig(make_world())
    world.clock.sleep(-10)
    world.say("bob", "C4")
    world.poll()
    world.say("ann", "A4")
    world.next_post()
    assert votes(world) == ("A4", 2)


def test_an_empty_thread_is_not_played_as_silence(make_world):
    world = rig(make_world())
    world.say("ann", "E4")
    lag = Tampering(world, blind("getPostThread", "listNotifications"))
    world.next_post()
    world.clock.sleep(200)
    tick(world.bot)
    assert world.saved.state.turn == 0
    lag.change = blind("getPostThread")  # now only the notification has it
    world.clock.sleep(99)
    world.poll()
    assert votes(world) == ("E4", 1)


def test_a_vote_with_no_notification_counts(make_world):
    world = rig(make_world())
    Tampering(world, blind("listNotifications"))
    world.say("ann", "E4")
    world.next_post()
    assert votes(world) == ("E4", 1)


def test_a_count_that_stays_wrong_is_waited_for_and_what_was_missed_counts_late(make_world):
    for visible, wait in ((False, 300), (True, 30)):
        world = rig(make_world())
        world.say("ann", "A5")
        if visible:
            world.say("bob", "A4")

        def without_ann(method, answer):
            for holder, name in ((answer.get("thread", {}), "replies"), (answer, "notifications")):
                if name in holder:
                    holder[name] = [item for item in holder[name] if "ann.test" not in str(item)]

        lag, deadline = Tampering(world, without_ann), world.saved.deadline
        world.next_post()
        while not world.saved.state.turn:
            world.clock.sleep(1)
            tick(world.bot)
        assert world.clock.time - deadline == wait
        lag.change = blind()
        world.next_post()
        assert votes(world) == ("A5", 1)


def test_malformed_replies_spoil_nothing(make_world):
    world = rig(make_world())
    world.say("ann", "E4")

    def add_junk(method, answer):
        if replies := answer.get("thread", {}).get("replies"):
            odd = {
                **replies[0]["post"],
                "uri": "at://x/y/z",
                "record": {"text": 5, "reply": [], "facets": [3]},
            }
            replies += [
                {"$type": "app.bsky.feed.defs#blockedPost"},
                None,
                {"post": odd, "replies": 1},
            ]

    Tampering(world, add_junk)
    world.next_post()
    assert votes(world) == ("E4", 1)


def test_only_an_accounts_latest_twenty_replies_that_play_are_read(make_world, caplog):
    world = rig(make_world())
    for text in ["B4", *["check A9"] * 20]:
        world.say("ann", text)
    world.next_post()
    assert last_turn(world).chooser == "silence" and "too many replies" in caplog.text


def test_a_move_stands_under_any_amount_of_its_writers_chatter(make_world):
    world = rig(make_world())
    under = world.say("ann", "E4")
    for _ in range(30):
        under = world.say("ann", "what a lovely day", under)
    world.next_post()
    assert opened(world) == ["E4"]


def test_a_first_call_cannot_be_stolen_by_calling_every_cell_and_deleting_the_rest(make_world):
    world = rig(make_world())
    guesses = [world.say("thief", cell) for cell in ("E7", "A4", "C4")]
    world.poll()
    world.say("ann", "E7")
    world.poll()
    for uri in guesses[1:]:
        delete(world, uri)
    world.next_post()
    assert says(last(world), "news.big_flood", names="@ann and @thief") and votes(world) == (
        "E7",
        2,
    )


def test_a_deleted_correction_brings_the_earlier_move_back(make_world):
    world = rig(make_world())
    world.say("ann", "E4")
    correction = world.say("ann", "A4")
    world.poll()
    delete(world, correction)
    world.next_post()
    assert opened(world) == ["E4"]


def test_play_goes_on_from_the_threads_when_only_notifications_fail(make_world):
    world = rig(make_world())
    meddler = Meddler(world, failing({"listNotifications"}))
    world.say("ann", "E4")
    world.next_post()
    assert world.saved.state.turn == 0
    run_for(world, 60, step=5)
    assert opened(world) == ["E4"] and world.bot.db.meta.notifications_failing_since
    meddler.stop()
    run_for(world, 120)
    assert world.bot.db.meta.notifications_failing_since is None


def test_a_deleted_board_post_is_posted_again_and_its_votes_count(make_world):
    world = rig(make_world())
    world.say("ann", "E4")
    world.poll()
    world.poll()
    world.bot.network.delete(records.key_of(world.live_post))
    world.poll()
    assert says(last(world), "board.went_missing") and world.saved.state.turn == 0
    world.next_post()
    assert votes(world) == ("E4", 1)


def test_a_post_that_the_appview_lacks_is_waited_for_and_only_much_later_posted_again(make_world):
    world = rig(make_world(POLL_SECONDS="1800"))
    Tampering(world, blind("getPosts"))  # the PDS still makes up a thread for it
    for polls, posts in ((6, 1), (40, 2)):
        for _ in range(polls):
            world.poll()
        assert (len(boards_posted(world)), world.saved.state.turn) == (posts, 0)
        assert "does not show" in world.bot.trouble


def test_a_player_can_play_a_whole_board_under_the_bots_answers(make_world):
    world = rig(make_world())
    under = world.live_post
    for cell in ("A4", "C4", "E4", "A5", "A6", "A8"):
        world.say("ann", cell, under)
        world.next_post()
        assert votes(world) == (cell, 1)
        under = world.bot_posts()[-1]["uri"]


def test_a_slow_phones_move_does_not_outrank_its_own_correction(make_world):
    world = rig(make_world())
    world.clock.sleep(-60)
    world.say("ann", "B4")
    world.clock.sleep(600)
    world.say("ann", "A4")
    world.next_post()
    assert votes(world) == ("A4", 1)


@pytest.mark.parametrize(
    "odd", ['"\\ud83d"', "[" * 300 + "]" * 300, "[" * 5000 + "]" * 5000], ids=len
)
def test_json_that_parsers_choke_on_spoils_nothing(make_world, odd):
    world = rig(make_world())
    world.say("ann", "E4")

    def answer(request):
        response = world.network.handle_request(request)
        text = response.text.replace('"text":"E4"', f'"text":"E4 \\ud83d","odd":{odd}')
        return httpx.Response(response.status_code, text=text)

    world.transport = httpx.MockTransport(answer)
    world.restart()
    world.next_post()
    assert votes(world) == ("E4", 1)


def test_the_live_tally_leaves_out_accounts_that_the_bot_saw_muted(make_world):
    world = rig(make_world())
    world.network.accounts[world.did].muted.add(world.network.register("troll.test"))
    world.say("troll", "B4")
    world.say("ann", "A4")
    for _ in range(2):
        world.poll()
    turn = read_turn_so_far(world.bot.db, world.saved, world.clock.time)
    assert turn.count.tally.voters == 1 and list(turn.absences.values()) == [Absence.HIDDEN]


def test_the_grammar_reads_a_text_once_however_often_the_turn_needs_it(make_world):
    world = rig(make_world())
    parse_reply.cache_clear()
    world.say("ann", "A4")
    world.poll()
    world.next_post()
    assert votes(world) == ("A4", 1)
    assert parse_reply.cache_info().misses == 1
