"""`show`, `config`, `players` and `--followers`: they print what is saved and change nothing."""

import csv
import json
import sys
import time
from datetime import UTC, datetime

from bot import days_played
from bot.bot import load_board, load_conduct, view_of
from bot.posts.players import Player
from config import Settings
from db import Database, Json
from play import saving
from renderer import describe
from service.commands import Failure
from service.log_files import LOG_TIME

_PLAYER_NOTES = ("opted_out", "no_tags", "quiet", "reminders", "cautioned", "left_out")


def utc(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).strftime(LOG_TIME)


def show(db: Database, as_json: bool) -> int:
    saved = load_board(db)
    if saved is None:
        raise Failure("there is no board yet; the first turn starts one")
    state, rules, deadline = saved
    view = view_of(state, rules)
    if as_json:
        shown = {
            "board": state.number,
            "turn": state.turn,
            "status": view.status,
            "mines": rules.mines,
            "grid": view.grid,
            "warned": saving.names(state.board.warned),
            "tier": rules.tier,
            "big": rules.big,
            "deadline": utc(deadline),
        }
        print(json.dumps(shown))
    else:
        heading, *rest = describe(view).splitlines()
        past_the_rows_in_words = rest[len(view.grid) :]  # the grid that follows says the same
        print(heading, *past_the_rows_in_words, sep="\n")
        event = "This turn ends" if state.playing else "The next board starts"
        print(f"\n{event} at {utc(deadline)}.")
    return 0


def config(settings: Settings, as_json: bool) -> int:
    values = settings.by_name()
    if as_json:
        print(json.dumps(values))
        return 0
    for name, value in values.items():
        typed = _as_typed(value)
        if not typed and Settings.model_fields[name.lower()].default:  # blank means the default
            typed = "off"
        print(f"{name}={typed}")
    return 0


def _as_typed(value: object) -> str:
    """A setting's value as it would be written in `.env`."""
    if isinstance(value, list):
        return " ".join(map(str, value))
    if isinstance(value, bool):
        return str(int(value))
    return "" if value is None else str(value)


def players(db: Database | None, settings: Settings, as_json: bool) -> int:
    """Print every player, in the order of the standings."""
    listed = _players(db, settings) if db else []
    if as_json:
        for player in listed:
            print(json.dumps(player))
    elif not listed:
        print("Nobody has played yet.")
    else:
        print("  moves   flags   days  player")
        for player in listed:
            name = Player(player["did"], player["handle"])
            notes = [note.replace("_", " ") for note in _PLAYER_NOTES if player[note]]
            print(
                f"{player['move_points']:7,} {player['flag_points']:7,} {player['days']:6,} ",
                ", ".join([name.label, *notes]),
            )
    return 0


def _players(db: Database, settings: Settings) -> list[Json]:
    rows = {row.did: row for row in db.players()}
    ranked = [row.did for row in db.leaders("move", len(rows), with_left_out=True)]
    played = days_played.by_player(db, settings.leaderboard_tz)
    sharp_calls = db.sharp_calls()
    records, now = load_conduct(db, rows), time.time()
    cautioned = {did for did, record in records.items() if record.is_cautioned(now)}
    return [
        {
            "did": did,
            "handle": rows[did].handle,
            "move_points": rows[did].move_points,
            "flag_points": rows[did].flag_points,
            "days": len(played.get(did, ())),
            "opted_out": bool(rows[did].opted_out),
            "no_tags": bool(rows[did].no_tags),
            "quiet": bool(rows[did].quiet),
            "cautioned": settings.caution and did in cautioned,
            "left_out": bool(rows[did].left_out),
            "sharp": sharp_calls.get(did, 0),
            "reminders": rows[did].reminders_from is not None,
        }
        for did in dict.fromkeys([*ranked, *rows])
    ]


def followers(db: Database | None) -> int:
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(("time", "followers", "follows", "posts"))
    out.writerows((utc(at), *counts) for at, *counts in (db.follower_counts() if db else ()))
    return 0
