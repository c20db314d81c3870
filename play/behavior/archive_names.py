"""What a mine behaviour is lent, with the names of the archive of published mechanics over it.

It has none of the players' marks: mines that reacted to flags would show which are right.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from engines.position import Cell
from game import Action, Board, Game, Size, Status


class Refused(Exception):
    """A behaviour did something that cannot be posted or stored. The message is fixed text."""


@dataclass
class LentBoard(Board):
    """Last turn's warnings still show on it. Those in `expiring` go when the call is over."""

    expiring: frozenset[Cell] = frozenset()
    held: frozenset[Cell] = frozenset()  # given through `is_flagged`, so showing until cleared

    @classmethod
    def of(cls, board: Board, held: frozenset[Cell]) -> LentBoard:
        lent = cls(**{field.name: getattr(board, field.name) for field in fields(Board)})
        lent.pennants, lent.checks = set(), set()
        lent.expiring, lent.held = board.warnings - held, board.warnings & held
        return lent

    def warn(self, cells: Iterable[Cell]) -> None:
        super().warn(cells)
        self.expiring = self.held = frozenset()

    @cached_property
    def config(self) -> Size:
        return Size(self.rows, self.cols, len(self.mines))

    @cached_property
    def grid(self) -> list[list[Square]]:
        rows, cols = range(self.rows), range(self.cols)
        return [[Square(self, Cell(row, col)) for col in cols] for row in rows]

    def neighbors(self, row: int, col: int) -> list[Cell]:
        return list(self.shape.beside(Cell(row, col)))

    def in_bounds(self, row: int, col: int) -> bool:
        return 0 <= row < self.rows and 0 <= col < self.cols

    def reveal_mine(self, row: int, col: int) -> None:
        self.grid[row][col].is_revealed = True


class Square:
    """One cell of `LentBoard.grid`. `is_revealed` and `is_flagged` can be written."""

    __slots__ = ("_board", "_cell")

    def __init__(self, board: LentBoard, cell: Cell) -> None:
        self._board, self._cell = board, cell

    @property
    def is_mine(self) -> bool:
        return self._cell in self._board.mines

    @is_mine.setter
    def is_mine(self, _: bool) -> None:
        raise Refused("it wrote is_mine (the mine total stays fixed: use move_mine)")

    @property
    def is_revealed(self) -> bool:
        return not self._board.is_hidden(self._cell)

    @is_revealed.setter
    def is_revealed(self, showing: bool) -> None:
        if showing:
            self._board.show(self._cell)
        elif self.is_revealed:
            raise Refused("it hid a cell that was open")

    @property
    def adjacent_mines(self) -> int:
        return len(self._board.mines.intersection(self._board.shape.beside(self._cell)))

    @adjacent_mines.setter
    def adjacent_mines(self, _: int) -> None:
        raise Refused("it wrote adjacent_mines (numbers have to be true: use recompute_adjacency)")

    @property
    def is_flagged(self) -> bool:
        """The behaviour's own warning, and never a player's flag."""
        return self._cell in self._board.warnings

    @is_flagged.setter
    def is_flagged(self, showing: bool) -> None:
        board, cell = self._board, {self._cell}
        board.expiring -= cell
        if showing:
            board.warnings |= cell
            board.held |= cell
        else:
            board.warnings -= cell
            board.held -= cell


@dataclass(frozen=True)
class LentAction(Action):
    """An action that can also be read as a mapping. Nothing reads its values back."""

    @cached_property
    def _by_key(self) -> dict[str, Any]:
        return {
            "action": "reveal",
            "hit_mine": bool(self.hit),
            "coords": self.hit[0] if self.hit else self.played[-1],
            "newly_revealed": [*self.uncovered, *self.hit],
        }

    def __getitem__(self, key: str) -> Any:
        return self._by_key[key]

    def __contains__(self, key: str) -> bool:
        return key in self._by_key

    def get(self, key: str, default: Any = None) -> Any:
        return self._by_key.get(key, default)


@dataclass(frozen=True)
class Player:
    """The whole crowd, whose health is its spares."""

    _board: Board
    _spares: int

    def take_damage(self) -> None:
        self._board.take_spare(self._spares)

    def is_alive(self) -> bool:
        return self._board.status is not Status.LOST


@dataclass(frozen=True, kw_only=True)
class LentGame(Game):
    player: Player
