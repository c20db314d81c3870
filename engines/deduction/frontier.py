"""Count the ways to fill one connected frontier, without listing them.

Cells that touch the same numbers form a group. A sweep takes the groups one by one; its state is
how many mines each number has so far, packed five bits a number. Partial layouts in the same
state have the same futures, so they are counted together.

A count split by mines used is a polynomial, packed into one int with `width` bits a coefficient:
using k more mines is a shift, and joining two halves of the sweep is a product.
"""

from collections.abc import Sequence
from math import comb

Clue = tuple[int, int]  # cells, and how many of them are mines

_TOO_SMALL_TO_PLAN = 13  # clues; below this, choosing an order costs more than a poor one
_FIELD = 5
_CARRY = 16  # a field's top bit: adding an offset carries into it when a bound is crossed
_CHOOSE = [[comb(size, k) for k in range(size + 1)] for size in range(9)]


class OverBudget(Exception):
    """The work allowed has been spent."""


class Budget:
    """Work is counted in steps, not seconds, so that the result depends on the position alone."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OverBudget


class Frontier:
    """`ways[m]` layouts use `fewest + m` mines; `ways` is empty if the clues contradict."""

    __slots__ = ("_mines_in", "_width", "fewest", "groups", "ways")

    def __init__(self, clues: Sequence[Clue], budget: Budget) -> None:
        groups = _sweep_order(_group(clues), len(clues))
        self.groups = [cells for cells, _ in groups]
        self._width = width = sum(self.groups).bit_count() + 4
        layers = _reachable(groups, clues, budget)

        # Backward: for each state, the ways to finish. States with none drop out here.
        ahead = dict.fromkeys(layers[-1][2], 1)
        live_layers = []
        for states, choose, _ in reversed(layers):
            finishes: dict[int, int] = {}
            live = []
            for state, mines, after in states:
                if after in ahead:
                    ways = choose[mines] * ahead[after] << mines * width
                    finishes[state] = finishes.get(state, 0) + ways
                    live.append((state, mines, after, ways))
            live_layers.append((live, choose))
            ahead = finishes

        total = ahead.get(0, 0)
        self.fewest = ((total & -total).bit_length() - 1) // width if total else 0
        self.ways = self._unpack(total)

        # Forward: the ways to start, joined with the ways to finish, weigh each group's mines.
        behind = {0: 1}
        self._mines_in = []
        for live, choose in reversed(live_layers):
            starts: dict[int, int] = {}
            weighed = 0
            for state, mines, after, ways in live:
                start = behind[state]
                if mines:
                    weighed += start * ways * mines
                    start = choose[mines] * start << mines * width
                starts[after] = starts.get(after, 0) + start
            self._mines_in.append(weighed)
            behind = starts

    def _unpack(self, packed: int) -> list[int]:
        width = self._width
        packed >>= self.fewest * width
        digit = (1 << width) - 1
        return [packed >> at & digit for at in range(0, packed.bit_length(), width)]

    def odds(self, weights: Sequence[int]) -> list[tuple[int, float]]:
        """Each group with its cells' chance of a mine, given a weight for each of `ways`."""
        width = self._width
        digit = (1 << width) - 1
        terms = [((self.fewest + m) * width, weight) for m, weight in enumerate(weights)]
        total = sum(ways * weight for ways, weight in zip(self.ways, weights, strict=True))
        odds = []
        for cells, packed in zip(self.groups, self._mines_in, strict=True):
            mines = 0
            for at, weight in terms:
                mines += (packed >> at & digit) * weight
            odds.append((cells, mines / (total * cells.bit_count())))
        return odds


Group = tuple[int, tuple[int, ...]]  # cells, and the clues that they all touch
Layer = tuple[list[tuple[int, int, int]], list[int], set[int]]


def _group(clues: Sequence[Clue]) -> list[Group]:
    groups: list[Group] = []
    for number, (cells, _) in enumerate(clues):
        for at in range(len(groups) - 1, -1, -1):
            group, touching = groups[at]
            if shared := group & cells:
                groups[at] = (shared, (*touching, number))
                if shared != group:
                    groups.append((group ^ shared, touching))
                cells ^= shared
                if not cells:
                    break
        if cells:
            groups.append((cells, (number,)))
    return groups


def _sweep_order(groups: list[Group], clue_count: int) -> list[Group]:
    """Keep few numbers half-counted at once: always finish the one that starts the fewest."""
    if clue_count < _TOO_SMALL_TO_PLAN:
        return sorted(groups, key=lambda group: group[1])
    members: list[list[Group]] = [[] for _ in range(clue_count)]
    linked = [0] * clue_count
    for group in groups:
        touching = sum(1 << number for number in group[1])
        for number in group[1]:
            members[number].append(group)
            linked[number] |= touching
    order: dict[int, Group] = {}
    waiting = [min(range(clue_count), key=lambda number: linked[number].bit_count())]
    unstarted = ~(1 << waiting[0])
    while waiting:
        number = min(waiting, key=lambda n: (linked[n] & unstarted).bit_count())
        waiting.remove(number)
        for group in sorted(members[number], key=lambda g: sum(unstarted >> n & 1 for n in g[1])):
            order.setdefault(group[0], group)
            for other in group[1]:
                if unstarted >> other & 1:
                    unstarted ^= 1 << other
                    waiting.append(other)
    return list(order.values())


def _reachable(groups: list[Group], clues: Sequence[Clue], budget: Budget) -> list[Layer]:
    """For each group, every (state, mines in the group, next state) that breaks no number."""
    room = [cells.bit_count() for cells, _ in clues]
    layers = []
    states = {0}
    for cells, touching in groups:
        size = cells.bit_count()
        unit = too_many = enough = 0
        for number in touching:
            need, at = clues[number][1], number * _FIELD
            room[number] -= size
            unit |= 1 << at
            too_many |= _CARRY - 1 - need << at
            if need > room[number]:
                enough |= _CARRY - need + room[number] << at
            else:
                enough |= _CARRY << at
        carries = unit * _CARRY
        budget.spend(len(states) * (size + 1))
        moves = []
        reached = set()
        for state in states:
            after = state
            for mines in range(size + 1):
                if after + too_many & carries:
                    break
                if after + enough & carries == carries:
                    moves.append((state, mines, after))
                    reached.add(after)
                after += unit
        layers.append((moves, _CHOOSE[size], reached))
        states = reached
    return layers
