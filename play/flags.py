"""Flags as personal bets, assists, and checks as shared notes."""

from __future__ import annotations

from collections.abc import Iterable

import solver
from play.report import Cause, Play, Receipt, Refusal
from play.rules import Rules
from play.state import Assist, State
from position import Cell, Position
from votes import Reading


class Marker:
    """Applies one turn's marks within each player's limits. It never looks at the layout."""

    def __init__(self, state: State, rules: Rules) -> None:
        self._state, self._board, self._rules = state, state.board, rules
        self._turn = state.turn + 1
        self._flagged: dict[str, int] = {}
        self._changed: dict[str, int] = {}

    def apply(self, player: str, reading: Reading, receipt: Receipt) -> None:
        board = self._board
        for cell in reading.unflags:
            self._unflag(player, cell, receipt)
        for cell in reading.unchecks:
            if cell in board.checks and self._may_change(player, cell, receipt):
                board.checks.remove(cell)
        for cell in reading.flags:
            if self._takes_marks(cell, receipt):
                self._flag(player, cell, receipt)
        for cell in reading.checks:
            if self._takes_marks(cell, receipt):
                if cell in board.checks or self._may_change(player, cell, receipt):
                    board.checks.add(cell)
                    receipt.checks.append(cell)

    def _takes_marks(self, cell: Cell, receipt: Receipt) -> bool:
        if self._board.is_hidden(cell):
            return True
        cause = Cause.SPENT if cell in self._board.spent else Cause.OPEN
        receipt.refusals.append(Refusal(cause, cell, of_mark=True))
        return False

    def _may_change(self, player: str, cell: Cell, receipt: Receipt) -> bool:
        self._changed[player] = self._changed.get(player, 0) + 1
        if self._changed[player] <= self._rules.mark_cap:
            return True
        receipt.refusals.append(Refusal(Cause.TOO_MANY_MARKS, cell))
        return False

    def _flag(self, player: str, cell: Cell, receipt: Receipt) -> None:
        board = self._board
        if cell in self._state.bets.get(player, ()):
            board.pennants.add(cell)
            return
        warned = cell in board.warned
        if warned and cell in board.pennants:
            receipt.unbet_flags.append(cell)
            return
        if self._flagged.get(player, 0) >= self._rules.flag_cap:
            receipt.refusals.append(Refusal(Cause.OVER_CAP, cell))
            return
        self._flagged[player] = self._flagged.get(player, 0) + 1
        board.pennants.add(cell)
        if warned:
            receipt.unbet_flags.append(cell)
        else:
            self._state.bets.setdefault(player, {})[cell] = self._turn
            receipt.flags.append(cell)

    def _unflag(self, player: str, cell: Cell, receipt: Receipt) -> None:
        placed = self._state.bets.get(player, {}).pop(cell, None)
        if placed is None:
            if cell in self._board.pennants and self._may_change(player, cell, receipt):
                self._board.pennants.remove(cell)
            return
        self._board.pennants.discard(cell)
        if placed == self._turn:
            receipt.flags.remove(cell)
        else:
            _score(self._state, player, -self._rules.withdrawal_penalty)


def credit_assists(state: State, before: Position, plays: Iterable[Play]) -> None:
    """Call it before this turn's bets are settled, with `state.turn` the turn being played."""
    earlier = {
        player: {cell for cell, placed in bets.items() if placed < state.turn}
        for player, bets in state.bets.items()
    }
    for play in plays:
        if play.players and play.uncovered:
            for flagger, support in solver.flag_assists(before, earlier, play.cell).items():
                state.assists.append(Assist(flagger, play.cell, support))


def settle(state: State, rules: Rules) -> None:
    """Settle the bets on cells now open; once the board has ended, all bets and the assists."""
    board = state.board
    for player, bets in list(state.bets.items()):
        for cell in [cell for cell in bets if not (state.playing and board.is_hidden(cell))]:
            del bets[cell]
            _score(state, player, rules.flag_reward if cell in board.mines else -rules.flag_penalty)
        if not bets:
            del state.bets[player]
    if not state.playing:
        for assist in state.assists:
            if assist.support <= board.mines:
                _score(state, assist.flagger, rules.assist_points)
        state.assists = []


def board_scores(state: State) -> dict[str, int]:
    """Each player's flag score for the board, floored at zero."""
    return {player: score for player, score in state.flag_scores.items() if score > 0}


def _score(state: State, player: str, points: int) -> None:
    state.flag_scores[player] = state.flag_scores.get(player, 0) + points
