"""Weekly slots on the wall clock of `LEADERBOARD_TZ`, whatever daylight saving does."""

from __future__ import annotations

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from config import WEEKDAYS, Settings
from db import Database

DAY = 86_400
WEEK = 7 * DAY

_DAYS = [name[:3] for name in WEEKDAYS]


def weekday(at: float, zone: str) -> str:
    return _DAYS[datetime.fromtimestamp(at, ZoneInfo(zone)).weekday()]


def latest_slot(at: float, day: str, hour: int, zone: str) -> float:
    """The last time, up to `at`, that it was this hour on this weekday."""
    tz = ZoneInfo(zone)
    today = datetime.fromtimestamp(at, tz).date()
    date = today - timedelta((today.weekday() - _DAYS.index(day)) % 7)
    slots = (
        datetime.combine(date - timedelta(back), time(hour), tz).timestamp() for back in (0, 7)
    )
    return next(slot for slot in slots if slot <= at)


def week_start(at: float, settings: Settings) -> float:
    day = "sat" if settings.leaderboard_day == "off" else settings.leaderboard_day
    return latest_slot(at, day, settings.leaderboard_hour, settings.leaderboard_tz)


def leaderboard_due(now: float, checked: float, settings: Settings) -> bool:
    """Whether a slot has passed since `checked`, however long ago that was."""
    return settings.leaderboard_day != "off" and week_start(now, settings) > checked


def big_board_due_at(db: Database, settings: Settings, now: float) -> float | None:
    """When the next big board falls due, or fell. A new install owes none, but on the day."""
    since = db.get("big_board_at", db.get("installed_at", now) - DAY)
    if settings.big_board_day == "off":
        return None
    when = (settings.big_board_day, 0, settings.leaderboard_tz)
    slot = latest_slot(now, *when)
    return slot if slot > since else latest_slot(slot + WEEK + DAY, *when)
