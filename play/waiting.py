"""An empty room: whether a turn in which nobody has a move goes on past its deadline."""

from enum import StrEnum

import solver
from engines.position import Position
from play.rules import Rules

_LAST_FEW = 3  # safe cells


class Wait(StrEnum):
    """Why a turn goes on. It is stored."""

    QUIET_HOURS = "quiet hours"
    FOR_A_HUMAN = "a human"


def reason_to_wait(
    position: Position,
    rules: Rules,
    *,
    quiet_hours: bool,
    patience_left: bool,
    finish_was_offered: bool,
) -> Wait | None:
    """Why the bot would not play a turn with no move, or None if it would play it.

    `finish_was_offered` says that it has waited for the finish on an earlier turn of this board.
    """
    if quiet_hours:
        return Wait.QUIET_HOURS
    offers_the_finish = rules.modest_bot and is_the_finish(position) and not finish_was_offered
    if patience_left and (offers_the_finish or not solver.analyse(position).safe):
        return Wait.FOR_A_HUMAN
    return None


def is_the_finish(position: Position) -> bool:
    return position.safe_cells_left <= _LAST_FEW
