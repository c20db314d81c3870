"""One crowd playing board after board through the real turn planner."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from random import Random

import config
import solver
from bot.schedule import DAY, HOUR, WEEK, after_quiet_hours
from engines.position import Cell
from game import Status
from play.caution import Conduct
from play.replies import Fate, Reply
from play.report import Report
from play.rules import Rules
from play.state import State
from play.turn import Outcome, open_board, plan_turn
from play.waiting import Wait, is_the_finish, reason_to_wait
from sandbox.crowd import Crowd

Figures = Counter[str]  # what one board came to

_FLOOD = 5  # cells
_PODIUM = 3
NIGHTFALL = 23  # o'clock


class BehaviorFault(Exception):
    """A mine behaviour raised, or left a board that cannot be posted."""


class Season:
    """What lasts from one board to the next: the clock, and each player's record and points.

    Nobody replies for `night` hours from each nightfall. The bot waits as `settings` say.
    """

    def __init__(
        self, crowd: Crowd, settings: config.Settings | None = None, night: int = 0
    ) -> None:
        self.crowd = crowd
        settings = settings or config.Settings(minesweeper_home=config.home())
        self._settings = settings.model_copy(update={"leaderboard_tz": "UTC"})  # as `now` is
        self._night = night
        self.now = 0.0
        self.conduct: dict[str, Conduct] = {}
        self.move_points: Counter[str] = Counter()
        self.sharpness: defaultdict[int, Counter[str]] = defaultdict(Counter)  # by the week
        self._boards = self._finish_offered_on = 0
        self._cautioned_since: dict[str, float] = {}
        self._voters = [f"player{number}" for number in range(max(crowd.voters, crowd.surge))]
        self._flaggers = self._voters[: crowd.flaggers]

    def play_board(self, rules: Rules, seed: str) -> tuple[State, Figures]:
        """The layout has its own seed, so that experiments can be compared on the same boards."""
        secret, rng = Random(f"{seed}/mines"), Random(f"{seed}/crowd")
        self._boards += 1
        self.now += self._settings.restart_delay_seconds
        self.now = started = after_quiet_hours(self.now, self._settings)
        state = unless_faulty(open_board(1, rules, secret, self.now)).state
        saboteurs = self.crowd.saboteur_names(self._boards)
        figures: Figures = Counter()
        sharpness: set[tuple[str, Cell, int]] = set()
        while state.playing:
            level = solver.analyse(state.board.position()).level
            figures[level] += 1
            figures["watched"] += len(state.benched.keys() - saboteurs)
            outcome = self._play_turn(state, rules, secret, rng)
            state = unless_faulty(outcome).state
            figures["lone_guesses"] += level is solver.Level.GUESS and not outcome.report.voters
            _count_the_bots_share(outcome.report, figures)
            sharpness.update(outcome.report.sharpness)
            self.conduct.update(outcome.conduct)
            figures["overruled"] += outcome.report.overruled is not None
            for player in outcome.conduct.keys() - saboteurs:
                self._count_honest_call(player, outcome.report, figures)
        self.move_points.update(state.move_scores)
        for player, _, worth in sorted(sharpness):
            self.sharpness[int(self.now // WEEK)][player] += worth
        points = [state.move_scores.get(who, 0) for who in self._voters]
        guessers, others = points[: self.crowd.guessers], points[self.crowd.guessers :]
        figures.update(
            cleared=int(state.board.status is Status.WON),
            turns=state.turn,
            seconds=int(self.now - started),
            bot_turns=state.turn - state.crowd_turns,
            tier=rules.tier,
            mines_hit=len(state.board.spent - state.board.shown),
            move_points=sum(state.move_scores.values()),
            top_move_points=max(state.move_scores.values(), default=0),
            flag_points=sum(state.flag_scores.values()),
            flagger_move_points=sum(points[: self.crowd.flaggers]),
            players=len(points),
            scorers=len(points) - points.count(0),
            # Each is weighted by the other's number, so that their ratio is one of averages.
            guesser_points=sum(guessers) * len(others),
            usual_points=sum(others) * len(guessers),
        )
        return state, figures

    def weekly_tables(self) -> Figures:
        """How often an expert tops a whole week's sharpest, and a guesser is in its top three."""
        guessers = self._voters[: self.crowd.guessers]
        experts = self._voters[self.crowd.guessers :][: self.crowd.experts]
        figures: Figures = Counter()
        for week in range(int(self.now // WEEK)):
            top = [player for player, _ in (+self.sharpness[week]).most_common(_PODIUM)]
            figures["weeks"] += 1
            figures["expert_weeks"] += bool(top) and top[0] in experts
            figures["guesser_weeks"] += any(player in guessers for player in top)
        return figures

    def _play_turn(self, state: State, rules: Rules, secret: Random, rng: Random) -> Outcome:
        """Go from deadline to deadline, until one finds a move or the bot stops waiting."""
        gives_up_at, finish_was_offered = 0.0, self._finish_offered_on == self._boards
        while True:
            asleep = (self.now - NIGHTFALL * HOUR) % DAY < self._night * HOUR
            replies = [] if asleep else self._replies(state, rules, rng)
            self.now += rules.turn_seconds
            outcome = plan_turn(state, replies, rules, secret, self.now, self.conduct)
            if outcome.report.voters:
                return outcome
            quiet = after_quiet_hours(self.now, self._settings) > self.now
            if not quiet:
                gives_up_at = gives_up_at or self.now + self._settings.guess_wait_hours * HOUR
            wait = reason_to_wait(
                state.board.position(),
                rules,
                quiet_hours=quiet,
                patience_left=self.now < gives_up_at,
                finish_was_offered=finish_was_offered,
            )
            if wait is None:
                return outcome
            if wait is Wait.FOR_A_HUMAN and is_the_finish(state.board.position()):
                self._finish_offered_on = self._boards

    def _replies(self, state: State, rules: Rules, rng: Random) -> list[Reply]:
        """The saboteurs reply first, and so win every tie."""
        names = self.crowd.saboteur_names(self._boards)
        sabotage = sabotage_moves(self.crowd, names, state, rules, self.conduct, self.now, rng)
        position = state.board.position()
        calls = self.crowd.calls(position, state.board.warnings, rng, state.turn)
        honest = [(self._voters[voter], str(cell)) for voter, cell in calls.items()]
        for who in self._flaggers:
            if flags := self.crowd.flags(position, state.bets.get(who, ()), rules.flag_cap, rng):
                honest.append((who, f"flag {' '.join(map(str, flags))}"))
        rng.shuffle(honest)  # nobody is always first
        return [Reply("", who, str(text), state.turn) for who, text in (*sabotage.items(), *honest)]

    def _count_honest_call(self, player: str, report: Report, figures: Figures) -> None:
        figures["calls"] += 1
        for refusal in report.receipts[player].refusals:
            figures["held_back"] += refusal.fate is Fate.HELD_BACK
        if self.conduct[player].cautioned:
            seconds = int(self.now - self._cautioned_since.setdefault(player, self.now))
            figures["longest_caution"] = max(figures["longest_caution"], seconds)
        else:
            self._cautioned_since.pop(player, None)


def sabotage_moves(
    crowd: Crowd,
    saboteurs: Sequence[str],
    state: State,
    rules: Rules,
    conduct: Mapping[str, Conduct],
    now: float,
    rng: Random,
) -> dict[str, Cell]:
    """The move of each saboteur who is not benched. Each knows their own record."""
    records = [conduct.get(who, Conduct()) for who in saboteurs]
    cells = crowd.sabotage_calls(
        state.board.position(),
        state.board.warnings,
        [record.is_cautioned(now) for record in records],
        rng,
        knockout=rules.knockout,
        calls_made=[record.calls for record in records],
    )
    return {
        who: cell for who, cell in zip(saboteurs, cells, strict=True) if who not in state.benched
    }


def _count_the_bots_share(report: Report, figures: Figures) -> None:
    for play in report.plays:
        is_flood, is_own = play.uncovered >= _FLOOD, not play.players
        figures.update(cells=play.uncovered, floods=is_flood)
        figures.update(bot_cells=is_own * play.uncovered, bot_floods=is_own and is_flood)
    figures["bot_finishes"] += report.status is Status.WON and not report.plays[0].players


def unless_faulty(outcome: Outcome) -> Outcome:
    if outcome.report.fault:
        raise BehaviorFault(outcome.fault_in_full)
    return outcome
