"""What goes into a turn, and the public account of what came of it.

Invariant: nothing in a `Report` depends on a hidden cell while the board is in play. The wording
is given a report and never the board.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from game import Status
from position import MINE, Cell, Position


class Reply(NamedTuple):
    """A reply, as the planner needs it."""

    uri: str
    player: str
    text: str
    turn: int | None  # of the post that it answers; None if that was another board's
    deleted: bool = False  # it does not count, but a move that it had replaced loses its place
    answer: str = ""  # the key of the bot's immediate answer to it
    under: str = ""  # the key of the bot's answer that it replies to


class Cause(StrEnum):
    """Why a move or a mark did not count."""

    OPEN = "open"
    SPENT = "spent"
    WARNED = "warned"
    OFF_BOARD = "off the board"
    UNCLEAR = "unclear"
    TAKEN_BACK = "taken back"  # by a later reply that did not say "cancel"
    BENCHED = "benched"
    OVER_CAP = "over the cap"
    TOO_MANY_MARKS = "too many marks"
    TOO_LATE = "too late"
    FINISHED = "board finished"
    MISREAD = "unsure, on a proven mine"  # which is almost always a misread warning
    HELD_BACK = "held back"  # a cautioned player's needless gamble


class Refusal(NamedTuple):
    cause: Cause
    cell: Cell | None = None
    of_mark: bool = False  # a flag or a check, and not the move


class Chooser(StrEnum):
    OPENING = "opening"
    CROWD = "crowd"
    SILENCE = "silence"  # the bot, for want of any move
    NO_QUORUM = "no quorum"  # the bot, over a split vote
    RESCUED = "rescued"  # a split vote, but one call was as safe as the bot's own


class Play(NamedTuple):
    """One cell played. `players` is empty for the bot, and otherwise starts with the caller."""

    cell: Cell
    players: tuple[str, ...]
    risk: float  # before the turn
    uncovered: int  # 0 for a mine, or for a cell uncovered earlier in the turn
    mine: bool = False

    @property
    def caller(self) -> str | None:
        return self.players[0] if self.players else None


@dataclass(slots=True)
class Receipt:
    """What came of one player's replies this turn."""

    reply: str  # the one to answer
    move: Cell | None = None
    flags: list[Cell] = field(default_factory=list)
    unbet_flags: list[Cell] = field(default_factory=list)  # on warned cells
    checks: list[Cell] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    points: int = 0
    unsure: bool = False  # part of it comes from an unsure reading that was never read back


@dataclass(slots=True)
class Report:
    board: int
    turn: int
    status: Status
    before: Position
    after: Position
    chooser: Chooser
    plays: list[Play]
    exact: bool = True  # whether the risks are
    voters: int = 0
    no_guess: bool = False
    warnings: frozenset[Cell] = frozenset()
    receipts: dict[str, Receipt] = field(default_factory=dict)
    move_scores: dict[str, int] = field(default_factory=dict)  # on this board; of equals, the first
    flag_scores: dict[str, int] = field(default_factory=dict)  # empty until the board ends
    spares: int = 0  # the board's whole allowance
    spares_gained: int = 0  # this turn, from a larger crowd
    changed: frozenset[Cell] = frozenset()  # open cells whose number a mine behaviour changed
    fault: str = ""  # how the mine behaviour failed, for the operator

    @property
    def playing(self) -> bool:
        return self.status is Status.PLAYING

    @property
    def fatal(self) -> Play | None:
        """The mine that lost the board, if one did. Any before it used up a spare."""
        mines = [play for play in self.plays if play.mine]
        past_the_spares = self.before.symbols.count(MINE) + len(mines) > self.spares
        return mines[-1] if self.status is Status.LOST and mines and past_the_spares else None

    @property
    def by_crowd(self) -> bool:
        return self.chooser in (Chooser.CROWD, Chooser.RESCUED)
