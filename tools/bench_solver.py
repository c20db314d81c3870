"""Time `solver.mine_odds` beside ms_toollib on the same positions, in one run."""

from __future__ import annotations

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import repeat

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

import solver

PEER_HIDDEN = 10


def fastest(call: Callable[[], object], times: int) -> float:
    return min(repeat(call, number=1, repeat=times))


def ours(grid: list[str], mines: int) -> object:
    return solver.mine_odds(solver.Position.from_grid(grid, mines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=ROOT / "tests/data/positions.jsonl")
    parser.add_argument("--repeat", type=int, default=7, help="the fastest of these counts")
    args = parser.parse_args()
    try:
        import ms_toollib
    except ImportError:
        sys.exit("The peer is missing: .venv/bin/python -m pip install -r tools/requirements.txt")

    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for line in args.file.read_text().splitlines():
        case = json.loads(line)
        grid, mines = case["grid"], case["mines"]
        board = [[PEER_HIDDEN if symbol == "?" else int(symbol) for symbol in row] for row in grid]
        mine = fastest(partial(ours, grid, mines), args.repeat)
        peer = fastest(partial(ms_toollib.cal_probability_onboard, board, mines), args.repeat)
        for name in (f"{len(grid)}x{len(grid[0])}:{mines}", "all"):
            totals[name][0] += mine
            totals[name][1] += peer
    totals["all"] = totals.pop("all")
    print(f"{'boards':10} {'ours, ms':>9} {'peer, ms':>9} {'ratio':>6}")
    for name, (mine, peer) in totals.items():
        print(f"{name:10} {mine * 1000:9.1f} {peer * 1000:9.1f} {mine / peer:6.2f}")


if __name__ == "__main__":
    main()
