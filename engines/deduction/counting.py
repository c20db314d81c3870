"""Exact odds: join the frontiers and the untouched cells under the board's mine total."""

from math import comb, prod
from typing import NamedTuple

from engines.deduction.clues import Clues
from engines.deduction.frontier import Budget, Clue, Frontier

Odds = list[tuple[int, float]]  # cells, and each one's chance of a mine
Memo = dict[tuple[Clue, ...], Frontier]


class Count(NamedTuple):
    layouts: int  # 0 if the clues and the mine total contradict
    odds: Odds


def split(clues: Clues) -> list[tuple[int, list[Clue]]]:
    """Connected frontiers, each as its cells and its clues."""
    parts: list[tuple[int, list[Clue]]] = []
    covered = 0
    for clue in clues.items():
        cells, members = clue[0], [clue]
        if cells & covered:
            apart = []
            for part in parts:
                if part[0] & cells:
                    cells |= part[0]
                    members = part[1] + members
                else:
                    apart.append(part)
            parts = apart
        parts.append((cells, members))
        covered |= cells
    return parts


def count(clues: Clues, undecided: int, mines: int, budget: Budget, memo: Memo) -> Count:
    """`memo` lets positions that differ in one frontier share the counting of the others."""
    untouched = undecided
    frontiers = []
    for cells, members in split(clues):
        key = tuple(members)
        if key not in memo:
            memo[key] = Frontier(members, budget)
        frontier = memo[key]
        if not frontier.ways:
            return Count(0, [])
        frontiers.append(frontier)
        untouched ^= cells
        mines -= frontier.fewest

    # From here `mines` are those beyond each frontier's fewest. before[i][m]: the ways for the
    # frontiers before the i-th to take m of them.
    flexible = [frontier for frontier in frontiers if len(frontier.ways) > 1]
    before = [[1]]
    for frontier in flexible:
        before.append(_convolve(before[-1], frontier.ways))
    free = untouched.bit_count()
    # rest[m]: the ways to finish the board once m are taken.
    rest = [comb(free, mines - m) if m <= mines else 0 for m in range(len(before[-1]))]
    weighed = [ways * finishes for ways, finishes in zip(before[-1], rest, strict=True)]
    total = sum(weighed)
    if not total:
        return Count(0, [])

    odds: Odds = []
    if free:
        left_over = sum(ways * (mines - m) for m, ways in enumerate(weighed))
        odds.append((untouched, left_over / (total * free)))
    for frontier, earlier in zip(reversed(flexible), reversed(before[:-1]), strict=True):
        odds += frontier.odds(_slide(earlier, rest))
        rest = _slide(frontier.ways, rest)
    rigid = [frontier for frontier in frontiers if len(frontier.ways) == 1]
    for frontier in rigid:
        odds += frontier.odds([1])
    return Count(total * prod(frontier.ways[0] for frontier in rigid), odds)


def _convolve(first: list[int], second: list[int]) -> list[int]:
    product = [0] * (len(first) + len(second) - 1)
    for i, a in enumerate(first):
        for j, b in enumerate(second, i):
            product[j] += a * b
    return product


def _slide(ways: list[int], rest: list[int]) -> list[int]:
    """For each number of mines already taken, the ways to fill `ways` and then `rest`."""
    return [sum(map(int.__mul__, ways, rest[taken:])) for taken in range(len(rest) - len(ways) + 1)]
