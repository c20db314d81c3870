"""All that a picture or its alt text may show."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from engines.position import PENNANT, Cell, shape_of

# How the bets on a flag were judged.
RIGHT, WRONG, SPLIT = "right", "wrong", "split"

_SETS_OF_CELLS = (
    "spent",
    "changed",
    "right_flags",
    "wrong_flags",
    "opened_by_mines",
    "outlined",
    "forced",
)


@dataclass(frozen=True, slots=True)
class View:
    grid: tuple[str, ...]  # from `renderer.display_grid`
    counter: int
    board: int = 1
    turn: int = 0
    status: str = "playing"
    played: tuple[Cell, ...] = ()
    spent: frozenset[Cell] = frozenset()  # the mines that were hit
    spares: int | None = None  # left, in knockout
    mines: int | None = None  # in all
    changed: frozenset[Cell] = frozenset()  # open cells whose number has just changed
    # Only once play is over. Where mines move, a flag can be in both: it was right for one
    # player, and wrong for another who bet on it in a different turn.
    right_flags: frozenset[Cell] = frozenset()
    wrong_flags: frozenset[Cell] = frozenset()
    opened_by_mines: frozenset[Cell] = frozenset()  # by the behaviour, just now; mines too
    outlined: frozenset[Cell] = frozenset()  # the numbers that a proof uses
    forced: frozenset[Cell] = frozenset()  # the hidden mines that it relies on

    @property
    def rows(self) -> int:
        return len(self.grid)

    @property
    def cols(self) -> int:
        return len(self.grid[0])

    @property
    def cells(self) -> Iterable[Cell]:
        return shape_of(self.rows, self.cols).cells

    @property
    def finished(self) -> bool:
        return self.status != "playing"

    def judgement(self, cell: Cell) -> str:
        """RIGHT, WRONG or SPLIT for a flag on a finished board, and otherwise empty."""
        if cell in self.right_flags:
            return SPLIT if cell in self.wrong_flags else RIGHT
        # Views stored in format 1 have no `wrong_flags`.
        on_no_mine = self.finished and self[cell] == PENNANT
        return WRONG if on_no_mine or cell in self.wrong_flags else ""

    def dump(self) -> dict[str, Any]:
        """JSON values, as stored for each turn. This is a stored format: add keys, change none."""
        sets = {key: list(map(str, sorted(getattr(self, key)))) for key in _SETS_OF_CELLS}
        return asdict(self) | sets | {"played": list(map(str, self.played))}

    @classmethod
    def load(cls, saved: dict[str, Any]) -> Self:
        values = {each.name: saved[each.name] for each in fields(cls) if each.name in saved}
        values |= {key: frozenset(map(Cell.named, saved.get(key, ()))) for key in _SETS_OF_CELLS}
        values |= {"grid": tuple(saved["grid"]), "played": tuple(map(Cell.named, saved["played"]))}
        return cls(**values)

    def __getitem__(self, cell: Cell) -> str:
        return self.grid[cell.row][cell.col]
