"""Replies in; moves, flag claims and the tally out."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from engines.grammar.answers import answer_in, is_only_a_yes
from engines.grammar.commands import Command
from engines.grammar.reading import Reading, read
from engines.grammar.roles import Role
from engines.grammar.topics import Topic
from engines.position import Cell

__all__ = [
    "Call",
    "Command",
    "Reading",
    "Role",
    "Tally",
    "Topic",
    "is_plain_yes",
    "parse_confirmation",
    "parse_reply",
    "tally",
]

_MOST_CHARACTERS = 3_000  # no valid post is longer
_READINGS_KEPT = 20_000  # as many replies as the bot reads in a turn


# A turn reads each reply several times. Only calls with the same arguments, passed in the same
# way, share a reading.
@lru_cache(maxsize=_READINGS_KEPT)
def parse_reply(text: str, rows: int = 9, cols: int = 9, langs: tuple[str, ...] = ()) -> Reading:
    """What a reply asks for on a board of this size. The post's `langs` can only add doubt."""
    return read(text[:_MOST_CHARACTERS], rows, cols, langs)


def parse_confirmation(
    text: str, rows: int = 9, cols: int = 9, *, question: bool = False, cell: Cell | None = None
) -> bool | None:
    """What a reply says under a read-back of `cell`, or under a `question` that offered it.

    True for a clear yes, False for any sign of a no, and None for neither.
    """
    return answer_in(text[:_MOST_CHARACTERS], rows, cols, question, cell)


def is_plain_yes(text: str, *, erasing: bool) -> bool:
    """Whether a reply is nothing but a yes: to being erased, or else to a withdrawn move."""
    return is_only_a_yes(text[:_MOST_CHARACTERS], erasing)


@dataclass(frozen=True, slots=True)
class Call:
    """A cell with the players who back it, earliest first."""

    cell: Cell
    backers: tuple[str, ...]


class Tally(NamedTuple):
    calls: list[Call]  # in the order called
    voters: int

    @classmethod
    def of(cls, calls: list[Call]) -> "Tally":
        return cls(calls, sum(len(call.backers) for call in calls))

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
