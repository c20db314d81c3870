"""Perfect play when few layouts remain: try every guess against every one of them."""

from itertools import combinations

from engines.deduction.clues import Clues, indices
from engines.deduction.frontier import Budget
from engines.position import Shape


def winning_guess(shape: Shape, clues: Clues, undecided: int, mines: int, budget: Budget) -> int:
    """The index of the cell that wins against the most layouts."""
    layouts = _layouts(clues, undecided, mines, budget)
    cells = indices(undecided)
    budget.spend(len(layouts) * len(cells) // 2)

    # From here a set of layouts is an int too, with one bit a layout.
    options: list[_Option] = []
    for cell in cells:
        showing: dict[int, int] = {}
        around = shape.around[cell]
        for number, layout in enumerate(layouts):
            if not layout >> cell & 1:
                value = (layout & around).bit_count()
                showing[value] = showing.get(value, 0) | 1 << number
        options.append((cell, sum(showing.values()), tuple(showing.values())))
    return _Search(budget).best((1 << len(layouts)) - 1, options)[1]


# A cell, the layouts where it is safe, and those split by the number that it would show.
_Option = tuple[int, int, tuple[int, ...]]


class _Search:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._known: dict[int, int] = {}

    def _wins(self, layouts: int, options: list[_Option]) -> int:
        if not layouts & layouts - 1:
            return 1
        if layouts not in self._known:
            self._known[layouts] = self.best(layouts, options)[0]
        return self._known[layouts]

    def best(self, layouts: int, options: list[_Option]) -> tuple[int, int]:
        """How many of these layouts perfect play wins, and its first cell."""
        self._budget.spend(len(options))
        telling, guesses = [], []
        safest = (0, 0)
        for option in options:
            cell, safe, showing = option
            survivors = layouts & safe
            if not survivors:
                continue
            outcomes = [part for shown in showing if (part := survivors & shown)]
            if len(outcomes) == 1:
                safest = max(safest, (survivors.bit_count(), cell))
            elif survivors == layouts:  # free information is always worth taking first
                return sum(self._wins(part, options) for part in outcomes), cell
            else:
                telling.append(option)
                guesses.append((-survivors.bit_count(), -len(outcomes), cell, outcomes))
        if not guesses:  # no cell tells anything: whichever layout is bet on, only that one wins
            return 1, safest[1]

        guesses.sort()
        most, choice = 0, guesses[0][2]
        for minus_survivors, _, cell, outcomes in guesses:
            hope = -minus_survivors  # an upper bound, lowered as each outcome is searched
            if hope <= most:
                break
            for part in outcomes:
                hope -= part.bit_count() - self._wins(part, telling)
                if hope <= most:
                    break
            else:
                most, choice = hope, cell
        return most, choice


def _layouts(clues: Clues, undecided: int, mines: int, budget: Budget) -> list[int]:
    partial = [0]
    for cells, need in clues.items():
        fresh = [1 << cell for cell in indices(cells & undecided)]
        undecided &= ~cells
        touched = [(c, n, (c & undecided).bit_count()) for c, n in clues.items() if c & cells]
        budget.spend(len(partial) * len(touched))
        extended = (
            layout | sum(chosen)
            for layout in partial
            for chosen in combinations(fresh, need - (layout & cells).bit_count())
        )
        partial = [
            layout
            for layout in extended
            if layout.bit_count() <= mines
            and all(0 <= n - (layout & c).bit_count() <= room for c, n, room in touched)
        ]
    untouched = [1 << cell for cell in indices(undecided)]
    return [
        layout | sum(chosen)
        for layout in partial
        for chosen in combinations(untouched, mines - layout.bit_count())
    ]
