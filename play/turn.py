"""The one turn planner. The daemon, the demo, the dry run and the simulator all play through it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import solver
from engines.position import HIDDEN, Position
from game import Action, Status, deal, load_behavior
from play import flags, move_points
from play.behavior import faults
from play.behavior.hook import Behaved, let_mines_behave
from play.caution import Conduct
from play.crowds import spares_for
from play.modes import mode_of
from play.replies import Reply
from play.report import Chooser, Play, Report
from play.rules import Rules
from play.state import State
from play.vote_count import count_turn
from play.yes_and_no import misreadings
from votes import Call

LATE_POSTS = 2  # a reply on this many posts before the live one can still count


class Award(NamedTuple):
    player: str
    kind: str  # "move" or "flag"
    points: int


@dataclass(frozen=True, slots=True)
class Outcome:
    state: State  # holds the layout: for the store and the renderer only
    report: Report
    awards: list[Award]  # in the order earned; at most one of each kind for a player
    at: float
    conduct: dict[str, Conduct] = field(default_factory=dict)  # the records that changed
    error: BaseException | None = None  # behind `report.fault`. Its message may give mines away

    @property
    def fault_in_full(self) -> str:
        """With its own message and traceback, for where no live layout is at stake."""
        return faults.in_full(self.report.fault, self.error)


def open_board(number: int, rules: Rules, rng: Random, now: float) -> Outcome:
    dealt = deal(rules.size, rng, rules.no_guess, rules.hard_steps)
    state = State(dealt.board, number, no_guess=dealt.no_guess)
    uncovered = [cell for cell in dealt.board.shape.cells if not dealt.board.is_hidden(cell)]
    behaved = let_mines_behave(state, rules, rng, Action((dealt.opening,), tuple(uncovered)))
    if _moves_mines(rules, behaved):  # the proof was of the layout as it was dealt
        state.no_guess = False
    blank = Position(rules.rows, rules.cols, rules.mines, HIDDEN * (rules.rows * rules.cols))
    opening = Play(dealt.opening, players=(), risk=0.0, uncovered=len(uncovered))
    report = _report(state, rules, blank, Chooser.OPENING, [opening], behaved)
    report.is_hard = state.no_guess and 0 < rules.hard_steps <= dealt.hard_steps
    return Outcome(state, report, [], now, error=behaved.error)


def plan_turn(
    state: State,
    replies: Iterable[Reply],
    rules: Rules,
    rng: Random,
    now: float,
    conduct: Mapping[str, Conduct] | None = None,
) -> Outcome:
    """Play one turn from replies given in order. `state` itself is left as it was."""
    if not state.playing:
        raise ValueError(f"board {state.number} is {state.board.status}; open another")
    mode, posted = mode_of(rules), state.posted()
    spares_before = spares_for(rules, state.busiest)
    count = count_turn(state, replies, rules, now, conduct or {})

    state = count.marked
    state.turn += 1
    state.earlier = (*state.earlier, posted)[-LATE_POSTS:]
    state.busiest = max(state.busiest, count.tally.voters)
    analysis = solver.analyse(posted.position)
    plays, floods = _open_cells(state, count.calls, analysis, spares_for(rules, state.busiest))
    fatal = [play for play in plays if play.mine][-1] if state.board.status is Status.LOST else None
    if rules.pay_safe_votes:
        move_points.note_safe_votes(state, count.judged.safe.items())
    points = move_points.pay_calls(state, count.calls, floods, rules)
    blunders = [
        Play(call.cell, call.backers, risk=1.0, uncovered=0, blunder=True)
        for call in count.set_aside
        if rules.knockout
    ]
    mines = [play for play in plays if play.mine] + blunders
    unlucky = [player for play in mines for player in play.players]
    state.benched = mode.bench(state.benched, state.turn, unlucky + count.judged.held_back)
    flags.credit_assists(state, posted.position, plays)
    behaved = _after_the_moves(state, rules, rng, plays, floods)
    flags.settle(state, rules)
    late_points = move_points.pay_safe_votes(state, rules)

    report = _report(state, rules, posted.position, count.chooser, plays + blunders, behaved)
    report.fatal = fatal
    report.exact, report.voters = analysis.exact, count.tally.voters
    report.receipts, report.overruled = count.receipts, count.overruled
    report.late_points, report.paid_votes = late_points, state.paid_votes
    report.safe_calls, report.sharp_calls = count.judged.safe, count.judged.sharp
    report.spares_gained = report.spares - spares_before
    report.gambles, report.benched = count.judged.gambles, dict(state.benched)
    report.dropped_gambles = count.judged.dropped_gambles
    report.misread = misreadings(count.heard)
    if report.by_crowd:
        state.crowd_turns += 1
    for player, earned in points.items():
        report.receipts[player].points = earned
    awards = _move_awards(state, Counter(points) + Counter(late_points))
    if not state.playing:
        report.flag_scores, report.bets = flags.board_scores(state), state.settled
        awards += _flag_awards(state)
    return Outcome(state, report, awards, now, count.judged.conduct, behaved.error)


def abandon(state: State, rules: Rules | None = None) -> tuple[State, list[Award]]:
    """End a board early. Safe votes and settled flags are paid; open bets and assists are void."""
    state = state.copy()
    state.board.status = Status.ABANDONED
    state.board.warn(())
    state.bets, state.assists = {}, []
    late_points = move_points.pay_safe_votes(state, rules or Rules())
    return state, _move_awards(state, late_points) + _flag_awards(state)


def _open_cells(
    state: State, calls: list[Call], analysis: solver.Analysis, spares: int
) -> tuple[list[Play], move_points.Floods]:
    """Play the calls until the board ends."""
    board = state.board
    plays, floods = [], {}
    for call in calls:
        risk = analysis.risk(call.cell)
        if not board.is_hidden(call.cell):  # an earlier move's flood reached it
            plays.append(Play(call.cell, call.backers, risk, uncovered=0))
        elif state.playing:
            opened = floods[call.cell] = board.open(call.cell, spares=spares)
            plays.append(Play(call.cell, call.backers, risk, len(opened), mine=not opened))
    return plays, floods


def _after_the_moves(
    state: State, rules: Rules, rng: Random, plays: list[Play], floods: move_points.Floods
) -> Behaved:
    """Give the mine behaviour its turn, and follow up on any mines that it moved."""
    behaved, laid = Behaved(), state.board.mines
    if state.playing:
        uncovered = tuple(cell for flood in floods.values() for cell in flood)
        hit = tuple(play.cell for play in plays if play.mine)
        action = Action(tuple(play.cell for play in plays), uncovered, hit)
        behaved = let_mines_behave(state, rules, rng, action)
    if not state.playing:
        state.board.warn(())
    if state.board.mines != laid:
        flags.note_shift(state, laid, rules)
    if _moves_mines(rules, behaved):  # what an older post shows may no longer be true
        state.earlier = ()
    return behaved


def _moves_mines(rules: Rules, behaved: Behaved) -> bool:
    """Whether followers can tell that mines move. It must not depend on a move that none saw."""
    return bool(behaved.changed) or load_behavior(rules.behavior).moves_mines


def _move_awards(state: State, points: Mapping[str, int]) -> list[Award]:
    """In the order in which the players reached their scores."""
    return [Award(who, "move", points[who]) for who in state.move_scores if who in points]


def _flag_awards(state: State) -> list[Award]:
    return [Award(player, "flag", score) for player, score in flags.board_scores(state).items()]


def _report(
    state: State,
    rules: Rules,
    before: Position,
    chooser: Chooser,
    plays: list[Play],
    behaved: Behaved,
) -> Report:
    return Report(
        board=state.number,
        turn=state.turn,
        status=state.board.status,
        before=before,
        after=state.board.position(),
        chooser=chooser,
        plays=plays,
        no_guess=state.no_guess,
        warnings=state.board.warnings,
        move_scores=dict(state.move_scores),
        spares=spares_for(rules, state.busiest),
        spares_used=state.board.spares_used,
        changed=behaved.changed,
        fault=behaved.fault,
        news=behaved.news,
        opened_by_mines=behaved.uncovered,
        mines_shown=behaved.mines_shown,
        spares_taken=behaved.spares_taken,
    )
