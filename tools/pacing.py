"""Regenerate docs/pacing.md and its plot from the simulator."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tqdm import tqdm

from play.rules import Rules
from sandbox import simulator
from sandbox.crowd import Crowd
from sandbox.plots import plot_clear_rate

Summary = dict[str, Any]

SIZES = (1, 2, 3, 4, 5, 8, 12, 20, 50, 100, 200)
VOTING = [Rules(size.rows, size.cols, size.mines) for size in simulator.TIERS]
KNOCKOUT = [replace(rules, knockout=True) for rules in VOTING]
CLASSIC_BIG = Rules(16, 16, 40)
TELEGRAPHED_BIG = replace(CLASSIC_BIG, behavior="telegraphed")
FOUR, SHARP_FOUR = Crowd(), Crowd(skill=0.875)


def cleared(*results: Summary) -> str:
    return ", ".join(
        f"{r['cleared']:.1%} ±{(r['cleared_ci'][1] - r['cleared_ci'][0]) * 50:.1f}" for r in results
    )


def each(results: list[Summary], key: str, scale: float = 1, digits: int = 0) -> str:
    return ", ".join(f"{result[key] * scale:.{digits}f}" for result in results)


def deductions(result: Summary) -> float:
    return float(result["levels"]["subset"] + result["levels"]["enumeration"])


def table(heading: list[str], rows: list[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows))


class Lab:
    def __init__(self, games: int) -> None:
        self.games = games
        self.run = cache(self._run)

    def _run(
        self, rules: Rules, crowd: Crowd, spares: int | None = None, ladder: bool = False
    ) -> Summary:
        experiment = simulator.Experiment(rules, crowd, self.games, ladder=ladder, spares=spares)
        boards = tqdm(simulator.play(experiment), total=self.games, disable=None, leave=False)
        return simulator.summarise(experiment, list(boards))

    def voting_rows(self) -> list[tuple[str, ...]]:
        run = self.run
        tiers = [run(rules, FOUR) for rules in VOTING]
        base, levels = tiers[0], tiers[0]["levels"]
        five, alone = Crowd(voters=5), run(VOTING[0], Crowd(voters=0))
        sparse, dense = (run(Rules(12, 12, mines), FOUR) for mines in (23, 32))
        return [
            (
                "9x9/13, 4 voters: cleared; median turns (p10/p90)",
                "85%; 24 (12/33)",
                "84.5%; 23 (13/34)",
                f"{cleared(base)}; " + "{median_turns} ({p10_turns}/{p90_turns})".format(**base),
            ),
            (
                "Turns with a proven-safe cell; single-cell rule; forced guess",
                "98%; 94%; 1.5%",
                "98.4%; 93.3%; 1.6%",
                f"{1 - levels['guess']:.1%}; {levels['single']:.1%}; {levels['guess']:.1%}",
            ),
            (
                "Turns a board that need the subset rule or counting",
                "1.3",
                "5.1% of turns",
                f"{deductions(base) * base['mean_turns']:.1f}; {deductions(base):.1%} of turns",
            ),
            (
                "5 voters: cleared without and with the quorum",
                "67%; 85%",
                "66.9%; 82.2%",
                cleared(run(replace(VOTING[0], quorum=0), five), run(VOTING[0], five)),
            ),
            (
                "Tiers 1, 2, 3: cleared; median hours at 30-minute turns",
                "84, 79, 51%; 12, 17, 18",
                "84.5, 69.7, 59.0%",
                f"{cleared(*tiers)}; {each(tiers, 'median_turns', 0.5)}",
            ),
            (
                "Quorum applied even to a lone voter: cleared; bot's share of turns",
                "87%; 100%",
                "",
                f"{cleared(alone)}; {alone['bot_share']:.0%}",
            ),
            (
                "12x12 at 16% mines: hours, turns needing deduction; at 22%: cleared",
                "43, 0.8; 38%",
                "",
                f"{sparse['median_turns']} at 60-minute turns,"
                f" {deductions(sparse) * sparse['mean_turns']:.1f}; {cleared(dense)}",
            ),
        ]

    def knockout_rows(self) -> list[tuple[str, ...]]:
        run = self.run
        tiers = [run(rules, SHARP_FOUR) for rules in KNOCKOUT]
        spare = [run(rules, SHARP_FOUR, tier + 1) for tier, rules in enumerate(KNOCKOUT, 1)]
        five, eight, two = (replace(SHARP_FOUR, voters=voters) for voters in (5, 8, 2))
        benched = [run(replace(KNOCKOUT[2], elimination_turns=turns), two) for turns in (0, 4)]
        bot_turns = ", ".join(f"{r['bot_share'] * r['mean_turns']:.1f}" for r in benched)
        wild = Crowd(flaggers=1, flag_style="random")
        wild_points = [run(replace(VOTING[0], flag_penalty=cost), wild) for cost in (0, 1)]
        good = [run(rules, Crowd(flaggers=1)) for rules in VOTING]
        ratios = ", ".join(f"{r['flag_points'] / r['flagger_move_points']:.1f}" for r in good)
        rows = [
            (
                "Knockout tiers, 4 players of skill 0.875: cleared; median turns",
                "81, 87, 83%; 7, 10, 15",
                f"{cleared(*tiers)}; {each(tiers, 'median_turns')}",
            ),
            ("Knockout with one more spare: cleared", "93-98%", cleared(*spare)),
            (
                "Everyone moves, one mine ends it: 5 and 8 players; 8 with knockout",
                "52%, 44%; 98%",
                f"{cleared(run(KNOCKOUT[0], five, 0), run(KNOCKOUT[0], eight, 0))};"
                f" {cleared(run(KNOCKOUT[0], eight))} with 1 spare,"
                f" {cleared(run(KNOCKOUT[0], eight, 7))} with 7",
            ),
            (
                "2 players, tier 3, out for good and for 4 turns: turns watched; bot's; length",
                "40, 3; 102, 0.4; 38, 27",
                f"{each(benched, 'turns_watched', digits=1)}; {bot_turns};"
                f" {each(benched, 'median_turns')}",
            ),
            (
                "Random flagger's net points a board, penalty 0 and 1",
                "+13; -27",
                "; ".join(f"{result['flag_points']:+.0f}" for result in wild_points),
            ),
            ("A good flagger's flag points over their move points, by tier", "2 to 4", ratios),
        ]
        return [(what, published, "", ours) for what, published, ours in rows]

    def telegraph_rows(self) -> list[tuple[str, ...]]:
        careful = Crowd(voters=1, style="careful")
        players = [
            ("Careful, classic mines", "87.5%", CLASSIC_BIG, careful),
            (
                "Careful, ignoring warnings",
                "",
                TELEGRAPHED_BIG,
                replace(careful, warnings="ignore"),
            ),
            (
                "Careful, using current ones",
                "95.9%",
                TELEGRAPHED_BIG,
                replace(careful, warnings="use"),
            ),
            ("Careful, remembering them", "99.9%", TELEGRAPHED_BIG, careful),
            ("Random clicker", "0%", TELEGRAPHED_BIG, Crowd(voters=1, style="random")),
        ]
        rows: list[tuple[str, ...]] = [
            (who, published, cleared(self.run(rules, crowd)))
            for who, published, rules, crowd in players
        ]
        big = replace(TELEGRAPHED_BIG, knockout=True)
        for habit in ("ignore", "use", "remember"):
            results = [self.run(big, Crowd(voters, warnings=habit), 8) for voters in (5, 10)]
            ours = f"{cleared(*results)} in {each(results, 'median_turns')} turns"
            who = f"Knockout, 8 spares, 5 and 10 fallible players who {habit} warnings"
            rows.append((who, "88-95% in 12 to 21 turns", ours))
        return rows

    def crowd_rows(self, plot: Path) -> list[tuple[str, ...]]:
        lines = {
            name: [(voters, self.run(rules, Crowd(voters))) for voters in SIZES]
            for name, rules in (("voting", VOTING[0]), ("knockout, 1 spare", KNOCKOUT[0]))
        }
        plot_clear_rate(lines, "players (9x9 with 13 mines, skill 0.8)", plot)
        return [
            (
                str(voters),
                cleared(voting),
                each([voting], "median_turns"),
                cleared(out),
                each([out], "median_turns"),
            )
            for (voters, voting), (_, out) in zip(*lines.values(), strict=True)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--out", type=Path, default=ROOT / "docs")
    args = parser.parse_args()
    lab = Lab(args.games)
    shares = lab.run(VOTING[0], FOUR, None, True)["tiers"]
    page = (
        Path(__file__)
        .with_name("pacing.template.md")
        .read_text(encoding="utf-8")
        .format(
            games=f"{args.games:,}",
            reference=table(
                ["Experiment", "Published", "Its simulator", "Ours"],
                lab.voting_rows() + lab.knockout_rows(),
            ),
            telegraphs=table(["Player", "Published", "Ours: cleared"], lab.telegraph_rows()),
            crowds=table(
                ["Players", "Voting: cleared", "Turns", "Knockout: cleared", "Turns"],
                lab.crowd_rows(args.out / "pacing.png"),
            ),
            ladder=", ".join(f"{share:.0%}" for share in shares),
        )
    )
    (args.out / "pacing.md").write_text(page, encoding="utf-8")
    print(f"Wrote {args.out / 'pacing.md'}")


if __name__ == "__main__":
    main()
