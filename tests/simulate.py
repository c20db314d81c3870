"""Pacing figures from the real turn planner and a synthetic crowd.

Give a flag a comma list to sweep it: --voters 1,2,5,20 --quorum 0,2
"""

import argparse
import json
import sys
from importlib.util import find_spec
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from engines.python_check import exit_unless_suitable

if __name__ == "__main__":
    exit_unless_suitable()

import config
from game import add_behavior_folder
from sandbox import options, ranking, simulator, targets
from sandbox.season import BehaviorFault

GO_WITH_CHECK = ("check", "games", "seed", "jobs", "json")
PLOT_FORMATS = (".png", ".svg", ".pdf")
LEGEND = """
Brackets are 95% intervals. Turns and hours are medians.
The four levels are shares of turns, by the proof needed.
The bot's floods are those of five cells or more, and its finishes a share of the boards won.
Held back is the share of honest calls that caution stopped. Top points are the shares of move
points that went to each board's top player, and to each season's top tenth of the players.
Overruled is the share of turns whose leader lost to safer votes. Scorers is the share of players
who earned move points on a board, and a guesser's pay is a share of another voter's."""
RANKING_LEGEND = """
Brackets are 95% intervals. Progress is the share of safe cells that one player has open at the end.
Spread is careful progress less random, and luck the share of boards that careful play still loses.
Deep turns are those of a board that need more than one number. The last two are for the crowd."""


def build_parser():
    parser = argparse.ArgumentParser(description=__doc__)
    options.add_flags(parser)
    parser.add_argument(
        "--check", action="store_true", help="fail if the default rules miss a target"
    )
    parser.add_argument(
        "--jobs", type=options.Number(int, 1), help="processes; default: one a core"
    )
    parser.add_argument(
        "--plot",
        nargs="?",
        type=Path,
        const=Path("pacing.png"),
        metavar="FILE",
        help="draw the results",
    )
    parser.add_argument("--json", action="store_true", help="one object, or for a sweep a list")
    return parser


def run(experiment, args):
    if args.rank:
        boards = ranking.play(experiment, args.strategy, args.jobs)
    else:
        boards = simulator.play(experiment, args.jobs)
    if sys.stderr.isatty():
        from tqdm import tqdm

        name = experiment.rules.behavior
        boards = tqdm(boards, name, total=experiment.games, unit="board", leave=False)
    return (ranking if args.rank else simulator).summarise(experiment, list(boards))


def shown(value):
    return f"{value:g}" if isinstance(value, float) else str(value)


def share(value, interval):
    return f"{value:.1%} [{interval[0] * 100:.0f}-{interval[1] * 100:.0f}]"


def ranking_row(swept, result):
    row = {"behavior": result["behavior"]} | {name: shown(value) for name, value in swept.items()}
    for name in ("random_progress", "careful_progress", "spread", "deep_turns"):
        low, high = result[f"{name}_ci"]
        row[name] = f"{result[name]:.2f} [{low:.2f}, {high:.2f}]"
    for name in ("luck", "cleared"):
        row[name] = share(result[name], result[f"{name}_ci"])
    return row | {"median_turns": str(result["median_turns"])}


def table_row(swept, result):
    row = {name: shown(value) for name, value in swept.items()}
    row["cleared"] = share(result["cleared"], result["cleared_ci"])
    row["turns (p10/p90)"] = "{median_turns} ({p10_turns}/{p90_turns})".format(**result)
    row["hours"] = f"{result['median_hours']:g}"
    for level, value in result["levels"].items():
        row[level] = share(value, result["levels_ci"][level])
    row["bot's turns"] = share(result["bot_share"], result["bot_share_ci"])
    row["its cells/floods/finishes"] = "{bot_cells:.0%}/{bot_floods:.0%}/{bot_finishes:.0%}".format(
        **result
    )
    row["held back"] = f"{result['held_back']:.2%}"
    row["top points"] = "{top_player_share:.0%}/{top_tenth_share:.0%}".format(**result)
    row["overruled"] = f"{result['overruled']:.2%}"
    row["scorers"] = f"{result['scorers']:.0%}"
    if "guesser_pay" in result:
        row["guesser's pay"] = f"{result['guesser_pay']:.0%}"
    if "expert_tops" in result:
        row["expert tops/guesser places"] = "{expert_tops:.0%}/{guesser_in_top_three:.0%}".format(
            **result
        )
    if "flag_points" in result:
        row["flag/move points"] = "{flag_points:+.1f}/{flagger_move_points:.1f}".format(**result)
    if "tiers" in result:
        row["at each tier"] = "/".join(f"{share:.0%}" for share in result["tiers"])
    return row


