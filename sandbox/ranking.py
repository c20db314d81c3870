"""Judge a mine behaviour by its skill spread: how much further careful play gets than random."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from statistics import fmean, stdev
from traceback import format_exc
from typing import Any

import solver
from engines import behavior_files
from engines.position import Cell, Position
from game import Action, Status
from play.behavior import faults
from play.behavior.hook import let_mines_behave
from play.crowds import spares_for
from play.rules import Rules
from play.turn import open_board
from sandbox import simulator
from sandbox.season import BehaviorFault, Figures, unless_faulty
from sandbox.simulator import Z_95, Experiment

# Given the public position and the board's announcements so far. None leaves it to the solver.
Strategy = Callable[[Position, list[str]], object]

_DEEP = (solver.Level.SUBSET, solver.Level.ENUMERATION)


class StrategyFault(Exception):
    """A designer's strategy cannot be loaded, raised, or chose something that cannot be played."""


@dataclass(frozen=True, slots=True)
class _Solo:
    """What came of one player's board."""

    opened: int  # safe cells
    lost: bool


def load_strategy(name: str) -> Strategy:
    """The function that `module:function` names."""
    module, colon, function = name.partition(":")
    if not colon:
        raise StrategyFault(f"--strategy {name}: expected module:function")
    try:
        strategy: Strategy = getattr(behavior_files.load(module), function)
    except (Exception, SystemExit) as error:  # somebody's own module can fail in any way
        cause = f"{type(error).__name__}: {error}"
        raise StrategyFault(f"--strategy {name} cannot be loaded ({cause})") from error
    return strategy


def play(experiment: Experiment, strategy: str = "", jobs: int | None = None) -> Iterator[Figures]:
    """Each board's figures: the crowd's, and those of two lone players on the same layout."""
    return simulator.play(experiment, jobs, partial(_play_season, strategy))


def summarise(experiment: Experiment, boards: Sequence[Figures]) -> dict[str, Any]:
    """One row of `simulate.py --rank --json`."""
    crowd = simulator.summarise(experiment, boards)
    random, careful = (
        [board[opened] / board["safe_cells"] for board in boards]
        for opened in ("random_opened", "careful_opened")
    )
    samples: dict[str, Sequence[float]] = {
        "random_progress": random,
        "careful_progress": careful,
        "spread": [best - worst for best, worst in zip(careful, random, strict=True)],
        "deep_turns": [board["careful_deep_turns"] for board in boards],
    }
    row: dict[str, Any] = {"behavior": experiment.rules.behavior, "games": len(boards)}
    for name, values in samples.items():
        row[name], row[f"{name}_ci"] = fmean(values), _interval_of_the_mean(values)
    losses = sum(board["careful_lost"] for board in boards)
    row["luck"], row["luck_ci"] = losses / len(boards), simulator.wilson(losses, len(boards))
    return row | {name: crowd[name] for name in ("cleared", "cleared_ci", "median_turns")}


def _interval_of_the_mean(values: Sequence[float]) -> list[float]:
    margin = Z_95 * stdev(values) / len(values) ** 0.5 if len(values) > 1 else 0.0
    return [fmean(values) - margin, fmean(values) + margin]


def _play_season(strategy: str, experiment: Experiment, numbers: range) -> list[Figures]:
    played = simulator.play_season(experiment, numbers)
    for number, figures in zip(numbers, played, strict=True):
        rules = experiment.rules_at(experiment.first_tier(), number=number + 1)
        seed = f"{experiment.seed}/{number}"
        random = _play_alone(rules, seed, partial(_any_hidden_cell, Random(f"{seed}/random")))
        careful = _play_alone(rules, seed, partial(_careful_cell, strategy, figures))
        figures.update(
            safe_cells=rules.rows * rules.cols - rules.mines,
            random_opened=random.opened,
            careful_opened=careful.opened,
            careful_lost=int(careful.lost),
        )
    return played


def _play_alone(rules: Rules, seed: str, choose: Callable[[Position, list[str]], Cell]) -> _Solo:
    """Open each cell as it is chosen. The turn planner is left out, since its rules protect."""
    secret = Random(f"{seed}/mines")
    opening = unless_faulty(open_board(1, rules, secret, now=0))
    state, news = opening.state, [opening.report.news]
    board, spares = state.board, spares_for(rules, state.busiest)
    while state.playing:
        cell = choose(board.position(), [line for line in news if line])
        state.turn += 1
        uncovered = board.open(cell, spares=spares)
        if state.playing:
            action = Action((cell,), tuple(uncovered), hit=() if uncovered else (cell,))
            behaved = let_mines_behave(state, rules, secret, action)
            if behaved.fault:
                raise BehaviorFault(faults.in_full(behaved.fault, behaved.error))
            news.append(behaved.news)
    return _Solo(sum(map(str.isdigit, board.symbols)), lost=board.status is Status.LOST)


def _any_hidden_cell(rng: Random, position: Position, _: list[str]) -> Cell:
    return rng.choice(position.hidden())


def _careful_cell(strategy: str, figures: Figures, position: Position, news: list[str]) -> Cell:
    """The strategy's cell, or else the solver's. It counts the deep turns in `figures`."""
    figures["careful_deep_turns"] += solver.analyse(position).level in _DEEP
    chosen = _chosen_by(strategy, position, news) if strategy else None
    cell = chosen or solver.safest_cell(position)
    assert cell, "a board in play has a hidden cell with no mine"
    return cell


def _chosen_by(name: str, position: Position, news: list[str]) -> Cell | None:
    """A strategy may give a cell, a (row, column) pair, or a name such as "C3"."""
    strategy = load_strategy(name)
    try:
        choice = strategy(position, news)
    except Exception:
        raise StrategyFault(f"the strategy {name} failed\n{format_exc().rstrip()}") from None
    if choice is None:
        return None
    for cell in position.hidden():
        if choice in (cell, str(cell)):
            return cell
    raise StrategyFault(f"the strategy {name} chose {choice!r}, which is not a hidden cell")
