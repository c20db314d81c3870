"""`setup`: from a built venv to three running jobs. Run again, it changes nothing."""

import os
import subprocess
import sys
import time
from contextlib import closing

import config
from bot.bot import Duty
from bot.locks import Busy
from config import CODE, Settings
from db import Database, DatabaseError, Error
from engines.network.files import write_private
from engines.store.connection import NoGame
from service import subprocesses
from service.commands import Failure
from service.earlier_bot.advice import with_advice
from service.earlier_bot.guards import left_behind
from service.health import checks, doctor, findings
from service.health.findings import Finding
from service.heartbeat import Heartbeat, Progress
from service.jobs import BOT, DEPLOY, JOBS, KEPT_UP, WITHIN, last_output, launchd, manager
from service.jobs.deploy import deploy_lock

_HEARTBEAT_SECONDS = 90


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
    _refuse_unless_bot_could_start()
    if config.INSTALLED or not manager.chosen().available():
        command = "minesweeper-bot" if config.INSTALLED else "./run.sh"
        print("Jobs need a checkout, and launchd or a systemd that answers `systemctl --user`.")
        print(f"To run the bot in the foreground: {command}")
        return 0
    for job in JOBS:
        if dry_run and not _is_set_up(job):
            print(f"Would write {manager.chosen().path(job)} and start it.")
        elif not _is_set_up(job):
            _start(job)
            print(f"Loaded {job}.")
        elif job not in KEPT_UP or manager.chosen().is_running(job):
            print(f"{job} is already set up.")
        elif dry_run:
            print(f"Would start {job}, which is loaded but not running.")
        else:
            manager.kickstart(job)
            print(f"Woke {job}, which was loaded but not running.")
    return 0 if dry_run else _await_bot()


def check() -> int:
    if faults := _faults():
        found = [Finding(False, fault) for fault in faults]
    else:
        found = [Finding(True, "The settings are ready")]
        found += checks.gather(_settings_of_jobs(), time.time())
    return findings.report([*found, *manager.findings()])


def stop() -> int:
    manager.remove_all()
    print("No job is running, and a reboot starts none. ./setup.sh starts them again.")
    return 0


def restart() -> int:
    """Restart the jobs. A deploy calls this in the code that it has just put in place."""
    if not manager.chosen().available():
        raise Failure("there is no launchd or systemd here; restart the bot yourself")
    manager.check_home()
    by_hand = not _is_deploying()  # a deploy has stopped the bot, and judges the new one itself
    if by_hand:
        _refuse_unless_bot_could_start()
    for job in JOBS:
        if job in KEPT_UP or not _is_set_up(job):
            _start(job)
    return _await_bot() if by_hand else 0


def reload_watcher() -> int:
    with deploy_lock(wait=True):
        if manager.is_installed():  # unless the jobs were stopped meanwhile
            manager.start(DEPLOY)
    return 0


def _start(job: str) -> None:
    if os.environ.get(WITHIN) != job or manager.chosen() is not launchd:
        manager.start(job)
        return
    # launchd would kill the deploy that the watcher is running, so a helper waits to reload it.
    subprocess.Popen(
        [sys.executable, CODE / "main.py", "setup", "--reload-watcher"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _is_set_up(job: str) -> bool:
    return manager.is_current(job) and manager.chosen().is_loaded(job)


def _is_deploying() -> bool:
    try:
        with deploy_lock():
            return False
    except Busy:
        return True


def _await_bot() -> int:
    """Wait for the bot's first tick, and fail unless it went well."""
    home, mode = config.home(), config.load().post_mode
    for _ in subprocesses.polling(_HEARTBEAT_SECONDS):
        if (beat := Heartbeat.read(home, mode)) and beat.running:
            break
        if not manager.chosen().is_running(BOT):
            raise Failure(f"ATTENTION: the bot exits as it starts: {last_output(BOT)}")
    else:
        raise Failure(f"ATTENTION: no heartbeat in {_HEARTBEAT_SECONDS} s. See logs/bot.log")
    pulse = checks.pulse(beat, time.time())
    if not pulse.ok:
        raise Failure(f"ATTENTION: {pulse.text}")
    if refusal := beat.duties.get(Duty.LOGIN, Progress()).cause:
        raise Failure(f"ATTENTION: {findings.plain(refusal)}")
    print("The bot is running.")
    if fault := manager.logout_fault():
        raise Failure(f"ATTENTION: {fault}")
    return 0


def _refuse_unless_bot_could_start() -> None:
    """Called before any job is touched, since the one that is there may be working."""
    if faults := _faults():
        raise Failure("\n".join(faults))


def _settings_of_jobs() -> Settings:
    """The settings as the jobs will see them, which is without this shell's environment."""
    return config.load({"MINESWEEPER_HOME": str(config.home())}, with_behaviors=True)


def _faults() -> list[str]:
    """What would keep the bot from starting, as far as can be told without the network."""
    home = config.home()
    try:
        settings = _settings_of_jobs()
    except config.ConfigError as error:
        return with_advice(error).splitlines()
    faults = left_behind(settings.database, time.time())
    if sys.platform == "darwin":
        faults += doctor.protected(CODE, home)
    if settings.post_mode == "live" and (missing := settings.missing_credentials):
        faults.append(f"Set {missing} in {home / '.env'}, then run ./setup.sh again")
    try:
        with closing(Database(settings.database, time.time(), read_only=True)) as db:
            db.verify()
    except NoGame:
        pass
    except (DatabaseError, Error) as error:
        faults.insert(0, with_advice(error))
    return faults
