"""How the bot is doing, for the dashboard: the findings, and whether a countdown would be true."""

from contextlib import closing, suppress
from typing import NamedTuple

from bot.schedule import DAY
from bot.tick import OVERDUE_SECONDS
from config import Settings
from db import Database, DatabaseError, Error
from engines.network.network import Json
from play.waiting import Wait
from service.health import checks
from service.heartbeat import Heartbeat

_ERRORS_SHOWN = 5
_WAITING: dict[str, str] = {
    Wait.FOR_A_HUMAN: "Waiting for a human",
    Wait.QUIET_HOURS: "Quiet hours",
}


class _Clock(NamedTuple):
    label: str
    seconds_left: float | None = None  # only while the bot can be expected to keep the deadline


def condition(settings: Settings, now: float) -> Json:
    """The findings, the clock and recent errors, even in an empty home or over a damaged file."""
    beat = Heartbeat.read(settings.minesweeper_home, settings.post_mode)
    clock = _Clock("No game to show")
    with (
        suppress(DatabaseError, Error),  # a finding says what is wrong
        closing(Database(settings.database, now, read_only=True)) as db,
    ):
        clock = _clock(db, beat, now)
    found = checks.gather(settings, now)
    errors = checks.logged_errors(settings, now - DAY)
    return {
        "ok": all(finding.ok for finding in found),
        "findings": [{"ok": finding.ok, "text": finding.text} for finding in found],
        "clock": {"label": clock.label, "secondsLeft": clock.seconds_left},
        "dry": settings.post_mode == "dry",
        "errors": {"count": len(errors), "latest": errors[-_ERRORS_SHOWN:]},
    }


def _clock(db: Database, beat: Heartbeat | None, now: float) -> _Clock:
    board = db.latest_board()
    if db.meta.halted:
        return _Clock("Halted")
    if db.meta.paused:
        return _Clock("Paused")
    if not (beat and beat.running):
        return _Clock("Not running")
    if board and now - board.deadline > OVERDUE_SECONDS:
        return _Clock("Overdue")
    if not checks.pulse(beat, now).ok:
        return _Clock("In trouble")
    if board is None or db.meta.new_board:
        return _Clock("Starting a board")
    playing, left = board.status == "playing", board.deadline - now
    if left <= 0 or db.intent():
        return _Clock("Closing the turn" if playing else "Starting a board")
    if waiting := _WAITING.get(db.meta.waiting):
        return _Clock(f"{waiting}. {'Next look' if playing else 'Next board'} in", left)
    return _Clock("Turn ends in" if playing else "Next board in", left)
