"""All that a picture or its alt text may show."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields
from typing import Any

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
    mines: int | None = None  # in all

    def dump(self) -> dict[str, Any]:
        """JSON values, as stored for each turn."""
        cells = {"played": list(map(str, self.played)), "spent": sorted(map(str, self.spent))}
        return {**asdict(self), **cells}

    @classmethod
    def load(cls, saved: dict[str, Any]) -> View:
        known = {field.name: saved[field.name] for field in fields(cls) if field.name in saved}
        known["grid"] = tuple(saved["grid"])
        known["played"] = tuple(map(Cell.named, saved["played"]))
        known["spent"] = frozenset(map(Cell.named, saved["spent"]))
        return cls(**known)

    def __getitem__(self, cell: Cell) -> str:
        return self.grid[cell.row][cell.col]
