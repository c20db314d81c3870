"""All that a picture or its alt text may show."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass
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
    changed: frozenset[Cell] = frozenset()  # open cells whose number has just changed
    # Only once play is over. The grid shows these as mines, so any pennant left in it is wrong.
    right_flags: frozenset[Cell] = frozenset()

    @property
    def rows(self) -> int:
        return len(self.grid)

    @property
    def cols(self) -> int:
        return len(self.grid[0])

    @property
    def finished(self) -> bool:
        return self.status != "playing"

    def dump(self) -> dict[str, Any]:
        """JSON values, as stored for each turn. This is a stored format: add keys, change none."""
        return asdict(self) | {
            "played": _names(self.played),
            "spent": _names(sorted(self.spent)),
            "changed": _names(sorted(self.changed)),
            "right_flags": _names(sorted(self.right_flags)),
        }

    @classmethod
    def load(cls, saved: dict[str, Any]) -> View:
        return cls(
            grid=tuple(saved["grid"]),
            counter=saved["counter"],
            board=saved.get("board", 1),
            turn=saved.get("turn", 0),
            status=saved.get("status", "playing"),
            played=tuple(map(Cell.named, saved["played"])),
            spent=_cells(saved["spent"]),
            spares=saved.get("spares"),
            mines=saved.get("mines"),
            changed=_cells(saved.get("changed", ())),
            right_flags=_cells(saved.get("right_flags", ())),
        )

    def __getitem__(self, cell: Cell) -> str:
        return self.grid[cell.row][cell.col]


def _names(cells: Iterable[Cell]) -> list[str]:
    return [str(cell) for cell in cells]


def _cells(names: Iterable[str]) -> frozenset[Cell]:
    return frozenset(map(Cell.named, names))
