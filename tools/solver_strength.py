"""Let the solver play alone from a safe corner, and report how often it wins."""

from __future__ import annotations

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean, stdev
from time import process_time

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tqdm import tqdm

import solver
from game import Board, Size, Status
from position import Cell, Position, shape_of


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"games": 10_000, "rows": 16, "cols": 30, "mines": 99, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--compare", action="store_true", help="also guess by lowest risk alone")
    args = parser.parse_args()
    size = Size(args.rows, args.cols, args.mines)

    wins = []
    with ProcessPoolExecutor(args.jobs) as pool:
        for lowest_risk in (False, True)[: 1 + args.compare]:
            games = pool.map(
                partial(play, size, args.seed, lowest_risk), range(args.games), chunksize=20
            )
            results = list(tqdm(games, total=args.games, disable=None, leave=False))
            wins.append([int(won) for won, _ in results])
            print(
                f"{size}, {'lowest risk' if lowest_risk else 'solver'}: won {percent(wins[-1])}"
                f" of {args.games}; slowest move {max(time for _, time in results):.2f} s"
            )
    if args.compare:
        print(
            f"difference on the same boards: {percent([a - b for a, b in zip(*wins, strict=True)])}"
        )


if __name__ == "__main__":
    main()
