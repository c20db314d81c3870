"""The jobs on a Mac: launchd agents, loaded in a way that is known to have worked."""

import os
import plistlib
import re
import shutil
from pathlib import Path

from config import CODE
from service import jobs, subprocesses
from service.commands import Failure

_BOOTSTRAP_SECONDS = 30


def available() -> bool:
    return shutil.which("launchctl") is not None


def path(job: str) -> Path:
    return Path.home() / "Library/LaunchAgents" / f"{job}.plist"


def plist(job: str) -> bytes:
    kept_up = {
        "KeepAlive": True,
        "ThrottleInterval": jobs.THROTTLE_SECONDS,
        "ExitTimeOut": jobs.EXIT_SECONDS,
    }
    return plistlib.dumps(
        {
            "Label": job,
            "ProgramArguments": jobs.command(job, CODE),
            "WorkingDirectory": str(CODE),
            "EnvironmentVariables": jobs.environment(job),
            "StandardOutPath": str(jobs.log_path(job)),
            "StandardErrorPath": str(jobs.log_path(job)),
            "ProcessType": "Interactive",  # or launchd throttles its CPU and disk
            **(kept_up if job in jobs.KEPT_UP else {"StartInterval": jobs.WATCH_EVERY_SECONDS}),
        }
    )


def files(job: str) -> dict[Path, bytes]:
    return {path(job): plist(job)}


def installed_environment(job: str) -> dict[str, str]:
    return dict(plistlib.loads(path(job).read_bytes()).get("EnvironmentVariables", {}))


def is_loaded(job: str) -> bool:
    return _launchctl("print", job).ok


def is_running(job: str) -> bool:
    # The output's form is not promised, so only a plain "not running" counts against a job.
    printed = _launchctl("print", job)
    return printed.ok and not re.search(r"(?m)^\s*state = (not running|spawn sch)", printed.output)


def stop(job: str) -> None:
    """Unload the job and wait until it has gone, which `bootout` does not."""
    if is_loaded(job):
        _launchctl("bootout", job)
        if all(is_loaded(job) for _ in subprocesses.polling(jobs.MANAGER_SECONDS)):
            raise Failure(f"{job} did not stop")


def disable(job: str) -> None:
    """launchd starts at login whatever has a plist, and keeps no other note of it."""


def load(job: str) -> None:
    """Load the job afresh. It keeps trying, since `bootstrap` fails just after a `bootout`."""
    stop(job)
    _launchctl("enable", job)
    for _ in subprocesses.polling(_BOOTSTRAP_SECONDS):
        said = subprocesses.run("launchctl", "bootstrap", f"gui/{os.getuid()}", path(job)).last_line
        if is_loaded(job):
            return
    raise Failure(
        f"launchd would not load {job} ({said}). Jobs need this user to be logged in"
        " at the Mac's own screen; log in there and run ./setup.sh again"
    )


def wake(job: str) -> None:
    """Start a loaded job, which launchd can leave pending for ever, even with KeepAlive."""
    _launchctl("kickstart", job)


def _launchctl(verb: str, job: str) -> subprocesses.Result:
    return subprocesses.run(
        "launchctl", verb, f"gui/{os.getuid()}/{job}", timeout=jobs.MANAGER_SECONDS
    )
