"""An empty room: whether a turn in which nobody has a move goes on past its deadline."""

from enum import StrEnum

import solver
from play.state import State


class Wait(StrEnum):
    """Why a turn goes on. It is stored."""

    QUIET_HOURS = "quiet hours"
    FOR_A_HUMAN = "a human"


def reason_to_wait(state: State, *, quiet_hours: bool, patience_left: bool) -> Wait | None:
    """Why the bot would not play a turn with no move, or None if it would play it."""
    if quiet_hours:
        return Wait.QUIET_HOURS
    if patience_left and not solver.analyse(state.board.position()).safe:
        return Wait.FOR_A_HUMAN
    return None
