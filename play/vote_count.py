"""Count a turn's replies: the verdict on each, and what would be played. No cell is opened."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from engines.position import Cell
from play import caution
from play.ballots import Ballots
from play.caution import Conduct
from play.modes import mode_of
from play.replies import CountedReply, Fate, Receipt, Reply
from play.report import Chooser, Gamble
from play.rules import Rules
from play.state import State
from votes import Call, Tally, tally

_NO_CALLS_YET = Conduct()


class Count(NamedTuple):
    marked: State  # a copy with this turn's flags and checks on it; it holds the layout
    heard: list[CountedReply]
    receipts: dict[str, Receipt]
    held_back: list[str]
    conduct: dict[str, Conduct]  # of each player who has a current move, with that call scored
    tally: Tally
    chooser: Chooser
    calls: list[Call]  # to be played in this order, until the board ends
    gambles: Sequence[Gamble] = ()
    set_aside: Sequence[Call] = ()  # calls on proven mines that took no part in the choice
    overruled: Cell | None = None  # it won the vote, and is not to be played
    safe_votes: Sequence[tuple[str, Cell]] = ()  # each move that was proven safe when it was made

    def why(self, rules: Rules, *, for_player: bool) -> str:
        """Explain the choice, for the pages."""
        if not self.tally.calls:
            return "Nobody has a move that counts."
        mode = mode_of(rules)
        rest = _without(self.tally, self.set_aside)
        why = "No other move counts."
        if rest.calls:
            why = mode.why(rest, self.chooser, self.calls, for_player=for_player)
        if not self.set_aside:
            return why
        cells = ", ".join(str(call.cell) for call in self.set_aside)
        mines = "a proven mine" if len(self.set_aside) == 1 else "proven mines"
        cost = ", which benches the callers and costs no spare" if rules.knockout else ""
        return f"Set aside as {mines}{cost}: {cells}. {why}"


def count_turn(
    state: State,
    replies: Iterable[Reply],
    rules: Rules,
    now: float,
    conduct: Mapping[str, Conduct],
) -> Count:
    """Count replies given in order. `conduct` has the record of each player who has one."""
    marked = state.copy()
    ballots = Ballots(marked, rules, replies)
    risks_in = cache(caution.Risks)
    ballots.drop_unsure_gambles(
        lambda cell, posted: caution.is_sound(risks_in(posted.position).needless(cell))
    )
    records, held_back, gambles, safe_votes = {}, [], [], []
    for player, cell in ballots.moves.items():
        risks = risks_in(ballots.answered(player).position)
        risk, needless = risks.risk(cell), risks.needless(cell)
        before = conduct.get(player, _NO_CALLS_YET)
        record = records[player] = caution.scored(before, needless, now, cautioning=rules.caution)
        if rules.caution and (before.cautioned or record.cautioned):
            _note_caution(ballots.receipts[player], before, record)
        if risk == 0:
            safe_votes.append((player, cell))
        elif not caution.is_sound(needless):
            gambles.append(Gamble(player, cell, risk, needless))
            if rules.caution and record.cautioned:
                held_back.append(player)
    for player in held_back:
        ballots.refuse(player, Fate.HELD_BACK)

    mode, position, votes = mode_of(rules), state.board.position(), tally(ballots.moves)
    set_aside = mode.set_aside(position, votes, max(state.busiest, votes.voters))
    chooser, calls = mode.choose(position, _without(votes, set_aside))
    overruled = None
    if votes.leader and not rules.knockout and (set_aside or chooser is Chooser.SAFE_MAJORITY):
        overruled = votes.leader.cell
        chooser = Chooser.SAFE_MAJORITY if calls[0].backers else chooser
    return Count(
        marked=marked,
        heard=ballots.heard,
        receipts=ballots.receipts,
        held_back=held_back,
        conduct=records,
        tally=votes,
        chooser=chooser,
        calls=calls,
        gambles=gambles,
        set_aside=set_aside,
        overruled=overruled,
        safe_votes=safe_votes,
    )


def _note_caution(receipt: Receipt, before: Conduct, after: Conduct) -> None:
    receipt.caution_began = 0 if before.cautioned else after.run_left
    receipt.caution_left = after.run_left
    receipt.caution_ended = not after.cautioned


def _without(votes: Tally, calls: Sequence[Call]) -> Tally:
    return Tally.of([call for call in votes.calls if call not in calls])
