"""Small phrases that several kinds of post share."""

from __future__ import annotations

from play.rules import Rules
from play.words import counted as counted


def duration(seconds: float) -> str:
    if seconds < 60 or (seconds < 120 and seconds % 60):
        return counted(max(1, round(seconds)), "second")
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours and (not minutes or hours > 2):  # rounded down, so nobody is promised too long
        return counted(hours, "hour")
    return counted(hours * 60 + minutes, "minute")


def chance(risk: float, exact: bool = True) -> str:
    """Never rounded to 0 or 100, which would read as a proof."""
    return f"{'' if exact else 'about '}{min(max(round(risk * 100), 1), 99)}%"


def verdict(risk: float, exact: bool) -> str:
    """It says whether there was a proof, and never what the proof was."""
    if risk == 0:
        return "Proven safe."
    if risk == 1:
        return "That one was provably a mine."
    return f"A gamble: {chance(risk, exact)} mine risk."


def board_name(rules: Rules) -> str:
    level = "the weekly big board" if rules.big else f"tier {rules.tier}"
    return f"{level}, {rules.rows}×{rules.cols} with {counted(rules.mines, 'mine')}"
