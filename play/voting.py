"""The cells that a tally leads to, for callers that hold the rules and not the mode."""

from __future__ import annotations

from play.modes import mode_of
from play.report import Chooser
from play.rules import Rules
from position import Position
from votes import Call, Tally


def choose(position: Position, tally: Tally, rules: Rules) -> tuple[Chooser, list[Call]]:
    return mode_of(rules).choose(position, tally)
