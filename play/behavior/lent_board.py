"""The copy of the board that a mine behaviour works on, with the published names over it.

Those are the names that Telegraphed Mines and its sibling mechanics were published in. None of
them shows a player's flag.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property

from engines.position import Cell
from game import Board, Size


@dataclass
class LentBoard(Board):
    """Last turn's warnings still show on it. Those in `expiring` go when the call is over."""

    expiring: frozenset[Cell] = frozenset()
    held: frozenset[Cell] = frozenset()  # given through `is_flagged`, so showing until cleared

    @classmethod
    def of(cls, board: Board, held: frozenset[Cell]) -> LentBoard:
        copy = board.copy()
        lent = cls(**{field.name: getattr(copy, field.name) for field in fields(Board)})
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
        return self.shape.beside(Cell(row, col))


class Square:
    """One cell of `LentBoard.grid`. Only `is_flagged` can be written."""

    __slots__ = ("_board", "_cell")

    def __init__(self, board: LentBoard, cell: Cell) -> None:
        self._board, self._cell = board, cell

    @property
    def is_mine(self) -> bool:
        return self._cell in self._board.mines

    @property
    def is_revealed(self) -> bool:
        return not self._board.is_hidden(self._cell)

    @property
    def adjacent_mines(self) -> int:
        return len(self._board.mines.intersection(self._board.shape.beside(self._cell)))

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
