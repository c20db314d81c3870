"""Which board comes next: the tier ladder and the big board."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, NamedTuple

from game import Size, Status
from play import crowds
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


def rules_for(
    upcoming: NextBoard, settings: Settings, *, number: int = 1, crowd: int = 0, week: int = 1
) -> Rules:
    """The rules for board `number`.

    `crowd` is the busiest turn of the board before it, and `week` the week of the month in which
    the big board fell due.
    """
    tier = min(upcoming.tier, len(settings.tiers))
    behaviors = settings.mine_behaviors
    rules = Rules(
        tier=tier,
        no_guess=settings.no_guess,
        turn_minutes=settings.turn_minutes,
        quorum=settings.quorum,
        elimination_turns=settings.elimination_turns,
        behavior=behaviors[(number - 1) % len(behaviors)],
        telegraph_fraction=settings.telegraph_fraction,
        cell_points=tier,
        flag_cap=settings.flag_cap,
        grow_participation=settings.grow_participation,
        shrink_participation=settings.shrink_participation,
        caution=settings.caution,
    )
    if upcoming.big and settings.big_board_day != "off":
        return _big_board(rules, settings, week)
    rules = replace(rules, **asdict(settings.tiers[tier - 1]))
    if not settings.knockout:
        return rules
    rules = _knockout(rules, settings, settings.knockout_spares, usual_spares=tier)
    if settings.crowd_scaling and len(settings.tiers) > 1:
        return _grown(rules, crowds.size_for(rules.size, crowd))
    return rules


def _grown(rules: Rules, size: Size) -> Rules:
    """A tier's rules on a larger board.

    Unless they are fixed, its spares start in proportion to its mines, in case the crowd does not
    come back. Those already include the crowd's first extra spare, so it is not given twice.
    """
    grown = replace(rules, **asdict(size))
    if size == rules.size or rules.small_crowd_spares is None:
        return grown
    return replace(
        grown,
        spares=round(rules.spares * size.mines / rules.mines),
        small_crowd_spares=rules.small_crowd_spares - 1,
    )


def _big_board(rules: Rules, settings: Settings, week: int) -> Rules:
    size = settings.big_boards[min(week, len(settings.big_boards)) - 1]
    return replace(
        _knockout(rules, settings, settings.big_board_spares, crowds.big_board_spares(size)),
        **asdict(size),
        big=True,
        behavior=settings.big_board_behavior,
        cell_points=1,
        move_cap=settings.big_board_move_cap,
    )


def _knockout(
    rules: Rules, settings: Settings, fixed_spares: int | None, usual_spares: int
) -> Rules:
    if fixed_spares is not None:
        return replace(rules, knockout=True, spares=fixed_spares)
    growing_from = usual_spares if settings.crowd_scaling else None
    return replace(rules, knockout=True, spares=usual_spares, small_crowd_spares=growing_from)
