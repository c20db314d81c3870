"""The roles that a mentioned cell can have, and the kinds of word that give them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum, StrEnum

from grammar import vocabulary as v
from grammar.vocabulary import Kind
from position import Cell


@v.quick
class Role(StrEnum):
    MOVE = "move"
    FLAG = "flag"
    UNFLAG = "unflag"
    CHECK = "check"
    UNCHECK = "uncheck"
    CANCEL = "cancel"
    AVOIDED = "avoided"
    EVIDENCE = "evidence"
    UNCLEAR = "unclear"
    NOT_A_CELL = "not a cell"


@v.quick
class Force(IntEnum):
    """How plainly a move is chosen. The plainest in a reply wins."""

    MENTIONED = 1  # "F7 and pray"
    CALLED_SAFE = 2  # "F7 is safe"
    BARE = 3  # "F7"
    ORDERED = 4  # "open F7"


@dataclass(slots=True)
class Mention:
    cell: Cell
    role: Role
    force: Force = Force.MENTIONED
    clause: int = 0
    claimed: bool = False  # "D4 is mine", which could be a boast or a warning

    @property
    def verdict(self) -> Verdict:
        return self.role, self.force


Verdict = tuple[Role, Force]
MOVE = (Role.MOVE, Force.ORDERED)
SAFE = (Role.MOVE, Force.CALLED_SAFE)
FLAG = (Role.FLAG, Force.ORDERED)
AVOIDED = (Role.AVOIDED, Force.ORDERED)
FEARED = (Role.AVOIDED, Force.MENTIONED)  # called risky, which takes no earlier move back
EVIDENCE = (Role.EVIDENCE, Force.MENTIONED)
UNCLEAR = (Role.UNCLEAR, Force.MENTIONED)
NOT_A_CELL = (Role.NOT_A_CELL, Force.MENTIONED)

VERBS = {
    Kind.OPEN: Role.MOVE,
    Kind.WANT: Role.MOVE,
    Kind.FLAG: Role.FLAG,
    Kind.UNFLAG: Role.UNFLAG,
    Kind.CHECK: Role.CHECK,
    Kind.UNCHECK: Role.UNCHECK,
    Kind.CANCEL: Role.CANCEL,
    Kind.AVOID: Role.AVOIDED,
}
MARKS = (Kind.FLAG, Kind.UNFLAG, Kind.CHECK, Kind.UNCHECK)
SMALL = (Kind.FILLER, Kind.AT, Kind.THE, Kind.A, Kind.IS, Kind.TO, Kind.IT, Kind.MIGHT, Kind.OR)
CONTENT = (Kind.WORD, Kind.NUMBER)
REACH = 12  # tokens looked at on each side of a cell, which keeps reading linear
