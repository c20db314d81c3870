"""For a cell that only counting can prove: which numbers and warnings does the count need?"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from engines.deduction.clues import Clues
from engines.deduction.counting import count, split
from engines.deduction.frontier import Budget, Clue, Frontier, OverBudget
from engines.position import HIDDEN, MINE, Cell, Position

_WORK_BUDGET = 2_000_000  # steps in all. Once they are spent, the remaining clues are kept
_MOST_CLUES_ADDED_UP = 150  # the search recurses once for each
_STEPS_A_TRY = 10  # what one try of that search costs, in the solver's steps


class Needed(NamedTuple):
    numbers: tuple[Cell, ...]
    warned: tuple[Cell, ...]
    uses_total: bool = False
    adds_up: bool = False  # they share no cell, and account for every mine or every safe cell


class Counting:
    """The clues of a position. `around` has each number's neighbours that are not open."""

    def __init__(self, position: Position, around: Mapping[Cell, frozenset[Cell]]) -> None:
        self._position, self._budget = position, Budget(_WORK_BUDGET)
        self._index, self._hidden = position.shape.index, position.showing(HIDDEN)
        self._mines = position.mines - position.symbols.count(MINE)
        warned = (mine for mine in sorted(position.warned) if position[mine] == HIDDEN)
        self._clues: dict[Cell, Clue] = {mine: (1 << self._index[mine], 1) for mine in warned}
        for number, cells in around.items():
            spent = sum(position[near] == MINE for near in cells)
            bits = sum(1 << self._index[near] for near in cells)
            self._clues[number] = (bits & self._hidden, int(position[number]) - spent)

    def needed(self, cell: Cell, is_mine: bool) -> Needed:
        """Drop each clue that the verdict can do without, the farthest first."""

        def distance(clue: Cell) -> int:
            return max(abs(clue.row - cell.row), abs(clue.col - cell.col))

        kept = sorted(self._clues, key=distance)
        uses_total = not self._is_forced(kept, cell, is_mine, with_total=False)
        adding_up = self._adding_up(cell, is_mine) if uses_total else None
        if adding_up is not None:
            kept = list(adding_up)
        else:
            for clue in kept[::-1]:
                rest = [other for other in kept if other != clue]
                if self._is_forced(rest, cell, is_mine, with_total=uses_total):
                    kept = rest
        warned = self._position.warned.intersection(kept)
        numbers = tuple(sorted(set(kept) - warned))
        return Needed(numbers, tuple(sorted(warned)), uses_total, adding_up is not None)

    def _is_forced(self, kept: list[Cell], cell: Cell, is_mine: bool, *, with_total: bool) -> bool:
        """Whether no layout fits these clues and the opposite verdict."""
        clues: Clues = {1 << self._index[cell]: int(not is_mine)}
        if any(
            clues.setdefault(bits, need) != need
            for bits, need in map(self._clues.__getitem__, kept)
        ):
            return True
        try:
            if with_total:
                return not count(clues, self._hidden, self._mines, self._budget, {}).layouts
            return not all(Frontier(members, self._budget).ways for _, members in split(clues))
        except OverBudget:
            return False

    def _adding_up(self, cell: Cell, is_mine: bool) -> tuple[Cell, ...] | None:
        """Clues apart from the cell and each other, which hold all that the cell is not."""
        held = {
            clue: bits.bit_count() - need if is_mine else need
            for clue, (bits, need) in sorted(self._clues.items())
            if not bits >> self._index[cell] & 1
        }
        order = [clue for clue in held if held[clue]]
        ahead = [0] * (len(order) + 1)  # the cells that the clues from each place on touch
        for at in reversed(range(len(order))):
            ahead[at] = ahead[at + 1] | self._clues[order[at]][0]

        @cache
        def best(at: int, taken: int) -> tuple[int, tuple[Cell, ...]]:
            """The most that the clues from here on can hold, and which do."""
            if at == len(order):
                return 0, ()
            self._budget.spend(_STEPS_A_TRY)
            clue, bits = order[at], self._clues[order[at]][0]
            without = best(at + 1, taken & ahead[at + 1])
            if bits & taken:
                return without
            more, others = best(at + 1, (taken | bits) & ahead[at + 1])
            return (
                (more + held[clue], (clue, *others)) if more + held[clue] > without[0] else without
            )

        wanted = self._position.safe_cells_left if is_mine else self._mines
        try:
            most, chosen = best(0, 0) if len(order) <= _MOST_CLUES_ADDED_UP else (-1, ())
        except OverBudget:
            return None
        return chosen if most == wanted else None
