"""The earlier bot's `.env`, put into our settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import config
from engines.env_file import Entry, read_env
from engines.position import MAX_COLS, MAX_ROWS
from service.earlier_bot.advice import OLD_SETTINGS

_ON = ("1", "true", "yes", "on")
_TAG_SETTINGS = ("HASHTAGS", "HASHTAG_ALWAYS", "HASHTAG_POOL", "REPLY_HASHTAG")
_OFF_WHEN_BLANK = ("MILESTONES", "DAY_MILESTONES", "HASHTAG_ALWAYS")
_SIZE_DEFAULTS = {"ROWS": "9", "COLS": "9", "MINES": "13"}
# Its name, then ours and its default.
_BIG_BOARD = {
    "MASSIVE_DAY": ("BIG_BOARD_DAY", "mon"),
    "MASSIVE_BOARDS": ("BIG_BOARD", "14x14:31, 18x18:52, 22x22:77, 26x26:88"),
    "MASSIVE_MINE_BUDGET": ("BIG_BOARD_SPARES", "5"),
    "MASSIVE_MOVE_CAP": ("BIG_BOARD_MOVE_CAP", "20"),
}
_ITS_TURN_MINUTES = "30"
_NO_FLAG_CAP = str(MAX_ROWS * MAX_COLS)


class Translation(NamedTuple):
    values: dict[str, str]  # by our names
    notes: list[str]  # on each setting that has no line


def read(folder: Path) -> dict[str, Entry]:
    """The entries of the folder's `.env`, under its names or ours. Empty if there is no file."""
    path = folder / ".env"
    if not path.exists():
        return {}
    entries, faults = read_env(path, [*config.NAMES, *OLD_SETTINGS], _TAG_SETTINGS)
    if faults:
        raise config.ConfigError("\n".join(faults))
    return entries


def translate(old: Mapping[str, str]) -> Translation:
    """The settings under which our bot plays as the earlier one did."""
    if not old:  # nothing is known, not even that its defaults applied
        return Translation({}, [])
    values = {name: value for name, value in old.items() if name in config.NAMES and value}
    values.update({name: "off" for name in _OFF_WHEN_BLANK if old.get(name) == ""})
    values.setdefault("TURN_MINUTES", _ITS_TURN_MINUTES)
    values.setdefault("KNOCKOUT", "0")
    if old.get("FLAG_CAP") == "0":
        values["FLAG_CAP"] = _NO_FLAG_CAP
    if not _is_on(old, "WEEKLY_LEADERBOARD"):
        values["LEADERBOARD_DAY"] = "off"
    if old.get("HASHTAGS"):
        values.update(HASHTAG_ALWAYS=old["HASHTAGS"], HASHTAG_COUNT="0")
    values.update(_big_board(old, knockout=values["KNOCKOUT"].lower() in _ON))
    taken = {"WEEKLY_LEADERBOARD", "HASHTAGS", "ADAPTIVE_BOARD", *_BIG_BOARD}

    spares = old.get("MINE_BUDGET_BASE") or "1"
    if not _is_on(old, "ADAPTIVE_BOARD"):
        rows, cols, mines = (old.get(name) or usual for name, usual in _SIZE_DEFAULTS.items())
        values["TIERS"] = f"{rows}x{cols}:{mines}"
        taken.update(_SIZE_DEFAULTS, ["MINE_BUDGET_BASE"])
        if spares != "1":
            values["KNOCKOUT_SPARES"] = spares
    elif spares == "1":
        taken.add("MINE_BUDGET_BASE")
    left = [name for name in old if name not in taken and name not in config.NAMES]
    return Translation(values, [f"{name}: {_why_no_line(name)}." for name in left])


def _is_on(old: Mapping[str, str], switch: str) -> bool:
    """Whether one of its switches is on, as a blank or missing one is."""
    return (old.get(switch) or "1").lower() in _ON


def _big_board(old: Mapping[str, str], *, knockout: bool) -> dict[str, str]:
    if not knockout or old.get("MASSIVE_DAY") == "":
        return {"BIG_BOARD_DAY": "off"}
    values = {ours: old.get(its) or usual for its, (ours, usual) in _BIG_BOARD.items()}
    return {**values, "BIG_BOARD_BEHAVIOR": "classic"}


def _why_no_line(name: str) -> str:
    if name in _SIZE_DEFAULTS:
        return "It was unused, since the board followed TIERS"
    return OLD_SETTINGS.get(name, "It is not a setting here")
