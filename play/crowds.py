"""How a knockout board answers to the size of its crowd. docs/pacing.md has the measurements."""

from bisect import bisect_right
from math import ceil, log, log2

from game import Size
from play.rules import Blunders, Rules

SMALL_CROWD = 8  # up to this many players, nothing here applies
LARGEST_SIDE = 16  # still legible on a phone

# The crowds that earn a spare on a board with no blunders, where more mines are hit.
_STEPS_WITHOUT_BLUNDERS = (
    9, 15, 21, 27, 33, 42, 58, 75, 95, 120, 150, 180, 250, 350, 500, 750, 1000, 2000, 4000,
)  # fmt: skip

STEPS_IN_A_GROWN_BOARD = 2  # its first spares stand for this many of its crowd's steps
STEPS_TO_A_TELEGRAPHED_SPARE = 3  # there nearly every call on a mine is a blunder

_STEP = 4 / 3  # a crowd earns a spare each time that it grows by a third
_SIDE_GAINED_A_DOUBLING = 2
_BIG_BOARD_SPARES_A_HAZARD = 0.65


def spares_for(rules: Rules, busiest: int) -> int:
    """The mines that a board survives in all, once `busiest` players have moved in one turn."""
    if not rules.spares_grow:
        return rules.spares
    return rules.spares + max(0, spares_earned(rules, busiest) - rules.spares_advanced)


def spares_earned(rules: Rules, players: int) -> int:
    """The extra spares that a crowd of this size earns."""
    if rules.blunders is Blunders.NEVER:
        return bisect_right(_STEPS_WITHOUT_BLUNDERS, players)
    return ceil(log(players / SMALL_CROWD, _STEP)) if players > SMALL_CROWD else 0


def makes_blunders(rules: Rules, busiest: int) -> bool:
    """Whether a call on a proven mine is a blunder, once `busiest` have moved in one turn."""
    if rules.blunders is Blunders.IN_A_LARGE_CROWD:
        return busiest > SMALL_CROWD
    return rules.blunders is Blunders.ALWAYS


def size_for(tier_size: Size, players: int) -> Size:
    """The tier's board, grown at the same density to suit this many players."""
    if players <= SMALL_CROWD:
        return tier_size
    gain = _SIDE_GAINED_A_DOUBLING * ceil(log2(players / SMALL_CROWD))
    rows, cols = (
        max(side, min(side + gain, LARGEST_SIDE)) for side in (tier_size.rows, tier_size.cols)
    )
    return Size(rows, cols, round(_density(tier_size) * rows * cols))


def big_board_spares(size: Size) -> int:
    """The spares with which a small crowd that sometimes slips loses about one board in six."""
    hazards = size.mines * _density(size)  # on a denser board, each mine is hit more often
    return max(1, round(hazards * _BIG_BOARD_SPARES_A_HAZARD))


def _density(size: Size) -> float:
    return size.mines / (size.rows * size.cols)
