"""Everything that a board carries from one turn to the next. Players are DIDs."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from game import Board, Status
from position import Cell, Position


class Assist(NamedTuple):
    flagger: str
    opened: Cell
    support: frozenset[Cell]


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
    flag_scores: dict[str, int] = field(default_factory=dict)  # settled so far, not yet floored
    move_scores: dict[str, int] = field(default_factory=dict)
    benched: dict[str, int | None] = field(default_factory=dict)  # last turn out; None is for good
    earlier: tuple[Posted, ...] = ()  # the two posts before the live one, for late replies
    memory: dict[str, Any] = field(default_factory=dict)  # the mine behaviour's attributes

    @property
    def playing(self) -> bool:
        return self.board.status is Status.PLAYING

    @property
    def participation(self) -> float:
        return self.crowd_turns / self.turn if self.turn else 0.0

    def posted(self) -> Posted:
        board = self.board
        return Posted(self.turn, board.position(), board.warnings, frozenset(self.benched))

    def copy(self) -> State:
        return State(
            self.board.copy(),
            self.number,
            self.turn,
            self.crowd_turns,
            self.no_guess,
            {player: dict(cells) for player, cells in self.bets.items()},
            list(self.assists),
            dict(self.flag_scores),
            dict(self.move_scores),
            dict(self.benched),
            self.earlier,
            self.memory,  # replaced each turn, never changed in place
        )
