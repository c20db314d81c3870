"""`status`: is the right code running, and is the game moving? It changes nothing."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import closing

import config
from config import ConfigError, Settings
from db import Database, DatabaseError, Error
from posts.words import counted
from service.operator import health, launchd, programs
from service.operator.deploy import Record
from service.operator.health import Finding
from service.operator.readouts import utc
from service.process import Heartbeat

_ERRORS_SHOWN = 5


def status(hours: float) -> int:
    now = time.time()
    beat = Heartbeat.read(config.home())
    findings = [health.pulse(beat, now), *_deploys(beat), *_jobs()]
    try:
        findings += _game(config.load(), now, hours)
    except (ConfigError, DatabaseError, Error, OSError) as error:
        findings += [Finding(False, fault) for fault in str(error).splitlines()]
    return health.report(findings)


def _deploys(beat: Heartbeat | None) -> Iterator[Finding]:
    if not (head := programs.head()):
        return
    record = Record.load()
    if record.commit:
        outcome = f"failed: {record.failure}" if record.failure else "went well"
        if record.switching_from:
            outcome = "is switching over, or was interrupted"
        text = f"The last deploy ({record.commit[:8]} at {utc(record.at)}) {outcome}"
        yield Finding(not record.failure and not record.switching_from, text)
    running = beat.commit if beat and beat.running else head
    origin = programs.git("ls-remote", "origin", f"refs/heads/{programs.branch()}", timeout=20)
    if not origin.ok or not origin.output:
        yield Finding(False, f"Origin cannot be asked for its commit: {origin.output}")
    elif origin.output.startswith(running):
        yield Finding(True, f"The commit, {running[:8]}, is origin's")
    else:
        yield Finding(False, f"The commit is {running[:8]}, but origin has {origin.output[:8]}")


def _jobs() -> Iterator[Finding]:
    if not launchd.available():
        yield Finding(True, "There is no launchd here, so no jobs")
        return
    for job in launchd.JOBS:
        yield launchd.finding(job)


def _game(settings: Settings, now: float, hours: float) -> Iterator[Finding]:
    since = min(max(0, now - hours * 3600), now)
    # An error that the bot has got over is history: `health.pulse` reports one that it has not.
    errors = health.logged_errors(settings, since)
    yield Finding(True, f"{counted(len(errors), 'error')} logged in the last {hours:g} h")
    yield from (Finding(True, f"  {line}") for line in errors[-_ERRORS_SHOWN:])
    with closing(Database(settings.database, now, read_only=True)) as db:
        boards = db.boards(since)
        yield Finding(True, f"{counted(len(boards), 'board')} began in the last {hours:g} h")
        for board in reversed(boards):
            played = f"{board['status']}, {counted(board['turns'], 'turn')}"
            yield Finding(
                True, f"  Board {board['number']} at {utc(board['started_at'])}: {played}"
            )
        yield from health.game(db, settings, now)