def print_table(rows, legend):
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, *([row.get(name, "") for name in names] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligned = ["  ".join(map(str.rjust, line, widths)) for line in lines]
    print(*aligned, legend, sep="\n", flush=True)


def plot(results, voters, path):
    """Draw a line along the numeric flag with the most values, for each value of the others."""
    from sandbox.plots import plot_clear_rate

    sweeps = [{"voters": voters} | swept for swept, _ in results]
    numeric = [name for name, value in sweeps[0].items() if isinstance(value, int | float)]
    axis = max(numeric, key=lambda name: len({swept[name] for swept in sweeps}))
    lines = {}
    for point, (swept, result) in zip(sweeps, results, strict=True):
        label = ", ".join(f"{name} {shown(value)}" for name, value in swept.items() if name != axis)
        lines.setdefault(label, []).append((point[axis], result))
    plot_clear_rate(lines, axis, path)


def show_ranking(results, args):
    results.sort(key=lambda entry: -entry[1]["spread"])
    if args.json:
        print(json.dumps([swept | result for swept, result in results], default=str))
    else:
        print_table([ranking_row(swept, result) for swept, result in results], RANKING_LEGEND)
    if args.plot:
        from sandbox.plots import plot_spreads

        rows = {}
        for swept, result in results:
            others = [
                f"{name} {shown(value)}" for name, value in swept.items() if name != "behavior"
            ]
            rows[", ".join([result["behavior"], *others])] = result
        plot_spreads(rows, args.plot)


def show_pacing(results, args):
    if args.json:
        merged = [swept | result for swept, result in results]
        print(json.dumps(merged if len(merged) > 1 else merged[0], default=str))
    else:
        print_table([table_row(swept, result) for swept, result in results], LEGEND)
    if args.plot:
        plot(results, args.voters[0], args.plot)


def check(parser, args):
    """Measure the default rules against their targets, and exit non-zero if any is missed."""
    for name, value in vars(args).items():
        if name not in GO_WITH_CHECK and value != parser.get_default(name):
            parser.error(f"--check measures the defaults, so {options.option(name)} is no use")
    if len(args.games) > 1 or len(args.seed) > 1:
        parser.error("--check takes one value of --games and of --seed")
    findings = []
    for finding in targets.check(targets.Lab(args.games[0], args.seed[0], args.jobs)):
        findings.append(finding)
        if not args.json:
            verdict = "ok" if finding.ok else "MISSED"
            figure = f"{finding.figure} {finding.measured} ({finding.wanted})"
            print(f"{verdict:6}  {figure:50}  {finding.flags}", flush=True)
    if args.json:
        print(json.dumps([finding._asdict() for finding in findings]))
    if missed := sum(not finding.ok for finding in findings):
        sys.exit(f"The default rules missed {missed} of {len(findings)} targets.")


def simulate(parser, args):
    if args.plot and not find_spec("matplotlib"):
        parser.error(f"--plot needs matplotlib: '{sys.executable}' -m pip install matplotlib")
    if args.plot and not (args.plot.parent.is_dir() and args.plot.suffix in PLOT_FORMATS):
        parser.error(f"--plot {args.plot}: expected a .png, .svg or .pdf in a folder that exists")
    add_behavior_folder(config.home())
    try:
        planned = list(options.experiments(args, config.load))
        if args.strategy:
            ranking.load_strategy(args.strategy)
    except (ValueError, config.ConfigError, ranking.StrategyFault) as error:
        parser.error(str(error))
    try:
        results = [(swept, run(experiment, args)) for swept, experiment in planned]
    except (BehaviorFault, ranking.StrategyFault) as fault:
        sys.exit(f"Stopped: {fault}")
    if args.rank:
        show_ranking(results, args)
    else:
        show_pacing(results, args)
    if args.plot:
        print(f"Drew {args.plot}", file=sys.stderr)


def main():
    parser = build_parser()
    args = parser.parse_args()
    if args.check:
        check(parser, args)
    else:
        simulate(parser, args)


if __name__ == "__main__":
    main()
