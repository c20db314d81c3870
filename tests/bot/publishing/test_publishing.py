import json
import sqlite3

import httpx
import pytest

import faults
from bluesky import Bluesky
from bot import tick as ticking
from bot.publishing import weekly_standings
from bot.tick import tick
from engines.network.network import LoginRefused
from engines.network.views import seconds
from sandbox.world import BOT_HANDLE, BOT_PASSWORD
from service.commands import Failure, post_now
from service.heartbeat import Heartbeat
from service.supervised_tick import supervised_tick
from support.boards import answers_to, boards_posted, rig, texts, votes
from support.meddling import Meddler, failing, run_for
from support.says import says

pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.mark.parametrize("seed", [0, 5, 6, 7])  # each mode; the first goes through httpx
def test_a_slice_of_the_fault_simulation(seed):
    broken, injected = faults.run(seed, turns=25)
    assert broken == [] and injected.total() > 20


def test_the_fault_audit_fails_without_the_intent_journal():
    assert any(faults.run(seed, turns=25, rate=0.08, journal=False)[0] for seed in range(8))


def test_a_lost_response_then_a_plain_500_on_the_resend_gives_one_post(make_world):
    world, held = rig(make_world()), []

    def hold(method, request, forward):
        if method == "createRecord" and not held:
            held.append(request)
            raise httpx.ReadTimeout("lost")
        if method == "createRecord" and held[0]:
            forward(held[0])  # the first lands just before the resend
            held[0] = None

    Meddler(world, hold)
    world.say("ann", "A4")
    world.next_post()
    assert world.saved.state.turn == 0
    run_for(world, 60)
    world.say("bob", "C4")
    world.next_post()
    assert len(boards_posted(world)) == 3 and world.saved.state.turn == 2
    assert votes(world) == ("C4", 1)


@pytest.mark.parametrize(("status", "played"), [(400, "C4"), (500, "A4")])
def test_only_a_post_that_was_certainly_refused_is_planned_again(make_world, status, played):
    world = rig(make_world())
    meddler = Meddler(world, failing({"createRecord"}, status))
    world.say("ann", "A4")
    world.next_post()
    meddler.rule = failing({"createRecord"}, 400)  # a refusal now does not clear the first attempt
    run_for(world, 60)
    world.say("ann", "C4")
    world.network.blobs.clear()
    meddler.stop()
    run_for(world, 60)
    assert len(boards_posted(world)) == 2 and votes(world) == (played, 1)


def test_five_hours_of_5xx_give_one_turn_with_a_full_window(make_world):
    world = rig(make_world())
    world.say("ann", "A4")
    meddler = Meddler(world, lambda *_: httpx.Response(503))
    run_for(world, 5 * 3600, step=20)
    assert len(meddler.calls) < 80 and world.bot.trouble
    meddler.stop()
    run_for(world, 1800)
    assert len(boards_posted(world)) == 2 and "A4" in boards_posted(world)[1]["text"]
    assert world.saved.deadline - world.bot.db.turns(1)[-1].at == 3600
    assert not world.bot.trouble


@pytest.mark.parametrize("status", [None, 401, 429, 500])
def test_fifty_restarts_cost_at_most_one_login(make_world, status):
    world = make_world()
    reset = {"ratelimit-reset": str(int(world.clock.time) + 7200)}
    meddler = Meddler(world, failing({"createSession"} if status else (), status, headers=reset))
    for _ in range(50):
        world.restart()
        world.clock.sleep(5)
        try:
            tick(world.bot)
        except LoginRefused:
            assert status == 401
    assert meddler.calls.count("createSession") == 1


def test_a_rate_limit_is_waited_out_to_its_unix_time_across_restarts(make_world):
    world = rig(make_world())
    until = int(world.saved.deadline) + 3000
    meddler = Meddler(
        world, failing({"createRecord"}, 429, headers={"ratelimit-reset": str(until)})
    )
    world.next_post()
    meddler.stop()
    made = len(meddler.calls)
    while world.clock.time + 400 < until:
        world.restart()
        run_for(world, 400, step=100)
    assert len(meddler.calls) == made
    run_for(world, 800)
    assert world.saved.state.turn == 1


def test_a_token_that_another_process_has_refreshed_is_taken_up(make_world):
    world = rig(make_world())
    other = world.bot.network
    meddler = Meddler(world, lambda *_: None)
    world.clock.sleep(3 * 3600)
    other.check_login()
    file = world.bot.settings.at_home("session.json")
    newest = json.loads(file.read_text())
    world.next_post()
    assert world.saved.state.turn == 1 and json.loads(file.read_text()) == newest
    assert meddler.calls.count("refreshSession") == 0 and "createSession" not in meddler.calls
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_revoked_session_is_replaced_by_one_login(make_world):
    world = rig(make_world())
    world.network.tokens.clear()
    world.next_post()
    assert world.saved.state.turn == 1


