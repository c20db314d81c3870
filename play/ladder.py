"""Which board comes next: the tier ladder and the big board."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, NamedTuple

from game import Size, Status
from play import crowds
from play.rules import Blunders, Rules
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
        hard_steps=settings.hard_steps[min(tier, len(settings.hard_steps)) - 1],
        learner_moves=settings.learner_moves,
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
        safe_majority=settings.safe_majority,
        pay_safe_votes=settings.pay_safe_votes,
        blunders=Blunders.IN_A_LARGE_CROWD if settings.crowd_scaling else Blunders.NEVER,
    )
    if upcoming.big and settings.big_board_day != "off":
        return _for_a_large_crowd(_big_board(rules, settings, week), crowd)
    rules = replace(rules, **asdict(settings.tiers[tier - 1]))
    if not settings.knockout:
        return rules
    rules = _knockout(rules, settings, settings.knockout_spares, usual=tier)
    if settings.crowd_scaling and len(settings.tiers) > 1:
        return _grown(rules, crowds.size_for(rules.size, crowd))
    return rules


def _knockout(rules: Rules, settings: Settings, fixed: int | None, usual: int) -> Rules:
    """Knockout rules with `fixed` spares if the operator set any, and otherwise the usual."""
    if fixed is not None:
        return replace(rules, knockout=True, spares=fixed)
    return replace(rules, knockout=True, spares=usual, spares_grow=settings.crowd_scaling)


def _grown(rules: Rules, size: Size) -> Rules:
    """A tier's rules on a larger board.

    Unless they are fixed, its spares start in proportion to its mines, in case the crowd does not
    come back. Those count as an advance on the spares that the crowd will earn.
    """
    grown = replace(rules, **asdict(size))
    if size == rules.size or not rules.spares_grow:
        return grown
    spares = rules.spares * size.mines // rules.mines
    advanced = spares - rules.spares + crowds.STEPS_IN_A_GROWN_BOARD
    return replace(grown, spares=spares, spares_advanced=advanced)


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


def _for_a_large_crowd(big: Rules, crowd: int) -> Rules:
    """A telegraphed big board trades spares for blunders, which hold if the crowd stays away."""
    steps = crowds.spares_earned(big, crowd)
    if not steps or not big.spares_grow or big.behavior != "telegraphed":
        return big
    spares = max(1, round(steps / crowds.STEPS_TO_A_TELEGRAPHED_SPARE))
    return replace(big, spares=spares, spares_advanced=steps, blunders=Blunders.ALWAYS)
