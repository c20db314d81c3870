"""The standings as the bot would post them now, so far as an anonymous reader can tell."""

from collections.abc import Sequence
from contextlib import suppress

from bluesky import PublicView
from bot import schedule
from bot.publishing.weekly_standings import standings_between
from config import Settings
from db import Database
from engines.network.network import Json, NetworkError
from engines.network.views import dig

_CHECKED = (
    "Blocked and closed accounts are left out. This page can't see a new mute, unmute or unblock"
    " until the bot does, which it checks before it posts the standings."
)
_UNCHECKED = (
    "This page could not check these accounts on Bluesky. The bot leaves out muted, blocked and"
    " closed ones when it posts the standings."
)


def standings(db: Database, settings: Settings, appview: PublicView | None, now: float) -> Json:
    tables = standings_between(db, *schedule.week_so_far(now, settings))
    listed = sorted({player.did for table in tables for player, _ in table})
    left_out: set[str] = set()
    caveat = ""
    if appview and listed:
        caveat = _UNCHECKED
        with suppress(NetworkError):
            left_out = _blocked_or_gone(appview, dig(db.meta.account, "did"), listed)
            caveat = _CHECKED
    return {
        "tables": [
            [heading, [[one.name(), points] for one, points in table if one.did not in left_out]]
            for heading, table in tables.headed().items()
        ],
        "caveat": caveat,
    }


def _blocked_or_gone(appview: PublicView, account: str, dids: Sequence[str]) -> set[str]:
    """A player who blocks the bot keeps their place."""
    shown = {profile.did for profile in appview.profiles([account, *dids])}
    if account not in shown:
        raise NetworkError("an answer that lacks the bot itself says nothing of the others")
    return appview.blocked(account, dids, either_way=False) | (set(dids) - shown)