def test_an_answer_refused_for_good_blocks_nothing(make_world):
    world = rig(make_world(KNOCKOUT="1"))
    doomed, fine = world.say("ann", "A4"), world.say("bob", "C4")
    Meddler(
        world,
        lambda m, request, _: httpx.Response(400) if doomed.encode() in request.content else None,
    )
    world.next_post()
    world.next_post()
    assert answers_to(world, fine) and world.saved.state.turn == 2 and not world.bot.db.outbox()


def test_a_stale_answer_expires_and_a_failed_milestone_is_tried_again(make_world):
    world = rig(make_world(MILESTONES="5"))
    vote = world.say("ann", "E7")
    meddler = Meddler(
        world,
        lambda m, r, _: (
            httpx.Response(500)
            if m == "createRecord" and b"embed.images" not in r.content
            else None
        ),
    )
    run_for(world, 5 * 3600, step=600)
    assert world.saved.state.turn == 5
    meddler.stop()
    run_for(world, 2 * 3600, step=600)
    assert (
        not answers_to(world, vote)
        and sum(says(text, "milestone.one_player") for text in texts(world)) == 1
    )


def test_a_board_goes_on_under_its_own_rules(make_world):
    world = rig(make_world())
    deadline = world.saved.deadline
    world.bot.db._run("ALTER TABLE boards ADD COLUMN later TEXT DEFAULT ''")
    world.restart(KNOCKOUT="1", TURN_MINUTES="5", FLAG_CAP="0", TIERS="8x8:9")
    assert world.saved.deadline == deadline
    world.say("ann", "flag A7, open B4")
    world.next_post()
    assert (
        says(boards_posted(world)[-1]["text"], "ending.lost")
        and "@ann 1" in boards_posted(world)[-1]["text"]
    )
    world.next_post()
    assert (world.saved.rules.knockout, world.saved.rules.rows) == (True, 8)


def test_spares_benches_and_warnings_outlive_a_restart(make_world):
    world = rig(make_world(KNOCKOUT="1", MINE_BEHAVIOR="telegraphed"))
    world.say("ann", "B4")
    world.next_post()
    before = world.saved
    world.restart()
    assert world.saved == before and before.state.benched and before.state.board.warnings
    again = world.say("ann", "A4")
    world.next_post()
    assert says(answers_to(world, again)[0], "refusal.benched")
    assert says(boards_posted(world)[-1]["text"], "status.no_spares")


def test_a_clock_set_back_does_not_stall_the_game(make_world):
    world = rig(make_world())
    world.clock.sleep(-30 * 24 * 3600)
    run_for(world, 3900, step=300)
    assert world.saved.state.turn == 1


def test_pause_stops_posts_and_loses_no_vote(make_world):
    world = rig(make_world())
    world.bot.db.set("paused", True)
    world.say("ann", "A4")
    run_for(world, 3 * 3600, step=600)
    assert len(world.bot_posts()) == 1
    world.bot.db.set("paused", False)
    world.poll()
    assert votes(world) == ("A4", 1)


def test_a_full_disk_after_the_post_loses_nothing(make_world, monkeypatch):
    world = rig(make_world())

    def full(*args):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(world.bot.db, "save_board", full)
        world.next_post()
    assert (len(boards_posted(world)), world.saved.state.turn) == (2, 0)
    world.poll()
    assert (len(boards_posted(world)), world.saved.state.turn) == (2, 1)


def test_a_fault_in_the_code_shows_in_the_heartbeat(make_world, monkeypatch):
    world = make_world()
    monkeypatch.setattr(ticking.turns, "post_board", lambda *_: 1 / 0)
    beat = supervised_tick(world.bot, Heartbeat(1, "", world.clock.time, 0))
    assert beat.crashed and Heartbeat.read(world.bot.settings.minesweeper_home) == beat


def test_logins_that_succeed_but_give_useless_tokens_are_rationed(make_world):
    world = make_world()
    stale = httpx.Response(400, json={"error": "InvalidToken"})
    meddler = Meddler(world, lambda method, *_: None if method == "createSession" else stale)
    run_for(world, 24 * 3600, step=300)
    assert 2 <= meddler.calls.count("createSession") <= 10


def test_new_board_gets_past_a_post_that_never_goes_through(make_world):
    world = rig(make_world())
    Meddler(
        world, lambda _, request, __: httpx.Response(502) if b"Turn 1" in request.content else None
    )
    run_for(world, 2 * 3600, step=600)
    world.bot.db.set("new_board", True)
    run_for(world, 600, step=600)
    assert (world.saved.state.number, len(boards_posted(world))) == (2, 2)


def test_an_entryway_sends_the_bot_on_to_its_own_pds(make_world, tmp_path):
    network, hosts = make_world().network, []

    def answer(request):
        hosts.append(request.url.host)
        pds = {"id": "#atproto_pds", "serviceEndpoint": "https://pds.invalid"}
        return httpx.Response(
            200, json={**network.handle_request(request).json(), "didDoc": {"service": [pds]}}
        )

    login = ("https://entryway.invalid", BOT_HANDLE, BOT_PASSWORD, tmp_path / "session.json")
    assert Bluesky(*login, transport=httpx.MockTransport(answer)).check_login() == BOT_HANDLE
    assert hosts == ["entryway.invalid", "pds.invalid"]


