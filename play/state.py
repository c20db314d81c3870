"""Everything that a board carries from one turn to the next. Players are DIDs."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from engines.position import Cell, Position
from game import Board, Status


class Assist(NamedTuple):
    flagger: str
    opened: Cell
    support: frozenset[Cell]


class Shift(NamedTuple):
    """The cells that gained or lost a mine when a behaviour moved them, at the end of a turn."""

    turn: int
    cells: frozenset[Cell]


class Posted(NamedTuple):
    """What decided whether a move was valid on one board post."""

    turn: int
    position: Position
    warnings: frozenset[Cell]
    benched: frozenset[str]


@dataclass(slots=True)
class State:
    board: Board
    number: int = 1
    turn: int = 0  # turns played; the opening is turn 0
    crowd_turns: int = 0
    no_guess: bool = False
    bets: dict[str, dict[Cell, int]] = field(default_factory=dict)  # standing, with the turn placed
    assists: list[Assist] = field(default_factory=list)  # paid when the board ends
    # Changed through `add_points`, which keeps them in the order reached.
    flag_scores: dict[str, int] = field(default_factory=dict)  # settled so far, not yet floored
    move_scores: dict[str, int] = field(default_factory=dict)
    benched: dict[str, int | None] = field(default_factory=dict)  # last turn out; None is for good
    earlier: tuple[Posted, ...] = ()  # the two posts before the live one, for late replies
    memory: dict[str, Any] = field(default_factory=dict)  # the mine behaviour's attributes
    busiest: int = 0  # the most players to have moved in one turn
    shifts: tuple[Shift, ...] = ()  # as secret as the layout
    settled: dict[str, dict[Cell, bool]] = field(default_factory=dict)  # whether each bet was right
    # Each player's losing votes for proven-safe cells. They are unpublished until they are paid.
    safe_votes: dict[str, frozenset[Cell]] = field(default_factory=dict)
    paid_votes: dict[str, tuple[Cell, ...]] = field(default_factory=dict)  # in the order paid

    @property
    def playing(self) -> bool:
        return self.board.status is Status.PLAYING

    @property
    def participation(self) -> float:
        return self.crowd_turns / self.turn if self.turn else 0.0

    def posted(self) -> Posted:
        board = self.board
        return Posted(self.turn, board.position(), board.warnings, frozenset(self.benched))

    def was_mine(self, cell: Cell, turn: int) -> bool:
        """Whether the cell held a mine while replies for this turn were coming in."""
        # Each shift since added or removed its mine, so after an odd number it was the opposite.
        changes = sum(cell in shift.cells for shift in self.shifts if shift.turn >= turn)
        is_mine = cell in self.board.mines
        return not is_mine if changes % 2 else is_mine

    def copy(self) -> State:
        """A copy that can be changed freely. `memory` is shared: it is only ever replaced."""
        return replace(
            self,
            board=self.board.copy(),
            bets={player: dict(cells) for player, cells in self.bets.items()},
            settled={player: dict(cells) for player, cells in self.settled.items()},
            assists=list(self.assists),
            flag_scores=dict(self.flag_scores),
            move_scores=dict(self.move_scores),
            benched=dict(self.benched),
            safe_votes=dict(self.safe_votes),
            paid_votes=dict(self.paid_votes),
        )


def add_points(scores: dict[str, int], player: str, points: int) -> None:
    """Add to a score and move it to the end, so that of equals the first was reached first."""
    scores[player] = scores.pop(player, 0) + points
