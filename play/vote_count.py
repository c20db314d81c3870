"""Count a turn's replies: the verdict on each, and what would be played. No cell is opened."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from engines.position import Cell
from play.ballots import Ballots
from play.caution import Conduct
from play.judging import Judged, judge_calls
from play.modes import mode_of
from play.replies import CountedReply, Receipt, Reply
from play.report import Chooser
from play.rules import Rules
from play.state import State
from votes import Call, Tally, tally


class Count(NamedTuple):
    marked: State  # a copy with this turn's flags and checks on it; it holds the layout
    heard: list[CountedReply]
    receipts: dict[str, Receipt]
    judged: Judged
    tally: Tally
    chooser: Chooser
    calls: list[Call]  # to be played in this order, until the board ends
    set_aside: Sequence[Call] = ()  # calls on proven mines that took no part in the choice
    overruled: Cell | None = None  # it won the vote, and is not to be played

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
    marked, position = state.copy(), state.board.position()
    ballots = Ballots(marked, rules, replies)
    judged = judge_calls(ballots, position, rules, now, conduct)

    mode, votes = mode_of(rules), tally(ballots.moves)
    set_aside = mode.set_aside(position, votes, max(state.busiest, votes.voters))
    chooser, calls = mode.choose(position, _without(votes, set_aside))
    overruled = None
    if votes.leader and not rules.knockout and (set_aside or chooser is Chooser.SAFE_MAJORITY):
        overruled = votes.leader.cell
        chooser = Chooser.SAFE_MAJORITY if calls[0].backers else chooser
    return Count(
        marked, ballots.heard, ballots.receipts, judged, votes, chooser, calls, set_aside, overruled
    )


def _without(votes: Tally, calls: Sequence[Call]) -> Tally:
    return Tally.of([call for call in votes.calls if call not in calls])
