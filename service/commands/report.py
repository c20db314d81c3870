"""What the operator reads once a week. `gather` only reads, so the dashboard calls it too."""

import json
import time
from math import log

from bot.bot import load_player
from bot.schedule import DAY
from db import Database, Json
from engines.network.records import web_url
from engines.store.reporting import Calls, Said
from play import saving
from play.modes import mode_of
from service.commands import Failure
from service.commands.parse_and_solve import summary
from service.commands.show_and_list import utc
from votes import Reading, parse_reply

# A little over how often a clumsy player's call is a proven mine, and any other gamble of theirs
# a likely one.
_CLUMSY_PROVEN_SHARE = 0.03
_CLUMSY_LIKELY_SHARE = 0.5
_LONGEST_ODDS = 1000  # against a clumsy player making a suspect's calls

_LINES = {
    "boards": "#{board}, {size}, {mode}, {behavior}: {result}. Turns {turns}, players {players}",
    "misread": '{handle}: "{text}" ({fault}); read as: {reading}',
    "unanswered": '{handle}: "{text}"',
    "suspects": "{handle}: {proven_mines} proven and {likely_mines} likely mines in {calls} calls",
    "corrections": "{handle}: {points:+,} to {kind} points, at {at}",
}


def report(db: Database, days: float, as_json: bool) -> int:
    if not days > 0:
        raise Failure(f"--days {days:g}: expected a number above 0")
    lists = gather(db, time.time(), days)
    if as_json:
        print(json.dumps(lists))
        return 0
    print(f"The last {'day' if days == 1 else f'{days:g} days'}")
    for heading, lines in in_words(lists).items():
        print(f"\n{heading}: {len(lines) or 'none'}", *lines, sep="\n  ")
    return 0


def in_words(lists: dict[str, list[Json]]) -> dict[str, list[str]]:
    """Each list's heading, with a line for each entry."""
    return {
        name.capitalize(): [_printable(line.format(**entry)) for entry in lists[name]]
        for name, line in _LINES.items()
    }


def gather(db: Database, now: float, days: float = 7) -> dict[str, list[Json]]:
    """The report's lists. They hold players' text as it was typed."""
    since = now - days * DAY
    misread, unanswered = [], []
    for said in db.doubtful_replies(since):
        reading = parse_reply(said.text, said.rows, said.cols, tuple(said.langs.split()))
        if said.misread:
            misread.append({**_reply(db, said), "fault": said.misread, "reading": _read(reading)})
        elif not (
            reading.tries_to_play
            or reading.command
            or reading.opts_out
            or (reading.topic and said.answer)
        ):
            unanswered.append(_reply(db, said))
    return {
        "boards": [_board(*row) for row in db.boards_played(since)],
        "misread": misread,
        "unanswered": unanswered,
        "suspects": [
            _suspect(db, calls) for calls in db.calls_of_gamblers(since) if _is_suspect(calls)
        ],
        "corrections": [
            {**_who(db, did), "kind": kind, "points": points, "at": utc(at)}
            for did, kind, points, at in db.corrections(since)
        ],
    }


def _board(number: int, status: str, saved_rules: str, turns: int, players: int) -> Json:
    rules = saving.load_rules(json.loads(saved_rules))
    named = {"size": str(rules.size), "mode": mode_of(rules).name, "behavior": rules.behavior}
    played = {"result": status, "turns": turns, "players": players}
    return {"board": number, **named, **played, "rules": saving.dump_rules(rules)}


def _who(db: Database, did: str) -> Json:
    return {"did": did, "handle": load_player(db, did).label}


def _suspect(db: Database, calls: Calls) -> Json:
    """One who has been forgotten is known only by the thread in which the bot said goodbye."""
    who = _who(db, calls.did)
    if forgotten := db.forgotten().get(calls.did):
        who["handle"] = "a forgotten player"
        if forgotten.goodbye and (goodbye := db.post(forgotten.goodbye)):
            who["handle"] += f", whom the bot answered in {web_url(goodbye.uri)}"
    return {**who, **calls._asdict()}


def _reply(db: Database, said: Said) -> Json:
    return {**_who(db, said.author), "uri": said.uri, "at": utc(said.seen_at), "text": said.text}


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
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
