"""Flag points: settle the bets, and credit assists."""

from collections.abc import Iterable

import solver
from engines.position import Cell, Position
from play.report import Play
from play.rules import Rules
from play.state import Assist, Shift, State, add_points


def credit_assists(state: State, before: Position, plays: Iterable[Play]) -> None:
    """Call it before this turn's bets are settled, with `state.turn` the turn being played."""
    earlier = {
        player: older
        for player, bets in state.bets.items()
        if (older := {cell for cell, placed in bets.items() if placed < state.turn})
    }
    for play in plays:
        if earlier and play.players and play.uncovered:
            for flagger, support in solver.flag_assists(before, earlier, play.cell).items():
                state.assists.append(Assist(flagger, play.cell, support))


def note_shift(state: State, laid: frozenset[Cell], rules: Rules) -> None:
    """Mines have moved from `laid`. Keep what is needed to judge each flag where it was placed."""
    _settle_assists(state, laid, rules)
    state.shifts = (*state.shifts, Shift(state.turn, laid ^ state.board.mines))


def settle(state: State, rules: Rules) -> None:
    """Settle the bets on cells now open; once the board has ended, all bets and the assists."""
    board, playing = state.board, state.playing
    for player, bets in list(state.bets.items()):
        for cell in [cell for cell in bets if not (playing and board.is_hidden(cell))]:
            right = state.was_mine(cell, turn=bets.pop(cell))
            state.settled.setdefault(player, {})[cell] = right
            points = rules.flag_reward if right else -rules.flag_penalty
            add_points(state.flag_scores, player, points)
        if not bets:
            del state.bets[player]
    if not playing:
        _settle_assists(state, board.mines, rules)


def board_scores(state: State) -> dict[str, int]:
    """Each player's flag score for the board, floored at zero."""
    return {player: score for player, score in state.flag_scores.items() if score > 0}


def _settle_assists(state: State, mines: frozenset[Cell], rules: Rules) -> None:
    for assist in state.assists:
        if assist.support <= mines:
            add_points(state.flag_scores, assist.flagger, rules.assist_points)
    state.assists = []
