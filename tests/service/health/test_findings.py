"""The one list of findings, and what the monitor is told of it, on a clock that the test moves."""

import errno
import json
import os
import shutil
import sqlite3
import time
from contextlib import closing

import httpx
import pytest

import config
import main
from bot.replies.closing import ShortRead
from service import heartbeat
from service.health import checks, doctor, findings
from service.health.uptime_monitor import Monitor
from service.heartbeat import Heartbeat
from service.jobs import deploy
from support.servers import Loopback, Pings
from support.supervised import HOUR, MINUTE, Daemon

pytestmark = pytest.mark.usefixtures("undrawn")


NO_SUCH_PID = 2**31 - 1


@pytest.fixture
def daemon(make_world):
    daemon = Daemon(make_world())
    assert not daemon.complaints()
    return daemon


@pytest.mark.parametrize("down", ["", "app.bsky"], ids=["everything", "the AppView"])
def test_an_outage_is_reported_across_restarts_and_calls_for_help_after_15_minutes(daemon, down):
    daemon.fail(down)
    daemon.run_for(MINUTE)
    for _ in range(14):
        daemon.run_for(MINUTE)
        daemon.restart()
        assert "502" in daemon.complaints() and not daemon.alarm()
    daemon.run_for(MINUTE)
    assert "502" in daemon.alarm()
    daemon.meddler.stop()
    daemon.run_for(5 * MINUTE)
    assert not daemon.complaints() and not daemon.alarm()


def test_a_bot_that_is_waiting_to_retry_is_not_ok_even_if_its_heartbeat_was_lost(daemon):
    daemon.fail()
    daemon.run_for(MINUTE)
    shutil.rmtree(heartbeat.logs_folder(daemon.settings.minesweeper_home))
    daemon.restart()
    assert "last attempt failed" in daemon.complaints()


def test_a_long_pause_and_its_end_call_nobody(daemon):
    daemon.fail()
    daemon.run_for(2 * MINUTE)
    daemon.world.bot.db.meta.paused = True
    daemon.run_for(5 * HOUR, step=HOUR)
    assert "paused" in daemon.complaints() and not daemon.alarm()
    daemon.meddler.stop()
    daemon.world.bot.db.meta.paused = False
    assert "overdue" in daemon.complaints() and not daemon.alarm()
    daemon.tick()
    assert not daemon.complaints()


def test_waking_from_a_long_sleep_calls_nobody(daemon):
    daemon.world.clock.sleep(9 * HOUR)
    assert "silent" in daemon.complaints() and not daemon.alarm()
    daemon.tick()
    assert not daemon.complaints()


def test_a_turn_that_never_comes_calls_for_help_though_nothing_fails(daemon, monkeypatch):
    def wait_again(bot, **_):
        raise ShortRead(bot.now() + 1)

    monkeypatch.setattr("bot.publishing.turns.post_board", wait_again)
    daemon.run_for(HOUR + 30 * MINUTE, step=5 * MINUTE)
    assert "overdue" in daemon.alarm()


def test_a_fault_in_the_code_calls_for_help_at_once_and_until_it_is_gone(daemon, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("bot.replies.inbox.poll", lambda _: 1 / 0)
        daemon.run_for(MINUTE)
        daemon.restart()
        assert "ZeroDivisionError" in daemon.alarm()
    daemon.run_for(MINUTE)
    assert not daemon.complaints()


def test_a_statement_that_sqlite_rejects_is_a_fault_in_the_code_and_not_the_disk(daemon):
    """Field case 96."""
    daemon.world.bot.db._run("DROP TABLE intent")
    daemon.run_for(MINUTE)
    assert daemon.beat.crashed and "intent" in daemon.alarm() and "disk" not in daemon.alarm()


def test_a_disk_with_no_room_is_reported_before_any_write_fails(daemon, monkeypatch):
    usage = shutil.disk_usage(daemon.settings.minesweeper_home)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=0))
    assert "is full" in daemon.alarm()


