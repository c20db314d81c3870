"""The notation in which every rule says where it applies.

A pattern is a row of steps, one a token. The step in brackets is the token being judged:

    not filler* [cell] is? mine|flag+sign-negated

`a|b` has either kind, `a+b` both, and `a-b` the first without the second. `|` binds tightest, so
the last step above is a mine or a flag, which is a sign, and is not negated. After a step, `?`
makes it optional, `{2}` allows up to two, and `*` up to `REACH`. That bound keeps reading linear.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from engines.grammar.kinds import Kind, Sense

REACH = 10
Outcome = TypeVar("Outcome")

_STEP = re.compile(r"(?P<kinds>[a-z_|+-]+)(?:(?P<repeat>[?*])|\{(?P<most>\d)\})?")
_TERM = re.compile(r"([+-]?)([a-z_|]+)")
# Any reply may have these, so they say nothing of whether a rule is worth trying.
_EVERYWHERE = {Kind.CELL, Kind.WORD, Kind.EDGE, Kind.END, Kind.STOP, Kind.FIRST}
_EVERYWHERE |= {kind for kind in Kind if kind.startswith("after_")}


class Rule(NamedTuple, Generic[Outcome]):
    name: str
    outcome: Outcome
    pattern: str
    example: str  # a reply that is read differently without this rule


class _Step(NamedTuple):
    needs: tuple[Sense, ...]  # a kind from each
    bars: Sense
    least: int
    most: int

    def takes(self, sense: Sense) -> bool:
        for kinds in self.needs:
            if kinds.isdisjoint(sense):
                return False
        return self.bars.isdisjoint(sense)


class Notation(NamedTuple):
    """The kinds that patterns may name, and names for groups of them."""

    kinds: Collection[str]
    groups: Mapping[str, str]

    def step(self, written: str) -> _Step:
        if not (match := _STEP.fullmatch(written)):
            raise ValueError(f"{written!r} is not a step of a pattern")
        terms = [(sign, self.any_of(names)) for sign, names in _TERM.findall(match["kinds"])]
        most = REACH if match["repeat"] == "*" else int(match["most"] or 1)
        return _Step(
            needs=tuple(kinds for sign, kinds in terms if sign != "-"),
            bars=frozenset(kind for sign, kinds in terms if sign == "-" for kind in kinds),
            least=0 if match["repeat"] or match["most"] else 1,
            most=most,
        )

    def any_of(self, names: str) -> Sense:
        kinds = {kind for name in names.split("|") for kind in self.groups.get(name, name).split()}
        if unknown := kinds.difference(self.kinds):
            raise ValueError(f"no word has the kind {min(unknown)!r}")
        return frozenset(kinds)


class _Pattern:
    def __init__(self, written: str, notation: Notation) -> None:
        before, focus, after = (
            [notation.step(step) for step in part.split()] for part in re.split(r"[][]", written)
        )
        self.focus = focus[0]
        self._before = list(reversed(before))  # matched outwards from the focus
        self._after = after
        needs = [kinds for step in (*focus, *before, *after) if step.least for kinds in step.needs]
        self._telling = sorted((kinds for kinds in needs if kinds.isdisjoint(_EVERYWHERE)), key=len)

    def could_fit(self, present: Sense) -> bool:
        """Whether a reply with these kinds has all that the pattern needs, in any order."""
        return not any(map(present.isdisjoint, self._telling))

    def fits(self, senses: Sequence[Sense], at: int) -> bool:
        return (
            self.focus.takes(senses[at])
            and _fits(self._before, 0, senses, at - 1, -1)
            and _fits(self._after, 0, senses, at + 1, 1)
        )


def _fits(steps: list[_Step], done: int, senses: Sequence[Sense], at: int, way: int) -> bool:
    """Whether the steps after the first `done` fit the tokens from `at`, walking one way."""
    if done == len(steps):
        return True
    step = steps[done]
    if not step.least and _fits(steps, done + 1, senses, at, way):
        return True
    for place in range(at, at + way * step.most, way):
        if not (0 <= place < len(senses) and step.takes(senses[place])):
            return False
        if _fits(steps, done + 1, senses, place + way, way):
            return True
    return False


class Table(Generic[Outcome]):
    """Rules in order: the first that fits a token decides it."""

    def __init__(self, notation: Notation, rules: Iterable[Rule[Outcome]]) -> None:
        self.rows = [(rule, _Pattern(rule.pattern, notation)) for rule in rules]

    def over(self, senses: Sequence[Sense]) -> Search[Outcome]:
        present = frozenset().union(*senses)
        rows = [(rule, pattern) for rule, pattern in self.rows if pattern.could_fit(present)]
        return Search(senses, rows)


class Search(Generic[Outcome]):
    """The rules of a table that might apply somewhere in one reply."""

    def __init__(self, senses: Sequence[Sense], rows: list[tuple[Rule[Outcome], _Pattern]]) -> None:
        self._senses, self._rows = senses, rows
        self._foci = {kind for _, pattern in rows for kind in pattern.focus.needs[0]}

    def rule_at(self, at: int) -> Rule[Outcome] | None:
        sense = self._senses[at]
        if not self._foci.isdisjoint(sense):
            for rule, pattern in self._rows:
                if pattern.fits(self._senses, at):
                    return rule
        return None

    def outcome_at(self, at: int) -> Outcome | None:
        rule = self.rule_at(at)
        return rule.outcome if rule else None
