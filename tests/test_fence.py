"""The tests cannot touch the machine that runs them. Field case 93."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import config
from service import subprocesses
from service.jobs import DEPLOY, WITHIN
from support import fence

FAILS = pytest.fail.Exception


def test_a_watchers_environment_and_its_managers_are_out_of_reach(tmp_path, monkeypatch):
    theirs, called = tmp_path / "bin", tmp_path / "called"
    theirs.mkdir()
    for name in fence.MANAGERS:
        (theirs / name).write_text(f"#!/bin/sh\necho $0 >> '{called}'\n")
        (theirs / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(theirs))
    for name in (WITHIN, "XPC_SERVICE_NAME", "BLUESKY_APP_PASSWORD"):
        monkeypatch.setenv(name, DEPLOY)
    fence.hide_the_jobs(monkeypatch, tmp_path)
    assert DEPLOY not in os.environ.values()
    assert not any(subprocesses.run("/bin/sh", "-c", name).ok for name in fence.MANAGERS)
    assert not called.exists()


def test_a_process_that_is_given_another_manager_is_not_started(tmp_path):
    (tmp_path / "launchctl").touch(mode=0o755)
    with fence.watching_processes(tmp_path / "own"), pytest.raises(FAILS, match="launchctl"):
        subprocess.run([sys.executable, "-c", ""], env={"PATH": str(tmp_path)}, check=True)


def test_a_process_left_behind_fails_the_test_and_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(fence, "_EXIT_SECONDS", 0)
    waits = [sys.executable, "-c", "print(flush=True); input()"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with pytest.raises(FAILS, match="left these running"), fence.watching_processes(tmp_path):
        helper = subprocess.Popen(waits, start_new_session=True, **pipes)
        helper.stdout.readline()
    with helper:
        assert helper.wait() < 0 and not psutil.pid_exists(helper.pid)


def test_the_real_home_and_the_checkouts_settings_are_out_of_reach(tmp_path):
    assert Path.home() == tmp_path and config.home().is_relative_to(tmp_path)
    with pytest.raises(FAILS, match="checkout"):
        config.load({})


def test_only_loopback_is_in_bounds_and_not_the_live_bots_ports(monkeypatch):
    dashboard = config.Settings.model_fields["dashboard_port"].default
    assert all(map(fence.is_out_of_bounds, [("host.invalid", 443), ("127.0.0.1", dashboard)]))
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        socket.create_connection(address).close()
        monkeypatch.setattr(fence, "LIVE_PORTS", [address[1]])
        with socket.socket() as client, pytest.raises(FAILS, match="would use"):
            client.connect(address)
