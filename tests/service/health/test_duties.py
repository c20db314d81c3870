"""Faults that raise no error, or stop no turn, are found by what fails to happen."""

import errno
import os
import re
from dataclasses import replace

import httpx
import pytest

import faults
import main
from bot.locks import lock_path, sole_use
from play.behavior import time_limit
from service.health import checks, doctor
from service.heartbeat import Heartbeat
from service.jobs import BOT, WITHIN, deploy
from support import spells
from support.boards import rig, write
from support.spells import Spells
from support.supervised import HOUR, MINUTE, Daemon

pytestmark = pytest.mark.usefixtures("undrawn")


LOOPING = """
import game

class Looping(game.MineBehavior):
    def on_post_action(self, *_):
        while True:
            pass
"""


class Watched(Daemon):
    """A daemon under a lasting fault, whose crowd asks for stats each half hour."""

    def __init__(self, world):
        super().__init__(rig(world))
        self.spells = Spells(world)
        self.meddler.network = self.spells

    def play_for(self, hours):
        """The alarm after each ten minutes."""
        alarms = []
        for step in range(int(hours * 6)):
            if step % 3 == 0 and self.world.live_post in self.world.network.posts:
                self.world.say(f"player{self.world.clock.time:.0f}", "stats")
            self.run_for(10 * MINUTE, step=10 * MINUTE)
            alarms.append(self.alarm())
            self.spells.remove(self.world.live_post)
        return alarms


@pytest.fixture
def daemon(make_world):
    return Watched(make_world(GUESS_WAIT_HOURS="0"))


@pytest.mark.parametrize(
    ("kind", "endpoint", "hours", "cause"),
    [
        (spells.NO_ANSWERS, "", 2, "createRecord with 400"),
        (spells.REMOVALS, "", 1, "removed before its turn ends"),
        (spells.HIDDEN, "", 0.5, "does not show the account"),
        (spells.SPENT, "", 1, "rate limit"),
        (spells.EMPTY, "getPosts", 0.5, "not its board post"),
        (spells.EMPTY, "getPostThread", 4.5, "shows none"),
        (spells.EMPTY, "listNotifications", 4.5, "notifications list none"),
        (spells.REFUSING, "getProfiles", 0.5, "getProfiles with 400"),
    ],
)
def test_a_lasting_fault_calls_for_help_with_its_cause_until_a_success(
    daemon, kind, endpoint, hours, cause
):
    daemon.spells.cast(kind, 12 * HOUR, endpoint)
    alarms = daemon.play_for(hours)
    assert not alarms[0] and cause in alarms[-1]
    daemon.restart()
    assert all(daemon.play_for(4)) and daemon.complaints()
    daemon.spells.end()
    daemon.play_for(1.5)
    assert not daemon.complaints()


def test_an_account_found_hidden_after_an_outage_leaves_no_gap_in_the_alarm(daemon):
    daemon.world.say("ann", "B4")  # the board ends, so the next post needs no read
    daemon.play_for(1.2)
    daemon.fail()
    assert daemon.play_for(1.5)[-1]
    daemon.meddler.stop()
    daemon.spells.cast(spells.HIDDEN, 12 * HOUR)
    assert all(daemon.play_for(0.5))


def test_refused_answers_stay_a_trouble_while_nothing_shows_that_they_work_again(daemon):
    daemon.spells.cast(spells.NO_ANSWERS, 3 * HOUR)
    daemon.play_for(3)
    daemon.run_for(6 * HOUR, step=HOUR)
    assert "Answering players" in daemon.alarm()
    daemon.play_for(0.5)
    assert not daemon.complaints()


@pytest.mark.parametrize("kind", [spells.NO_ANSWERS, spells.REMOVALS])
def test_one_refused_answer_or_one_removed_post_calls_nobody(daemon, kind):
    daemon.spells.cast(kind, 15 * MINUTE)
    daemon.play_for(1 / 6)
    for _ in range(18):
        daemon.run_for(10 * MINUTE, step=10 * MINUTE)
        assert not daemon.complaints()


def test_a_blocked_accounts_reply_under_a_post_that_waits_all_night_calls_nobody(make_world):
    daemon = Daemon(make_world(QUIET_HOURS="10-20"))
    world = daemon.world
    world.say("troll", "hello")
    write(world, "troll", {"subject": world.did}, "app.bsky.graph.block")
    daemon.run_for(8 * HOUR, step=10 * MINUTE)
    assert world.bot.db.meta.waiting and not daemon.complaints()


def test_a_duty_that_is_skipped_with_no_error_at_all_is_still_found(daemon, monkeypatch):
    monkeypatch.setattr("bot.publishing.outbox.send", lambda _: None)
    assert "Answering players" in daemon.play_for(2)[-1]


def test_a_failing_backup_is_named_in_plain_words_and_local_time(daemon, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))

    with monkeypatch.context() as patch:
        patch.setattr(daemon.world.bot.db, "back_up", refuse)
        daemon.run_for(24 * HOUR, step=12 * HOUR)
        alarm = daemon.play_for(0.5)[-1]
    assert "Backing up" in alarm and os.strerror(errno.EACCES) in alarm
    assert not re.search(r"Errno|\dT\d", alarm)
    assert not daemon.play_for(0.5)[-1]


