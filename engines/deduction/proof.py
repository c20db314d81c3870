"""Find a short proof that one cell is safe or a mine, in steps that a person can follow.

It tries the numbers one and two at a time, and then supposing the opposite. Failing those, it names
the fewest numbers that leave no other layout.
"""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import permutations
from typing import NamedTuple

from engines.deduction.needed_numbers import Counting
from engines.position import DIGITS, HIDDEN, MINE, Cell, Position

_MOST_STEPS = 12  # a longer chain would not fit in alt text

Cells = tuple[Cell, ...]


class Kind(Enum):
    WARNED = auto()  # a warning has shown on the cell
    FULL = auto()  # `number` has all its mines, at `known`
    NO_ROOM = auto()  # `number` has only as many cells left as mines, since `known` are safe
    PAIR_SAFE = auto()  # `other` must put in `shared` all that `number` needs beside `known`
    PAIR_MINE = auto()  # `other`, with its mines at `known`, leaves too little room in `shared`
    SUPPOSE = auto()  # the opposite of what is to be proven
    TOO_MANY = auto()  # `number` would touch the mines at `known`
    TOO_FEW = auto()  # `number` would lack room, since `known` would be safe
    LAYOUTS = auto()  # no other layout fits the numbers at `known`
    LAYOUTS_AND_TOTAL = auto()
    ADDS_UP = auto()  # the numbers at `known` account for every mine, or every safe cell


_SEARCHES = (Kind.LAYOUTS, Kind.LAYOUTS_AND_TOTAL, Kind.ADDS_UP)
_EFFORT = {Kind.WARNED: 1, Kind.PAIR_SAFE: 4, Kind.PAIR_MINE: 4}  # for a reader
_USUAL_EFFORT = 2


class Step(NamedTuple):
    kind: Kind
    number: Cell | None = None
    known: Cells = ()
    other: Cell | None = None
    shared: Cells = ()  # the cells that touch both numbers
    outside: Cells = ()  # where else the needier number's mines can be
    supposed: bool = False  # it holds only under the supposition
    proves: Cells = ()  # as far as the proof needs them


class Proof(NamedTuple):
    cell: Cell
    is_mine: bool
    steps: tuple[Step, ...]
    mines: frozenset[Cell]  # the other hidden cells that it shows to be mines

    @property
    def is_direct(self) -> bool:
        """Whether its last step is a reason by itself, with no supposing and no search."""
        return not any(step.supposed or step.kind in _SEARCHES for step in self.steps)

    @property
    def numbers(self) -> list[Cell]:
        """The numbers that it uses, in the order met."""
        used: list[Cell | None] = []
        for step in self.steps:
            used += step.known if step.kind in _SEARCHES else (step.other, step.number)
        return list(dict.fromkeys(filter(None, used)))


class _Fact(NamedTuple):
    is_mine: bool
    step: Step | None  # None for a spent mine, which anybody can see
    needs: Cells = ()
    all_steps: frozenset[Step] = frozenset()

    @property
    def effort(self) -> int:
        return sum(_EFFORT.get(step.kind, _USUAL_EFFORT) for step in self.all_steps)


_Facts = dict[Cell, _Fact]


