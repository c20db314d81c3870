"""`setup`: from a built venv to three running jobs. Run again, it changes nothing."""

from __future__ import annotations

import os
import subprocess
import sys

import config
from config import CODE
from service.operator import Failure, doctor, health, launchd
from service.operator.deploy import deploy_lock
from service.operator.health import Finding
from wire.session import write_private


def setup(*, dry_run: bool) -> int:
    env = config.home() / ".env"
    if not env.exists():
        config.load()  # it objects if the file is there under a wrong name
        if dry_run:
            print(f"Would write {env} from the example, and stop for you to fill it in.")
            return 0
        env.parent.mkdir(parents=True, exist_ok=True)
        write_private(env, (CODE / ".env.example").read_text(encoding="utf-8"))
        print(
            f"Wrote {env}. Set BLUESKY_HANDLE and BLUESKY_APP_PASSWORD there, then run this again."
        )
        return 0
    if faults := _faults():
        raise Failure("\n".join(faults))
    if config.INSTALLED or not launchd.available():
        command = "minesweeper-bot" if config.INSTALLED else "./run.sh"
        print(f"Jobs need launchd and a checkout. To run the bot in the foreground: {command}")
        return 0
    for job in launchd.JOBS:
        if launchd.is_current(job) and launchd.is_loaded(job):
            print(f"{job} is already set up.")
        elif dry_run:
            print(f"Would write {launchd.plist_path(job)} and start it.")
        else:
            _start(job)
            print(f"Started {job}.")
    return 0


def check() -> int:
    findings = [Finding(False, fault) for fault in _faults()] or [
        Finding(True, "The settings are ready")
    ]
    for job in launchd.JOBS if launchd.available() else ():
        findings.append(launchd.finding(job))
        if not launchd.is_current(job):
            findings.append(Finding(False, f"{job}'s plist is missing or old. Run ./setup.sh"))
    return health.report(findings)


def stop() -> int:
    for job in launchd.JOBS if launchd.available() else ():
        launchd.stop(job)
    print("No job is running. ./setup.sh starts them again, and so does the next login.")
    return 0


def restart() -> int:
    """A deploy's last step, run by the code just put in place. Old releases call it: keep it."""
    if not launchd.available():
        raise Failure("there is no launchd here; stop the bot and start it again yourself")
    launchd.check_home()
    for job in launchd.JOBS:
        if job != launchd.DEPLOY or not (launchd.is_current(job) and launchd.is_loaded(job)):
            _start(job)
    return 0


def reload_watcher() -> int:
    with deploy_lock(wait=True):
        launchd.start(launchd.DEPLOY)
    return 0


def _start(job: str) -> None:
    if os.environ.get(launchd.WITHIN) != job:
        launchd.start(job)
        return
    # Reloading the watcher now would kill the deploy that it is running, so a helper waits.
    subprocess.Popen(
        [sys.executable, CODE / "main.py", "setup", "--reload-watcher"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _faults() -> list[str]:
    """Of the settings as the jobs will see them, which is without this shell's environment."""
    home = config.home()
    try:
        settings = config.load({"MINESWEEPER_HOME": str(home)})
    except config.ConfigError as error:
        return str(error).splitlines()
    faults = doctor.protected(CODE, home) if sys.platform == "darwin" else []
    if settings.post_mode == "live" and (missing := settings.missing_credentials):
        faults.append(f"Set {missing} in {home / '.env'}, then run ./setup.sh again")
    return faults