@pytest.mark.parametrize("said", ["xcrun: error: invalid active developer path", ""])
def test_a_deploy_watcher_that_stops_working_is_named_but_not_after_a_sleep(
    daemon, said, monkeypatch
):
    def watcher_works():
        deploy.Record(watched_at=daemon.world.clock.time).save()

    monkeypatch.setenv(WITHIN, BOT)
    deploy.WORK.mkdir()
    watcher_works()
    daemon.run_for(9 * HOUR, step=9 * HOUR)
    assert not daemon.complaints()
    if said:
        replace(deploy.Record.load(), watcher_fault=said).save()
        assert said in daemon.complaints() and not daemon.alarm()
    assert (said or "not being run") in daemon.play_for(1.5)[-1]
    watcher_works()
    daemon.run_for(MINUTE)
    assert not daemon.complaints()


def test_a_watcher_that_never_runs_is_named_unless_the_bot_was_started_by_hand(daemon, monkeypatch):
    monkeypatch.setenv(WITHIN, BOT)
    alarms = daemon.play_for(1.5)
    assert not alarms[0] and "not being run" in alarms[-1]
    monkeypatch.delenv(WITHIN)
    daemon.restart()
    assert not daemon.complaints()


def test_the_bot_is_known_by_its_lock_and_not_by_its_pid(daemon):
    database, home = daemon.settings.database, daemon.settings.minesweeper_home
    daemon.beat._replace(lock=str(lock_path(database))).write(home)
    with sole_use(database):
        assert not daemon.complaints()
    assert Heartbeat.read(home).pid == os.getpid() and "not running" in daemon.complaints()


def test_a_behaviour_that_loops_is_named_while_play_goes_on_and_doctor_ends(
    make_world, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(time_limit, "SECONDS", 0.2)
    (tmp_path / "endless.py").write_text(LOOPING)
    monkeypatch.syspath_prepend(tmp_path)
    daemon = Daemon(make_world(MINE_BEHAVIOR="endless:Looping", GUESS_WAIT_HOURS="0"))
    daemon.run_for(HOUR, step=HOUR)
    assert "still running" in daemon.alarm() and daemon.world.saved.state.turn == 1
    monkeypatch.setenv("MINE_BEHAVIOR", "endless:Looping")
    monkeypatch.setenv("POST_MODE", "dry")
    assert main.main(["doctor"]) == 1
    assert re.search("endless:Looping.*still running", capsys.readouterr().out)


def test_a_deactivated_account_is_not_taken_for_an_outage(daemon):
    def deactivated(method, _, forward):
        if method == "getSession":
            session = {"did": daemon.world.did, "active": False, "status": "deactivated"}
            return httpx.Response(200, json=session)
        gone = {"error": "InvalidRequest", "message": f"Could not find repo: {daemon.world.did}"}
        return httpx.Response(400, json=gone) if method == "listRecords" else None

    daemon.meddler.rule = deactivated
    with pytest.raises(Exception, match="is deactivated") as raised:
        daemon.run_for(HOUR, step=HOUR)
    assert main.is_expected(raised.value)


def test_doctor_names_faults_of_the_voice_and_settings_that_pass_a_write_limit(monkeypatch, capsys):
    monkeypatch.setattr(doctor, "try_out", lambda _: "")
    monkeypatch.setenv("POST_MODE", "dry")
    monkeypatch.setenv("TURN_MINUTES", "1")
    settings = main.load_settings()
    settings.minesweeper_home.mkdir()
    settings.voice_file.write_text('no_such_key = "x"\n[colours]\ntext = "#1e2432"')
    assert main.main(["doctor"]) == 1
    out = capsys.readouterr().out
    assert "! TURN_MINUTES=1" in out and out.count("no_such_key") == 1 and "Warning" in out
    (fault,) = [found for found in checks.gather(settings, 0) if "no_such_key" in found.text]
    assert not fault.ok and fault.can_wait


def test_healthy_days_with_quiet_hours_and_a_silent_crowd_give_no_false_alarm():
    complaints, seen = faults.false_alarms(days=2, step=600)
    assert complaints == [] and seen["ticks waiting for quiet hours"]


@pytest.mark.parametrize("duties_are_judged", [True, False])
def test_the_fault_runs_follower_catches_an_ok_while_nobody_is_answered(
    monkeypatch, duties_are_judged
):
    if not duties_are_judged:
        monkeypatch.setattr("service.health.duties.findings", lambda *_, **__: [])
    with faults.scratch_home() as home:
        trial = faults.Trial(home, seed=4)
        trial.spells.cast(spells.NO_ANSWERS, 24 * HOUR)
        trial.play(12, rate=0)
        trial.world.bot.db.close()
    assert trial.seen["verdicts while nobody is answered"]
    assert bool(trial.broken) != duties_are_judged
