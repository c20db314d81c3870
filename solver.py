"""Proofs, odds and the safest cell, from the public position alone."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from math import prod

from engines.deduction.clues import Knowledge, indices
from engines.deduction.counting import Count, count
from engines.deduction.estimate import estimate
from engines.deduction.frontier import Budget, OverBudget
from engines.deduction.guessing import best_guess
from engines.deduction.proof import Proof, Prover
from engines.position import DIGITS, Cell, Position, PositionError

__all__ = [
    "Analysis",
    "Cell",
    "Level",
    "Position",
    "PositionError",
    "Proof",
    "Prover",
    "analyse",
    "dullest_cell",
    "flag_assists",
    "mine_odds",
    "proven_safe",
    "safest_cell",
    "sharp_cells",
]

WORK_BUDGET = 900_000  # steps of exact counting; past it the odds are estimated


class Level(StrEnum):
    """The simplest reasoning that proves some cell safe."""

    SINGLE = "single"
    SUBSET = "subset"
    ENUMERATION = "enumeration"
    GUESS = "guess"


@dataclass(frozen=True, slots=True)
class Analysis:
    position: Position
    odds: tuple[float, ...]  # in reading order; 0 or 1 only where that is proven
    safe: tuple[Cell, ...]
    level: Level
    exact: bool

    def risk(self, cell: Cell) -> float:
        return self.odds[cell.row * self.position.cols + cell.col]


def mine_odds(position: Position) -> list[list[float]]:
    """Rows of mine probabilities: 0 for an open cell, 1 for a spent or warned one."""
    knowledge = Knowledge(position)
    odds = _spread(knowledge, _count(knowledge)[0])
    return [odds[at : at + position.cols] for at in range(0, len(odds), position.cols)]


@lru_cache(maxsize=4)  # a turn asks about one position several times
def analyse(position: Position) -> Analysis:
    knowledge = Knowledge(position)
    level = _prove(knowledge)
    counted, exact = _count(knowledge)
    safe = knowledge.safe | sum(cells for cells, risk in counted.odds if risk == 0)
    cells = position.shape.cells
    return Analysis(
        position,
        tuple(_spread(knowledge, counted)),
        tuple([cells[index] for index in indices(safe)]),
        level or (Level.ENUMERATION if safe else Level.GUESS),
        exact,
    )


def proven_safe(position: Position) -> list[Cell]:
    """Some safe cells, found with the least work. Empty only if none can be proven."""
    safe = Knowledge(position).safe
    cells = position.shape.cells
    return [cells[index] for index in indices(safe)] or list(analyse(position).safe)


def safest_cell(position: Position) -> Cell | None:
    """A proven cell, else the guess most likely to win. None if only mines are left."""
    analysis = analyse(position)
    if analysis.safe:
        return min(analysis.safe, key=lambda cell: _risk_around(analysis, cell))
    playable = [cell for cell in position.hidden() if analysis.risk(cell) < 1]
    if not playable or not analysis.exact:
        return min(playable, key=analysis.risk, default=None)
    knowledge = Knowledge(position)
    _prove(knowledge)
    return position.shape.cells[best_guess(knowledge, _count(knowledge)[0])]


def dullest_cell(position: Position) -> Cell | None:
    """The proven cell that is least likely to flood. With none proven, `safest_cell`."""
    analysis, shape = analyse(position), position.shape

    def chance_of_a_blank(cell: Cell) -> float:
        return prod(1 - analysis.odds[index] for index in shape.neighbours[shape.index[cell]])

    if not analysis.safe:
        return safest_cell(position)
    sharp = sharp_cells(position)  # of equally dull cells, these are left for people to find
    return min(analysis.safe, key=lambda cell: (chance_of_a_blank(cell), cell in sharp))


def sharp_cells(position: Position) -> frozenset[Cell]:
    """The cells that are proven safe, but not by the single-cell rule."""
    plain = {position.shape.cells[index] for index in indices(Knowledge(position).safe)}
    return frozenset(analyse(position).safe) - plain


def flag_assists(
    position: Position, flags: Mapping[str, Collection[Cell]], opened: Cell
) -> dict[str, frozenset[Cell]]:
    """The flaggers whose own flags complete a number beside `opened`, each with those flags.

    Known mines count toward the number. Whether the flags are right plays no part.
    """
    shape = position.shape
    assists: dict[str, frozenset[Cell]] = {}
    for number in shape.beside(opened):
        if position[number] in DIGITS:
            around = set(shape.beside(number))
            known = {cell for cell in around if position.known_mine(cell)}
            for flagger, flagged in flags.items():
                support = around.intersection(flagged)
                complete = len(support | known) == int(position[number])
                if support and complete and opened not in support:
                    assists.setdefault(flagger, frozenset(support))
    return assists


def _prove(knowledge: Knowledge) -> Level | None:
    if knowledge.safe:
        return Level.SINGLE
    knowledge.apply_subset_rule()
    return Level.SUBSET if knowledge.safe else None


def _count(knowledge: Knowledge) -> tuple[Count, bool]:
    """The odds of the undecided cells, and whether they are exact."""
    _check_total(knowledge)
    clues, undecided, mines = knowledge.clues(), knowledge.undecided, knowledge.mines_left
    try:
        counted = count(clues, undecided, mines, Budget(WORK_BUDGET), {})
    except OverBudget:
        knowledge.apply_subset_rule()
        _check_total(knowledge)
        odds = estimate(knowledge.clues(), knowledge.undecided, knowledge.mines_left)
        return Count(layouts=0, odds=odds), False  # an estimate counts no layouts
    if not counted.layouts:
        raise _no_layout(knowledge.position)
    return counted, True


def _check_total(knowledge: Knowledge) -> None:
    if not 0 <= knowledge.mines_left <= knowledge.undecided.bit_count():
        raise _no_layout(knowledge.position)


def _no_layout(position: Position) -> PositionError:
    return PositionError(
        f"impossible position: no layout of {position.mines} mines fits the numbers"
    )


def _spread(knowledge: Knowledge, counted: Count) -> list[float]:
    """Each cell's risk, in reading order."""
    odds = [0.0] * len(knowledge.position.symbols)
    for cells, risk in [*counted.odds, (knowledge.mines, 1.0)]:
        for index in indices(cells):
            odds[index] = risk
    return odds


def _risk_around(analysis: Analysis, cell: Cell) -> float:
    """The number that a cell is expected to show: the lower, the likelier a flood."""
    shape = analysis.position.shape
    return sum(analysis.odds[index] for index in shape.neighbours[shape.index[cell]])
