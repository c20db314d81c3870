"""Approximate odds by belief propagation, for frontiers too tangled to count."""

from contextlib import suppress
from fractions import Fraction

from engines.deduction.clues import Clues, indices
from engines.deduction.counting import Odds, split
from engines.deduction.frontier import Budget, Frontier, OverBudget

_ROUNDS = 40
_DOUBT = 0.001  # an estimate is never 0 or 1, which would read as a proof
_SMALL_FRONTIER_STEPS = 5_000


def estimate(clues: Clues, undecided: int, mines: int) -> Odds:
    """Each number tells its cells how much it favours a mine, until the opinions settle.

    `prior` stands in for the mine total: it is the odds of an untouched cell, and is adjusted each
    round so that the chances add up to `mines`.
    """
    if not undecided:
        return []
    numbers = [(indices(cells), need) for cells, need in clues.items()]
    opinions = [[1.0] * len(cells) for cells, _ in numbers]
    evidence = dict.fromkeys(indices(undecided), 1.0)
    prior = _bounded(mines / max(len(evidence) - mines, 1))
    for _ in range(_ROUNDS):
        for (cells, need), said in zip(numbers, opinions, strict=True):
            others = [prior * evidence[cell] / own for cell, own in zip(cells, said, strict=True)]
            for at, cell in enumerate(cells):
                ways = _ways(others[:at] + others[at + 1 :], need)
                # Halfway to the new opinion: undamped, loops of numbers oscillate.
                opinion = (said[at] * _bounded(ways[need - 1] / ways[need])) ** 0.5
                evidence[cell] *= opinion / said[at]
                said[at] = opinion
        for _ in range(3):
            expected = sum(prior * ratio / (1 + prior * ratio) for ratio in evidence.values())
            prior = _bounded(prior * mines / expected)

    odds: Odds = []
    for part, members in split(clues):
        with suppress(OverBudget):  # small frontiers are still counted, which keeps their proofs
            frontier = Frontier(members, Budget(_SMALL_FRONTIER_STEPS))
            if frontier.ways:
                mine, safe = Fraction(prior).as_integer_ratio()
                most = len(frontier.ways) - 1
                odds += frontier.odds([mine**m * safe ** (most - m) for m in range(most + 1)])
                undecided ^= part
    for cell in indices(undecided):
        ratio = prior * evidence[cell]
        odds.append((1 << cell, min(max(ratio / (1 + ratio), _DOUBT), 1 - _DOUBT)))
    return odds


def _ways(ratios: list[float], most: int) -> list[float]:
    """The weight of 0 to `most` mines among cells with these odds."""
    ways = [1.0] + [0.0] * most
    for ratio in ratios:
        for mines in range(most, 0, -1):
            ways[mines] += ways[mines - 1] * ratio
    return ways


def _bounded(ratio: float) -> float:
    return min(max(ratio, 1e-4), 1e4)
