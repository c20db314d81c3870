"""Queue the weekly standings, on schedule or by hand."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import renderer
from bot import days_played, schedule
from bot.bot import Bot, load_player
from bot.posts.players import Player
from bot.posts.richtext import Text, compose
from bot.posts.standings import HEADINGS, Standings, sharpest, weekly, welcome
from bot.publishing import outbox
from db import Database
from engines.network import records, views
from engines.network.network import NetworkError
from engines.store.rows import ScoreRow

_ROWS_SHOWN = 10
_MOST_WELCOMED = 50  # more would not fit in a post


def standings_between(db: Database, start: float, end: float) -> Standings:
    """The tables, with the week running from `start` until `end`."""

    def named(rows: list[ScoreRow]) -> list[tuple[Player, int]]:
        return [(load_player(db, did), points) for did, points in rows]

    return Standings(*map(named, _tables(db, start, end, _ROWS_SHOWN, with_left_out=False)))


def queue_if_due(bot: Bot) -> None:
    db, settings, now = bot.db, bot.settings, bot.now()
    slot = schedule.standings_slot(settings)
    checked, checked_slot = db.meta.standings_checked
    # A new install, a new schedule and a clock set far back all start afresh, with no catch-up.
    if checked_slot != slot or checked > now + schedule.WEEK:
        db.meta.standings_checked = (now, slot)
    elif schedule.leaderboard_due(now, checked, settings):
        start, end = schedule.week_start(checked, settings), schedule.week_start(now, settings)
        standings = _fresh_standings(bot, start, end)
        greeting = _greeting(bot, standings, start, end)
        with db.transaction():
            db.meta.standings_checked = (now, slot)
            # The key comes from the slot, so even a restored backup cannot post a week twice.
            _queue(bot, standings, greeting, end, records.tid(end))


def unsent(bot: Bot) -> list[str]:
    """The keys of standings that were queued this week, and can still go out."""
    now = bot.now()
    since = schedule.week_start(now, bot.settings)
    return [
        queued.key
        for queued in bot.db.outbox()
        if queued.kind == "standings"
        and now <= queued.expires_at
        and since <= views.seconds(json.loads(queued.record)["createdAt"])
    ]


def queue_now(bot: Bot) -> list[str]:
    """Queue this week so far, leaving the schedule alone. Returns the keys, if it has points."""
    now = bot.now()
    start, end = schedule.week_so_far(now, bot.settings)
    standings = _fresh_standings(bot, start, end)
    greeting = _greeting(bot, standings, start, end)
    with bot.db.transaction():
        return _queue(bot, standings, greeting, now, bot.new_key())


def _tables(
    db: Database, start: float, end: float, limit: int, *, with_left_out: bool
) -> list[list[ScoreRow]]:
    return [
        db.leaders_between(start, end, limit, with_left_out=with_left_out),
        db.leaders("move", limit, with_left_out=with_left_out),
        db.leaders("flag", limit, with_left_out=with_left_out),
        db.sharpest_between(start, end, limit, with_left_out=with_left_out),
    ]


def _fresh_standings(bot: Bot, start: float, end: float) -> Standings:
    """The tables, once everybody who could appear in them has been looked up."""
    looked_up: set[str] = set()
    left_out = 0
    while True:  # each account that is left out brings up one more
        tables = _tables(bot.db, start, end, _ROWS_SHOWN + left_out, with_left_out=True)
        unknown = {row.did for table in tables for row in table} - looked_up
        if not unknown:
            return standings_between(bot.db, start, end)
        left_out += len(unknown) - len(_look_up(bot, unknown))
        looked_up |= unknown


def _look_up(bot: Bot, dids: Collection[str]) -> list[Player]:
    """Refresh these accounts, and return those that are not muted, blocked or gone."""
    db, account = bot.db, bot.account()
    with suppress(NetworkError):  # what was last seen will do
        found = {profile.did: profile for profile in bot.network.profiles([account, *sorted(dids)])}
        if found.pop(account, None):  # an answer that lacks the bot itself says nobody has gone
            with db.transaction():
                db.note_handles({did: profile.handle for did, profile in found.items()})
                for did in dids:
                    db.update_player(did, left_out=did not in found or found[did].silenced)
    left_out = {row.did for row in db.players(dids) if row.left_out}
    return [bot.player(did) for did in dids if did not in left_out]


def _greeting(bot: Bot, standings: Standings, start: float, end: float) -> list[Text]:
    """The reply that names the week's sharpest player, newcomers and returners, if any."""
    newcomers, returners = days_played.arrivals(bot.db, bot.settings.leaderboard_tz, start, end)
    parts = sharpest(standings, bot.voice)
    parts += welcome(_to_welcome(bot, newcomers), _to_welcome(bot, returners), bot.voice)
    return [compose(parts, bot.reply_tags)] if parts else []


def _to_welcome(bot: Bot, dids: Sequence[str]) -> list[Player]:
    """Only as many are looked up as could be named. The rest are just counted."""
    named = _look_up(bot, dids[:_MOST_WELCOMED]) if dids else []
    return named + [Player(did) for did in dids[_MOST_WELCOMED:]]


def _queue(bot: Bot, standings: Standings, replies: list[Text], end: float, key: str) -> list[str]:
    if not standings.week:
        return []
    voice = bot.voice
    day = datetime.fromtimestamp(end, ZoneInfo(bot.settings.leaderboard_tz))
    picture = renderer.standings_picture(
        voice.say("standings.picture_title", date=day.date().isoformat()),
        {
            voice.say(heading): [(player.name(voice=voice), points) for player, points in table]
            for heading, table in zip(HEADINGS, standings, strict=True)
        },
        bot.handle,
        voice,
    )
    first, *overflow = weekly(standings, bot.settings.hashtag_always, bot.hashtags(), voice)
    made = outbox.illustrated(outbox.prepare(bot, "standings", first, key=key), picture)
    keys = [outbox.post_later(bot, made)]
    for text in overflow + replies:
        next_key = records.tid(at=0, after=keys[-1])  # the very next, whatever the clock says
        reply = outbox.prepare(bot, "standings", text, key=next_key, follows=key)
        keys.append(outbox.post_later(bot, reply))
    return keys
