"""What falls due when, on the wall clock of `LEADERBOARD_TZ`, whatever daylight saving does."""

from datetime import datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from config import SHORT_DAY_LETTERS, WEEKDAYS, Settings
from db import Database
from play import ladder
from play.rules import Rules
from play.state import State

MINUTE = 60
HOUR = 3600
DAY = 86_400
WEEK = 7 * DAY

_QUARTER_HOUR = 900  # every time zone's hours begin on one
_DAYS = [name[:SHORT_DAY_LETTERS] for name in WEEKDAYS]


def weekday(at: float, zone: str) -> str:
    return _DAYS[datetime.fromtimestamp(at, ZoneInfo(zone)).weekday()]


@lru_cache(maxsize=256)  # the replies of one poll share a time
def date_of(at: float, zone: str) -> str:
    """The local date, in ISO form."""
    return datetime.fromtimestamp(at, ZoneInfo(zone)).date().isoformat()


def standings_slot(settings: Settings) -> list[str | int]:
    """The schedule of the standings, as it is stored to notice a change."""
    return [settings.leaderboard_day, settings.leaderboard_hour, settings.leaderboard_tz]


def latest_slot(at: float, day: str, hour: int, zone: str) -> float:
    """The last time, up to `at`, that it was this hour on this weekday."""
    tz = ZoneInfo(zone)
    today = datetime.fromtimestamp(at, tz).date()
    date = today - timedelta(days=(today.weekday() - _DAYS.index(day)) % len(_DAYS))
    slot = datetime.combine(date, time(hour), tz)
    return slot.timestamp() if slot.timestamp() <= at else (slot - timedelta(weeks=1)).timestamp()


def week_start(at: float, settings: Settings) -> float:
    day = "sat" if settings.leaderboard_day == "off" else settings.leaderboard_day
    return latest_slot(at, day, settings.leaderboard_hour, settings.leaderboard_tz)


def week_so_far(now: float, settings: Settings) -> tuple[float, float]:
    """The start of this week, and an end that is just late enough to take in `now`."""
    return week_start(now, settings), now + 1


def leaderboard_due(now: float, checked: float, settings: Settings) -> bool:
    """Whether a slot has passed since `checked`, however long ago that was."""
    return settings.leaderboard_day != "off" and week_start(now, settings) > checked


def big_board_due_at(db: Database, settings: Settings, now: float) -> float | None:
    """When the next big board is due, which may be past. A new install looks back one day."""
    since = db.meta.big_board_at or (db.meta.installed_at or now) - DAY
    if settings.big_board_day == "off":
        return None
    slot = _big_board_slot(now, settings)
    if slot > since:
        return slot
    return _big_board_slot(slot + WEEK + DAY, settings)  # the extra day allows for daylight saving


def _big_board_slot(at: float, settings: Settings) -> float:
    """The last midnight, up to `at`, with which the big board's day began."""
    return latest_slot(at, settings.big_board_day, hour=0, zone=settings.leaderboard_tz)


def rules_after(
    last: State | None, upcoming: ladder.NextBoard, settings: Settings, now: float
) -> Rules:
    """The rules for the board that follows `last`."""
    number, crowd = (last.number + 1, last.busiest) if last else (1, 0)
    week = _big_board_week(settings, now)
    return ladder.rules_for(upcoming, settings, number=number, crowd=crowd, week=week)


def _big_board_week(settings: Settings, now: float) -> int:
    """The week of its month, from 1, in which the big board last fell due."""
    if settings.big_board_day == "off":
        return 1
    slot = _big_board_slot(now, settings)
    day_of_month = datetime.fromtimestamp(slot, ZoneInfo(settings.leaderboard_tz)).day
    return (day_of_month - 1) // len(_DAYS) + 1


def after_quiet_hours(at: float, settings: Settings) -> float:
    """`at` itself, unless it is in `QUIET_HOURS`: then the time when they end."""
    if settings.quiet_hours == "off":
        return at
    start, end = map(int, settings.quiet_hours.split("-"))
    quiet = range(start, end) if start < end else [*range(start, DAY // HOUR), *range(end)]
    while datetime.fromtimestamp(at, ZoneInfo(settings.leaderboard_tz)).hour in quiet:
        at += _QUARTER_HOUR - at % _QUARTER_HOUR
    return at
