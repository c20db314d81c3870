"""A reply as the planner takes it, and what becomes of each of its parts."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from engines.position import Cell
from votes import Reading


class YesOrNo(NamedTuple):
    """What a reply said to one of the bot's questions about a move."""

    yes: bool
    about: str  # the URI of the reply that the bot asked about
    cell: Cell | None  # the move that it asked about, if it named one


class Reply(NamedTuple):
    uri: str
    player: str
    text: str
    turn: int | None  # of the post that it answers; None if that was another board's
    deleted: bool = False  # it does not count, but a move that it had replaced loses its place
    read_back: bool = False  # the bot has told its writer how it read it
    edited: bool = False
    langs: tuple[str, ...] = ()
    says: YesOrNo | None = None


class Act(StrEnum):
    """What one part of a reply asks for."""

    MOVE = "move"
    FLAG = "flag"
    UNFLAG = "unflag"
    CHECK = "check"
    UNCHECK = "uncheck"
    CANCEL = "cancel"
    NO = "no"


class Fate(StrEnum):
    """What became of one part of a reply."""

    COUNTS = "counts"
    NO_BET = "shown, but no bet"
    REPLACED = "replaced by a later move"
    WITHDRAWN = "withdrawn"
    CLEARED_UP = "cleared up by a later reply"
    NO_EFFECT = "changes nothing"

    # The rest are refusals, and the writer is told why.
    OPEN = "open"
    SPENT = "spent"
    WARNED = "warned"
    OFF_BOARD = "off the board"
    UNCLEAR = "unclear"
    TAKEN_BACK = "taken back"  # by a later reply that did not say "cancel"
    BENCHED = "benched"
    OVER_CAP = "over the cap"
    TOO_MANY_MARKS = "too many marks"
    TOO_LATE = "too late"
    FINISHED = "board finished"
    UNCONFIRMED = "an unsure gamble with no yes"
    LEFT_SHUT = "left shut"  # a learner's call on a proven mine
    HELD_BACK = "held back"  # a cautioned player's needless gamble


NOT_REFUSALS = frozenset(
    {Fate.COUNTS, Fate.NO_BET, Fate.REPLACED, Fate.WITHDRAWN, Fate.CLEARED_UP, Fate.NO_EFFECT}
)


@dataclass(slots=True)
class Verdict:
    """One part of a reply. A later reply can change its `fate`."""

    act: Act
    cell: Cell | None
    fate: Fate

    @property
    def refused(self) -> bool:
        return self.fate not in NOT_REFUSALS

    @property
    def of_mark(self) -> bool:
        """Whether it is a flag or a check on a cell that takes none."""
        return self.act is not Act.MOVE and self.fate in (Fate.OPEN, Fate.SPENT)


@dataclass(slots=True)
class CountedReply:
    """A reply, how it reads once its writer's yes or no is known, and its verdicts."""

    reply: Reply
    reading: Reading
    withdrawn: Reading | None = None  # what it asked for, before a no or its deletion
    verdicts: list[Verdict] = field(default_factory=list)


@dataclass(slots=True)
class Receipt:
    """What came of all of one player's replies this turn."""

    reply: str  # the one to answer
    move: Cell | None = None
    flags: list[Cell] = field(default_factory=list)
    unbet_flags: list[Cell] = field(default_factory=list)  # on warned cells
    checks: list[Cell] = field(default_factory=list)
    refusals: list[Verdict] = field(default_factory=list)
    points: int = 0
    unsure: bool = False  # part of it comes from an unsure reading that was never read back
    caution_began: int = 0  # the sound calls that will end a caution which began this turn
    caution_left: int = 0  # the sound calls still to make, while cautioned
    caution_ended: bool = False


def parts_of(reading: Reading, fate: Fate) -> list[Verdict]:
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
