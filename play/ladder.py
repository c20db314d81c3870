"""Which board comes next: the tier ladder and the big board."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from game import Status
from play.rules import Rules
from play.state import State

if TYPE_CHECKING:
    from config import Settings


class NextBoard(NamedTuple):
    tier: int = 1
    big: bool = False


def next_board(state: State, rules: Rules, tiers: int, big_board_due: bool) -> NextBoard:
    tier = rules.tier
    quiet = state.participation < rules.shrink_participation
    if not rules.big:
        if quiet:
            tier -= 1
        elif state.board.status is Status.WON and state.participation >= rules.grow_participation:
            tier += 1
    return NextBoard(min(max(tier, 1), tiers), big_board_due and not quiet)


def rules_for(upcoming: NextBoard, settings: Settings) -> Rules:
    tier = min(upcoming.tier, len(settings.tiers))
    big = upcoming.big and settings.big_board_day != "off"
    size = settings.big_boards[0] if big else settings.tiers[tier - 1]
    spares = tier if settings.knockout_spares is None else settings.knockout_spares
    return Rules(
        rows=size.rows,
        cols=size.cols,
        mines=size.mines,
        tier=tier,
        big=big,
        no_guess=settings.no_guess,
        turn_minutes=settings.turn_minutes,
        quorum=settings.quorum,
        knockout=big or settings.knockout,
        spares=(settings.big_board_spares or 8) if big else spares * settings.knockout,
        elimination_turns=settings.elimination_turns,
        behavior="telegraphed" if big else settings.mine_behavior,
        telegraph_fraction=settings.telegraph_fraction,
        cell_points=1 if big else tier,
        flag_cap=settings.flag_cap,
        grow_participation=settings.grow_participation,
        shrink_participation=settings.shrink_participation,
    )
