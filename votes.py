"""Replies in; moves, flag claims and the tally out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from grammar.reading import Command, Reading, read
from grammar.roles import Role
from position import Cell

__all__ = ["Call", "Command", "Reading", "Role", "Tally", "parse_reply", "tally", "without_spans"]

_MOST_CHARACTERS = 3_000  # no valid post is longer


@lru_cache(maxsize=4096)  # most replies are one of a few short texts
def parse_reply(text: str, rows: int = 9, cols: int = 9) -> Reading:
    """What a reply asks for on a board of this size. It never raises."""
    return read(text[:_MOST_CHARACTERS], rows, cols)


def without_spans(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Blank out byte ranges: the mentions and links that a record's facets mark.

    Apps do publish wrong offsets, so a range that cuts into a word is ignored.
    """
    data = bytearray(text.encode(errors="replace"))
    for start, end in spans:
        if 0 <= start < end <= len(data):
            edges = data[max(start - 1, 0) : start], data[end : end + 1]
            if not any(edge.isalnum() for edge in edges):
                data[start:end] = b" " * (end - start)
    return data.decode(errors="ignore")


@dataclass(frozen=True, slots=True)
class Call:
    """A cell with the players who back it, earliest first."""

    cell: Cell
    backers: tuple[str, ...]

    @property
    def caller(self) -> str:
        return self.backers[0]


class Tally(NamedTuple):
    calls: list[Call]  # in the order called
    voters: int

    @property
    def leader(self) -> Call | None:
        """The most backed; of equals, the first called."""
        return max(self.calls, key=lambda call: len(call.backers), default=None)


def tally(moves: Mapping[str, Cell]) -> Tally:
    """`moves` has each player's standing move, in the order they were made."""
    backers: dict[Cell, list[str]] = {}
    for player, cell in moves.items():
        backers.setdefault(cell, []).append(player)
    return Tally([Call(cell, tuple(players)) for cell, players in backers.items()], len(moves))
