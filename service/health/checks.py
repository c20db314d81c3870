"""The one list of findings behind `status`, `setup --check`, `doctor`, the dashboard and the ping.

It is made from this machine's files alone: it uses no network, runs no program and writes nothing.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from bot.bot import load_voice
from bot.posts.words import duration
from bot.schedule import big_board_due_at, date_of
from bot.tick import OVERDUE_SECONDS
from config import INSTALLED, Settings
from db import Database, DatabaseError, Error
from engines.store.connection import NoGame, is_busy
from engines.voice import texts
from play.words import counted
from service.commands.show_and_list import utc
from service.earlier_bot.advice import with_advice
from service.health import duties
from service.health.findings import Finding, local, plain
from service.heartbeat import Heartbeat
from service.jobs import deploy
from service.log_files import LOGS_KEPT
from service.subprocesses import short

_SILENT_TOO_LONG_SECONDS = 300
_OUTAGE_TOO_LONG_SECONDS = 900
_LOGGED_ERROR = re.compile(r"\S+Z ERROR ")
_LEAST_FREE_BYTES = 1_000_000  # besides room for a backup


def pulse(beat: Heartbeat | None, now: float) -> Finding:
    """Whether the daemon is alive, and how its last tick went."""
    remedy = "./setup.sh starts it, and logs/bot.log has its last output"
    if INSTALLED:  # there is no setup.sh, and no launchd job
        remedy = "minesweeper-bot, with no arguments, starts it"
    if beat is None:
        return Finding(False, f"The bot is not running, or cannot write its heartbeat. {remedy}")
    trouble = plain(beat.trouble)
    if not beat.running:
        why = f"Its last trouble was: {trouble}" if trouble else remedy
        return Finding(False, f"The bot is not running. {why}")
    if (silence := abs(now - beat.at)) > _SILENT_TOO_LONG_SECONDS:
        text = f"The bot has been silent for {duration(silence)}. Run ./setup.sh --restart"
        return Finding(False, text, can_wait=True)  # the watchdog deals with a hang
    if not trouble:
        return Finding(True, f"The bot has been running for {duration(max(0, now - beat.started))}")
    if beat.needs_operator:
        return Finding(False, f"The bot is running, but: {trouble}")
    since = beat.trouble_since or beat.at
    is_brief = beat.at - since < _OUTAGE_TOO_LONG_SECONDS
    advice = (
        "Nothing need be done yet"
        if is_brief
        else "Check this machine's connection and status.bsky.app; it needs no restart"
    )
    text = f"The bot has been failing since {local(since)}, and keeps trying: {trouble}. {advice}"
    return Finding(False, text, can_wait=is_brief)


def game(db: Database, settings: Settings, now: float, *, running: bool) -> list[Finding]:
    """What the database says is wrong, and what is due when."""
    return [*_faults(db), *_schedule(db, settings, now, running=running)]


def _faults(db: Database) -> Iterator[Finding]:
    if halted := db.meta.halted:
        yield Finding(False, halted)
    if fault := db.meta.behavior_fault:
        remedy = "Fix it or change MINE_BEHAVIOR, then restart and use new-board"
        yield Finding(False, f"This board's mine behaviour failed: {fault}. {remedy}")


def _schedule(db: Database, settings: Settings, now: float, *, running: bool) -> Iterator[Finding]:
    if db.meta.paused:
        yield Finding(False, "The bot is paused. Use resume", can_wait=True)
    elif not db.meta.halted and (board := db.latest_board()):
        what, wait = "turn" if board.status == "playing" else "board", board.deadline - now
        when = f"due in {duration(wait)}" if wait > 0 else f"{duration(-wait)} overdue"
        if db.meta.waiting:
            when += f", and has been put off for {db.meta.waiting}"
        if not running:
            when += ", but waits for the bot to start"
        # Lateness passes at once after a pause or a sleep. If it lasts, a duty calls for help.
        yield Finding(-wait < OVERDUE_SECONDS, f"The next {what} is {when}", can_wait=True)
    if waiting := len(db.outbox()):
        yield Finding(True, f"{counted(waiting, 'post')} waiting to be sent")
    due = big_board_due_at(db, settings, now)
    if due is None:
        yield Finding(True, "The big board is off")
    elif due > now:
        yield Finding(True, f"The big board falls due on {date_of(due, settings.leaderboard_tz)}")
    else:
        yield Finding(True, "The big board is due, and follows the next well-attended board")


def logged_errors(settings: Settings, since: float) -> list[str]:
    log, earliest = settings.at_home(settings.log_path), utc(since)
    files = [*(log.with_name(f"{log.name}.{age}") for age in range(LOGS_KEPT, 0, -1)), log]
    return [
        plain(line)
        for file in files
        if file.exists() and file.stat().st_mtime >= since
        for line in file.read_text(encoding="utf-8", errors="replace").splitlines()
        if _LOGGED_ERROR.match(line) and line >= earliest
    ]


def gather(settings: Settings, now: float, beat: Heartbeat | None = None) -> list[Finding]:
    """Everything that is known of the bot, causes before effects. All is well if each is `ok`.

    A missing or unusable database is a finding and not an error. Only the daemon passes `beat`.
    """
    beat = beat or Heartbeat.read(settings.minesweeper_home, settings.post_mode)
    process = pulse(beat, now)
    running = beat if beat and beat.running else None
    of_game = list(_game(settings, now, running))
    if running:  # a halt is in the pulse too
        of_game = [found for found in of_game if plain(found.text) not in process.text]
    everything = [*_disk(settings.database), process, *of_game, *_deploys(now)]
    return [found._replace(text=plain(found.text)) for found in everything]


def free_bytes(path: Path) -> int:
    """The room on the disk where this file or folder is, or will be."""
    return shutil.disk_usage(next(place for place in (path, *path.parents) if place.exists())).free


def _disk(database: Path) -> Iterator[Finding]:
    try:
        backup_bytes = database.stat().st_size if database.exists() else 0
        if free_bytes(database) < _LEAST_FREE_BYTES + backup_bytes:
            yield Finding(False, f"The disk that holds {database} is full. Free some space")
    except OSError as error:
        yield Finding(False, f"{error}. Check DB_PATH")


def _game(settings: Settings, now: float, running: Heartbeat | None) -> Iterator[Finding]:
    if settings.post_mode == "dry":
        yield Finding(True, "POST_MODE is dry, so nothing goes to Bluesky or the monitor")
    has_board = paused = False
    voice = texts.current(settings.voice_file)
    try:
        with suppress(NoGame), closing(Database(settings.database, now, read_only=True)) as db:
            has_board, paused = db.latest_board() is not None, db.meta.paused
            voice = load_voice(db, settings)
            yield from game(db, settings, now, running=running is not None)
        if not has_board:
            yield Finding(not running, "No board has been posted yet", can_wait=True)
    except DatabaseError as error:
        yield Finding(False, with_advice(error))
    except (Error, OSError, ValueError) as error:
        text = f"{settings.database} cannot be read ({error}). Run doctor"
        yield Finding(False, text, can_wait=is_busy(error))
    if running:
        yield from duties.findings(running.duties, paused=paused)
    for fault in voice.faults:
        yield Finding(False, f"{fault}. The shipped text is used for now", can_wait=True)


def _deploys(now: float) -> Iterator[Finding]:
    if stale_lock := deploy.stale_git_lock(now):
        yield Finding(False, f"No deploy can work: {stale_lock}")
    record = deploy.Record.load()
    last = f"The last deploy ({short(record.commit)} at {local(record.at)})"
    if record.switching_from:
        yield Finding(False, f"{last} is switching over, or was interrupted", can_wait=True)
    elif record.failure:
        remedy = "Push a fix, or run ./deploy.sh to try again"
        yield Finding(False, f"{last} failed: {record.failure}. {remedy}")
    elif record.commit:
        yield Finding(True, f"{last} went well")
    if (fault := record.watcher_fault) and not (record.failure and record.failure in fault):
        text = f"The deploy watcher's last run failed: {fault}"
        yield Finding(False, text, can_wait=True)  # if it lasts, its duty calls for help
