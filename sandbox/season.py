"""One crowd playing board after board through the real turn planner."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random

import config
import solver
from bot.schedule import DAY, HOUR, after_quiet_hours
from engines.position import Cell
from game import Status
from play.caution import Conduct
from play.replies import Fate, Reply
from play.report import Report
from play.rules import Rules
from play.state import State
from play.turn import Outcome, open_board, plan_turn
from play.waiting import reason_to_wait
from sandbox.crowd import Crowd

Figures = Counter[str]  # what one board came to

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
        self._boards = 0
        self._cautioned_since: dict[str, float] = {}
        self._voters = [f"player{number}" for number in range(max(crowd.voters, crowd.surge))]
        self._flaggers = self._voters[: crowd.flaggers]

    def play_board(self, rules: Rules, seed: str) -> tuple[State, Figures]:
        """The layout has its own seed, so that experiments can be compared on the same boards."""
        secret, rng = Random(f"{seed}/mines"), Random(f"{seed}/crowd")
        self._boards += 1
        self.now += self._settings.restart_delay_seconds
        self.now = started = after_quiet_hours(self.now, self._settings)
        state = _unless_faulty(open_board(1, rules, secret, self.now)).state
        saboteurs = self.crowd.saboteur_names(self._boards)
        figures: Figures = Counter()
        while state.playing:
            level = solver.analyse(state.board.position()).level
            figures[level] += 1
            figures["watched"] += len(state.benched.keys() - saboteurs)
            outcome = self._play_turn(state, rules, secret, rng)
            state = _unless_faulty(outcome).state
            figures["lone_guesses"] += level is solver.Level.GUESS and not outcome.report.voters
            self.conduct.update(outcome.conduct)
            figures["overruled"] += outcome.report.overruled is not None
            for player in outcome.conduct.keys() - saboteurs:
                self._count_honest_call(player, outcome.report, figures)
        self.move_points.update(state.move_scores)
        points = [state.move_scores.get(who, 0) for who in self._voters]
        guessers, others = points[: self.crowd.guessers], points[self.crowd.guessers :]
        figures.update(
            cleared=int(state.board.status is Status.WON),
            turns=state.turn,
            seconds=int(self.now - started),
            bot_turns=state.turn - state.crowd_turns,
            tier=rules.tier,
            mines_hit=len(state.board.spent),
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

    def _play_turn(self, state: State, rules: Rules, secret: Random, rng: Random) -> Outcome:
        """Go from deadline to deadline, until one finds a move or the bot stops waiting."""
        gives_up_at = 0.0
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
            if not reason_to_wait(state, quiet_hours=quiet, patience_left=self.now < gives_up_at):
                return outcome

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


def _unless_faulty(outcome: Outcome) -> Outcome:
    if outcome.report.fault:
        raise BehaviorFault(outcome.report.fault)
    return outcome
