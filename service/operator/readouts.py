"""`show`, `config` and `--followers`: they print what is saved and change nothing."""

from __future__ import annotations

import csv
import json
import sys
from datetime import UTC, datetime

from config import Settings
from db import Database
from play import saving
from renderer import describe
from service.bot import load_board, view_of
from service.operator import Failure
from service.process import LOG_TIME


def utc(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).strftime(LOG_TIME)


def show(db: Database, as_json: bool) -> int:
    saved = load_board(db)
    if saved is None:
        raise Failure("there is no board yet; the first turn starts one")
    state, rules, deadline = saved
    view = view_of(state, rules)
    if as_json:
        shown = {"board": state.number, "turn": state.turn, "status": view.status}
        shown |= {
            "mines": rules.mines,
            "grid": view.grid,
            "warned": saving.names(state.board.warned),
        }
        print(
            json.dumps({**shown, "tier": rules.tier, "big": rules.big, "deadline": utc(deadline)})
        )
    else:
        lines = describe(view).splitlines()
        print("\n".join([lines[0], *lines[len(view.grid) + 1 :]]))
        event = "This turn ends" if state.playing else "The next board starts"
        print(f"\n{event} at {utc(deadline)}.")
    return 0


def config(settings: Settings, as_json: bool) -> int:
    values = settings.by_name()
    if as_json:
        print(json.dumps(values))
        return 0
    for name, value in values.items():
        if isinstance(value, list):
            value = " ".join(map(str, value))
        print(f"{name}={'' if value is None else int(value) if isinstance(value, bool) else value}")
    return 0


def followers(db: Database | None) -> int:
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(("time", "followers", "follows", "posts"))
    out.writerows((utc(at), *counts) for at, *counts in (db.follower_counts() if db else ()))
    return 0
