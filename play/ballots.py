"""Go through a turn's replies in order: keep each player's current move, and apply their marks.

Invariant: nothing here knows any cell's risk, so the immediate answers can be worded from it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from engines.position import HIDDEN, MINE, Cell
from play.marks import Marker
from play.replies import Act, CountedReply, Fate, Receipt, Reply, Verdict, parts_of
from play.rules import Rules
from play.state import Posted, State
from play.yes_and_no import read_replies
from votes import Reading, Role

_MARKS = {Role.FLAG: Act.FLAG, Role.CHECK: Act.CHECK}


@dataclass(slots=True)
class _Move:
    """A player's current move."""

    cell: Cell
    answered: Posted  # the post that it was made on
    sure: bool
    calls: list[Verdict] = field(default_factory=list)  # it, and each repeat of it
    replaced: list[_Move] = field(default_factory=list)  # to fall back on, if it is dropped


class Ballots:
    """Each player's move and receipt after a turn's replies. Marks go onto `state`: pass a copy."""

    def __init__(self, state: State, rules: Rules, replies: Iterable[Reply]) -> None:
        self._live = state.posted()
        self.heard = read_replies(replies, self._live.position)
        self.receipts: dict[str, Receipt] = {}
        self._current: dict[str, _Move] = {}  # in the order called
        self._posts = {posted.turn: posted for posted in (*state.earlier, self._live)}
        self._marker = Marker(state, rules)
        self._failed_moves: dict[str, Verdict] = {}
        self._revived: dict[str, None] = {}  # players whose move stands again, in order
        for heard in self.heard:
            self._take(heard)
        self._settle()

    @property
    def moves(self) -> dict[str, Cell]:
        """Each player's current move, in the order called."""
        return {player: move.cell for player, move in self._current.items()}

    def answered(self, player: str) -> Posted:
        """The post that the player's current move was made on."""
        return self._current[player].answered

    def refuse(self, player: str, fate: Fate) -> None:
        """Take a player's current move out of the turn, for a cause that they will be told."""
        receipt = self.receipts[player]
        receipt.refusals.insert(0, Verdict(Act.MOVE, receipt.move, fate))
        receipt.move = None
        self._drop_move(player, fate)

    def drop_unsure_gambles(
        self, is_sound: Callable[[Cell, Posted], bool]
    ) -> list[tuple[str, Cell]]:
        """Refuse each unsure move that is not sound. The move that it replaced stands again.

        Returns each player and cell that was passed over.
        """
        dropped = []
        for player, move in list(self._current.items()):
            moves = [*move.replaced, move]
            while moves and not (moves[-1].sure or is_sound(moves[-1].cell, moves[-1].answered)):
                dropped.append((player, moves.pop().cell))
            if not moves:
                self.refuse(player, Fate.UNCONFIRMED)
            elif (standing := moves[-1]) is not move:
                receipt = self.receipts[player]
                receipt.refusals.insert(0, Verdict(Act.MOVE, move.cell, Fate.UNCONFIRMED))
                _set_fate(move, Fate.UNCONFIRMED)
                self._current[player] = standing
                _set_fate(standing, Fate.COUNTS)
                receipt.move = standing.cell
        return dropped

    def _take(self, heard: CountedReply) -> None:
        """Apply one reply: what it takes back, then its move, then its marks."""
        reply, reading = heard.reply, heard.reading
        player = reply.player
        answered = None if reply.turn is None else self._posts.get(reply.turn)
        if answered and player in self._current:
            gone = heard.withdrawn  # what an edit took away is not known, so it may have displaced
            if reply.edited or (gone and self._would_displace(gone, player, answered)):
                self._revived[player] = None
            self._take_back(heard)
        elif reading.cancels or reading.cancels_any:
            heard.verdicts.append(Verdict(Act.CANCEL, None, Fate.NO_EFFECT))
        if not reading.tries_to_play or not (answered or reading.vote or reading.marks):
            return

        receipt = self.receipts.get(player)
        if receipt is None:
            receipt = self.receipts[player] = Receipt(reply.uri)
        elif player not in self._current:
            receipt.reply = reply.uri
        if answered is None:
            stale = Fate.FINISHED if reply.turn is None else Fate.TOO_LATE
            heard.verdicts += parts_of(reading, stale)
            self._failed_moves[player] = Verdict(Act.MOVE, None, stale)
            return

        receipt.unsure |= not (reading.sure or reading.unclear or reply.read_back)
        if reading.vote:
            self._move(heard, reading.vote, answered)
        elif reading.unclear:
            self._doubt(heard)
        for cell in reading.off_board:
            verdict = Verdict(_act_on(cell, reading), cell, Fate.OFF_BOARD)
            heard.verdicts.append(verdict)
            receipt.refusals.append(verdict)
        if reading.marks:
            heard.verdicts += self._marker.apply(player, reading, receipt)

    def _take_back(self, heard: CountedReply) -> None:
        """Drop the writer's current move, if this reply cancels it or warns against it."""
        player, reading = heard.reply.player, heard.reading
        move = self._current[player]
        move.replaced = [old for old in move.replaced if not _is_against(reading, old.cell)]
        if _is_against(reading, move.cell):
            self._drop_move(player, Fate.WITHDRAWN)
            if _cancels(reading, move.cell) or reading.vote:
                heard.verdicts.append(Verdict(Act.CANCEL, move.cell, Fate.COUNTS))
            else:  # less plain than "cancel", so its writer is told
                self._refuse(heard, Verdict(Act.CANCEL, move.cell, Fate.TAKEN_BACK))
        elif reading.cancels:
            heard.verdicts.append(Verdict(Act.CANCEL, reading.cancels[0], Fate.NO_EFFECT))

    def _move(self, heard: CountedReply, cell: Cell, answered: Posted) -> None:
        """Make this the writer's current move, if it is valid. A repeat keeps its place."""
        player = heard.reply.player
        if refusal := self._why_not(player, cell, answered):
            self._refuse(heard, Verdict(Act.MOVE, cell, refusal))
            return
        move = self._current.get(player)
        if move is None or move.cell != cell:
            replaced = [*move.replaced, move] if move else []
            self._drop_move(player, Fate.REPLACED)
            move = self._current[player] = _Move(cell, answered, sure=False, replaced=replaced)
        if heard.reading.sure:
            move.sure, move.replaced = True, []
        if doubt := self._failed_moves.pop(player, None):  # a valid move mends an earlier slip
            if doubt.fate is Fate.UNCLEAR:
                doubt.fate = Fate.CLEARED_UP
        verdict = Verdict(Act.MOVE, cell, Fate.COUNTS)
        heard.verdicts.append(verdict)
        move.calls.append(verdict)
        self.receipts[player].reply = heard.reply.uri

    def _doubt(self, heard: CountedReply) -> None:
        """Ask about an unclear move, unless it is the writer's standing one, or can't be played."""
        player, reading = heard.reply.player, heard.reading
        move = self._current.get(player)
        doubts_own_move = move is not None and reading.offered == move.cell
        none_is_playable = reading.candidates and all(
            _why_not_on(self._live, player, cell) for cell in reading.candidates
        )
        if not (doubts_own_move or none_is_playable):
            self._refuse(heard, Verdict(Act.MOVE, reading.offered, Fate.UNCLEAR))

    def _settle(self) -> None:
        """After the last reply: fix the order, and fill in receipts."""
        # A revived move goes last, or one could call every likely cell early and keep the best.
        for player in self._revived:
            self._current[player] = self._current.pop(player)
        for player, refusal in self._failed_moves.items():
            self.receipts[player].refusals.insert(0, refusal)
        for player, move in self._current.items():
            self.receipts[player].move = move.cell

    def _refuse(self, heard: CountedReply, verdict: Verdict) -> None:
        heard.verdicts.append(verdict)
        self._failed_moves[heard.reply.player] = verdict

    def _drop_move(self, player: str, fate: Fate) -> None:
        """End the player's current move, if they have one."""
        if move := self._current.pop(player, None):
            self._revived.pop(player, None)
            _set_fate(move, fate)

    def _would_displace(self, reading: Reading, player: str, answered: Posted) -> bool:
        """Whether a reply that was taken back would have ended the player's current move."""
        move, other = self._current[player].cell, reading.vote
        replaces = other and other != move and not self._why_not(player, other, answered)
        return bool(replaces) or _is_against(reading, move)

    def _why_not(self, player: str, cell: Cell, answered: Posted) -> Fate | None:
        """Why a move can't count. It must be valid both now and on the post that it answered."""
        refusal = _why_not_on(self._live, player, cell)
        return refusal if refusal or answered is self._live else _why_not_on(answered, player, cell)


def _set_fate(move: _Move, fate: Fate) -> None:
    for verdict in move.calls:
        verdict.fate = fate


def _act_on(cell: Cell, reading: Reading) -> Act:
    """What the reply wanted done with a cell that is off the board."""
    marks = [_MARKS[role] for named, role in reading.roles if named == cell and role in _MARKS]
    return marks[0] if marks else Act.MOVE


def _cancels(reading: Reading, move: Cell) -> bool:
    return reading.cancels_any or move in reading.cancels or move in reading.flags


def _is_against(reading: Reading, move: Cell) -> bool:
    """Whether it cancels the move, or warns against it."""
    return _cancels(reading, move) or reading.avoids_any or move in reading.avoided


def _why_not_on(posted: Posted, player: str, cell: Cell) -> Fate | None:
    if player in posted.benched:
        return Fate.BENCHED
    symbol = posted.position[cell]
    if symbol != HIDDEN:
        return Fate.SPENT if symbol == MINE else Fate.OPEN
    return Fate.WARNED if cell in posted.warnings else None
