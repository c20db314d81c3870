"""The three launchd jobs: their plists, and loading them in a way that is known to have worked."""

from __future__ import annotations

import os
import plistlib
import re
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import config
from config import CODE
from service.operator import Failure, programs
from service.operator.health import Finding
from service.process import logs_folder

BOT, DEPLOY, DASHBOARD = JOBS = (
    "com.minesweeper.bot",
    "com.minesweeper.deploy",
    "com.minesweeper.dashboard",
)
PYTHON = CODE / ".venv/bin/python"
WITHIN = "MINESWEEPER_JOB"  # tells a process which job it runs under

_PATH = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
_EXIT_SECONDS = 60  # between SIGTERM and SIGKILL; the system's default is about 5
_BOOTSTRAP_SECONDS = 30


def available() -> bool:
    return shutil.which("launchctl") is not None


def plist_path(job: str) -> Path:
    return Path.home() / "Library/LaunchAgents" / f"{job}.plist"


def plist(job: str) -> bytes:
    home = config.home()
    kept_up = {"KeepAlive": True, "ThrottleInterval": 30, "ExitTimeOut": _EXIT_SECONDS}
    jobs: dict[str, tuple[list[Path | str], dict[str, int]]] = {
        BOT: ([PYTHON, CODE / "main.py"], kept_up),
        DASHBOARD: ([PYTHON, CODE / "dashboard.py"], kept_up),
        DEPLOY: (["/bin/bash", CODE / "deploy.sh", "--if-changed"], {"StartInterval": 300}),
    }
    command, when = jobs[job]
    log = str(logs_folder(home) / f"{job.rpartition('.')[2]}.log")
    return plistlib.dumps(
        {
            "Label": job,
            "ProgramArguments": list(map(str, command)),
            "WorkingDirectory": str(CODE),
            "EnvironmentVariables": {"PATH": _PATH, "MINESWEEPER_HOME": str(home), WITHIN: job},
            "StandardOutPath": log,
            "StandardErrorPath": log,
            **when,
        }
    )


def check_home() -> None:
    """A deploy or restart from a shell must not point the jobs at another folder's settings."""
    if plist_path(BOT).exists():
        installed = plistlib.loads(plist_path(BOT).read_bytes())
        home = installed.get("EnvironmentVariables", {}).get("MINESWEEPER_HOME")
        if home != str(config.home()):
            raise Failure(
                f"the jobs use MINESWEEPER_HOME={home}. Set that here too, or run setup.sh"
            )


def is_current(job: str) -> bool:
    return plist_path(job).exists() and plist_path(job).read_bytes() == plist(job)


def is_loaded(job: str) -> bool:
    return _launchctl("print", _target(job)).ok


def finding(job: str) -> Finding:
    printed = _launchctl("print", _target(job))
    if not printed.ok:
        return Finding(False, f"{job} is not loaded. Run ./setup.sh")
    # The output's form is not promised, so only a plain "not running" counts against a job.
    if job != DEPLOY and re.search(r"^\s*state = (not running|spawn sch)", printed.output, re.M):
        return Finding(False, f"{job} is loaded but not running. See the logs folder")
    return Finding(True, f"{job} is loaded")


def stop(job: str) -> None:
    """`bootout` returns before the job has gone."""
    if is_loaded(job):
        _launchctl("bootout", _target(job))
        if not _within(_EXIT_SECONDS + 10, lambda: not is_loaded(job)):
            raise Failure(f"{job} did not stop")


def start(job: str) -> None:
    """Write the plist and load it afresh. Just after a `bootout`, `bootstrap` fails for a while."""
    stop(job)
    path = plist_path(job)
    path.parent.mkdir(parents=True, exist_ok=True)
    logs_folder(config.home()).mkdir(parents=True, exist_ok=True)
    path.write_bytes(plist(job))
    path.chmod(0o644)  # launchd refuses a plist that others can write
    _launchctl("enable", _target(job))
    said = ""

    def loads() -> bool:
        nonlocal said
        said = _launchctl("bootstrap", f"gui/{os.getuid()}", path).last_line
        return is_loaded(job)

    if not _within(_BOOTSTRAP_SECONDS, loads):
        raise Failure(
            f"launchd would not load {job} ({said}). Jobs need this user to be logged in"
            " at the Mac's own screen; log in there and run ./setup.sh again"
        )


def _within(seconds: float, holds: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.5)
    return True


def _target(job: str) -> str:
    return f"gui/{os.getuid()}/{job}"


def _launchctl(*args: str | Path) -> programs.Result:
    return programs.run("launchctl", *args, timeout=_EXIT_SECONDS + 10)
