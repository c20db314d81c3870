"""Keep the tests off the machine that runs them, which for a deploy is the operator's own.

The watcher that starts them may be an earlier release's, so they cannot rely on its care.
"""

import os
import shutil
import socket
import subprocess
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

import config
from service.jobs import WITHIN

REFUSING = Path(__file__).with_name("refusing")  # a stand-in for each of MANAGERS
MANAGERS = ("launchctl", "systemctl", "loginctl")
LIVE_PORTS = (8765, 8766)  # the demo's and the dashboard's
NOWHERE = "http://127.0.0.1:9"

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_OF_THE_JOB = (WITHIN, "MINESWEEPER_VENV", "INVOCATION_ID", "JOURNAL_STREAM", "NOTIFY_SOCKET")
_OF_THE_SESSION = ("XPC_", "XDG_", "DBUS_", "SSH_", "GIT_")  # how such names start
_MARK = "MINESWEEPER_TEST"  # begins a name in the environment of each process that a test starts
_EXIT_SECONDS = 5


def hide_the_jobs(patch, folder):
    """No setting, job or job manager of the operator's can be seen."""
    for name in list(os.environ):
        if name in (*config.NAMES, *_OF_THE_JOB) or name.startswith(_OF_THE_SESSION):
            patch.delenv(name)
    patch.setenv("MINESWEEPER_HOME", str(folder / "home"))
    patch.setenv("XDG_RUNTIME_DIR", str(folder))
    patch.setenv("PATH", str(REFUSING), prepend=os.pathsep)


def hide_the_home_and_the_network(patch, folder):
    """This process reaches only loopback, and those that it starts get a dead proxy."""
    patch.setenv("HOME", str(folder))
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            patch.delenv(name)
    patch.setenv("all_proxy", NOWHERE)
    patch.setenv("no_proxy", "127.0.0.1,localhost")
    patch.delenv("SSL_CERT_FILE", raising=False)
    patch.setenv("SSL_CERT_DIR", str(folder))  # no host is trusted, and clients start faster
    patch.setenv("GIT_ALLOW_PROTOCOL", "file")  # or `status` would ask the checkout's origin
    for name in ("bind", "connect", "connect_ex"):
        patch.setattr(socket.socket, name, _checking_the_address(getattr(socket.socket, name)))
    read_settings = config._from_file

    def read_any_but_the_checkouts(home):
        if home == config.CODE:
            pytest.fail("a test would use the checkout's own .env and database")
        return read_settings(home)

    patch.setattr(config, "_from_file", read_any_but_the_checkouts)


def is_out_of_bounds(address):
    return isinstance(address, tuple) and (address[0] not in _LOOPBACK or address[1] in LIVE_PORTS)


def _checking_the_address(use):
    def checked(sock, address):
        if is_out_of_bounds(address):
            pytest.fail(f"a test would use {address}")
        return use(sock, address)

    return checked


@contextmanager
def watching_processes(folder):
    """Fail if a process is given a manager from outside `folder`, or outlives the block."""
    mark, started, start = f"{_MARK}_{uuid.uuid4().hex}", [], subprocess.Popen.__init__

    def start_marked(process, *args, env=None, **options):
        env = {**(os.environ if env is None else env), mark: "1"}
        for name in MANAGERS:
            found = shutil.which(name, path=env.get("PATH", os.defpath))
            if found and not any(map(Path(found).is_relative_to, (REFUSING, folder))):
                pytest.fail(f"a test would start a process that can run {found}")
        started.append(process)
        start(process, *args, env=env, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess.Popen, "__init__", start_marked)
        yield
    if started:
        _end_and_report([process for process in psutil.process_iter() if _has(process, mark)])


def _has(process, mark):
    # Another user's, or one that has just ended. On a Mac, that can be a SystemError.
    with suppress(psutil.Error, OSError, SystemError):
        return mark in process.environ()
    return False


def _end_and_report(processes):
    _, left = psutil.wait_procs(processes, timeout=_EXIT_SECONDS)
    named = [process.as_dict(["cmdline"])["cmdline"] for process in left]
    for process in left:
        with suppress(psutil.Error):
            process.kill()
    if left:
        pytest.fail(f"the test left these running: {named}")
