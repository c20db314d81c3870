"""Keep one account from ending every board. It sees the public position, and never the layout."""

from __future__ import annotations

from typing import NamedTuple

import solver
from position import Cell, Position

RECENT_CALLS = 20
MOST_NEEDLESS_RISK = 2.5  # added up over the recent calls
SOUND_RISK = 0.05  # a call with no more needless risk than this is sound
RUNS = (20, 80, 320)  # the sound calls that end a first, a second and any later caution
FORGIVEN_AFTER_SECONDS = 90 * 86_400

_DECIMALS_KEPT = 2


class Conduct(NamedTuple):
    """One player's record of calls, across boards. It is stored as a list: append fields only."""

    calls: int = 0
    sound_calls: int = 0
    recent: tuple[float, ...] = ()  # the needless risk of each recent call
    cautions: int = 0  # since the last time that they were forgiven
    cautioned_at: float = 0
    run_left: int = 0  # sound calls still to make

    @property
    def cautioned(self) -> bool:
        return self.run_left > 0


class Risks:
    """The needless risk of each call in one position."""

    def __init__(self, position: Position) -> None:
        self._analysis = analysis = solver.analyse(position)
        self._lowest = 0 if analysis.safe else min(map(analysis.risk, position.hidden()))

    def needless(self, cell: Cell) -> float:
        """The cell's mine risk, less the lowest on offer."""
        return round(self._analysis.risk(cell) - self._lowest, _DECIMALS_KEPT)


def is_sound(needless: float) -> bool:
    return needless <= SOUND_RISK


def scored(conduct: Conduct, needless: float, now: float, *, cautioning: bool) -> Conduct:
    """The record after one more call. Unless `cautioning`, the call is only counted."""
    calls, sound_calls, recent, cautions, cautioned_at, run_left = conduct
    sound = is_sound(needless)
    if cautioning and run_left:
        run_left = run_left - 1 if sound else _run_for(cautions)
    elif cautioning:
        recent = (*recent, needless)[-RECENT_CALLS:]
        if sum(recent) > MOST_NEEDLESS_RISK:
            cautions = 1 if now - cautioned_at > FORGIVEN_AFTER_SECONDS else cautions + 1
            recent, cautioned_at, run_left = (), now, _run_for(cautions)
    return Conduct(calls + 1, sound_calls + sound, recent, cautions, cautioned_at, run_left)


def _run_for(cautions: int) -> int:
    return RUNS[min(cautions, len(RUNS)) - 1]
