"""What the dashboard's server says. test_dashboard_page.py has what needs a browser."""

import json
import os
import time

import httpx
import pytest

import config
from bluesky import PublicView
from bot.replies import inbox
from bot.schedule import DAY, WEEK
from play.replies import Fate
from sandbox.embedded import URL
from sandbox.world import BOT_PASSWORD
from service.health import checks
from service.heartbeat import Heartbeat
from support.boards import ask, block, delete, newest, opened, rig, turn
from web import turn_in_words
from web.dashboard import app

MOST_POLLS = 3
COIN_TOSS = "oo* oo."
UNSURE = "C4 for me, zebra fans"


def client_of(settings, transport):
    return app.make_app(settings, PublicView(URL, transport=transport)).test_client()


def get(world, path):
    """From a new dashboard each time, so that no read is cached."""
    return client_of(world.bot.settings, world.network).get(f"/api/{path}").json


def rulings(world):
    return [
        [f"{ruling['asked']}: {ruling['outcome']}" for ruling in reply["rulings"]]
        for reply in get(world, "votes")["replies"]
    ]


def forecast_then_play(world):
    forecast = get(world, "votes")["forecast"]
    live = world.live_post
    world.next_post()
    for _ in range(MOST_POLLS):  # it waits a little for a reply that is counted but not shown
        if world.live_post == live:
            world.poll()
    assert opened(world) == forecast["cells"]
    return f"{forecast['headline']}. {forecast['why']}"


def beat(world, ago=0, **details):
    at = time.time() - ago
    Heartbeat(os.getpid(), "", at - 60, at, **details).write(world.bot.settings.minesweeper_home)


@pytest.fixture
def world(make_world):
    return rig(make_world())


@pytest.fixture
def running(make_world):
    """A bot at work by the real clock, which is the dashboard's."""
    world = rig(make_world(start=time.time(), HEALTHCHECK_URL=f"{URL}/ping/a-secret-key"))
    beat(world)
    return world


def test_it_refuses_other_hosts_writes_nothing_and_shows_no_layout_or_secret(running):
    running.say("ann", "A4")
    running.next_post()
    running.say("bob", "B4", running.say("ann", "flag A7, open C4"))
    client = client_of(running.bot.settings, running.network)
    before = list(running.bot.db._sql.iterdump())
    assert client.get("/api/odds", headers={"Host": "example.com"}).status_code == 403
    paths = ("board", "health", "replay/1", "history", "standings", "report", "votes")
    pages = [client.get(f"/api/{path}").json for path in paths]
    assert pages[-1]["tally"] == [["C4", 1]]
    assert [reply["rulings"][0]["effect"] for reply in pages[-1]["replies"]] == ["counts", "none"]
    served = json.dumps(pages).replace("* mine", "")
    assert not any(secret in served for secret in ("*", BOT_PASSWORD, "a-secret-key"))
    assert list(running.bot.db._sql.iterdump()) == before


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ("", "as safe a cell as any. Nobody has a move"),
        ("A5", "A5 would be opened. It has the only vote"),
        ("A5 A6", "wins the tie because it was called first. So few voters need no quorum"),
        ("A6 A5 A5", "A5 would be opened. It has 2 of 3 votes."),
        (
            "A5 A6 B5",
            "as safe a cell as any. The 3 voters are split, and no cell has the quorum of 2",
        ),
        ("A5 E4 A6", "E4 is the earliest call that is as safe as the bot's own choice"),
        ("A5 A5 A4 C4 E4", "A5 has 2 of 5 votes, but it is a gamble"),
        ("B4 B4 C4", "C4 would be opened. Set aside as a proven mine: B4"),
    ],
)
def test_it_names_the_cell_that_a_vote_then_plays_and_says_why(world, moves, reason):
    for at, cell in enumerate(moves.split()):
        world.say(f"voter{at}", cell)
    assert reason in forecast_then_play(world)


def test_it_gives_knockout_in_the_order_played(make_world):
    world = rig(make_world(KNOCKOUT="1"))
    for name, cell in (("ann", "E4"), ("bob", "A4"), ("cy", "A4")):
        world.say(name, cell)
    assert get(world, "votes")["tally"] == [["E4", 1], ["A4", 2]]
    assert "E4 and A4 would be opened. 3 moves" in forecast_then_play(world)


@pytest.mark.parametrize("polled", [False, True])
def test_it_follows_a_correction_under_a_deleted_reply(world, polled):
    first = world.say("ann", "A5")
    world.poll()
    world.say("ann", "C4", first)
    if polled:
        world.poll()
    delete(world, first)
    assert "C4" in forecast_then_play(world)


