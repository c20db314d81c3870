"""The one list of findings behind `status`, `setup --check`, `doctor`, the dashboard and the ping.

It is made from this machine's files alone: it uses no network, runs no program and writes nothing.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from config import Settings
from db import Database, DatabaseError, Error
from service.account import Labels
from service.operator import deploy, health
from service.operator.health import Finding
from service.operator.programs import short
from service.operator.readouts import utc
from service.process import Heartbeat
from store.connection import NoGame, is_busy

_LEAST_FREE_BYTES = 1_000_000  # besides room for a backup
_FETCH_FAILING_TOO_LONG_SECONDS = 6 * 3600


def gather(settings: Settings, now: float, beat: Heartbeat | None = None) -> list[Finding]:
    """Everything that is known of the bot, causes before effects. All is well if each is `ok`.

    A missing or unusable database is a finding and not an error. Only the daemon passes `beat`.
    """
    beat = beat or Heartbeat.read(settings.minesweeper_home, settings.post_mode)
    pulse = health.pulse(beat, now)
    running = bool(beat and beat.running)
    game = list(_game(settings, now, running=running))
    if running:  # a halt is in the pulse too
        game = [finding for finding in game if finding.text not in pulse.text]
    return [*_disk(settings.database), pulse, *game, *_deploys(now)]


def alarm(findings: Iterable[Finding]) -> str:
    """The findings that need the operator, a line each. It is empty if none does."""
    return "\n".join(found.text for found in findings if not (found.ok or found.can_wait))


def free_bytes(path: Path) -> int:
    """The room on the disk where this file or folder is, or will be."""
    return shutil.disk_usage(next(place for place in (path, *path.parents) if place.exists())).free


def labelled(labels: Iterable[str]) -> Finding:
    return Finding(
        False,
        f"Moderators have labelled the account ({', '.join(labels)}), which can hide its posts."
        " Appeal from its profile in the Bluesky app, and consider a lower REPLY_BUDGET",
    )


def _disk(database: Path) -> Iterator[Finding]:
    try:
        backup_bytes = database.stat().st_size if database.exists() else 0
        if free_bytes(database) < _LEAST_FREE_BYTES + backup_bytes:
            yield Finding(False, f"The disk that holds {database} is full. Free some space")
    except OSError as error:
        yield Finding(False, f"{error}. Check DB_PATH")


def _game(settings: Settings, now: float, *, running: bool) -> Iterator[Finding]:
    if settings.post_mode == "dry":
        yield Finding(True, "POST_MODE is dry, so nothing goes to Bluesky or the monitor")
    has_board = False
    try:
        with closing(Database(settings.database, now, read_only=True)) as db:
            has_board = db.latest_board() is not None
            yield from health.game(db, settings, now)
            owner = db.meta.account
    except NoGame:
        owner = None
    except DatabaseError as error:
        yield Finding(False, str(error))
        return
    except (Error, OSError, ValueError) as error:
        text = f"{settings.database} cannot be read ({error}). Run doctor"
        yield Finding(False, text, can_wait=is_busy(error))
        return
    if not has_board:
        yield Finding(not running, "No board has been posted yet", can_wait=True)
    if owner and (labels := Labels.read(settings.minesweeper_home, owner["did"]).from_moderators):
        yield labelled(labels)


def _deploys(now: float) -> Iterator[Finding]:
    if stale_lock := deploy.stale_git_lock(now):
        yield Finding(False, f"No deploy can work: {stale_lock}")
    record = deploy.Record.load()
    last = f"The last deploy ({short(record.commit)} at {utc(record.at)})"
    if record.switching_from:
        yield Finding(False, f"{last} is switching over, or was interrupted", can_wait=True)
    elif record.failure:
        remedy = "Push a fix, or run ./deploy.sh to try again"
        yield Finding(False, f"{last} failed: {record.failure}. {remedy}")
    elif record.commit:
        yield Finding(True, f"{last} went well")
    since = record.fetch_failing_since
    if since and now - since > _FETCH_FAILING_TOO_LONG_SECONDS:
        yield Finding(False, f"No fetch has worked since {utc(since)}. ./deploy.sh says why")
