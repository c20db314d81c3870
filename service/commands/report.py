"""What the operator reads once a week. `gather` only reads, so the dashboard calls it too."""

import json
import time
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from math import log
from typing import NamedTuple
from zoneinfo import ZoneInfo

from bluesky import PublicView
from bot.bot import load_player
from bot.schedule import DAY
from config import Settings
from db import Database, Json
from engines.network.network import NetworkError
from engines.network.records import profile_url, web_url
from engines.network.views import dig
from engines.store.reporting import BoardPlayed, Calls
from play import saving
from play.modes import mode_of
from play.words import counted
from service.commands import Failure
from service.commands.open_replies import LEFT_OUT, OpenReply, open_replies, reading_of
from service.commands.parse_and_solve import summary
from service.commands.show_and_list import utc
from votes import Reading

# A little over how often a clumsy player's call is a proven mine, and any other gamble of theirs
# a likely one.
_CLUMSY_PROVEN_SHARE = 0.03
_CLUMSY_LIKELY_SHARE = 0.5
_LONGEST_ODDS = 1000  # against a clumsy player making a suspect's calls

_READ_SECONDS = 5
_JOINERS = "\u200c\u200d"  # invisible, but emoji and some scripts need them

_LINES = {
    "boards": "#{board}, {size}, {mode}, {behavior}: {result}. Turns {turns}, players {players}",
    "misread": '{handle}: "{text}" ({fault}); read as: {reading}',
    "unanswered": '{handle}: "{text}"',
    "suspects": "{handle}: {proven_mines} proven and {likely_mines} likely mines in {calls} calls",
    "corrections": "{handle}: {points:+,} to {kind} points",
}
_UNCHECKED = (
    "{} could not be checked on Bluesky, and may have been answered or deleted since."
    f" {LEFT_OUT} stands for a mention or a link."
)


class Line(NamedTuple):
    """One entry, in words."""

    when: str
    text: str
    url: str


def report(db: Database, settings: Settings, days: float, as_json: bool) -> int:
    if not days > 0:
        raise Failure(f"--days {days:g}: expected a number above 0")
    appview = None
    with suppress(NetworkError):  # a proxy setting that cannot be used
        appview = public_view(settings)
    lists = gather(db, settings, appview, time.time(), days)
    if as_json:
        print(json.dumps(lists))
        return 0
    period = "day" if days == 1 else f"{days:g} days"
    print(f"The last {period}, with times in {settings.leaderboard_tz}")
    if notice := unchecked(lists):
        print(notice)
    for heading, lines in in_words(lists).items():
        print(f"\n{heading}: {len(lines) or 'none'}")
        for line in lines:
            print(f"  {line.when}  {line.text}")
            if line.url:
                print(f"    {line.url}")
    return 0


def public_view(settings: Settings) -> PublicView | None:
    """Bluesky as a stranger sees it. None in dry mode, which uses no network."""
    if settings.post_mode != "live":
        return None
    return PublicView(settings.public_appview, timeout=_READ_SECONDS)


def in_words(lists: dict[str, list[Json]]) -> dict[str, list[Line]]:
    """Each list's heading, with a line for each entry."""
    return {
        name.capitalize(): [_line(wording, entry) for entry in lists[name]]
        for name, wording in _LINES.items()
    }


def unchecked(lists: dict[str, list[Json]]) -> str:
    """A warning if some replies are listed only as they were saved, or else ""."""
    count = sum(not entry["checked"] for entry in lists["misread"] + lists["unanswered"])
    return _UNCHECKED.format(counted(count, "quoted post")) if count else ""


def gather(
    db: Database, settings: Settings, appview: PublicView | None, now: float, days: float = 7
) -> dict[str, list[Json]]:
    """The report's lists. They hold players' text as it was typed."""
    since, zone = now - days * DAY, ZoneInfo(settings.leaderboard_tz)
    replies = open_replies(db, appview, since)
    suspects = [calls for calls in db.calls_of_gamblers(since) if _is_suspect(calls)]
    dealt_with = _muted_or_blocked(db, appview, [calls.did for calls in suspects])
    return {
        "boards": [_board(board, zone) for board in db.boards_played(since)],
        "misread": [_misread(db, reply, zone) for reply in replies if reply.said.misread],
        "unanswered": [_reply(db, reply, zone) for reply in replies if not reply.said.misread],
        "suspects": [
            _suspect(db, calls, zone) for calls in suspects if calls.did not in dealt_with
        ],
        "corrections": [
            {**_who(db, did), **_when(at, zone), "kind": kind, "points": points}
            for did, kind, points, at in db.corrections(since)
        ],
    }