class Prover:
    """Proves cells of one position. No proof says that one of the `unsaid` cells is safe."""

    def __init__(self, position: Position, unsaid: frozenset[Cell] = frozenset()) -> None:
        self._position, self._unsaid = position, unsaid
        shape = position.shape
        self._around: dict[Cell, frozenset[Cell]] = {}  # the cells of each number that are not open
        for number in (cell for cell in shape.cells if position[cell] in DIGITS):
            cells = frozenset(near for near in shape.beside(number) if position[near] not in DIGITS)
            if any(position[cell] == HIDDEN for cell in cells):
                self._around[number] = cells
        self._pairs = [
            (one, other)
            for one, other in permutations(self._around, 2)
            if len(self._around[one] & self._around[other]) > 1
        ]
        self._facts = {cell: _Fact(True, None) for cell in shape.cells if position[cell] == MINE}
        for cell in sorted(position.warned - self._facts.keys()):
            step = Step(Kind.WARNED, known=(cell,))
            self._facts[cell] = _Fact(True, step, (), frozenset({step}))

    def directly(self, cell: Cell) -> Proof | None:
        """A proof from one or two numbers at a time, if there is one."""
        facts = self._facts
        while cell not in facts:
            if not self._learn(facts, [*self._singles(facts), *self._doubles(facts)], goal=cell):
                return None
        return self._written_out(cell, facts[cell].is_mine, facts[cell], facts)

    def proof(self, cell: Cell, is_mine: bool) -> Proof:
        """The plainest proof of a verdict that the solver has reached."""
        proof = self.directly(cell) or self._by_supposing(cell, is_mine)
        if proof and len(proof.steps) <= _MOST_STEPS:
            return proof
        needed = Counting(self._position, self._around).needed(cell, is_mine)
        kind = Kind.LAYOUTS_AND_TOTAL if needed.uses_total else Kind.LAYOUTS
        steps = [Step(Kind.WARNED, known=(mine,), proves=(mine,)) for mine in needed.warned]
        steps.append(
            Step(Kind.ADDS_UP if needed.adds_up else kind, None, needed.numbers, proves=(cell,))
        )
        return Proof(cell, is_mine, tuple(steps), frozenset(needed.warned))

    def _by_supposing(self, cell: Cell, is_mine: bool) -> Proof | None:
        supposition = Step(Kind.SUPPOSE, supposed=True)
        facts = {**self._facts, cell: _Fact(not is_mine, supposition, (), frozenset({supposition}))}
        while not (clashes := list(self._clashes(facts))):
            if not self._learn(facts, list(self._singles(facts)), goal=cell):
                return None
        return self._written_out(cell, is_mine, min(clashes, key=lambda fact: fact.effort), facts)

    def _learn(self, facts: _Facts, found: list[tuple[Cell, _Fact]], goal: Cell) -> bool:
        """Add the findings that take the least effort. False if there are none to add."""
        new = [
            (cell, fact)
            for cell, fact in found
            if fact.is_mine or _is_supposed(fact) or cell == goal or cell not in self._unsaid
        ]
        least = min((fact.effort for _, fact in new), default=0)
        for cell, fact in new:
            if fact.effort == least:
                facts.setdefault(cell, fact)
        return bool(new)

    def _singles(self, facts: _Facts) -> Iterator[tuple[Cell, _Fact]]:
        for number, cells in self._around.items():
            mines, safe, undecided = _sorted_out(cells, facts)
            if len(mines) == self._value(number):
                yield from _concluded(
                    undecided, False, Step(Kind.FULL, number, mines), mines, facts
                )
            elif len(cells) - len(safe) == self._value(number):
                step = Step(Kind.NO_ROOM, number, safe, outside=tuple(sorted(cells - set(safe))))
                yield from _concluded(undecided, True, step, safe, facts)

    def _doubles(self, facts: _Facts) -> Iterator[tuple[Cell, _Fact]]:
        """Where one number needs in their shared cells all the mines that the other allows."""
        for needy, tight in self._pairs:
            mines, _, spared = _sorted_out(self._around[tight] - self._around[needy], facts)
            outside = self._around[needy] - self._around[tight]
            _, safe, forced = _sorted_out(outside, facts)
            room = tuple(sorted(outside.difference(safe)))
            in_shared = self._value(needy) - len(room)
            if (spared or forced) and in_shared == self._value(tight) - len(mines) > 0:
                shared = tuple(sorted(self._around[needy] & self._around[tight]))
                step = Step(Kind.PAIR_SAFE, tight, mines, needy, shared, room)
                yield from _concluded(spared, False, step, mines + safe, facts)
                step = Step(Kind.PAIR_MINE, needy, mines, tight, shared, room)
                yield from _concluded(forced, True, step, mines + safe, facts)

    def _clashes(self, facts: _Facts) -> Iterator[_Fact]:
        for number, cells in self._around.items():
            mines, safe, _ = _sorted_out(cells, facts)
            if len(mines) > self._value(number):
                yield _fact(False, Step(Kind.TOO_MANY, number, mines), mines, facts)
            elif len(cells) - len(safe) < self._value(number):
                yield _fact(False, Step(Kind.TOO_FEW, number, safe), safe, facts)

    def _value(self, number: Cell) -> int:
        return int(self._position[number])

    def _written_out(self, cell: Cell, is_mine: bool, last: _Fact, facts: _Facts) -> Proof:
        """The steps behind a fact, each after those that it needs, and the supposed ones last."""
        proven: dict[Step, set[Cell]] = {}
        mines, visited = set(), set()

        def visit(fact: _Fact) -> None:
            for needed in fact.needs:
                earlier = facts[needed]
                if earlier.step and needed not in visited:
                    visited.add(needed)
                    visit(earlier)
                    proven.setdefault(earlier.step, set()).add(needed)
                    if earlier.is_mine and not earlier.step.supposed:
                        mines.add(needed)

        visit(last)
        if last.step:
            proven.setdefault(last.step, set()).add(cell)
        steps = [step._replace(proves=tuple(sorted(cells))) for step, cells in proven.items()]
        steps.sort(key=lambda step: step.supposed)
        return Proof(cell, is_mine, tuple(steps), frozenset(mines))


def _sorted_out(cells: Iterable[Cell], facts: _Facts) -> tuple[Cells, Cells, Cells]:
    """The mines, the safe cells and the undecided among these."""
    mines, safe, undecided = [], [], []
    for cell in sorted(cells):
        if cell not in facts:
            undecided.append(cell)
        elif facts[cell].is_mine:
            mines.append(cell)
        else:
            safe.append(cell)
    return tuple(mines), tuple(safe), tuple(undecided)


def _is_supposed(fact: _Fact) -> bool:
    return bool(fact.step and fact.step.supposed)


def _fact(is_mine: bool, step: Step, needs: Cells, facts: _Facts) -> _Fact:
    step = step._replace(supposed=any(_is_supposed(facts[cell]) for cell in needs))
    all_steps = frozenset({step}).union(*(facts[cell].all_steps for cell in needs))
    return _Fact(is_mine, step, needs, all_steps)


def _concluded(
    cells: Cells, are_mines: bool, step: Step, needs: Cells, facts: _Facts
) -> list[tuple[Cell, _Fact]]:
    fact = _fact(are_mines, step, needs, facts) if cells else None
    return [(cell, fact) for cell in cells if fact]