def test_a_heartbeat_that_cannot_be_written_leaves_no_stale_ok(daemon, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(heartbeat, "write_private", full)
        daemon.run_for(5 * MINUTE)
        for _ in range(3):
            daemon.run_for(1, step=1)
            assert "heartbeat" in daemon.complaints() and "disk space" in daemon.alarm()
    daemon.run_for(1, step=1)
    assert not daemon.complaints()


def test_a_database_that_is_locked_for_a_moment_calls_nobody(daemon):
    db = daemon.world.bot.db
    db._run("PRAGMA busy_timeout = 0")
    daemon.run_for(59 * MINUTE, step=59 * MINUTE)
    other = sqlite3.connect(db.path, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    daemon.run_for(MINUTE)
    other.close()
    assert "locked" in daemon.complaints() and not daemon.alarm()


def test_an_outage_is_told_in_plain_words_with_whether_to_act(daemon):
    """Field case 99."""
    daemon.fail()
    daemon.run_for(MINUTE)
    assert "Nothing need be done" in daemon.complaints() and "app.bsky" not in daemon.complaints()
    daemon.run_for(20 * MINUTE, step=5 * MINUTE)
    assert "Nothing need be done" not in daemon.alarm() and "connection" in daemon.alarm()


def test_notifications_that_fail_for_hours_need_the_operator_though_play_goes_on(daemon):
    daemon.fail("listNotifications")
    daemon.run_for(2 * HOUR, step=5 * MINUTE)
    assert not daemon.complaints()
    daemon.run_for(2 * HOUR, step=5 * MINUTE)
    assert "notifications" in daemon.alarm() and daemon.world.saved.state.turn >= 3
    daemon.meddler.stop()
    daemon.run_for(5 * MINUTE)
    assert not daemon.complaints()


def test_a_behaviours_fault_needs_the_operator(daemon):
    daemon.world.bot.db.meta.behavior_fault = "it moved a mine under a number"
    assert "it moved a mine under a number" in daemon.alarm()


def test_a_failed_deploy_needs_the_operator_and_one_under_way_does_not(daemon):
    deploy.WORK.mkdir()
    now = daemon.world.clock.time
    deploy.Record("abc", now, failure="it was interrupted", switching_from="def").save()
    assert "switching" in daemon.complaints() and not daemon.alarm()
    deploy.Record("abc", now, failure="its tests failed").save()
    assert "its tests failed" in daemon.alarm()


def test_an_old_git_lock_is_named_with_its_remedy(daemon):
    deploy._GIT_LOCK.touch()
    now = daemon.world.clock.time
    os.utime(deploy._GIT_LOCK, (now, now))
    assert not daemon.complaints()
    os.utime(deploy._GIT_LOCK, (0, 0))
    assert f"rm '{deploy._GIT_LOCK}'" in daemon.alarm()


@pytest.mark.parametrize(("content", "cause"), [(None, "not running"), (b"junk" * 999, "damaged")])
def test_a_missing_or_ruined_database_is_a_finding_and_is_left_alone(content, cause):
    settings = main.load_settings()
    settings.minesweeper_home.mkdir()
    if content:
        settings.database.write_bytes(content)
    before = list(settings.minesweeper_home.iterdir())
    assert cause in findings.alarm(checks.gather(settings, time.time()))
    assert list(settings.minesweeper_home.iterdir()) == before


@pytest.mark.parametrize("command", ["status", "setup --check", "doctor"])
def test_each_command_shows_the_same_findings(command, monkeypatch, capsys):
    monkeypatch.setattr("service.subprocesses.head", lambda: "")  # so no origin is asked
    monkeypatch.setattr("service.jobs.launchd.available", lambda: False)
    home = main.load_settings().minesweeper_home
    home.mkdir()
    (home / ".env").write_text("POST_MODE=dry\n")
    main.main(["turn"])
    Heartbeat(os.getpid(), "", 0, time.time(), trouble="the roof leaks").write(home)
    assert main.main(command.split()) == 1
    out = capsys.readouterr().out
    assert "the roof leaks" in out and out.splitlines()[-1].startswith("ATTENTION")


def test_doctor_passes_before_the_bot_is_started_but_not_over_a_halt(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("POST_MODE", "dry")
    monkeypatch.setattr(doctor, "try_out", lambda _: "")
    monkeypatch.setattr(doctor, "mac", lambda *_: [])
    assert main.main(["doctor"]) == 0 and "not running" in capsys.readouterr().out
    settings = main.load_settings()
    with closing(main.open_database(settings)) as db:
        db.meta.halted = "posting has stopped"
    Heartbeat(NO_SUCH_PID, "", 0, 1, "posting has stopped").write(settings.minesweeper_home)
    assert main.main(["doctor"]) == 1 and "posting has stopped" in capsys.readouterr().out


def test_a_dry_run_neither_vouches_for_the_live_bot_nor_hides_it(tmp_path):
    live_settings = config.load({"MINESWEEPER_HOME": str(tmp_path)})
    now = time.time()
    rehearsal = Heartbeat(os.getpid(), "", now, now, mode="dry")
    rehearsal.write(tmp_path)
    assert "The bot is not running" in findings.alarm(checks.gather(live_settings, now))
    live = rehearsal._replace(mode="live")
    live.write(tmp_path)
    rehearsal.write(tmp_path)
    assert Heartbeat.read(tmp_path) == live


def test_a_heartbeat_from_an_earlier_or_a_later_release_is_read(tmp_path):
    saved = {"pid": 1, "commit": "abc", "started": 2, "at": 3, "added_later": 4}
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/heartbeat.json").write_text(json.dumps(saved))
    assert Heartbeat.read(tmp_path) == Heartbeat(1, "abc", 2, 3)


def test_the_monitor_hears_every_five_minutes_and_at_once_when_trouble_starts_or_ends():
    pings, now = Pings(), 0
    with Loopback(pings) as server:
        monitor = Monitor(f"{server.url}{Pings.PATH}?create=1", lambda: now)
        for now in range(0, 1000, 5):
            monitor.report("the disk is full" if 400 <= now < 800 else "")
    assert pings.heard == ["", "", "the disk is full", "the disk is full", ""]


def test_a_reason_that_keeps_changing_does_not_flood_the_monitor():
    pings, now = Pings(), 0
    with Loopback(pings) as server:
        monitor = Monitor(server.url + Pings.PATH, lambda: now)
        for now in range(100):
            monitor.report(f"reason {now}")
    assert pings.heard == ["reason 0", "reason 45", "reason 90"]


@pytest.mark.parametrize(
    ("status", "text", "outcome"),
    [(200, "OK", ""), (201, "Created", ""), (404, "not found", "it answered 404")],
)
def test_the_monitor_says_whether_its_ping_was_accepted(status, text, outcome):
    with Loopback(httpx.MockTransport(lambda _: httpx.Response(status, text=text))) as server:
        monitor = Monitor(server.url + Pings.PATH, lambda: 0)
        assert [monitor.report(""), monitor.report("")] == [outcome, None]


def test_a_ping_that_fails_is_repeated_soon_and_logged_once_without_the_address(caplog):
    answers, now = [500, 500, 200], 0
    with Loopback(httpx.MockTransport(lambda _: httpx.Response(answers.pop(0)))) as server:
        monitor = Monitor(server.url + Pings.PATH, lambda: now)
        for now in range(0, 60, 5):  # noqa: B007
            monitor.report("")
    assert not answers and caplog.text.count("was not told") == 1
    assert Pings.PATH not in caplog.text
