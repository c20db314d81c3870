"""Play many seasons under the rules that the bot would choose, and sum them up."""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from math import ceil
from typing import Any

import config
import solver
from bot.schedule import DAY, HOUR
from game import Size
from play import ladder
from play.rules import Blunders, Rules
from play.state import State
from sandbox.crowd import Crowd
from sandbox.season import Figures, Season

__all__ = ["SEASON", "TIERS", "Experiment", "Figures", "play", "play_board", "summarise", "wilson"]

TIERS: tuple[Size, ...] = config.Settings.model_fields["tiers"].default
SEASON = 20  # boards, unless an experiment says otherwise

Z_95 = 1.96  # standard errors in half of a 95% interval
_LEADING_SHARE = 0.1  # of the players, for how concentrated a season's points are

# The fields of `Rules` that no setting has.
_CONSTANTS = (
    "mark_cap",
    "flag_reward",
    "flag_penalty",
    "withdrawal_penalty",
    "assist_points",
    "modest_bot",
)


@dataclass(frozen=True, slots=True)
class Experiment:
    """`rules` stands for the operator's settings. Each board's own come from `rules_at`."""

    rules: Rules
    crowd: Crowd
    games: int = 1000
    seed: int = 1
    ladder: bool = False  # climb `tiers`; otherwise every board is the size of `rules`
    spares: int | None = None  # in knockout; None leaves them to the bot
    tiers: tuple[Size, ...] = TIERS
    big: bool = False  # every board is the big board
    crowd_scaling: bool = True
    season: int = SEASON  # boards over which records, the tier and the crowd's size carry
    blunders: bool = True  # the bot has no such setting: they come with crowd scaling
    night: int = 0  # the hours of each day in which nobody replies
    guess_wait_hours: float = config.Settings.model_fields["guess_wait_hours"].default
    quiet_hours: str = "off"

    def rules_at(self, tier: int, *, number: int = 1, crowd: int = 0) -> Rules:
        """The bot's rules for board `number`, after one whose busiest turn had `crowd` players."""
        rules = ladder.rules_for(
            ladder.NextBoard(tier, self.big),
            self._settings(),
            number=number,
            crowd=crowd if self.ladder or (self.big and self.blunders) else 0,
        )
        if not self.blunders:
            rules = replace(rules, blunders=Blunders.NEVER)
        return replace(rules, **{name: getattr(self.rules, name) for name in _CONSTANTS})

    def _settings(self) -> config.Settings:
        rules = self.rules
        given = {
            name: value
            for name, value in asdict(rules).items()
            if name in config.Settings.model_fields and value is not None
        }
        given["big_board_behavior" if self.big else "mine_behavior"] = rules.behavior
        return config.Settings(
            minesweeper_home=config.home(),
            tiers=self.tiers if self.ladder or rules.size in self.tiers else (rules.size,),
            big_board=rules.size,
            knockout_spares=self.spares,
            big_board_spares=self.spares,
            crowd_scaling=self.crowd_scaling,
            guess_wait_hours=self.guess_wait_hours,
            quiet_hours=self.quiet_hours,
            **given,
        )

    def first_tier(self) -> int:
        """A fixed size that is one of the tiers is played as that tier."""
        if self.ladder or self.rules.size not in self.tiers:
            return 1
        return self.tiers.index(self.rules.size) + 1


def play_board(rules: Rules, crowd: Crowd, seed: str) -> tuple[State, Figures]:
    """Play one board under exactly these rules, with players who have no record."""
    return Season(crowd).play_board(rules, seed)


def play(
    experiment: Experiment,
    jobs: int | None = None,
    play_one: Callable[[Experiment, range], list[Figures]] | None = None,
) -> Iterator[Figures]:
    """Each board's figures, in order, whatever the `jobs`. `play_one` replaces `play_season`."""
    play_boards = partial(play_one or play_season, experiment)
    games, length = range(experiment.games), experiment.season
    seasons = [games[first : first + length] for first in range(0, experiment.games, length)]
    jobs = min(jobs or os.cpu_count() or 1, len(seasons))
    if jobs == 1:
        for numbers in seasons:
            yield from play_boards(numbers)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(jobs) as pool:
        for played in pool.map(play_boards, seasons):
            yield from played


def play_season(experiment: Experiment, numbers: range) -> list[Figures]:
    """The figures of these boards. The last board's also hold those of the whole season."""
    crowd = experiment.crowd
    season = Season(crowd, experiment._settings(), experiment.night)
    tier, busiest = experiment.first_tier(), 0
    played = []
    for number in numbers:
        rules = experiment.rules_at(tier, number=number + 1, crowd=busiest)
        state, figures = season.play_board(rules, f"{experiment.seed}/{number}")
        played.append(figures)
        # Every surge meets a board that was dealt for the usual crowd.
        busiest = crowd.voters if crowd.surge else state.busiest
        if experiment.ladder:
            tier = ladder.next_board(state, rules, len(experiment.tiers), big_board_due=False).tier
    leaders = ceil(max(crowd.voters, crowd.surge) * _LEADING_SHARE)
    played[-1].update(season.weekly_tables())
    played[-1]["leaders_points"] = sum(
        points for _, points in season.move_points.most_common(leaders)
    )
    return played


