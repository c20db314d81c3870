"""Go through a turn's replies in order: keep each player's standing move, and apply their marks."""

from __future__ import annotations

from collections.abc import Iterable

from play.flags import Marker
from play.report import Cause, Receipt, Refusal, Reply
from play.rules import Rules
from play.state import Posted, State
from position import HIDDEN, MINE, Cell
from votes import Reading, parse_reply


class Ballots:
    """Marks go straight onto `state`, so pass a copy."""

    def __init__(self, state: State, rules: Rules, replies: Iterable[Reply]) -> None:
        self.moves: dict[str, Cell] = {}  # in the order called
        self.receipts: dict[str, Receipt] = {}
        self._live = state.posted()
        self._posts = {posted.turn: posted for posted in (*state.earlier, self._live)}
        self._marker = Marker(state, rules)
        self._failed_moves: dict[str, Refusal] = {}
        for reply in replies:
            self._take(reply, parse_reply(reply.text, rules.rows, rules.cols))
        for player, refusal in self._failed_moves.items():
            self.receipts[player].refusals.insert(0, refusal)
        for player, cell in self.moves.items():
            self.receipts[player].move = cell

    def _take(self, reply: Reply, reading: Reading) -> None:
        player = reply.player
        answered = None if reply.turn is None else self._posts.get(reply.turn)
        if answered and (move := self.moves.get(player)):
            if reading.cancels_any or move in reading.cancels + reading.flags:
                del self.moves[player]
            elif reading.avoids_any or move in reading.avoided:  # less plain, so its writer is told
                del self.moves[player]
                self._failed_moves[player] = Refusal(Cause.TAKEN_BACK, move)
        missed = answered and player not in self.moves and _cites_hidden(reading, answered)
        if not (reading.tries_to_play or missed):
            return
        receipt = self.receipts.get(player)
        if receipt is None:
            receipt = self.receipts[player] = Receipt(reply.uri)
        elif player not in self.moves:
            receipt.reply = reply.uri
        if answered is None:
            stale = Cause.FINISHED if reply.turn is None else Cause.TOO_LATE
            self._failed_moves[player] = Refusal(stale)
            return

        if reading.off_board:
            receipt.refusals.append(Refusal(Cause.OFF_BOARD, reading.off_board[0]))
        if reading.marks:
            self._marker.apply(player, reading, receipt)
        if cell := reading.vote:
            if cause := _why_not(self._live, player, cell) or _why_not(answered, player, cell):
                self._failed_moves[player] = Refusal(cause, cell)
            else:
                # A later valid move answers an earlier slip, and a repeated one keeps its place.
                self._failed_moves.pop(player, None)
                if self.moves.get(player) != cell:
                    self.moves.pop(player, None)
                    self.moves[player] = cell
                receipt.reply = reply.uri
        elif reading.unclear or missed:
            doubt = _only_doubt(reading)
            if doubt is None or doubt != self.moves.get(player):  # else only nerves about the move
                self._failed_moves[player] = Refusal(Cause.UNCLEAR, doubt)


def _only_doubt(reading: Reading) -> Cell | None:
    """The cell in doubt, if the doubt is whether to open it and not which one to open."""
    named = {cell for cell, _ in reading.roles}.difference(reading.marks)
    return named.pop() if len(named) == 1 else None


def _cites_hidden(reading: Reading, posted: Posted) -> bool:
    """As in "we picked E8": worded like history, but E8 is still there to open."""
    return reading.cited is not None and posted.position[reading.cited] == HIDDEN


def _why_not(posted: Posted, player: str, cell: Cell) -> Cause | None:
    if player in posted.benched:
        return Cause.BENCHED
    symbol = posted.position[cell]
    if symbol != HIDDEN:
        return Cause.SPENT if symbol == MINE else Cause.OPEN
    return Cause.WARNED if cell in posted.warnings else None
