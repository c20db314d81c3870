"""Recognise the earlier bot's files, and say what to do about them."""

import re
from collections.abc import Collection
from pathlib import Path

from engines.store import foreign
from engines.store.connection import ForeignDatabase

_ITS_TABLES = {"game_state", "moves"}
_SINGLE_SIZE = "A single TIERS entry, such as 9x9:13, fixes the board"
_UNKNOWN_SETTING = re.compile(r"(\w+) is not a setting\..*")  # a line of a `ConfigError`
_NO_EQUIVALENT = "It has no equivalent here"

# Its settings that are not ours, each with what takes its place.
OLD_SETTINGS = {
    "ADAPTIVE_BOARD": _SINGLE_SIZE,
    "ROWS": _SINGLE_SIZE,
    "COLS": _SINGLE_SIZE,
    "MINES": _SINGLE_SIZE,
    "MINE_BUDGET_BASE": "Spares are the tier number here, unless KNOCKOUT_SPARES fixes them",
    "MASSIVE_DAY": "Here it is BIG_BOARD_DAY",
    "MASSIVE_BOARDS": "Here it is BIG_BOARD",
    "MASSIVE_MINE_BUDGET": "Here it is BIG_BOARD_SPARES",
    "MASSIVE_MOVE_CAP": "Here it is BIG_BOARD_MOVE_CAP",
    "WEEKLY_LEADERBOARD": "LEADERBOARD_DAY=off turns the standings off",
    "HASHTAG_FILE": "Here the file is always hashtags.txt, in the folder that holds .env",
    "HASHTAGS": "Here it is HASHTAG_ALWAYS, with HASHTAG_COUNT=0",
    "MASSIVE_START": _NO_EQUIVALENT,
    "FLAG_QUORUM": _NO_EQUIVALENT,
    "LEADERBOARD_TOP": _NO_EQUIVALENT,
}


def is_its_database(tables: Collection[str]) -> bool:
    return _ITS_TABLES.issubset(tables)


def about_database(path: Path) -> str:
    return (
        f"{path} is the earlier bot's database, and was left as it is."
        f" To take over its players and its board, run: ./run.sh import '{path.parent}'"
    )


def with_advice(error: Exception) -> str:
    """The error's message, which says how to move in if the earlier bot's files caused it."""
    if isinstance(error, ForeignDatabase) and is_its_database(foreign.table_names(error.path)):
        return about_database(error.path)
    return _UNKNOWN_SETTING.sub(_about_setting, str(error))


def _about_setting(fault: re.Match[str]) -> str:
    name = fault[1]
    if name not in OLD_SETTINGS:
        return fault[0]
    return (
        f"{name} is the earlier bot's setting. {OLD_SETTINGS[name]}."
        " Remove it; the import command prints the lines to use"
    )
