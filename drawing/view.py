"""All that a picture or its alt text may show."""

from __future__ import annotations

from dataclasses import dataclass

from position import Cell


@dataclass(frozen=True, slots=True)
class View:
    grid: tuple[str, ...]  # from `renderer.display_grid`
    counter: int
    board: int = 1
    turn: int = 0
    status: str = "playing"
    played: tuple[Cell, ...] = ()
    spent: frozenset[Cell] = frozenset()
    spares: int | None = None  # left, in knockout

    def __getitem__(self, cell: Cell) -> str:
        return self.grid[cell.row][cell.col]
