"""The public account of what came of a turn.

Invariant: nothing in a `Report` depends on a hidden cell while the board is in play. The wording
is given a report and never the board.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from engines.position import Cell, Position
from game import Status
from play.replies import Receipt


class Chooser(StrEnum):
    OPENING = "opening"
    CROWD = "crowd"
    SILENCE = "silence"  # the bot, for want of any move but blunders
    NO_QUORUM = "no quorum"  # the bot, over a split vote
    RESCUED = "rescued"  # a split vote, but one call was as safe as the bot's own
    SAFE_MAJORITY = "safe majority"  # the crowd, but not the cell with the most votes


class Play(NamedTuple):
    """One cell played. `players` is empty for the bot, and otherwise starts with the caller."""

    cell: Cell
    players: tuple[str, ...]
    risk: float  # before the turn
    uncovered: int  # 0 for a mine, or for a cell uncovered earlier in the turn
    mine: bool = False
    blunder: bool = False  # a proven mine in a large crowd: it stays hidden, and costs no spare

    @property
    def caller(self) -> str | None:
        return self.players[0] if self.players else None


class Gamble(NamedTuple):
    """A player's move that was not sound, whether or not it was played."""

    player: str
    cell: Cell
    risk: float
    needless: float


@dataclass(slots=True)
class Report:
    board: int
    turn: int
    status: Status
    before: Position
    after: Position
    chooser: Chooser
    plays: list[Play]  # in order, with any blunders last
    exact: bool = True  # whether the risks are
    voters: int = 0
    no_guess: bool = False
    is_hard: bool = False  # a new board with all its HARD_STEPS
    warnings: frozenset[Cell] = frozenset()
    # The last turn before this on which each warning showed. The bot fills it in from its history.
    warned_on: dict[Cell, int] = field(default_factory=dict)
    receipts: dict[str, Receipt] = field(default_factory=dict)
    move_scores: dict[str, int] = field(default_factory=dict)  # on this board; of equals, the first
    flag_scores: dict[str, int] = field(default_factory=dict)  # empty until the board ends
    spares: int = 0  # the board's whole allowance
    spares_used: int = 0
    spares_gained: int = 0  # this turn, from a larger crowd
    changed: frozenset[Cell] = frozenset()  # open cells whose number a mine behaviour changed
    fault: str = ""  # how the mine behaviour failed, for the operator
    news: str = ""  # the mine behaviour's own line for this turn
    opened_by_mines: tuple[Cell, ...] = ()  # safe cells that the mine behaviour opened
    mines_shown: tuple[Cell, ...] = ()  # by the mine behaviour, this turn
    spares_taken: int = 0  # likewise
    fatal: Play | None = None  # the move that lost the board. Any mine before it used up a spare
    overruled: Cell | None = None  # it led the vote, but was a proven mine or lost to safe votes
    misread: dict[str, str] = field(default_factory=dict)  # "withdrawn" or "unclear", by reply
    gambles: list[Gamble] = field(default_factory=list)
    dropped_gambles: list[tuple[str, Cell]] = field(default_factory=list)  # unsure, with no yes
    late_points: dict[str, int] = field(default_factory=dict)  # paid now, for safe votes that lost
    paid_votes: dict[str, tuple[Cell, ...]] = field(default_factory=dict)  # all those, so far
    # By player. Neither is published while its cell is hidden.
    safe_calls: dict[str, Cell] = field(default_factory=dict)
    sharp_calls: dict[str, Cell] = field(default_factory=dict)
    benched: dict[str, int | None] = field(default_factory=dict)  # last turn out; None is for good
    # Whether each of a player's bets on this board was right. Empty until the board ends.
    bets: dict[str, dict[Cell, bool]] = field(default_factory=dict)

    @property
    def playing(self) -> bool:
        return self.status is Status.PLAYING

    @property
    def spares_left(self) -> int:
        return max(0, self.spares - self.spares_used)

    @property
    def played(self) -> list[Cell]:
        """The cells that were played on the board, which a blunder never is."""
        return [play.cell for play in self.plays if not play.blunder]

    @property
    def total_scores(self) -> dict[str, int]:
        """Move and flag points together, best first. Flags are paid last, so they lose a tie."""
        moves, flags = self.move_scores, self.flag_scores
        in_order_reached = [*(player for player in moves if player not in flags), *flags]
        totals = {
            player: moves.get(player, 0) + flags.get(player, 0) for player in in_order_reached
        }
        return dict(sorted(totals.items(), key=lambda entry: -entry[1]))

    @property
    def sharpness(self) -> list[tuple[str, Cell, int]]:
        """Each player, cell and worth: 1 for a sharp call, and -1 for a gamble, even if dropped."""
        return [
            *((player, cell, 1) for player, cell in self.sharp_calls.items()),
            *((gamble.player, gamble.cell, -1) for gamble in self.gambles),
            *((player, cell, -1) for player, cell in self.dropped_gambles),
        ]

    @property
    def by_crowd(self) -> bool:
        return self.chooser in (Chooser.CROWD, Chooser.RESCUED, Chooser.SAFE_MAJORITY)
