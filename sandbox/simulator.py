"""Play many boards through the real turn planner, and sum them up."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Any

import solver
from game import Size, Status
from play import ladder
from play.report import Reply
from play.rules import Rules
from play.state import State
from play.turn import open_board, plan_turn
from sandbox.crowd import Crowd

TIERS = (Size(9, 9, 13), Size(10, 10, 18), Size(11, 11, 24))
SEASON = 20  # boards in one run up the ladder

_Z = 1.96  # for 95% intervals
_BATCH = 10

Figures = Counter[str]  # what one board came to


@dataclass(frozen=True, slots=True)
class Experiment:
    rules: Rules
    crowd: Crowd
    games: int = 1000
    seed: int = 1
    ladder: bool = False
    spares: int | None = None  # in knockout; None is the tier number

    def rules_at(self, tier: int) -> Rules:
        rules = self.rules
        if self.ladder:
            size = TIERS[tier - 1]
            rules = replace(rules, rows=size.rows, cols=size.cols, mines=size.mines)
        spares = tier if self.spares is None else self.spares
        return replace(rules, tier=tier, cell_points=tier, spares=spares * rules.knockout)


def play_board(rules: Rules, crowd: Crowd, seed: str) -> tuple[State, Figures]:
    """The layout has its own seed, so that experiments can be compared on the same boards."""
    secret, rng = Random(f"{seed}/mines"), Random(f"{seed}/crowd")
    state = open_board(1, rules, secret, 0).state
    players = [f"player{at}" for at in range(crowd.voters)]
    figures: Figures = Counter()
    while state.playing:
        position = state.board.position()
        figures[solver.analyse(position).level] += 1
        figures["watched"] += len(state.benched)
        moves = crowd.moves(position, state.board.warnings, rng)
        replies = [
            Reply("", who, str(cell), state.turn) for who, cell in zip(players, moves, strict=True)
        ]
        for who in players[: crowd.flaggers]:
            if flags := crowd.flags(position, state.bets.get(who, ()), rules.flag_cap, rng):
                replies.append(Reply("", who, f"flag {' '.join(map(str, flags))}", state.turn))
        if rules.knockout or crowd.flaggers:  # nobody is always first
            rng.shuffle(replies)
        state = plan_turn(state, replies, rules, secret, 0).state
    figures.update(
        cleared=int(state.board.status is Status.WON),
        turns=state.turn,
        bot_turns=state.turn - state.crowd_turns,
        tier=rules.tier,
        flag_points=sum(state.flag_scores.values()),
        flagger_move_points=sum(state.move_scores.get(who, 0) for who in players[: crowd.flaggers]),
    )
    return state, figures


def _play_batch(experiment: Experiment, numbers: range) -> list[Figures]:
    size = experiment.rules.size
    tier = TIERS.index(size) + 1 if size in TIERS and not experiment.ladder else 1
    played = []
    for number in numbers:
        rules = experiment.rules_at(tier)
        state, figures = play_board(rules, experiment.crowd, f"{experiment.seed}/{number}")
        played.append(figures)
        if experiment.ladder:
            tier = ladder.next_board(state, rules, len(TIERS), big_board_due=False).tier
    return played


def play(experiment: Experiment, jobs: int | None = None) -> Iterator[Figures]:
    """Each board's figures, in order. They do not depend on `jobs`."""
    step = SEASON if experiment.ladder else _BATCH
    games = range(experiment.games)
    batches = [games[at : at + step] for at in games[::step]]
    jobs = min(jobs or os.cpu_count() or 1, len(batches))
    if jobs == 1:
        for batch in batches:
            yield from _play_batch(experiment, batch)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(jobs) as pool:
        for played in pool.map(partial(_play_batch, experiment), batches):
            yield from played


def wilson(hits: int, trials: int) -> list[float]:
    share, pad = hits / trials, _Z**2 / trials
    spread = (pad * (share * (1 - share) + pad / 4)) ** 0.5
    return [
        max(0.0, (share + pad / 2 - spread) / (1 + pad)),
        min(1.0, (share + pad / 2 + spread) / (1 + pad)),
    ]


def summarise(experiment: Experiment, boards: Sequence[Figures]) -> dict[str, Any]:
    games, crowd = len(boards), experiment.crowd
    turns = sorted(board["turns"] for board in boards)

    def total(name: str) -> int:
        return sum(board[name] for board in boards)

    def interval(name: str) -> list[float]:
        """Of a share of turns. Turns of one board go together, so boards are the samples."""
        share = total(name) / sum(turns)
        spread = _Z * sum((b[name] - share * b["turns"]) ** 2 for b in boards) ** 0.5 / sum(turns)
        return [max(0.0, share - spread), min(1.0, share + spread)]

    levels = [level.value for level in solver.Level]
    summary: dict[str, Any] = {
        "games": games,
        "cleared": total("cleared") / games,
        "cleared_ci": wilson(total("cleared"), games),
        "median_turns": turns[games // 2],
        "p10_turns": turns[games // 10],
        "p90_turns": turns[games * 9 // 10],
        "mean_turns": sum(turns) / games,
        "levels": {level: total(level) / sum(turns) for level in levels},
        "levels_ci": {level: interval(level) for level in levels},
        "bot_share": total("bot_turns") / sum(turns),
        "bot_share_ci": interval("bot_turns"),
        "turns_watched": total("watched") / games / max(crowd.voters, 1),
    }
    if crowd.flaggers:  # a flagger a board, before the floor
        for name in ("flag_points", "flagger_move_points"):
            summary[name] = total(name) / games / crowd.flaggers
    if experiment.ladder:
        tiers = Counter(board["tier"] for board in boards)
        summary["tiers"] = [tiers[tier] / games for tier in range(1, len(TIERS) + 1)]
    return summary
