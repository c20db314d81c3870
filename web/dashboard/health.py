"""How the bot is doing, for the dashboard: the findings, and whether a countdown would be true."""

from contextlib import closing, suppress
from typing import NamedTuple

from bot.bot import load_board
from bot.publishing import waiting
from bot.replies.turn_so_far import NetworkRead, read_turn_so_far
from bot.schedule import DAY, after_quiet_hours
from bot.tick import OVERDUE_SECONDS
from config import Settings
from db import Database, DatabaseError, Error
from engines.network.network import Json
from play.waiting import Wait
from service.health import checks
from service.heartbeat import Heartbeat

_ERRORS_SHOWN = 5
_WAITING = {
    Wait.FOR_A_HUMAN: "Waiting for a human",
    Wait.QUIET_HOURS: "Quiet hours",
}


class _Clock(NamedTuple):
    label: str
    seconds_left: float | None = None  # only while the bot can be expected to keep the deadline


def condition(settings: Settings, now: float, network_read: NetworkRead) -> Json:
    """The findings, the clock and recent errors, even in an empty home or over a damaged file."""
    beat = Heartbeat.read(settings.minesweeper_home, settings.post_mode)
    clock = _Clock("No game to show")
    with (
        suppress(DatabaseError, Error),  # a finding says what is wrong
        closing(Database(settings.database, now, read_only=True)) as db,
    ):
        clock = _no_countdown(db, beat, now) or _countdown(db, settings, now, network_read)
    found = checks.gather(settings, now)
    errors = checks.logged_errors(settings, now - DAY)
    return {
        "ok": all(finding.ok for finding in found),
        "findings": [{"ok": finding.ok, "text": finding.text} for finding in found],
        "clock": {"label": clock.label, "secondsLeft": clock.seconds_left},
        "dry": settings.post_mode == "dry",
        "errors": {"count": len(errors), "latest": errors[-_ERRORS_SHOWN:]},
    }


def _no_countdown(db: Database, beat: Heartbeat | None, now: float) -> _Clock | None:
    """Why no deadline is being kept, if none is."""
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
    if board.deadline <= now or db.intent():
        return _Clock("Closing the turn" if board.status == "playing" else "Starting a board")
    return None


def _countdown(db: Database, settings: Settings, now: float, network_read: NetworkRead) -> _Clock:
    """A turn that was put off ends at its new deadline, once it has a move."""
    saved = load_board(db)
    if saved is None:
        return _Clock("Starting a board")
    if not saved.state.playing:
        starts_at = after_quiet_hours(saved.deadline, settings)
        is_put_off = db.meta.waiting or starts_at > saved.deadline
        label = "Quiet hours. Next board in" if is_put_off else "Next board in"
        return _Clock(label, starts_at - now)
    if db.meta.waiting:
        snapshot = read_turn_so_far(db, saved, now, network_read)
        if wait := waiting.reason(db, settings, snapshot, saved.deadline):
            return _Clock(f"{_WAITING[wait]}. Next look in", saved.deadline - now)
    return _Clock("Turn ends in", saved.deadline - now)
