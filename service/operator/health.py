"""Whether the bot is well, for `status`, `doctor` and the dashboard."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from config import Settings
from db import Database
from posts.words import counted, duration
from service.operator.readouts import utc
from service.process import LOGS_KEPT, Heartbeat
from service.schedule import big_board_due_at

_SILENT_TOO_LONG = 300
_OVERDUE = 600  # longer than a turn may wait for a short read


class Finding(NamedTuple):
    ok: bool
    text: str


def report(findings: Iterable[Finding]) -> int:
    """Print each finding, then a last line that starts with OK or ATTENTION."""
    problems = []
    for finding in findings:
        print(f"{'  ' if finding.ok else '! '}{finding.text}")
        problems += [] if finding.ok else [finding.text]
    more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
    print(f"ATTENTION: {problems[0]}{more}" if problems else "OK: all is well")
    return int(bool(problems))


def pulse(beat: Heartbeat | None, now: float) -> Finding:
    if beat is None or not beat.running:
        return Finding(
            False, "The bot is not running. If launchd started it, logs/bot.log says why"
        )
    if now - beat.at > _SILENT_TOO_LONG:
        return Finding(False, f"The bot has been silent for {duration(now - beat.at)}")
    if beat.trouble:
        return Finding(False, f"The bot is running, but: {beat.trouble}")
    return Finding(True, f"The bot has been running for {duration(now - beat.started)}")


def game(db: Database, settings: Settings, now: float) -> list[Finding]:
    findings = []
    if halted := db.get("halted"):
        findings.append(Finding(False, halted))
    if db.get("paused"):
        findings.append(Finding(False, "The bot is paused. Use resume"))
    elif board := db.latest_board():
        what = "turn" if board["status"] == "playing" else "board"
        wait = board["deadline"] - now
        when = f"is due in {duration(wait)}" if wait > 0 else f"is {duration(-wait)} overdue"
        findings.append(Finding(wait > -_OVERDUE, f"The next {what} {when}"))
    if waiting := len(db.outbox()):
        findings.append(Finding(True, f"{counted(waiting, 'post')} waiting to be sent"))
    due = big_board_due_at(db, settings, now)
    if due is None:
        return [*findings, Finding(True, "The big board is off")]
    when = f"on {utc(due)}" if due > now else "already, and follows the next well-attended board"
    return [*findings, Finding(True, f"The big board falls due {when}")]


def logged_errors(settings: Settings, since: float) -> list[str]:
    log, earliest = settings.at_home(settings.log_path), utc(since)
    files = [*(log.with_name(f"{log.name}.{age}") for age in range(LOGS_KEPT, 0, -1)), log]
    return [
        line
        for file in files
        if file.exists() and file.stat().st_mtime >= since
        for line in file.read_text(encoding="utf-8", errors="replace").splitlines()
        if line[len(earliest) :].startswith(" ERROR ") and line >= earliest
    ]
