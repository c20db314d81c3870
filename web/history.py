"""The dashboard's slow-moving figures: standings, charts, who came back, and finished boards."""

from __future__ import annotations

import json

from config import Settings
from db import Database
from play import saving
from service import days, leaderboard, schedule
from service.operator import health
from wire.network import Json

_BOARDS_SHOWN = 60
_CHART_POINTS = 200
_WEEKS_SHOWN = 8
_ERRORS_SHOWN = 5


def history(db: Database, settings: Settings, now: float) -> Json:
    this_week, until = schedule.week_so_far(now, settings)
    tables = leaderboard.standings_between(db, this_week, until)
    # Thinned from the newest backwards, so that the latest count is always there.
    newest_first = list(reversed(db.follower_counts()))
    thinned = newest_first[:: len(newest_first) // _CHART_POINTS + 1]
    boards = db.boards(limit=_BOARDS_SHOWN)
    return {
        "standings": [
            [heading, [[player.name(), points] for player, points in table]]
            for heading, table in tables.headed().items()
        ],
        "followers": [[row["at"], row["followers"]] for row in reversed(thinned)],
        "participation": [
            [row["number"], round(100 * row["crowd_turns"] / row["turns"])]
            for row in reversed(boards)
            if row["turns"]
        ],
        "cohorts": [
            {
                "week": schedule.date_of(cohort.week_start, settings.leaderboard_tz),
                "new": cohort.new,
                "returned": cohort.returned,
                "current": cohort.week_start == this_week,
            }
            for cohort in days.cohorts(db, settings)[-_WEEKS_SHOWN:]
        ],
        "finished": [
            [row["number"], f"{row['status']}, {saving.load_rules(json.loads(row['rules'])).size}"]
            for row in boards
            if row["status"] != "playing"
        ],
        # Part of the released interface; the page has them from /api/health.
        "errors": health.logged_errors(settings, now - schedule.DAY)[-_ERRORS_SHOWN:],
    }
