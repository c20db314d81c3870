"""Put a turn's flags and checks on the board, within each player's limits."""

from collections import Counter

from engines.position import Cell
from play.replies import Act, Fate, Receipt, Verdict
from play.rules import Rules
from play.state import State, add_points
from votes import Reading


class Marker:
    """Applies one turn's marks within each player's limits. It never looks at the layout."""

    def __init__(self, state: State, rules: Rules) -> None:
        self._state, self._board, self._rules = state, state.board, rules
        self._turn = state.turn + 1
        self._flagged: dict[str, int] = {}
        self._changed: Counter[str] = Counter()
        self._new_bets: dict[tuple[str, Cell], Verdict] = {}

    def apply(self, player: str, reading: Reading, receipt: Receipt) -> list[Verdict]:
        """Apply a reply's marks, note them on the receipt, and return the verdict on each."""
        verdicts = []
        for cell in reading.unflags:
            verdicts.append(Verdict(Act.UNFLAG, cell, self._unflag(player, cell, receipt)))
        for cell in reading.unchecks:
            verdicts.append(Verdict(Act.UNCHECK, cell, self._uncheck(player, cell, receipt)))
        for cell in reading.flags:
            verdict = Verdict(Act.FLAG, cell, self._flag(player, cell, receipt))
            verdicts.append(verdict)
            if cell in receipt.flags:
                self._new_bets.setdefault((player, cell), verdict)
        for cell in reading.checks:
            verdicts.append(Verdict(Act.CHECK, cell, self._check(player, cell, receipt)))
        receipt.refusals += [verdict for verdict in verdicts if verdict.refused]
        return verdicts

    def _flag(self, player: str, cell: Cell, receipt: Receipt) -> Fate:
        board = self._board
        if not board.is_hidden(cell):
            return self._why_no_mark(cell)
        if cell in self._state.bets.get(player, ()):
            board.pennants.add(cell)
            return Fate.COUNTS
        warned = cell in board.warned
        if not (warned and cell in board.pennants):
            placed = self._flagged.get(player, 0)
            if placed >= self._rules.flag_cap:
                return Fate.OVER_CAP
            self._flagged[player] = placed + 1
            board.pennants.add(cell)
        if warned:
            receipt.unbet_flags.append(cell)
            return Fate.NO_BET
        self._state.bets.setdefault(player, {})[cell] = self._turn
        receipt.flags.append(cell)
        return Fate.COUNTS

    def _unflag(self, player: str, cell: Cell, receipt: Receipt) -> Fate:
        placed = self._state.bets.get(player, {}).pop(cell, None)
        if placed is None:
            if cell not in self._board.pennants:
                return Fate.NO_EFFECT
            if not self._may_change(player):
                return Fate.TOO_MANY_MARKS
        elif placed == self._turn:
            receipt.flags.remove(cell)
            self._new_bets.pop((player, cell)).fate = Fate.WITHDRAWN
        else:
            add_points(self._state.flag_scores, player, -self._rules.withdrawal_penalty)
        self._board.pennants.discard(cell)
        return Fate.COUNTS

    def _check(self, player: str, cell: Cell, receipt: Receipt) -> Fate:
        if not self._board.is_hidden(cell):
            return self._why_no_mark(cell)
        if cell not in self._board.checks and not self._may_change(player):
            return Fate.TOO_MANY_MARKS
        self._board.checks.add(cell)
        receipt.checks.append(cell)
        return Fate.COUNTS

    def _uncheck(self, player: str, cell: Cell, receipt: Receipt) -> Fate:
        if cell not in self._board.checks:
            return Fate.NO_EFFECT
        if not self._may_change(player):
            return Fate.TOO_MANY_MARKS
        self._board.checks.remove(cell)
        receipt.checks = [checked for checked in receipt.checks if checked != cell]
        return Fate.COUNTS

    def _why_no_mark(self, cell: Cell) -> Fate:
        return Fate.SPENT if cell in self._board.spent else Fate.OPEN

    def _may_change(self, player: str) -> bool:
        """Count one more change to a check or to somebody else's pennant."""
        self._changed[player] += 1
        return self._changed[player] <= self._rules.mark_cap
