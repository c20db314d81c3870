"""Queue the weekly standings, on schedule or by hand."""

from __future__ import annotations

import json
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import renderer
from db import Database
from posts.standings import Standings, weekly
from service import outbox, schedule
from service.bot import Bot, load_player
from wire import records, views
from wire.network import NetworkError


def standings_between(db: Database, start: float, end: float) -> Standings:
    tables = (db.leaders_between(start, end), db.leaders("move"), db.leaders("flag"))
    return Standings(*([(load_player(db, did), points) for did, points in rows] for rows in tables))


def queue_if_due(bot: Bot) -> None:
    db, settings, now = bot.db, bot.settings, bot.now()
    slot = [settings.leaderboard_day, settings.leaderboard_hour, settings.leaderboard_tz]
    checked, checked_slot = db.get("standings_checked", (0, None))
    # A new install, a new schedule and a clock set far back all start afresh, with no catch-up.
    if checked_slot != slot or checked > now + schedule.WEEK:
        db.set("standings_checked", [now, slot])
    elif schedule.leaderboard_due(now, checked, settings):
        start, end = (schedule.week_start(at, settings) for at in (checked, now))
        standings = _with_fresh_handles(bot, start, end)
        with db.transaction():
            db.set("standings_checked", [now, slot])
            # The key comes from the slot, so even a restored backup cannot post a week twice.
            _queue(bot, standings, end, records.tid(end))


def unsent(bot: Bot) -> list[str]:
    """The keys of standings that were queued this week, and can still go out."""
    now = bot.now()
    since = schedule.week_start(now, bot.settings)
    return [
        letter["key"]
        for letter in bot.db.outbox()
        if letter["kind"] == "standings"
        and now <= letter["expires_at"]
        and since <= views.seconds(json.loads(letter["record"])["createdAt"])
    ]


def queue_now(bot: Bot) -> list[str]:
    """This week so far, leaving the schedule alone. Returns the keys, none if it has no points."""
    now = bot.now()
    standings = _with_fresh_handles(bot, schedule.week_start(now, bot.settings), now + 1)
    with bot.db.transaction():
        return _queue(bot, standings, now, bot.new_key())


def _with_fresh_handles(bot: Bot, start: float, end: float) -> Standings:
    dids = {player.did for table in standings_between(bot.db, start, end) for player, _ in table}
    with suppress(NetworkError):  # the handles last seen will do
        profiles = bot.network.profiles(sorted(dids))
        bot.db.note_handles({profile.did: profile.handle for profile in profiles})
    return standings_between(bot.db, start, end)


def _queue(bot: Bot, standings: Standings, end: float, key: str) -> list[str]:
    if not standings.week:
        return []
    day = datetime.fromtimestamp(end, ZoneInfo(bot.settings.leaderboard_tz))
    picture = renderer.standings_picture(
        f"Standings, {day.day} {day:%B %Y}",
        {
            heading: [(player.name(), points) for player, points in table]
            for heading, table in standings.headed().items()
        },
    )
    first, *others = weekly(standings, bot.settings.hashtag_always, bot.hashtags())
    made = outbox.illustrated(outbox.letter(bot, "standings", first, key=key), picture)
    keys = [outbox.post_later(bot, made)]
    for text in others:
        rest = outbox.letter(
            bot, "standings", text, key=records.tid(0, after=keys[-1]), follows=key
        )
        keys.append(outbox.post_later(bot, rest))
    return keys
