"""`status`: is the right code running, and is the game moving? It changes nothing."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress

import config
from config import ConfigError, Settings
from db import Database, DatabaseError, Error
from play.words import counted
from service import subprocesses
from service.earlier_bot.advice import with_advice
from service.health import checks, findings
from service.health.findings import Finding, local
from service.heartbeat import Heartbeat
from service.jobs import manager

_ERRORS_SHOWN = 5
_ORIGIN_SECONDS = 20
_HOUR = 3600


def status(hours: float) -> int:
    now = time.time()
    beat = Heartbeat.read(config.home())
    try:
        settings = config.load()
        found = [*checks.gather(settings, now), *_history(settings, now, hours)]
    except (ConfigError, OSError) as error:
        found = [Finding(False, fault) for fault in with_advice(error).splitlines()]
        found.append(checks.pulse(beat, now))
    return findings.report([*found, *manager.findings(), *_commit(beat)])


def _commit(beat: Heartbeat | None) -> Iterator[Finding]:
    if fault := subprocesses.git_fault():
        yield Finding(False, fault)
    if not (head := subprocesses.head()):
        return
    running = beat.commit if beat and beat.running else head
    branch = f"refs/heads/{subprocesses.branch()}"
    origin = subprocesses.git("ls-remote", "origin", branch, timeout=_ORIGIN_SECONDS)
    if not origin.ok or not origin.output:
        yield Finding(False, f"Origin cannot be asked for its commit: {origin.output}")
    elif origin.output.startswith(running):
        yield Finding(True, f"The commit, {subprocesses.short(running)}, is origin's")
    else:
        ours, theirs = subprocesses.short(running), subprocesses.short(origin.output)
        behind = f"The commit is {ours}, but origin has {theirs}"
        yield Finding(False, f"{behind}. Wait for the watcher, or run ./deploy.sh", can_wait=True)


def _history(settings: Settings, now: float, hours: float) -> Iterator[Finding]:
    since = min(max(0, now - hours * _HOUR), now)
    # An error that the bot has got over is history: `checks.pulse` reports one that it has not.
    errors = checks.logged_errors(settings, since)
    yield Finding(True, f"{counted(len(errors), 'error')} logged in the last {hours:g} h")
    yield from (Finding(True, f"  {line}") for line in errors[-_ERRORS_SHOWN:])
    with (
        suppress(DatabaseError, Error),  # `checks.gather` has reported it
        closing(Database(settings.database, now, read_only=True)) as db,
    ):
        boards = db.boards(since)
        yield Finding(True, f"{counted(len(boards), 'board')} began in the last {hours:g} h")
        for board in reversed(boards):
            played = f"{board.status}, {counted(board.turns, 'turn')}"
            yield Finding(True, f"  Board {board.number} at {local(board.started_at)}: {played}")