def wilson(hits: int, trials: int) -> list[float]:
    """The 95% Wilson score interval of a share."""
    centre = (hits + Z_95**2 / 2) / (trials + Z_95**2)
    half_width = (
        Z_95 * math.sqrt(hits * (trials - hits) / trials + Z_95**2 / 4) / (trials + Z_95**2)
    )
    return [max(0.0, centre - half_width), min(1.0, centre + half_width)]


def _percentile(ordered: Sequence[float], percent: int) -> float:
    return ordered[len(ordered) * percent // 100]


def summarise(experiment: Experiment, boards: Sequence[Figures]) -> dict[str, Any]:
    """What `simulate.py --json` prints."""
    games, crowd = len(boards), experiment.crowd
    turns = sorted(board["turns"] for board in boards)
    total = _added(boards)
    seasons = [
        _added(boards[first : first + experiment.season])
        for first in range(0, games, experiment.season)
    ]
    levels = [level.value for level in solver.Level]
    summary: dict[str, Any] = {
        "games": games,
        "cleared": total["cleared"] / games,
        "cleared_ci": wilson(total["cleared"], games),
        "median_turns": _percentile(turns, 50),
        "p10_turns": _percentile(turns, 10),
        "p90_turns": _percentile(turns, 90),
        "mean_turns": total["turns"] / games,
        "median_hours": _percentile(sorted(board["seconds"] for board in boards), 50) / HOUR,
        "mean_hours": total["seconds"] / games / HOUR,
        "lone_guesses": total["lone_guesses"] / games,
        "levels": {level: _share(total, level, "turns") for level in levels},
        "levels_ci": {level: _interval(boards, level, "turns") for level in levels},
        "bot_share": _share(total, "bot_turns", "turns"),
        "bot_share_ci": _interval(boards, "bot_turns", "turns"),
        "bot_cells": _share(total, "bot_cells", "cells"),
        "bot_floods": _share(total, "bot_floods", "floods"),
        "bot_finishes": _share(total, "bot_finishes", "cleared"),
        "deep_turns": (total["subset"] + total["enumeration"]) / games,
        "turns_watched": total["watched"] / games / max(crowd.voters, crowd.surge, 1),
        "mines_hit": total["mines_hit"] / games,
        "held_back": _share(total, "held_back", "calls"),
        "held_back_ci": _interval(seasons if len(seasons) > 1 else boards, "held_back", "calls"),
        "longest_caution_days": max(board["longest_caution"] for board in boards) / DAY,
        "overruled": _share(total, "overruled", "turns"),
        "overruled_ci": _interval(boards, "overruled", "turns"),
        "scorers": _share(total, "scorers", "players"),
        "scorers_ci": _interval(boards, "scorers", "players"),
        "top_player_share": _share(total, "top_move_points", "move_points"),
        "top_tenth_share": _share(total, "leaders_points", "move_points"),
    }
    if crowd.flaggers:  # a flagger a board, before the floor
        for name in ("flag_points", "flagger_move_points"):
            summary[name] = total[name] / games / crowd.flaggers
    if crowd.guessers:  # a guesser's points, as a share of another voter's
        summary["guesser_pay"] = _share(total, "guesser_points", "usual_points")
        summary["guesser_pay_ci"] = _interval(boards, "guesser_points", "usual_points")
    if crowd.experts:  # shares of the whole weeks played
        summary["weeks"] = total["weeks"]
        summary["expert_tops"] = _share(total, "expert_weeks", "weeks")
        summary["guesser_in_top_three"] = _share(total, "guesser_weeks", "weeks")
    if experiment.ladder:
        tiers = Counter(board["tier"] for board in boards)
        summary["tiers"] = [tiers[tier + 1] / games for tier in range(len(experiment.tiers))]
    return summary


def _added(boards: Sequence[Figures]) -> Figures:
    total: Figures = Counter()
    for board in boards:
        total.update(board)  # unlike +, it keeps a negative score
    return total


def _share(figures: Figures, part: str, whole: str) -> float:
    return figures[part] / figures[whole] if figures[whole] else 0.0


def _interval(samples: Sequence[Figures], part: str, whole: str) -> list[float]:
    """The 95% interval of a share of turns or calls, where those of one sample go together."""
    total = _added(samples)
    share = _share(total, part, whole)
    squares = sum((sample[part] - share * sample[whole]) ** 2 for sample in samples)
    spread = Z_95 * squares**0.5 / max(total[whole], 1)
    return [max(0.0, share - spread), min(1.0, share + spread)]