def test_new_board_holds_the_tier_and_voids_open_bets(make_world):
    world = make_world()
    world.bot.db.set("next_board", [2, False])
    rig(world).say("ann", "flag A7, open A4")
    world.next_post()
    world.bot.db.set("new_board", True)
    tick(world.bot)
    assert (world.saved.state.number, world.saved.rules.tier) == (2, 2)
    assert world.bot.db.boards()[1].status == "abandoned" and not world.bot.db.leaders("flag")


def test_an_outage_costs_few_logins_and_no_long_wait(make_world):
    world = make_world()
    meddler = Meddler(world, failing(("createSession", "describeServer"), 503))
    run_for(world, 5 * 3600, step=120)
    meddler.stop()
    run_for(world, 360, step=120)
    assert len(boards_posted(world)) == 1 and meddler.calls.count("createSession") <= 10


def test_any_401_renews_the_session(make_world):
    world = rig(make_world())
    stale = f"Bearer {world.bot.network._login.session.access}"
    refusal = httpx.Response(401, json={"error": "Unauthorized"})
    Meddler(world, lambda _, request, __: request.headers.get("authorization") == stale and refusal)
    world.next_post()
    assert world.saved.state.turn == 1


def test_a_proxys_page_does_not_cost_an_answer(make_world):
    world = rig(make_world())
    meddler = Meddler(world, failing(["createRecord"], 403, text="<html>"))
    asked = world.say("ann", "help")
    run_for(world, 120)
    meddler.stop()
    run_for(world, 120)
    assert len(answers_to(world, asked)) == 1


def test_an_outage_is_no_part_of_the_wait_for_a_short_read(make_world):
    world = rig(make_world())
    world.say("ann", "A4")

    def lagging(method, request, forward):
        if method in ("getPostThread", "listNotifications"):
            answer = forward(request).json()
            answer.get("thread", {}).pop("replies", None)
            return httpx.Response(200, json={**answer, "notifications": []})
        return None

    meddler = Meddler(world, lagging)
    world.next_post()
    meddler.rule = lambda *_: httpx.Response(503)
    run_for(world, 600)
    meddler.rule, reads = lagging, meddler.calls.count("getPostThread")
    while meddler.calls.count("getPostThread") == reads:
        run_for(world, 60)
    meddler.stop()
    run_for(world, 60)
    assert votes(world) == ("A4", 1)


def test_standings_by_hand_are_posted_once_however_often_they_are_tried(make_world):
    world = rig(make_world())
    world.say("ann", "A4")
    world.next_post()
    meddler = Meddler(world, failing(["createRecord"], 429, headers={"retry-after": "60"}))
    with pytest.raises(Failure, match=r"rate limit.*stays queued"):
        post_now.post_standings(world.bot)
    meddler.stop()
    world.clock.sleep(61)
    post_now.post_standings(world.bot)
    run_for(world, 600)
    assert sum(says(text, "standings.title") for text in texts(world)) == 1


def test_new_board_goes_on_past_an_unconfirmed_turn(make_world):
    world = rig(make_world())
    meddler = Meddler(world, failing(["createRecord"]))
    world.next_post()
    meddler.stop()
    world.bot.db.set("new_board", True)
    post_now.turn(world.bot)
    assert (world.saved.state.number, len(boards_posted(world))) == (2, 3)


def test_standings_by_hand_are_not_those_left_unsent_last_week(make_world, capsys):
    world = rig(make_world())
    world.say("ann", "A4")
    world.next_post()
    assert weekly_standings.queue_now(world.bot)
    world.clock.sleep(5.5 * 86_400)
    post_now.post_standings(world.bot)
    assert "Nobody has scored this week" in capsys.readouterr().out


def test_a_board_post_held_up_by_an_outage_is_dated_when_it_is_sent(make_world):
    world = rig(make_world())
    meddler = Meddler(world, failing({"createRecord"}, 502))
    world.next_post()
    key = world.bot.db.intent().key
    run_for(world, 3 * 3600, step=600)
    meddler.stop()
    run_for(world, 600, step=600)
    _, late = (post for post in world.bot_posts() if "reply" not in post["value"])
    assert late["uri"].endswith(key) and seconds(late["value"]["createdAt"]) == late["arrived"]


@pytest.mark.parametrize(
    ("during", "posts"), [("getPostThread", 0), ("uploadBlob", 0), ("createRecord", 1)]
)
def test_a_pause_while_a_turn_closes_lets_out_only_the_request_in_flight(make_world, during, posts):
    world = rig(make_world(KNOCKOUT="1"))
    moves = [world.say(name, cell) for name, cell in zip("abc", ("A4", "C4", "E4"), strict=True)]

    def pause(method, *_):
        if method == during:
            world.bot.db.meta.paused = True

    meddler = Meddler(world, pause)
    world.next_post()
    run_for(world, 600)
    assert len(world.bot_posts()) == 1 + posts
    meddler.stop()
    world.bot.db.meta.paused = False
    run_for(world, 120)
    assert world.saved.state.turn == 1 and all(len(answers_to(world, uri)) == 1 for uri in moves)
