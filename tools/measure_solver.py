"""Measure the solver: its speed beside a peer, how often it wins, and no-guess dealing."""

import argparse
import json
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean, stdev
from time import process_time
from timeit import repeat

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

import ms_toollib
from tqdm import tqdm

import solver
from engines.position import Cell, Position, shape_of
from game import Board, Size, Status
from play.rules import Rules
from play.turn import open_board, plan_turn
from sandbox.simulator import TIERS

PEER_HIDDEN = 10  # how ms_toollib writes a hidden cell


def speed(args: argparse.Namespace) -> None:
    """Time `solver.mine_odds` beside ms_toollib on the same positions, in one run."""
    ours: Counter[str] = Counter()
    peers: Counter[str] = Counter()
    for case in map(json.loads, args.file.read_text().splitlines()):
        grid, mines = case["grid"], case["mines"]
        board = [[PEER_HIDDEN if symbol == "?" else int(symbol) for symbol in row] for row in grid]
        peer = partial(ms_toollib.cal_probability_onboard, board, mines)
        for totals, call in ((ours, partial(odds, grid, mines)), (peers, peer)):
            micros = round(1e6 * min(repeat(call, number=1, repeat=args.repeat)))
            totals.update({f"{len(grid)}x{len(grid[0])}:{mines}": micros, "all": micros})
    print(f"{'boards':10} {'ours, µs':>9} {'peer, µs':>9} {'ratio':>6}")
    for name in sorted(ours):
        print(f"{name:10} {ours[name]:9} {peers[name]:9} {ours[name] / peers[name]:6.2f}")


def odds(grid: list[str], mines: int) -> list[list[float]]:
    return solver.mine_odds(Position.from_grid(grid, mines))


def dealing(args: argparse.Namespace) -> None:
    """Deal no-guess boards of each tier, then have the planner play them with no votes."""
    games = args.games
    for size in TIERS:
        rules, rng = Rules(size.rows, size.cols, size.mines, no_guess=True), Random(1)
        slowest, cleared = 0.0, 0
        for _ in range(games):
            started = process_time()
            outcome = open_board(1, rules, rng, 0)
            slowest = max(slowest, process_time() - started)
            while outcome.state.playing and not outcome.report.plays[0].risk:
                outcome = plan_turn(outcome.state, [], rules, rng, 0)
            cleared += outcome.report.status is Status.WON and not outcome.report.plays[0].risk
        print(f"{size}: {cleared} of {games} cleared with no guess; slowest deal {slowest:.2f} s")


def strength(args: argparse.Namespace) -> None:
    """Let the solver play alone from a safe corner, and report how often it wins."""
    size = Size(args.rows, args.cols, args.mines)
    wins = []
    with ProcessPoolExecutor(args.jobs) as pool:
        for lowest_risk in (False, True) if args.compare else (False,):
            board = partial(play, size, args.seed, lowest_risk)
            games = pool.map(board, range(args.games), chunksize=20)
            results = list(tqdm(games, total=args.games, disable=None, leave=False))
            wins.append([int(won) for won, _ in results])
            print(
                f"{size}, {'lowest risk' if lowest_risk else 'solver'}: won {percent(wins[-1])}"
                f" of {args.games}; slowest move {max(time for _, time in results):.2f} s"
            )
    if args.compare:
        gains = [ours - theirs for ours, theirs in zip(*wins, strict=True)]
        print(f"difference on the same boards: {percent(gains)}")


def least_risk(position: Position) -> Cell:
    return min(position.hidden(), key=solver.analyse(position).risk)


def play(size: Size, seed: int, lowest_risk: bool, number: int) -> tuple[bool, float]:
    """Whether board `number` was won, and its slowest move in seconds of CPU."""
    corner, *others = shape_of(size.rows, size.cols).cells
    mines = Random(f"{seed}/{number}").sample(others, size.mines)
    board = Board(size.rows, size.cols, frozenset(mines))
    board.open(corner)
    guess = least_risk if lowest_risk else solver.safest_cell
    slowest = 0.0
    while board.status is Status.PLAYING:
        started = process_time()
        position = board.position()
        cells = solver.proven_safe(position) or [guess(position) or corner]
        slowest = max(slowest, process_time() - started)
        board.open(*cells)
    return board.status is Status.WON, slowest


def percent(samples: list[int]) -> str:
    return f"{mean(samples):.2%} ± {1.96 * stdev(samples) / len(samples) ** 0.5:.2%}"


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (speed, strength, dealing)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=measures)
    for name, default in {"games": 10_000, "rows": 16, "cols": 30, "mines": 99, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--compare", action="store_true", help="also guess by lowest risk alone")
    parser.add_argument("--file", type=Path, default=ROOT / "tests/data/positions.jsonl")
    parser.add_argument("--repeat", type=int, default=7, help="the fastest of these timings counts")
    arguments = parser.parse_args()
    measures[arguments.what](arguments)
