"""How a knockout board answers to the size of its crowd. docs/pacing.md has the measurements."""

from __future__ import annotations

from math import ceil, log2

from game import Size

SMALL_CROWD = 8  # up to this many players, nothing here applies
LARGEST_SIDE = 16  # still legible on a phone

_SIDE_GAINED_A_DOUBLING = 2
_MINES_A_BIG_BOARD_SPARE = 10


def doublings(players: int) -> int:
    """How many times a small crowd must double to hold this many."""
    return ceil(log2(players / SMALL_CROWD)) if players > SMALL_CROWD else 0


def extra_spares(busiest: int) -> int:
    """The spares that a board gains once this many players have moved in one turn."""
    return doublings(busiest)


def size_for(tier_size: Size, players: int) -> Size:
    """The tier's board, grown at the same density to suit this many players."""
    gain = _SIDE_GAINED_A_DOUBLING * doublings(players)
    rows, cols = (
        max(side, min(side + gain, LARGEST_SIDE)) for side in (tier_size.rows, tier_size.cols)
    )
    density = tier_size.mines / (tier_size.rows * tier_size.cols)
    return Size(rows, cols, round(density * rows * cols))


def big_board_spares(size: Size) -> int:
    """The spares with which a small crowd that sometimes slips loses about one board in six."""
    return max(1, round(size.mines / _MINES_A_BIG_BOARD_SPARE))