def _line(wording: str, entry: Json) -> Line:
    when = datetime.fromisoformat(entry["local_time"])
    text = wording.format(**entry)
    if entry.get("opted_out"):
        text += " (has told the bot to stop)"
    return Line(f"{when:%a %d %b %H:%M}", _printable(text), _printable(entry["url"]))


def _when(at: float, zone: ZoneInfo) -> Json:
    local = datetime.fromtimestamp(at, zone)
    return {"at": utc(at), "local_time": local.isoformat(timespec="seconds")}


def _who(db: Database, did: str) -> Json:
    return {"did": did, "handle": load_player(db, did).label, "url": profile_url(did)}


def _board(board: BoardPlayed, zone: ZoneInfo) -> Json:
    rules = saving.load_rules(json.loads(board.rules))
    return {
        "board": board.number,
        "size": str(rules.size),
        "mode": mode_of(rules).name,
        "behavior": rules.behavior,
        "result": board.status,
        "turns": board.turns,
        "players": board.players,
        "rules": saving.dump_rules(rules),
        "url": web_url(board.last_post) if board.last_post else "",
        **_when(board.started_at, zone),
    }


def _suspect(db: Database, calls: Calls, zone: ZoneInfo) -> Json:
    """One who has been forgotten is known only by the thread in which the bot said goodbye."""
    who, counts = _who(db, calls.did), calls._asdict()
    if forgotten := db.forgotten().get(calls.did):
        goodbye = db.post(forgotten.goodbye) if forgotten.goodbye else None
        who.update(handle="a forgotten player", url=web_url(goodbye.uri) if goodbye else "")
    when = _when(counts.pop("last_gamble_at"), zone)
    return {**who, **counts, **when}


def _muted_or_blocked(db: Database, appview: PublicView | None, dids: Collection[str]) -> set[str]:
    players = db.players(dids)  # which leaves out the hashes of forgotten ones
    found = {player.did for player in players if player.left_out}
    if appview:
        with suppress(NetworkError):
            found |= appview.blocked(dig(db.meta.account, "did"), [row.did for row in players])
    return found


def _reply(db: Database, reply: OpenReply, zone: ZoneInfo) -> Json:
    said = reply.said
    return {
        **_who(db, said.author),
        **_when(said.seen_at, zone),
        "uri": said.uri,
        "url": web_url(said.uri),
        "text": reply.typed,
        "checked": reply.checked,
        "opted_out": load_player(db, said.author).opted_out,
    }


def _misread(db: Database, reply: OpenReply, zone: ZoneInfo) -> Json:
    said = reply.said
    return {**_reply(db, reply, zone), "fault": said.misread, "reading": _read(reading_of(said))}


def _read(reading: Reading) -> str:
    doubted = reading.offered or reading.cited
    return f"perhaps move {doubted}" if doubted else summary(reading)


def _is_suspect(calls: Calls) -> bool:
    guesses = calls.gambles - calls.proven_mines
    by_proven = _is_beyond_chance(calls.proven_mines, calls.calls, _CLUMSY_PROVEN_SHARE)
    return by_proven or _is_beyond_chance(calls.likely_mines, guesses, _CLUMSY_LIKELY_SHARE)


def _is_beyond_chance(hits: int, tries: int, usual_share: float) -> bool:
    """Whether so many hits are longer odds than `_LONGEST_ODDS`, by Chernoff's bound."""
    misses = tries - hits
    if hits <= usual_share * tries:
        return False
    surprise = hits * log(hits / tries / usual_share)
    if misses:
        surprise += misses * log(misses / tries / (1 - usual_share))
    return surprise > log(_LONGEST_ODDS)


def _printable(text: str) -> str:
    """The text with its line breaks and control codes spelt out, so that a terminal obeys none."""
    return "".join(
        char if char.isprintable() or char in _JOINERS else ascii(char)[1:-1] for char in text
    )
