"""Choose the guess most likely to win the board, which is not always the one of least risk."""

from contextlib import suppress
from itertools import combinations

from engines.deduction.clues import Clues, Knowledge, indices
from engines.deduction.counting import Count, Memo, count
from engines.deduction.endgame import winning_guess
from engines.deduction.frontier import Budget, OverBudget

_ENDGAME_LAYOUTS = 2_000
_ENDGAME_STEPS = 250_000
_LOOKAHEAD_STEPS = 150_000
_STEPS_TO_JOIN = 10  # what joining the frontiers costs, for each clue
_NEARLY_AS_SAFE = 0.88  # of the safest cell's chance; anything riskier is not considered
_UNTOUCHED_CANDIDATES = 8
_PROGRESS_BONUS = 0.06  # for a guess that leads to a proof and not to another guess
_SECOND_CHOICE_WEIGHT = 0.2  # a position with two good guesses is better than with one


def best_guess(knowledge: Knowledge, counted: Count) -> int:
    """The index of the cell to open, when none is proven safe."""
    guesser = _Guesser(knowledge, counted)
    if counted.layouts <= _ENDGAME_LAYOUTS:
        with suppress(OverBudget):
            return winning_guess(
                guesser.shape,
                guesser.clues,
                guesser.undecided,
                guesser.mines,
                Budget(_ENDGAME_STEPS),
            )
    toss = guesser.unavoidable_toss()
    return guesser.look_ahead() if toss is None else toss


def _without(clues: Clues, cells: int, are_mines: bool) -> Clues:
    return {
        clue & ~cells: need - (clue & cells).bit_count() * are_mines
        for clue, need in clues.items()
        if clue & ~cells
    }


class _Guesser:
    def __init__(self, knowledge: Knowledge, counted: Count) -> None:
        certain = sum(cells for cells, risk in counted.odds if risk == 1)
        self.shape = knowledge.position.shape
        self.clues = _without(knowledge.clues(), certain, are_mines=True)
        self.undecided = knowledge.undecided ^ certain
        self.mines = knowledge.mines_left - certain.bit_count()
        self._counted = counted
        self._mined = knowledge.mines | certain
        self._budget = Budget(_LOOKAHEAD_STEPS)
        self._memo: Memo = {}

    def unavoidable_toss(self) -> int | None:
        """One of two cells that hold at most one mine, and that nothing can ever tell apart.

        The toss will have to be made anyway, and made now its number helps with the rest.
        """
        around = self.shape.around
        for cells, need in self.clues.items():
            if need == 1:
                for first, second in combinations(indices(cells), 2):
                    witnesses = (around[first] ^ around[second]) & ~(1 << first | 1 << second)
                    if not witnesses & ~self._mined:
                        return first
        return None

    def look_ahead(self) -> int:
        candidates = self._candidates()
        choice, best = candidates[0][1], 0.0
        with suppress(OverBudget):
            for risk, cell in candidates:
                if (1 - risk) * (1 + _PROGRESS_BONUS) <= best:
                    break
                score = self._score(cell, 1 - risk, best)
                if score > best:
                    choice, best = cell, score
        return choice

    def _candidates(self) -> list[tuple[float, int]]:
        around = self.shape.around
        untouched = self.undecided
        for cells in self.clues:
            untouched &= ~cells
        candidates = []
        for cells, risk in self._counted.odds:
            members = indices(cells & self.undecided)
            if cells & untouched:
                members = self._promising(members, untouched)
            # A cell with no undecided neighbour can tell nothing.
            candidates += [(risk, cell) for cell in members if around[cell] & self.undecided]
        if not candidates:
            risk, cells = min((risk, cells) for cells, risk in self._counted.odds)
            return [(risk, indices(cells)[0])]
        candidates.sort()
        floor = (1 - candidates[0][0]) * _NEARLY_AS_SAFE
        return [(risk, cell) for risk, cell in candidates if 1 - risk >= floor]

    def _promising(self, cells: list[int], untouched: int) -> list[int]:
        """Untouched cells are equally risky; those with few unknowns around them tell the most."""
        around = self.shape.around
        cells.sort(key=lambda cell: (around[cell] & untouched).bit_count())
        chosen, lone_sizes = [], set()
        for cell in cells:
            near = around[cell] & self.undecided
            if not near & ~untouched:  # away from the frontier, one of each size stands for all
                if near.bit_count() in lone_sizes:
                    continue
                lone_sizes.add(near.bit_count())
            chosen.append(cell)
        return chosen[:_UNTOUCHED_CANDIDATES]

    def _score(self, cell: int, safety: float, to_beat: float) -> float:
        """The chance of surviving this guess and the next, with a bonus for progress."""
        clues = _without(self.clues, 1 << cell, are_mines=False)
        undecided = self.undecided ^ 1 << cell
        near = self.shape.around[cell] & undecided
        if not near:
            return 0
        survival = progress = 0.0
        unseen = safety
        for value in [clues[near]] if near in clues else range(near.bit_count() + 1):
            self._budget.spend(_STEPS_TO_JOIN * len(clues))
            after = count({**clues, near: value}, undecided, self.mines, self._budget, self._memo)
            if not after.layouts:
                continue
            chance = after.layouts / self._counted.layouts
            risks = sorted(risk for _, risk in after.odds)
            if chance > safety - 1e-12 and risks[0] > 0:
                return 1e-9 * safety  # it can show only one number, so it tells nothing
            if risks[0] == 0 or risks[0] == 1:
                survival += chance
                progress += chance
            else:
                second = risks[min(1, len(risks) - 1)]
                survival += chance * (1 - risks[0] - _SECOND_CHOICE_WEIGHT * (second - risks[0]))
            unseen -= chance
            hope = (survival + unseen) * (1 + _PROGRESS_BONUS * (progress + unseen))
            if hope <= to_beat:
                return 0
            if unseen < 1e-9:
                break
        return survival * (1 + _PROGRESS_BONUS * progress)
