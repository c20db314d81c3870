"""What a follower can see or has seen of a board. Nothing here knows where the mines are."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

MAX_ROWS = 26
MAX_COLS = 30

# The symbols of a grid, besides the digits of open cells.
HIDDEN = "?"
PENNANT = "F"
CHECK = "C"
WARNING = "!"
MINE = "*"
DIGITS = "012345678"
BLANK = "0"

_MARKS_AS_HIDDEN = str.maketrans(dict.fromkeys(PENNANT + CHECK + WARNING, HIDDEN))
_STRAY_SYMBOL = re.compile(r"[^0-8?FC!*]")
_CELL_NAME = re.compile(r"([A-Za-z])([0-9]{1,2})")


class PositionError(ValueError):
    """The position is malformed, or no layout of mines fits it."""


def row_letter(row: int) -> str:
    return chr(ord("A") + row)


class Cell(NamedTuple):
    """Counted from zero; written as players write it, so `Cell(3, 3)` is D4."""

    row: int
    col: int

    def __str__(self) -> str:
        return f"{row_letter(self.row)}{self.col + 1}"

    @classmethod
    def named(cls, name: str) -> Cell:
        match = _CELL_NAME.fullmatch(name.strip()) if isinstance(name, str) else None
        if not match:
            raise PositionError(f"{name!r} is not a cell: write a row and a column, like D4")
        return cls(ord(match[1].upper()) - ord("A"), int(match[2]) - 1)


class Shape:
    """The geometry of one board size. A cell's index counts in reading order."""

    def __init__(self, rows: int, cols: int) -> None:
        self.rows, self.cols = rows, cols
        self.cells = tuple(Cell(row, col) for row in range(rows) for col in range(cols))
        self.index = {cell: index for index, cell in enumerate(self.cells)}
        self.neighbours = tuple(
            tuple(
                r * cols + c
                for r in range(max(row - 1, 0), min(row + 2, rows))
                for c in range(max(col - 1, 0), min(col + 2, cols))
                if (r, c) != (row, col)
            )
            for row, col in self.cells
        )
        # The same neighbours as a set of bits, which is how the solver holds cells.
        self.around = tuple(sum(1 << index for index in near) for near in self.neighbours)

    def beside(self, cell: Cell) -> list[Cell]:
        return [self.cells[index] for index in self.neighbours[self.index[cell]]]


@lru_cache(maxsize=32)
def shape_of(rows: int, cols: int) -> Shape:
    return Shape(rows, cols)


@dataclass(frozen=True, slots=True)
class Position:
    """Open numbers, spent mines and every warning so far.

    Pennants and checks are left out, so that a wrong flag cannot steer anything that reads this.
    """

    rows: int
    cols: int
    mines: int
    symbols: str  # in reading order: a digit, HIDDEN, or MINE for a spent one
    warned: frozenset[Cell] = frozenset()

    @classmethod
    def from_grid(
        cls, grid: Sequence[str], mines: int, warned: Iterable[Cell | str] = ()
    ) -> Position:
        """Read one string a row, in the alt text's symbols. `mines` includes spent ones."""
        rows, cols = _measure(grid)
        symbols = "".join(grid)
        cells = shape_of(rows, cols).cells
        if stray := _STRAY_SYMBOL.search(symbols):
            raise PositionError(
                f"unknown symbol {stray[0]!r} at {cells[stray.start()]}: use 0-8 ? F C ! *"
            )
        if isinstance(mines, bool) or not isinstance(mines, int) or mines < 0:
            raise PositionError(f"mines must be a whole number, 0 or more, not {mines!r}")
        known = {cell if isinstance(cell, Cell) else Cell.named(cell) for cell in warned}
        if WARNING in symbols:
            known.update(cells[i] for i, symbol in enumerate(symbols) if symbol == WARNING)
        position = cls(rows, cols, mines, symbols.translate(_MARKS_AS_HIDDEN), frozenset(known))
        for cell in known:
            if cell not in position:
                raise PositionError(f"the warned cell {cell} is off the board")
            if position[cell] in DIGITS:
                raise PositionError(f"the warned cell {cell} is open, so it is not a mine")
        return position

    @property
    def shape(self) -> Shape:
        return shape_of(self.rows, self.cols)

    @property
    def grid(self) -> list[str]:
        return [self.symbols[at : at + self.cols] for at in range(0, len(self.symbols), self.cols)]

    @property
    def safe_cells_left(self) -> int:
        unspent = self.mines - self.symbols.count(MINE)
        return self.symbols.count(HIDDEN) - unspent

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell.row < self.rows and 0 <= cell.col < self.cols

    def __getitem__(self, cell: Cell) -> str:
        return self.symbols[cell.row * self.cols + cell.col]

    def showing(self, symbols: str) -> int:
        """The cells that show any of these symbols, one bit a cell index."""
        bits = self.symbols.encode().translate(_bit_table(symbols))
        return int(bits[::-1], 2)  # reversed, so that cell 0 is the lowest bit

    def hidden(self) -> list[Cell]:
        pairs = zip(self.shape.cells, self.symbols, strict=True)
        return [cell for cell, symbol in pairs if symbol == HIDDEN]

    def known_mine(self, cell: Cell) -> bool:
        return self[cell] == MINE or cell in self.warned


@cache
def _bit_table(symbols: str) -> bytes:
    """A table for `bytes.translate` that turns these symbols to 1 and every other byte to 0."""
    return "".join("1" if chr(code) in symbols else "0" for code in range(256)).encode()


def _measure(grid: Sequence[str]) -> tuple[int, int]:
    if not isinstance(grid, list | tuple) or not all(isinstance(row, str) for row in grid):
        raise PositionError("the grid must be a list of strings, one a row")
    if not grid or not grid[0]:
        raise PositionError("the grid is empty")
    rows, cols = len(grid), len(grid[0])
    if rows > MAX_ROWS or cols > MAX_COLS:
        raise PositionError(
            f"the grid is {rows}x{cols}; the most is {MAX_ROWS} rows and {MAX_COLS} columns"
        )
    for number, row in enumerate(grid):
        if len(row) != cols:
            raise PositionError(f"row {row_letter(number)} has {len(row)} cells; row A has {cols}")
    return rows, cols
