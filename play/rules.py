"""The settings and point values that one board is played under. They are saved with it."""

from dataclasses import dataclass
from enum import Enum, auto

from game import Size


class Blunders(Enum):
    """When a knockout call on a proven mine benches its callers, and costs no spare."""

    NEVER = auto()
    IN_A_LARGE_CROWD = auto()
    ALWAYS = auto()


@dataclass(frozen=True, slots=True)
class Rules:
    """The defaults are the shipped game. `saving.py` has the values for older boards."""

    rows: int = 9
    cols: int = 9
    mines: int = 13
    tier: int = 1
    big: bool = False
    no_guess: bool = False
    hard_steps: int = 0
    turn_minutes: float = 60
    behavior: str = "classic"
    telegraph_fraction: float | None = 0.20
    caution: bool = True
    learner_moves: int = 5  # until so many sound calls, a player's proven mine is left shut
    modest_bot: bool = True  # it takes the dullest cell, and leaves the finish to people
    grow_participation: float = 0.75
    shrink_participation: float = 0.50

    # Voting
    quorum: int = 2
    safe_majority: bool = True  # safe votes stand together

    # Knockout
    knockout: bool = False
    elimination_turns: int = 4
    spares: int = 0  # at the start
    spares_grow: bool = False  # a large crowd earns more
    spares_advanced: int = 0  # how many of those it has been given already, in `spares`
    blunders: Blunders = Blunders.IN_A_LARGE_CROWD

    # Points
    cell_points: int = 1
    move_cap: int = 0  # the most points for one move; 0 is no cap
    pay_safe_votes: bool = True  # a losing vote for a proven-safe cell is paid later
    flag_cap: int = 2
    mark_cap: int = 5
    flag_reward: int = 1
    flag_penalty: int = 1
    withdrawal_penalty: int = 1
    assist_points: int = 1

    @property
    def size(self) -> Size:
        return Size(self.rows, self.cols, self.mines)

    @property
    def turn_seconds(self) -> float:
        return self.turn_minutes * 60
