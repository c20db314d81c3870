"""Deal no-guess boards of each tier, then have the planner play them with no votes."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from random import Random
from time import process_time

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from game import Status
from play.rules import Rules
from play.turn import open_board, plan_turn
from sandbox.simulator import TIERS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    games = parser.parse_args().games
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


if __name__ == "__main__":
    main()
