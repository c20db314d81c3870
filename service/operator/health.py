"""Findings about the bot's process and its game. `findings.gather` makes the whole list."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from config import INSTALLED, Settings
from db import Database
from posts.words import counted, duration
from service.operator.readouts import utc
from service.process import LOGS_KEPT, Heartbeat
from service.schedule import big_board_due_at, date_of
from service.tick import OVERDUE_SECONDS

_SILENT_TOO_LONG_SECONDS = 300
_OUTAGE_TOO_LONG_SECONDS = 900
_NO_NOTIFICATIONS_TOO_LONG_SECONDS = 3 * 3600


class Finding(NamedTuple):
    ok: bool
    text: str  # with the remedy, unless it is `ok`
    can_wait: bool = False  # it is not ok, and yet no reason to call the operator


def report(findings: Iterable[Finding], well: str = "all is well") -> int:
    """Print each finding, then a last line that starts with OK or ATTENTION."""
    problems = []
    for finding in findings:
        print(f"{'  ' if finding.ok else '! '}{finding.text}")
        if not finding.ok:
            problems.append(finding)
    if not problems:
        print(f"OK: {well}")
        return 0
    more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
    print(f"ATTENTION: {problems[0].text}{more}")
    return 1


def pulse(beat: Heartbeat | None, now: float) -> Finding:
    """Whether the daemon is alive, and how its last tick went."""
    remedy = "./setup.sh starts it, and logs/bot.log has its last output"
    if INSTALLED:  # there is no setup.sh, and no launchd job
        remedy = "minesweeper-bot, with no arguments, starts it"
    if beat is None:
        return Finding(False, f"The bot is not running, or cannot write its heartbeat. {remedy}")
    trouble = " ".join(beat.trouble.split())
    if not beat.running:
        if trouble:
            return Finding(False, f"The bot is not running. Its last trouble was: {trouble}")
        return Finding(False, f"The bot is not running. {remedy}")
    if (silence := abs(now - beat.at)) > _SILENT_TOO_LONG_SECONDS:
        text = f"The bot has been silent for {duration(silence)}. Run ./setup.sh --restart"
        return Finding(False, text, can_wait=True)  # the watchdog deals with a hang
    if not trouble:
        return Finding(True, f"The bot has been running for {duration(max(0, now - beat.started))}")
    if beat.needs_operator:
        return Finding(False, f"The bot is running, but: {trouble}")
    since = beat.trouble_since or beat.at
    return Finding(
        False,
        f"The bot has been failing since {utc(since)}, and keeps trying: {trouble}",
        can_wait=beat.at - since < _OUTAGE_TOO_LONG_SECONDS,
    )


def game(db: Database, settings: Settings, now: float) -> list[Finding]:
    """What the database says is wrong, and what is due when."""
    findings = [*_faults(db, now), *_next_post(db, now)]
    if waiting := len(db.outbox()):
        findings.append(Finding(True, f"{counted(waiting, 'post')} waiting to be sent"))
    due = big_board_due_at(db, settings, now)
    if due is None:
        return [*findings, Finding(True, "The big board is off")]
    when = (
        f"on {date_of(due, settings.leaderboard_tz)}"
        if due > now
        else "already, and follows the next well-attended board"
    )
    return [*findings, Finding(True, f"The big board falls due {when}")]


def _faults(db: Database, now: float) -> Iterator[Finding]:
    if halted := db.meta.halted:
        yield Finding(False, halted)
    if fault := db.meta.behavior_fault:
        remedy = "Fix it or change MINE_BEHAVIOR, then restart and use new-board"
        yield Finding(False, f"This board's mine behaviour failed: {fault}. {remedy}")
    since = db.meta.notifications_failing_since
    if since and now - since > _NO_NOTIFICATIONS_TOO_LONG_SECONDS:
        yield Finding(
            False,
            f"Notifications have been unreadable since {utc(since)}. Play goes on, but a `stop`"
            " in a mention or a quote goes unseen. Check Bluesky's status, and pause if it lasts",
            can_wait=db.meta.paused,
        )


def _next_post(db: Database, now: float) -> Iterator[Finding]:
    if db.meta.paused:
        yield Finding(False, "The bot is paused. Use resume", can_wait=True)
    elif not db.meta.halted and (board := db.latest_board()):
        what = "turn" if board["status"] == "playing" else "board"
        wait = board["deadline"] - now
        if wait > 0:
            yield Finding(True, f"The next {what} is due in {duration(wait)}")
        elif -wait < OVERDUE_SECONDS:
            yield Finding(True, f"The next {what} is {duration(-wait)} overdue")
        else:
            # This passes at once after a pause or a sleep. Otherwise the pulse raises the alarm.
            late = f"The next {what} is {duration(-wait)} overdue. See the log"
            yield Finding(False, late, can_wait=True)


def logged_errors(settings: Settings, since: float) -> list[str]:
    log, earliest = settings.at_home(settings.log_path), utc(since)
    files = [*(log.with_name(f"{log.name}.{age}") for age in range(LOGS_KEPT, 0, -1)), log]
    return [
        line
        for file in files
        if file.exists() and file.stat().st_mtime >= since
        for line in file.read_text(encoding="utf-8", errors="replace").splitlines()
        if _is_error_since(line, earliest)
    ]


def _is_error_since(line: str, earliest: str) -> bool:
    stamp, _, rest = line.partition(" ")
    return rest.startswith("ERROR ") and len(stamp) == len(earliest) and stamp >= earliest
