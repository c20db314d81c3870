"""The jobs on Linux: systemd user services, and a timer for the watcher."""

import json
import os
import re
from pathlib import Path

from config import CODE
from service import jobs, subprocesses
from service.commands import Failure

_USER = str(os.getuid())
_KEPT_UP = f"""Restart=always
RestartSec={jobs.THROTTLE_SECONDS}
[Install]
WantedBy=default.target
"""
_TIMER = f"""[Timer]
OnActiveSec={jobs.WATCH_EVERY_SECONDS}
OnUnitInactiveSec={jobs.WATCH_EVERY_SECONDS}
[Install]
WantedBy=timers.target
"""


def available() -> bool:
    """A container may have `systemctl` and no systemd. Installed jobs count even if it is mute."""
    return path(jobs.BOT).exists() or _systemctl("show-environment").ok


def path(job: str) -> Path:
    return Path.home() / ".config/systemd/user" / f"{job}.service"


def files(job: str) -> dict[Path, bytes]:
    # ExecStart has rules of its own for $ and quotes, so it is given only relative paths.
    # Environment takes JSON's escapes, and the other paths are read as they stand, but for %.
    # OOMPolicy lets a deploy outlive tests that are killed for memory, and record the failure.
    pairs = (f"{name}={value}" for name, value in jobs.environment(job).items())
    service = f"""[Unit]
StartLimitIntervalSec=0
[Service]
WorkingDirectory={CODE}
ExecStart=/usr/bin/env {" ".join(jobs.command(job, Path()))}
Environment={" ".join(json.dumps(pair, ensure_ascii=False) for pair in pairs)}
StandardOutput=append:{jobs.log_path(job)}
TimeoutStopSec={jobs.EXIT_SECONDS}
OOMPolicy=continue
""".replace("%", "%%")
    if job in jobs.KEPT_UP:
        return {path(job): (service + _KEPT_UP).encode()}
    return {path(job): service.encode(), path(job).with_name(_unit(job)): _TIMER.encode()}


def installed_environment(job: str) -> dict[str, str]:
    quoted = re.findall(r'(?<=[= ])"\w+=(?:\\.|[^"\\])*"', path(job).read_text("utf-8"))
    return dict(json.loads(pair).replace("%%", "%").split("=", 1) for pair in quoted)


def is_loaded(job: str) -> bool:
    """Whether the job runs or waits to, and will again after a reboot."""
    state = _systemctl("is-active", _unit(job)).output
    return state in ("active", "activating") and _systemctl("is-enabled", _unit(job)).ok


def is_running(job: str) -> bool:
    return _systemctl("is-active", path(job).name).ok


def stop(job: str) -> None:
    if units := [file.name for file in files(job) if file.exists()]:
        _must("stop", *units)


def disable(job: str) -> None:
    if path(job).with_name(_unit(job)).exists():
        _must("disable", _unit(job))


def load(job: str) -> None:
    """Load the job afresh. Only the watcher's timer restarts, so a deploy in hand goes on."""
    subprocesses.run("loginctl", "--no-ask-password", "enable-linger", _USER)  # see `logout_fault`
    _must("daemon-reload")
    _must("enable", _unit(job))
    _must("restart", _unit(job))


def wake(job: str) -> None:
    if not is_running(job):
        _must("restart", _unit(job))  # `start` would sit out RestartSec


def logout_fault() -> str:
    """The cause and the remedy, if the jobs run only while their user is logged in."""
    if subprocesses.run("loginctl", "show-user", _USER, "--property=Linger").output == "Linger=yes":
        return ""
    return f"The jobs will stop when you log out. Run: sudo loginctl enable-linger {_USER}"


def _unit(job: str) -> str:
    return f"{job}.service" if job in jobs.KEPT_UP else f"{job}.timer"


def _must(*args: str) -> None:
    if not (result := _systemctl(*args)).ok:
        raise Failure(f"systemctl --user {' '.join(args)} failed: {result.last_line}")


def _systemctl(*args: str) -> subprocesses.Result:
    env = {"XDG_RUNTIME_DIR": f"/run/user/{_USER}", **os.environ}  # sudo and cron leave it out
    return subprocesses.run("systemctl", "--user", *args, env=env, timeout=jobs.MANAGER_SECONDS)
