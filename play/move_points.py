"""Move points: for the calls that are played, and later for the safe votes that lost."""

from collections.abc import Iterable, Mapping, Sequence

from engines.position import Cell
from play.rules import Rules
from play.state import State, add_points
from votes import Call

Floods = Mapping[Cell, Sequence[Cell]]  # what each cell that was opened uncovered, itself included


def pay_calls(state: State, calls: Iterable[Call], floods: Floods, rules: Rules) -> dict[str, int]:
    """Pay each safe call, by player. One that uncovered nothing earns a backer's points."""
    paid = {}
    for call in calls:
        if call.cell in state.board.mines:
            continue
        for player in call.backers:
            is_caller = player == call.backers[0]
            cells = floods.get(call.cell, [call.cell]) if is_caller else [call.cell]
            points = len(cells) * rules.cell_points
            paid[player] = min(points, rules.move_cap) if rules.move_cap else points
            add_points(state.move_scores, player, paid[player])
            if player in state.safe_votes:  # a player earns from a cell only once
                state.safe_votes[player] = state.safe_votes[player].difference(cells)
    return paid


def note_safe_votes(state: State, votes: Iterable[tuple[str, Cell]]) -> None:
    """Call it before `pay_calls`, which strikes off the votes that won."""
    for player, cell in votes:
        state.safe_votes[player] = state.safe_votes.get(player, frozenset()) | {cell}


def pay_safe_votes(state: State, rules: Rules) -> dict[str, int]:
    """Pay the safe votes whose cells are now open, or all of them once the board has ended."""
    hidden = frozenset(state.board.position().hidden() if state.playing else ())
    paid, waiting = {}, {}
    for player, cells in state.safe_votes.items():
        if due := cells - hidden:
            paid[player] = len(due) * rules.cell_points
            add_points(state.move_scores, player, paid[player])
            state.paid_votes[player] = (*state.paid_votes.get(player, ()), *sorted(due))
        if due != cells:
            waiting[player] = cells - due
    state.safe_votes = waiting
    return paid
