"""Pacing figures from the real turn planner and a synthetic crowd.

Give any numeric flag a comma list to sweep it: --voters 1,2,5,20 --quorum 0,2
"""

import argparse
import json
import sys
from importlib.util import find_spec
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from game import Size, load_behavior
from play.rules import Rules
from sandbox import simulator
from sandbox.crowd import FLAG_STYLES, STYLES, WARNING_HABITS, Crowd

# name: type, default, least, most, meaning
NUMBERS = {
    "games": (int, 1000, 1, None, "boards to play"),
    "rows": (int, 9, 2, 26, None),
    "cols": (int, 9, 2, 30, None),
    "mines": (int, 13, 1, None, None),
    "voters": (int, 4, 0, None, "players in the crowd"),
    "skill": (float, 0.8, 0, 1, "chance that a voter names a proven-safe cell"),
    "quorum": (int, 2, 0, None, "0 turns it off"),
    "spares": (int, None, 0, None, "in knockout; default: the tier number"),
    "elimination_turns": (int, 4, 0, None, "in knockout; 0 is the rest of the board"),
    "telegraph_fraction": (float, 0.2, 0, 1, None),
    "flaggers": (int, 0, 0, None, "voters who also flag"),
    "flag_cap": (int, 2, 0, None, None),
    "flag_penalty": (int, 1, 0, None, "points lost for a wrong flag"),
    "seed": (int, 1, None, None, None),
}
OF_THE_RULES = ("rows", "cols", "mines", "quorum", "elimination_turns", "telegraph_fraction")


def number_list(kind, least, most):
    def parse(text):
        try:
            values = [kind(part) for part in text.replace(",", " ").split()]
        except ValueError:
            values = []
        low, high = (-1e18 if least is None else least), (1e18 if most is None else most)
        if not values or not all(low <= value <= high for value in values):
            what = "whole numbers" if kind is int else "numbers"
            bounds = f" from {least}" * (least is not None) + f" to {most}" * (most is not None)
            raise argparse.ArgumentTypeError(f"expected {what}{bounds}, not {text!r}")
        return values

    return parse


def build_parser():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, (kind, default, least, most, meaning) in NUMBERS.items():
        shown = "" if default is None else f"default: {default}"
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=number_list(kind, least, most),
            default=[default],
            metavar="N",
            help="; ".join(filter(None, (meaning, shown))),
        )
    switch = {"type": number_list(int, 0, 1), "nargs": "?", "const": [1], "default": [0]}
    parser.add_argument("--knockout", metavar="0,1", **switch)
    parser.add_argument("--no-guess", metavar="0,1", **switch)
    parser.add_argument(
        "--behavior", default="classic", help="classic, telegraphed or module:Class"
    )
    parser.add_argument("--style", choices=STYLES, default=STYLES[0], help="how players choose")
    parser.add_argument("--warnings", choices=WARNING_HABITS, default=WARNING_HABITS[0])
    parser.add_argument("--flag-style", choices=FLAG_STYLES, default=FLAG_STYLES[0])
    parser.add_argument("--ladder", action="store_true", help="climb the tiers, 20 boards a run")
    parser.add_argument("--jobs", type=int, help="processes; default: one a core")
    parser.add_argument("--plot", nargs="?", type=Path, const=Path("pacing.png"), metavar="FILE")
    parser.add_argument("--json", action="store_true", help="one object, or for a sweep a list")
    return parser


def experiments(args):
    """Each combination of the swept flags, with its experiment."""
    names = [*NUMBERS, "knockout", "no_guess"]
    swept = [name for name in names if len(getattr(args, name)) > 1]
    load_behavior(args.behavior)
    for values in product(*(getattr(args, name) for name in names)):
        v = dict(zip(names, values, strict=True))
        Size(v["rows"], v["cols"], v["mines"])
        if v["flaggers"] > v["voters"]:
            raise ValueError("--flaggers are some of the --voters, so cannot be more")
        rules = Rules(
            **{name: v[name] for name in (*OF_THE_RULES, "flag_cap", "flag_penalty")},
            knockout=bool(v["knockout"]),
            no_guess=bool(v["no_guess"]),
            behavior=args.behavior,
        )
        crowd = Crowd(
            v["voters"], v["skill"], args.style, args.warnings, v["flaggers"], args.flag_style
        )
        experiment = simulator.Experiment(
            rules, crowd, v["games"], v["seed"], args.ladder, v["spares"]
        )
        yield {name: v[name] for name in swept}, experiment


def run(experiment, jobs):
    boards = simulator.play(experiment, jobs)
    if sys.stderr.isatty():
        from tqdm import tqdm

        boards = tqdm(boards, total=experiment.games, unit="board", leave=False)
    return simulator.summarise(experiment, list(boards))


def table_row(swept, result):
    def share(value, interval):
        return f"{value:.1%} [{interval[0] * 100:.0f}-{interval[1] * 100:.0f}]"

    row = {name: f"{value:g}" for name, value in swept.items()}
    row["cleared"] = share(result["cleared"], result["cleared_ci"])
    row["turns (p10/p90)"] = "{median_turns} ({p10_turns}/{p90_turns})".format(**result)
    for level, value in result["levels"].items():
        row[level] = share(value, result["levels_ci"][level])
    row["bot's turns"] = share(result["bot_share"], result["bot_share_ci"])
    if "flag_points" in result:
        row["flag/move points"] = "{flag_points:+.1f}/{flagger_move_points:.1f}".format(**result)
    if "tiers" in result:
        row["at each tier"] = "/".join(f"{share:.0%}" for share in result["tiers"])
    return row


def print_table(rows):
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, *([row.get(name, "") for name in names] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True)))
    print("\nBrackets are 95% intervals. The four levels are shares of turns, by the proof needed.")


def plot(results, voters, path):
    from sandbox.plots import plot_clear_rate

    sweeps = [swept or {"voters": voters} for swept, _ in results]
    axis = max(sweeps[0], key=lambda name: len({swept[name] for swept in sweeps}))
    lines = {}
    for swept, (_, result) in zip(sweeps, results, strict=True):
        label = ", ".join(f"{name} {value:g}" for name, value in swept.items() if name != axis)
        lines.setdefault(label, []).append((swept[axis], result))
    plot_clear_rate(lines, axis, path)
    print(f"Drew {path}", file=sys.stderr)


def main():
    parser = build_parser()
    args = parser.parse_args()
    if args.jobs is not None and args.jobs < 1:
        parser.error("--jobs must be 1 or more")
    if args.plot and not find_spec("matplotlib"):
        parser.error(f"--plot needs matplotlib: '{sys.executable}' -m pip install matplotlib")
    if args.plot and not (
        args.plot.parent.is_dir() and args.plot.suffix in (".png", ".svg", ".pdf")
    ):
        parser.error(f"--plot {args.plot}: expected a .png, .svg or .pdf in a folder that exists")
    try:
        planned = list(experiments(args))
    except ValueError as error:
        parser.error(str(error))
    results = [(swept, run(experiment, args.jobs)) for swept, experiment in planned]
    if args.json:
        merged = [swept | result for swept, result in results]
        print(json.dumps(merged if len(merged) > 1 else merged[0]))
    else:
        print_table([table_row(swept, result) for swept, result in results])
    if args.plot:
        plot(results, args.voters[0], args.plot)


if __name__ == "__main__":
    main()
