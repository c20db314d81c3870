"""The one turn planner. The daemon, the demo, the dry run and the simulator all play through it."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import solver
from game import Action, Game, Status, deal, load_behavior
from play import flags, voting
from play.ballots import Ballots
from play.report import Chooser, Play, Reply, Report
from play.rules import Rules
from play.state import State
from position import HIDDEN, Cell, Position
from votes import Call, tally

LATE_POSTS = 2  # a reply on this many posts before the live one can still count


class Award(NamedTuple):
    player: str
    kind: str  # "move" or "flag"
    points: int


@dataclass(frozen=True, slots=True)
class Outcome:
    state: State  # holds the layout: for the store and the renderer only
    report: Report
    awards: list[Award]
    at: float


def open_board(number: int, rules: Rules, rng: Random, now: float) -> Outcome:
    dealt = deal(rules.size, rng, rules.no_guess)
    state = State(dealt.board, number, no_guess=dealt.no_guess)
    uncovered = [cell for cell in dealt.board.shape.cells if not dealt.board.is_hidden(cell)]
    _let_mines_behave(state, rules, rng, Action((dealt.opening,), tuple(uncovered)))
    blank = Position(rules.rows, rules.cols, rules.mines, HIDDEN * (rules.rows * rules.cols))
    opening = Play(dealt.opening, (), 0.0, len(uncovered))
    return Outcome(state, _report(state, blank, Chooser.OPENING, [opening]), [], now)


def plan_turn(
    state: State, replies: Iterable[Reply], rules: Rules, rng: Random, now: float
) -> Outcome:
    """Play one turn from replies given in order. `state` itself is left as it was."""
    if not state.playing:
        raise ValueError(f"board {state.number} is {state.board.status}; open another")
    posted = state.posted()
    before = posted.position
    state = state.copy()
    ballots = Ballots(state, rules, replies)
    votes = tally(ballots.moves)
    chooser, calls = voting.choose(before, votes, rules)

    state.turn += 1
    state.earlier = (*state.earlier, posted)[-LATE_POSTS:]
    analysis = solver.analyse(before)
    plays, uncovered = _open_cells(state, calls, analysis, rules)
    awards = _pay_movers(state, plays, rules)
    if rules.knockout:
        _update_bench(state, plays, rules)
    if state.bets or state.assists:
        flags.credit_assists(state, before, plays)
        flags.settle(state, rules)
    if state.playing:
        played = tuple([play.cell for play in plays])
        _let_mines_behave(state, rules, rng, Action(played, tuple(uncovered)))
    else:
        state.board.warn(())

    report = _report(state, before, chooser, plays)
    report.exact, report.voters, report.receipts = analysis.exact, votes.voters, ballots.receipts
    state.crowd_turns += report.by_crowd
    for award in awards:
        report.receipts[award.player].points = award.points
    if not state.playing:
        report.move_scores, report.flag_scores = dict(state.move_scores), flags.board_scores(state)
        awards += _flag_awards(state)
    return Outcome(state, report, awards, now)


def abandon(state: State) -> tuple[State, list[Award]]:
    """End a board early. Settled flag scores are paid; open bets and assists are void."""
    state = state.copy()
    state.board.status = Status.ABANDONED
    state.board.warn(())
    state.bets, state.assists = {}, []
    return state, _flag_awards(state)


def _open_cells(
    state: State, calls: list[Call], analysis: solver.Analysis, rules: Rules
) -> tuple[list[Play], list[Cell]]:
    board = state.board
    plays, uncovered = [], []
    for call in calls:
        risk = analysis.risk(call.cell)
        if not board.is_hidden(call.cell):  # an earlier move's flood reached it
            plays.append(Play(call.cell, call.backers, risk, 0))
        elif state.playing:
            opened = board.open(call.cell, spares=rules.spares)
            plays.append(Play(call.cell, call.backers, risk, len(opened), mine=not opened))
            uncovered += opened
    return plays, uncovered


def _pay_movers(state: State, plays: list[Play], rules: Rules) -> list[Award]:
    awards = []
    for play in plays:
        for player in () if play.mine else play.players:
            cells = max(play.uncovered, 1) if player == play.caller else 1
            points = cells * rules.cell_points
            state.move_scores[player] = state.move_scores.get(player, 0) + points
            awards.append(Award(player, "move", points))
    return awards


def _update_bench(state: State, plays: list[Play], rules: Rules) -> None:
    state.benched = {
        player: last for player, last in state.benched.items() if last is None or last > state.turn
    }
    last = state.turn + rules.elimination_turns if rules.elimination_turns else None
    for play in plays:
        if play.mine:
            state.benched.update(dict.fromkeys(play.players, last))


def _let_mines_behave(state: State, rules: Rules, rng: Random, action: Action) -> None:
    behavior = load_behavior(rules.behavior)()
    if state.memory:
        vars(behavior).update(deepcopy(state.memory))
    game = Game(state.turn, rng, rules.knockout, rules.telegraph_fraction)
    showing = state.board.warnings
    behavior.on_post_action(state.board, game, action)
    if state.board.warnings is showing:  # the hook sees last turn's warnings, which then lapse
        state.board.warn(())
    state.memory = vars(behavior)


def _flag_awards(state: State) -> list[Award]:
    return [Award(player, "flag", score) for player, score in flags.board_scores(state).items()]


def _report(state: State, before: Position, chooser: Chooser, plays: list[Play]) -> Report:
    board = state.board
    return Report(
        *(state.number, state.turn, board.status, before, board.position(), chooser, plays),
        no_guess=state.no_guess,
        warnings=board.warnings,
    )
