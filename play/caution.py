"""Keep one account from ending every board. It sees the public position, and never the layout."""

from collections.abc import Sequence
from typing import NamedTuple

import solver
from engines.position import Cell, Position

SOUND_RISK = 0.05  # a call with no more needless risk than this is sound
RUNS = (20, 100, 500)  # the sound calls that end each caution in turn; the last repeats
LONGEST_DAYS = 30  # a caution ends after this long, whatever the player has done
FORGIVEN_AFTER_SECONDS = 90 * 86_400  # a caution this long after the last counts as a first

_DECIMALS_KEPT = 2


class Limit(NamedTuple):
    """Bounds a running total of needless risk. A gamble adds to it, and a sound call eases it."""

    most: float
    eased_by: float

    def after(self, total: float, needless: float) -> float:
        """The total after one more call. It never falls below zero."""
        total += -self.eased_by if is_sound(needless) else needless
        return round(total, _DECIMALS_KEPT) if total > 0 else 0.0


# A saboteur errs in a burst or steadily, and a clumsy player does neither. One limit that was quick
# to stop both would caution a clumsy player every few days. docs/pacing.md has the measurements.
BURST = Limit(most=2.9, eased_by=0.5)
HABIT = Limit(most=6.0, eased_by=0.15)
_LIMITS = (BURST, HABIT)
_CLEAN_SLATE = (0.0, 0.0)


class Conduct(NamedTuple):
    """One player's record of calls, across boards. It is stored as a list: append fields only."""

    calls: int = 0
    sound_calls: int = 0
    totals: Sequence[float] = _CLEAN_SLATE  # of needless risk, one for each limit
    cautions: int = 0  # since the last time that they were forgiven
    cautioned_at: float = 0  # when the latest began; in an older record, their last call under it
    run_left: int = 0  # sound calls still to make

    @property
    def cautioned(self) -> bool:
        """Whether they were cautioned after their latest call. It may have run out since."""
        return self.run_left > 0

    @property
    def caution_ends_at(self) -> float:
        """When their latest caution runs out, unless sound calls end it sooner."""
        return self.cautioned_at + LONGEST_DAYS * 86_400

    def is_cautioned(self, now: float) -> bool:
        return self.cautioned and now < self.caution_ends_at


class Risks:
    """The needless risk of each call in one position."""

    def __init__(self, position: Position) -> None:
        self._analysis = analysis = solver.analyse(position)
        self._lowest = 0 if analysis.safe else min(map(analysis.risk, position.hidden()))

    def risk(self, cell: Cell) -> float:
        return self._analysis.risk(cell)

    def needless(self, cell: Cell) -> float:
        """The cell's mine risk, less the lowest on offer."""
        return round(self.risk(cell) - self._lowest, _DECIMALS_KEPT)


def is_sound(needless: float) -> bool:
    return needless <= SOUND_RISK


def scored(conduct: Conduct, needless: float, now: float, *, cautioning: bool) -> Conduct:
    """The record after one more call. Unless `cautioning`, the call is only counted."""
    calls, sound_calls, totals, cautions, cautioned_at, run_left = conduct
    sound = int(is_sound(needless))
    calls, sound_calls = calls + 1, sound_calls + sound
    if not cautioning:
        return conduct._replace(calls=calls, sound_calls=sound_calls)
    if conduct.is_cautioned(now):  # a gamble is held back, and not counted against them too
        return Conduct(calls, sound_calls, _CLEAN_SLATE, cautions, cautioned_at, run_left - sound)

    if conduct.cautioned:  # it has run out
        totals = _CLEAN_SLATE
    totals = [limit.after(total, needless) for limit, total in zip(_LIMITS, totals, strict=False)]
    if all(total <= limit.most for limit, total in zip(_LIMITS, totals, strict=False)):
        return Conduct(calls, sound_calls, totals, cautions, cautioned_at)
    cautions = 1 if now - cautioned_at > FORGIVEN_AFTER_SECONDS else cautions + 1
    run = RUNS[min(cautions, len(RUNS)) - 1]
    return Conduct(calls, sound_calls, _CLEAN_SLATE, cautions, now, run)
