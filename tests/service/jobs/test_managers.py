"""What is written for each manager, and which is chosen. Nothing is started."""

import os
import plistlib
import shutil
import subprocess

import pytest

import config
from service.commands import Failure
from service.jobs import BOT, DEPLOY, JOBS, WITHIN, deploy, launchd, manager, systemd

AWKWARD = """a 100% "odd" $HOME's é"""


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Make these shell scripts, by name, the only programs that there are."""

    def install(**scripts):
        monkeypatch.setenv("PATH", str(tmp_path))
        for name, script in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)

    return install


def test_launchd_wins_and_a_systemd_that_does_not_answer_is_none(programs):
    programs(systemctl="exit 1")
    assert not manager.chosen().available()
    programs(systemctl="exit 0")
    assert manager.chosen() is systemd and systemd.available()
    programs(launchctl="exit 0")
    assert manager.chosen() is launchd


@pytest.mark.parametrize("kind", [launchd, systemd])
def test_any_home_folder_reads_back_from_the_jobs_files(kind, tmp_path, monkeypatch):
    monkeypatch.setenv("MINESWEEPER_HOME", str(tmp_path / AWKWARD))
    kind.path(BOT).parent.mkdir(parents=True)
    kind.path(BOT).write_bytes(kind.files(BOT)[kind.path(BOT)])
    assert kind.installed_environment(BOT)["MINESWEEPER_HOME"] == str(config.home())


def test_launchd_is_told_not_to_throttle_any_job():
    assert {plistlib.loads(launchd.plist(job))["ProcessType"] for job in JOBS} == {"Interactive"}


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_finds_nothing_wrong_with_the_units(tmp_path, monkeypatch):
    monkeypatch.setenv("MINESWEEPER_HOME", str(tmp_path / AWKWARD))
    monkeypatch.setattr(systemd, "CODE", tmp_path / AWKWARD)
    units = {path: text for job in JOBS for path, text in systemd.files(job).items()}
    systemd.path(BOT).parent.mkdir(parents=True)
    for path, text in units.items():
        path.write_bytes(text)
    command = ["systemd-analyze", "--user", "verify", *units]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert len(units) == 4 and done.returncode == 0
    assert "com.minesweeper" not in done.stdout + done.stderr


def test_systemd_is_told_to_let_a_deploy_outlive_tests_that_run_out_of_memory():
    assert b"\nOOMPolicy=continue\n" in systemd.files(DEPLOY)[systemd.path(DEPLOY)]


@pytest.mark.skipif(not (config.CODE / ".git").exists(), reason="needs a checkout")
def test_the_watcher_records_a_git_that_only_prints_an_xcrun_error(programs, monkeypatch):
    programs(git="echo 'xcrun: error: invalid active developer path' >&2; exit 1")
    deploy.WORK.mkdir()
    for job, is_recorded in (("", False), (DEPLOY, True)):
        monkeypatch.setitem(os.environ, WITHIN, job)
        with pytest.raises(Failure, match="xcode-select"):
            deploy.deploy(if_changed=True, fetch_seconds=1, heartbeat_seconds=1)
        assert ("xcrun" in deploy.Record.load().watcher_fault) is is_recorded
    assert not deploy.Record.load().watched_at
