"""What the open numbers say, and what the single-cell and subset rules prove from it."""

from engines.position import DIGITS, HIDDEN, MINE, Position, PositionError

# Undecided cells -> how many of them are mines.
Clues = dict[int, int]

_SYMBOLS = DIGITS + HIDDEN + MINE
_VALUES = bytes.maketrans(_SYMBOLS.encode(), bytes(range(len(_SYMBOLS))))


def indices(cells: int) -> list[int]:
    found = []
    while cells:
        index = cells.bit_length() - 1
        found.append(index)
        cells ^= 1 << index
    found.reverse()
    return found


class Knowledge:
    """A position as it is being worked out. The single-cell rule is always fully applied."""

    def __init__(self, position: Position) -> None:
        self.position = position
        shape = position.shape
        self.mines = position.showing(MINE)
        for cell in position.warned:
            self.mines |= 1 << shape.index[cell]
        self.safe = 0
        self.undecided = position.showing(HIDDEN) & ~self.mines

        # (index of the number, the cells it touches, its value)
        self._numbers = []
        undecided, mines = self.undecided, self.mines
        for index, value in enumerate(position.symbols.encode().translate(_VALUES)):
            if value < len(DIGITS):
                around = shape.around[index]
                if around & undecided:
                    self._numbers.append((index, around, value))
                elif (around & mines).bit_count() != value:
                    raise self._contradiction(index)
        self._apply_single_cell_rule()

    @property
    def mines_left(self) -> int:
        return self.position.mines - self.mines.bit_count()

    def clues(self) -> Clues:
        clues: Clues = {}
        for index, around, value in self._numbers:
            need = value - (around & self.mines).bit_count()
            if clues.setdefault(around & self.undecided, need) != need:
                raise self._contradiction(index)
        return clues

    def _apply_single_cell_rule(self) -> None:
        undecided, mines, numbers = self.undecided, self.mines, self._numbers
        before = -1
        while undecided != before:
            before = undecided
            unfinished = []
            for number in numbers:
                index, around, value = number
                cells = around & undecided
                need = value - (around & mines).bit_count()
                size = cells.bit_count()
                if 0 < need < size:
                    unfinished.append(number)
                elif need and need != size:
                    raise self._contradiction(index)
                elif cells:
                    undecided ^= cells
                    if need:
                        mines |= cells
                    else:
                        self.safe |= cells
            numbers = unfinished
        self.undecided, self.mines, self._numbers = undecided, mines, numbers

    def apply_subset_rule(self) -> None:
        while step := self._subset_step():
            cells, are_mines = step
            self.undecided ^= cells
            if are_mines:
                self.mines |= cells
            else:
                self.safe |= cells
            self._apply_single_cell_rule()

    def _subset_step(self) -> tuple[int, bool] | None:
        """Some cells that two numbers prove, and whether they are mines."""
        numbers = [
            (around & self.undecided, value - (around & self.mines).bit_count())
            for _, around, value in self._numbers
        ]
        for few, inner_need in numbers:
            for many, outer_need in numbers:
                if few & many == few and few != many:
                    rest, need = many ^ few, outer_need - inner_need
                    if need in (0, rest.bit_count()):
                        return rest, need > 0
        return None

    def _contradiction(self, index: int) -> PositionError:
        cell = self.position.shape.cells[index]
        return PositionError(
            f"impossible position: no layout fits the {self.position[cell]} at {cell}"
        )
