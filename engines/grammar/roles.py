"""The roles that a mentioned cell can have."""

from enum import IntEnum, StrEnum
from typing import NamedTuple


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
    ABSTAINED = "abstained"  # of no cell: "no vote from me"


DEEDS = (Role.FLAG, Role.UNFLAG, Role.CHECK, Role.UNCHECK, Role.CANCEL)  # done besides a move


class Force(IntEnum):
    """How plainly a role is given. The plainest move in a reply wins."""

    MENTIONED = 1  # "F7 and pray"
    CALLED_SAFE = 2  # "F7 is safe"
    BARE = 3  # "F7"
    ORDERED = 4  # "open F7"


class Verdict(NamedTuple):
    role: Role
    force: Force = Force.ORDERED


MOVE = Verdict(Role.MOVE)
BARE = Verdict(Role.MOVE, Force.BARE)
SAFE = Verdict(Role.MOVE, Force.CALLED_SAFE)
MENTIONED = Verdict(Role.MOVE, Force.MENTIONED)
FLAG = Verdict(Role.FLAG)
UNFLAG = Verdict(Role.UNFLAG)
CHECK = Verdict(Role.CHECK)
UNCHECK = Verdict(Role.UNCHECK)
CANCEL = Verdict(Role.CANCEL)
AVOIDED = Verdict(Role.AVOIDED)
FEARED = Verdict(Role.AVOIDED, Force.MENTIONED)  # called risky, which takes no earlier move back
EVIDENCE = Verdict(Role.EVIDENCE)  # a clue, a landmark or history
TALK = Verdict(Role.EVIDENCE, Force.MENTIONED)  # only spoken of
UNCLEAR = Verdict(Role.UNCLEAR)
NOT_A_CELL = Verdict(Role.NOT_A_CELL)
ABSTAINED = Verdict(Role.ABSTAINED)
