"""Go through a turn's replies in order: keep each player's standing move, and apply their marks."""

from __future__ import annotations

from collections.abc import Iterable

import solver
from play.flags import Marker
from play.hearing import hear
from play.report import Cause, Receipt, Refusal, Reply
from play.rules import Rules
from play.state import Posted, State
from play.verdicts import Act, Fate, Heard, Verdict, parts_of
from position import HIDDEN, MINE, Cell
from votes import Reading, Role

_MARKS = {Role.FLAG: Act.FLAG, Role.CHECK: Act.CHECK}


class Ballots:
    """Marks go straight onto `state`, so pass a copy."""

    def __init__(self, state: State, rules: Rules, replies: Iterable[Reply]) -> None:
        self._live = state.posted()
        self.heard = hear(replies, self._live.position)
        self.moves: dict[str, Cell] = {}  # in the order called
        self.answered: dict[str, Posted] = {}  # the post that each standing move was made on
        self.receipts: dict[str, Receipt] = {}
        self._posts = {posted.turn: posted for posted in (*state.earlier, self._live)}
        self._marker = Marker(state, rules)
        self._calls: dict[str, list[Verdict]] = {}  # those that called each standing move
        self._failed_moves: dict[str, Refusal] = {}
        # An unsure move on a proven mine is not played. Until the close it must seem to stand, or
        # what is said of its writer's next reply would tell of the cell's risk.
        self._misread: dict[str, Verdict] = {}
        self._revived: dict[str, None] = {}  # players whose move stands again, in order
        for heard in self.heard:
            self._take(heard)
        for player in self._revived:  # or one could call every likely cell early, and keep the best
            self.moves[player] = self.moves.pop(player)
        for player, refusal in self._failed_moves.items():
            self.receipts[player].refusals.insert(0, refusal)
        for player, cell in self.moves.items():
            self.receipts[player].move = cell

    def hold_back(self, player: str) -> None:
        """Refuse a cautioned player's standing move."""
        receipt = self.receipts[player]
        receipt.refusals.insert(0, Refusal(Cause.HELD_BACK, receipt.move))
        receipt.move = None
        self._drop_move(player, Cause.HELD_BACK)

    def _take(self, heard: Heard) -> None:
        reply, reading = heard.reply, heard.reading
        player = reply.player
        answered = None if reply.turn is None else self._posts.get(reply.turn)
        if answered and self._seeming_moves(player):
            if heard.withdrawn and self._would_displace(heard.withdrawn, player, answered):
                self._revived[player] = None
            self._take_back(heard)
        elif reading.cancels or reading.cancels_any:
            heard.verdicts.append(Verdict(Act.CANCEL, None, Fate.NO_EFFECT))
        if not reading.tries_to_play or not (answered or reading.vote or reading.marks):
            return

        receipt = self.receipts.get(player)
        if receipt is None:
            receipt = self.receipts[player] = Receipt(reply.uri)
        elif player not in self.moves:
            receipt.reply = reply.uri
        if answered is None:
            stale = Cause.FINISHED if reply.turn is None else Cause.TOO_LATE
            heard.verdicts += parts_of(reading, stale)
            self._failed_moves[player] = Refusal(stale)
            return

        receipt.unsure |= not (reading.sure or reading.unclear or reply.answer)
        if reading.vote:
            self._move(heard, reading.vote, answered)
        elif reading.unclear:
            self._doubt(heard)
        for cell in reading.off_board:
            heard.verdicts.append(Verdict(_act_on(cell, reading), cell, Cause.OFF_BOARD))
            receipt.refusals.append(Refusal(Cause.OFF_BOARD, cell))
        if reading.marks:
            heard.verdicts += self._marker.apply(player, reading, receipt)

    def _take_back(self, heard: Heard) -> None:
        """Drop the writer's standing move, if this reply cancels it or warns against it."""
        player, reading = heard.reply.player, heard.reading
        for move in self._seeming_moves(player):
            if not (_cancels(reading, move) or _warns_against(reading, move)):
                continue
            self._drop_move(player, Fate.WITHDRAWN)
            if _cancels(reading, move) or reading.vote:
                heard.verdicts.append(Verdict(Act.CANCEL, move, Fate.COUNTS))
            else:  # less plain than "cancel", so its writer is told
                self._refuse(heard, Verdict(Act.CANCEL, move, Cause.TAKEN_BACK))
            return
        if reading.cancels:
            heard.verdicts.append(Verdict(Act.CANCEL, reading.cancels[0], Fate.NO_EFFECT))

    def _move(self, heard: Heard, cell: Cell, answered: Posted) -> None:
        player = heard.reply.player
        repeated = self.moves.get(player) == cell
        cause = self._why_not(player, cell, answered)
        if cause:
            self._refuse(heard, Verdict(Act.MOVE, cell, cause))
            return
        self._misread.pop(player, None)
        if not (heard.reading.sure or repeated):
            if solver.analyse(self._live.position).risk(cell) == 1:
                self._misread[player] = Verdict(Act.MOVE, cell, Cause.MISREAD)
                self._refuse(heard, self._misread[player])
                return
        if not repeated:  # a repeated move keeps its place
            self._drop_move(player, Fate.REPLACED)
            self.moves[player], self.answered[player], self._calls[player] = cell, answered, []
        verdict = Verdict(Act.MOVE, cell, Fate.COUNTS)
        heard.verdicts.append(verdict)
        self._calls[player].append(verdict)
        self._failed_moves.pop(player, None)  # a valid move mends an earlier slip
        self.receipts[player].reply = heard.reply.uri

    def _doubt(self, heard: Heard) -> None:
        """Nerves about the writer's own move, and talk of cells that are open, ask for nothing."""
        player, reading = heard.reply.player, heard.reading
        nerves = reading.offered in self._seeming_moves(player)
        talk = reading.candidates and all(
            _why_not_on(self._live, player, cell) for cell in reading.candidates
        )
        if not (nerves or talk):
            self._refuse(heard, Verdict(Act.MOVE, reading.offered, Cause.UNCLEAR))

    def _refuse(self, heard: Heard, verdict: Verdict) -> None:
        heard.verdicts.append(verdict)
        if refusal := verdict.refusal:
            self._failed_moves[heard.reply.player] = refusal

    def _seeming_moves(self, player: str) -> list[Cell]:
        """The player's misread move, if that is their latest, and their standing one."""
        misread = self._misread.get(player)
        cells = (misread.cell if misread else None, self.moves.get(player))
        return [cell for cell in cells if cell]

    def _drop_move(self, player: str, fate: Fate | Cause) -> None:
        misread = self._misread.pop(player, None)
        if misread and fate is Fate.WITHDRAWN:
            misread.fate = fate
            self._failed_moves.pop(player, None)
        if self.moves.pop(player, None):
            self._revived.pop(player, None)
            for verdict in self._calls.pop(player):
                verdict.fate = fate

    def _would_displace(self, reading: Reading, player: str, answered: Posted) -> bool:
        move, other = self.moves.get(player), reading.vote
        if move is None:
            return False
        replaces = other and other != move and not self._why_not(player, other, answered)
        return bool(replaces) or _cancels(reading, move) or _warns_against(reading, move)

    def _why_not(self, player: str, cell: Cell, answered: Posted) -> Cause | None:
        """A move must be valid both now and on the post that it answered."""
        cause = _why_not_on(self._live, player, cell)
        return cause if cause or answered is self._live else _why_not_on(answered, player, cell)


def _act_on(cell: Cell, reading: Reading) -> Act:
    """What the reply wanted done with a cell that is off the board."""
    marks = [_MARKS[role] for named, role in reading.roles if named == cell and role in _MARKS]
    return marks[0] if marks else Act.MOVE


def _cancels(reading: Reading, move: Cell) -> bool:
    return reading.cancels_any or move in reading.cancels or move in reading.flags


def _warns_against(reading: Reading, move: Cell) -> bool:
    return reading.avoids_any or move in reading.avoided


def _why_not_on(posted: Posted, player: str, cell: Cell) -> Cause | None:
    if player in posted.benched:
        return Cause.BENCHED
    symbol = posted.position[cell]
    if symbol != HIDDEN:
        return Cause.SPENT if symbol == MINE else Cause.OPEN
    return Cause.WARNED if cell in posted.warnings else None