def test_it_counts_no_vote_from_an_account_that_the_bot_has_blocked(world):
    world.say("ann", "A5")
    world.poll()
    block(world, world.network.register("ann.test"))
    for cell in ("A4", "C4", "E4"):
        world.say("bob", cell)
        assert get(world, "votes")["tally"] == [[cell, 1]]
        assert cell in forecast_then_play(world)


@pytest.mark.parametrize("polled", [False, True])
def test_it_counts_a_move_under_an_answer_in_an_old_thread(world, polled):
    under = world.live_post
    for cell in ("A4", "C4", "E4", "A5"):
        world.say("ann", cell, under)
        world.next_post()
        under = newest(world)
    world.say("ann", "A6", under)
    if polled:
        world.poll()
    assert "A6" in forecast_then_play(world)


def test_each_part_of_a_reply_has_its_own_verdict(world):
    world.say("ann", "flag A1\nopen C4")
    world.say("bob", "flag B4 D4 A7")
    world.say("cy", "E4")
    world.say("cy", "not E4")
    world.say("dee", "A4", world.say("eve", "help"))
    world.poll()
    ann, bob, move, warning, request, aside = rulings(world)
    assert ann == ["Open C4: counts", "Flag A1: the cell is already open"]
    assert bob[1:] == ["Flag D4: counts", "Flag A7: dropped, since this turn's flags are used up"]
    assert move == ["Open E4: taken back by a later reply"]
    assert warning[0].startswith("Take back E4: counts")
    assert "help" in request[0] and aside[0].startswith("Discussion")


def test_a_move_on_a_post_that_is_out_of_date_is_called_too_late(world):
    first = world.live_post
    for cell in ("A4", "C4", "E4"):
        turn(world, ann=cell)
    world.say("bob", "A5", first)
    world.poll()
    assert rulings(world)[0][0].startswith("Open A5: too late")


def test_every_verdict_has_words():
    assert set(turn_in_words.OUTCOMES) == set(Fate)


def test_a_deleted_reply_is_shown_as_such_and_never_in_a_later_turn(world):
    uri = world.say("ann", "A5")
    world.poll()
    delete(world, uri)
    assert rulings(world) == [["Deleted: none of it counts"]]
    for cell in ("A4", "C4", "E4", "A6"):
        turn(world, bob=cell)
        assert rulings(world) == []


def test_a_no_is_not_known_until_the_bot_has_read_it_and_then_withdraws(world):
    ask(world, "ann", UNSURE)
    assert [len(parts) for parts in rulings(world)] == [2]  # it counts, and has been asked about
    before = get(world, "votes")["caveats"]
    world.say("ann", "no", newest(world))
    assert len(get(world, "votes")["caveats"]) == len(before) + 1
    world.poll()
    votes = get(world, "votes")
    assert (votes["tally"], votes["caveats"]) == ([], before)
    assert rulings(world) == [["Open C4: taken back by a later reply"], ["No to C4: counts"]]


def test_a_learners_call_on_a_proven_mine_is_shown_as_left_shut(make_world):
    world = rig(make_world(), learners=True)
    world.say("ann", "B4")
    assert "left shut" in rulings(world)[0][0] and "B4" not in forecast_then_play(world)


def test_it_says_when_the_bot_would_leave_the_finish_to_people(make_world):
    world = rig(make_world(start=time.time()), "o*o*o*o o.o.o.o o*o*o*o")
    forecast = get(world, "votes")["forecast"]
    assert not forecast["cells"] and "last cells" in forecast["why"]
    world.next_post()
    assert world.saved.state.turn == 0


def test_the_next_board_is_counted_down_to_the_end_of_quiet_hours(running):
    turn(running, ann="B4")
    hour = time.gmtime(running.saved.deadline).tm_hour
    running.restart(QUIET_HOURS=f"{hour}-{(hour + 5) % 24}", LEADERBOARD_TZ="UTC")
    assert get(running, "health")["clock"]["secondsLeft"] > 4 * 3600


def test_the_oldest_of_many_replies_can_be_asked_for(world):
    for at in range(205):
        world.say(f"voter{at}", "A4")
    votes = get(world, "votes")
    assert (len(votes["replies"]), votes["total"], votes["tally"]) == (200, 205, [["A4", 205]])
    assert get(world, "votes?replies=400")["replies"][0]["handle"] == "voter0.test"


def test_it_forecasts_no_turn_when_a_new_board_is_next(world):
    world.say("ann", "A4")
    world.bot.db.meta.new_board = True
    assert get(world, "votes")["forecast"]["cells"] == []


