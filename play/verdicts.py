"""What becomes of each part of a reply."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

from play.report import Cause, Refusal, Reply
from position import Cell
from votes import Reading


class Act(StrEnum):
    """What one part of a reply asks for."""

    MOVE = "move"
    FLAG = "flag"
    UNFLAG = "unflag"
    CHECK = "check"
    UNCHECK = "uncheck"
    CANCEL = "cancel"
    YES = "yes"
    NO = "no"


class Fate(StrEnum):
    """What became of a part that was not refused. A refused one has a `Cause`."""

    COUNTS = "counts"
    NO_BET = "shown, but no bet"
    REPLACED = "replaced by a later move"
    WITHDRAWN = "withdrawn"
    CLEARED_UP = "cleared up by a later reply"
    NO_EFFECT = "changes nothing"


@dataclass(slots=True)
class Verdict:
    """One part of a reply. A later reply can change its `fate`."""

    act: Act
    cell: Cell | None
    fate: Fate | Cause

    @property
    def refusal(self) -> Refusal | None:
        if isinstance(self.fate, Fate):
            return None
        about_the_cell = self.fate in (Cause.OPEN, Cause.SPENT)
        return Refusal(self.fate, self.cell, of_mark=about_the_cell and self.act is not Act.MOVE)


@dataclass(slots=True)
class Heard:
    """A reply, how it reads once its writer's yes or no is known, and its verdicts."""

    reply: Reply
    reading: Reading
    withdrawn: Reading | None = None  # what it asked for, before a no or its deletion
    verdicts: list[Verdict] = field(default_factory=list)
    played_by: Heard | None = None  # the yes that took the cell offered for this unclear reply


def parts_of(reading: Reading, fate: Fate | Cause) -> list[Verdict]:
    """The reading's move and marks, each with this fate."""
    asked = {
        Act.FLAG: reading.flags,
        Act.UNFLAG: reading.unflags,
        Act.CHECK: reading.checks,
        Act.UNCHECK: reading.unchecks,
    }
    marks = [Verdict(act, cell, fate) for act, cells in asked.items() for cell in cells]
    if reading.vote or reading.unclear or reading.off_board:
        return [Verdict(Act.MOVE, reading.vote or reading.offered, fate), *marks]
    return marks
