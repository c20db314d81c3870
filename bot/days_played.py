"""Days played: the distinct local dates on which a player moved or flagged.

A turn adds its own days when it is saved. Those of turns that an earlier release played are taken
from the history, and earn no celebration.
"""

from collections.abc import Mapping
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from bot import schedule
from config import Settings
from db import Database

_DAYS_AWAY = 14  # after which a player is welcomed back


class Day(NamedTuple):
    player: str
    date: str  # ISO
    at: float  # the first time that they played on it


class Cohort(NamedTuple):
    """The players who were new in one week."""

    week_start: float
    new: int
    returned: int  # those who have played on a second day


def _from_history(db: Database, zone: str) -> list[Day]:
    plays = db.plays_after(*db.meta.days_through)
    return [Day(player, schedule.date_of(at, zone), at) for player, at in plays]


def catch_up(db: Database, zone: str) -> None:
    """Store the days that only the history has."""
    if missing := _from_history(db, zone):
        with db.transaction():
            db.add_days(missing)
            db.meta.days_through = db.latest_turn()


def newly_played(db: Database, zone: str, played_at: Mapping[str, float]) -> dict[Day, int]:
    """The days that these plays add, each with the number of days that its player then has."""
    catch_up(db, zone)
    dates = {player: schedule.date_of(at, zone) for player, at in played_at.items()}
    return {
        Day(player, dates[player], played_at[player]): earlier + 1
        for player, earlier in db.days_before_new(dates)
    }


def by_player(db: Database, zone: str, players: list[str] | None = None) -> dict[str, list[Day]]:
    """The days of these players, or of all, oldest first. It only reads."""
    found: dict[str, dict[str, Day]] = {}
    for day in sorted([*map(Day._make, db.days(players)), *_from_history(db, zone)]):
        if players is None or day.player in players:
            found.setdefault(day.player, {}).setdefault(day.date, day)
    return {player: list(days.values()) for player, days in found.items()}


def arrivals(db: Database, zone: str, start: float, end: float) -> tuple[list[str], list[str]]:
    """Who first played between these times, and who came back after long away, earliest first."""
    newcomers, returners = {}, {}
    for player, days in by_player(db, zone).items():
        if start <= days[0].at < end:
            newcomers[player] = days[0].at
        for before, day in pairwise(days):
            if start <= day.at < end and _days_between(before, day) >= _DAYS_AWAY:
                returners[player] = day.at
    return _earliest_first(newcomers), _earliest_first(returners)


def _earliest_first(times: Mapping[str, float]) -> list[str]:
    return sorted(times, key=lambda player: times[player])


def _days_between(before: Day, day: Day) -> int:
    return (date.fromisoformat(day.date) - date.fromisoformat(before.date)).days


def cohorts(db: Database, settings: Settings) -> list[Cohort]:
    """Of each week's new players, how many came back. Oldest week first."""
    weeks: dict[float, list[bool]] = {}
    for days in by_player(db, settings.leaderboard_tz).values():
        weeks.setdefault(schedule.week_start(days[0].at, settings), []).append(len(days) > 1)
    return [Cohort(week, len(came), sum(came)) for week, came in sorted(weeks.items())]