def test_with_bluesky_down_it_says_so_and_goes_by_the_saved_replies(running):
    def refuse(request):
        raise httpx.ConnectError("down")

    running.say("ann", "C4")
    inbox.poll(running.bot)
    client = client_of(running.bot.settings, httpx.MockTransport(refuse))
    votes = client.get("/api/votes").json
    assert "could not read" in votes["notice"] and votes["forecast"]["cells"] == ["C4"]
    turn(running, ann="C4")
    standings = client.get("/api/standings").json
    assert "could not check" in standings["caveat"] and "ann.test" in json.dumps(standings)


@pytest.mark.parametrize("paused", [False, True])
def test_the_verdict_and_findings_are_the_bots_own(running, paused):
    running.bot.db.meta.paused = paused
    found, health = checks.gather(running.bot.settings, time.time()), get(running, "health")
    assert health["ok"] == all(finding.ok for finding in found) != paused
    assert [shown["ok"] for shown in health["findings"]] == [finding.ok for finding in found]


def test_a_wait_for_a_human_is_forecast_and_is_no_trouble(make_world):
    world = rig(make_world(start=time.time(), GUESS_WAIT_HOURS="8"), COIN_TOSS)
    beat(world)
    assert get(world, "votes")["forecast"]["cells"] == []
    world.next_post()
    assert world.saved.state.turn == 0
    health = get(world, "health")
    assert health["ok"] and health["clock"]["secondsLeft"] > 0
    assert "Waiting for a human" in health["clock"]["label"]
    world.say("ann", "A3")
    inbox.poll(world.bot)
    assert get(world, "health")["clock"]["label"] == "Turn ends in"
    assert "A3" in forecast_then_play(world)


def test_quiet_hours_are_forecast_and_are_no_trouble(make_world):
    hour = time.gmtime().tm_hour
    quiet = {"QUIET_HOURS": f"{hour}-{(hour + 5) % 24}", "LEADERBOARD_TZ": "UTC"}
    world = rig(make_world(start=time.time()))
    world.restart(**quiet)
    beat(world)
    assert "quiet hours" in get(world, "votes")["forecast"]["why"]
    world.next_post()
    health = get(world, "health")
    assert world.saved.state.turn == 0 and health["ok"]
    assert "Quiet hours" in health["clock"]["label"] and health["clock"]["secondsLeft"] > 0


def test_the_countdown_runs_during_a_turn_and_between_boards(running):
    health = get(running, "health")
    assert health["ok"] and health["clock"]["label"] == "Turn ends in"
    assert 0 < health["clock"]["secondsLeft"] <= 3600
    turn(running, ann="B4")
    assert get(running, "health")["clock"]["label"] == "Next board in"
    assert get(running, "votes")["forecast"]["cells"] == []


@pytest.mark.parametrize(
    ("label", "finding", "mishap"),
    [
        ("Paused", "paused", lambda world: world.bot.db.set("paused", True)),
        ("Halted", "a newer post", lambda world: world.bot.db.set("halted", "a newer post")),
        ("Overdue", "overdue", lambda world: world.bot.db.set_deadline(1, time.time() - DAY)),
        ("In trouble", "silent", lambda world: beat(world, ago=DAY)),
        ("In trouble", "no answer", lambda world: beat(world, trouble="no answer")),
        (
            "Not running",
            "not running",
            lambda world: world.bot.settings.at_home("logs/heartbeat.json").unlink(),
        ),
    ],
)
def test_the_countdown_stops_and_a_finding_says_why(running, label, finding, mishap):
    mishap(running)
    health = get(running, "health")
    assert not health["ok"] and health["clock"] == {"label": label, "secondsLeft": None}
    assert any(finding in found["text"] for found in health["findings"] if not found["ok"])


@pytest.mark.parametrize("mode", ["live", "dry"])
def test_an_empty_home_has_findings_shows_its_mode_and_stays_empty(tmp_path, mode):
    settings = config.load({"MINESWEEPER_HOME": str(tmp_path / "empty"), "POST_MODE": mode})
    client = client_of(settings, httpx.MockTransport(pytest.fail))
    health = client.get("/api/health").json
    assert not health["ok"] and health["findings"] and health["dry"] == (mode == "dry")
    assert "no game yet" in client.get("/api/board").json["error"]
    assert not (tmp_path / "empty").exists()


def test_it_says_how_many_of_each_weeks_new_players_came_back(world):
    turn(world, ann="A4", bob="A4")
    world.clock.sleep(WEEK)
    turn(world, ann="C4", cy="C4")
    weeks = [(c["week"], c["new"], c["returned"]) for c in get(world, "history")["cohorts"]]
    assert weeks == [("2026-05-30", 2, 1), ("2026-06-06", 1, 0)]
