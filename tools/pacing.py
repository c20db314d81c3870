"""Regenerate docs/pacing.md and its plot from pacing.template.md.

In the template's tables, `$name` stands for one of `FIGURES`. It is measured with the flags that
the page prints: those in a line "All with" above the table, then its row's, then its column's.
"""

import argparse
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from string import Template

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from play import caution
from sandbox.options import Number
from sandbox.targets import Lab, Summary, margin

FIGURES = {
    "cleared": "{cleared:.1%} ±{cleared_margin:.1f}",
    "cleared_in": "{cleared:.1%} ±{cleared_margin:.1f} in {median_turns}",
    "spread_of_turns": "{p10_turns}/{p90_turns}",
    "hours": "{median_hours:g}; {mean_hours:.1f}",
    "bot_share": "{bot_share:.0%}",
    "bot_shares": "{bot_cells:.0%}; {bot_floods:.0%}; {bot_finishes:.0%}",
    "expert_tops": "{expert_tops:.0%} of {weeks}",
    "guesser_places": "{guesser_in_top_three:.0%}",
    "lone_guesses": "{lone_guesses:.2f}",
    "proofs": "{provable:.1%}; {levels[single]:.1%}; {levels[guess]:.1%}",
    "deductions": "{deduced_turns:.1f} ({deduced:.1%} of turns)",
    "benching": "{turns_watched:.1f}/{bot_turns:.1f}/{median_turns}",
    "flag_points": "{flag_points:+.0f}",
    "flags_over_moves": "{flags_over_moves:.1f}",
    "top_points": "{top_player_share:.0%}/{top_tenth_share:.0%}",
    "held_back": "{held_back:.2%} ±{held_back_margin:.2f}",
    "longest_caution": "{longest_caution_days:.1f}",
    "overruled": "{overruled:.2%} ±{overruled_margin:.2f}",
    "scorers": "{scorers:.1%} ±{scorers_margin:.1f}",
    "random": "{random_progress:.1%} ±{random_progress_margin:.1f}",
    "careful": "{careful_progress:.1%} ±{careful_progress_margin:.1f}",
    "spread": "{spread:.1%} ±{spread_margin:.1f}",
    "luck": "{luck:.1%} ±{luck_margin:.1f}",
    "deep_turns": "{deep_turns:.1f}",
    "guesser_pay": "{guesser_pay:.0%} ±{guesser_pay_margin:.0f}",
}

_TABLE = re.compile(r"(?P<above>^All with .*\n\n)?(?P<rows>(^\|.*\n)+)", re.MULTILINE)


def shown(figure: str, summary: Summary) -> str:
    """One of `FIGURES`, from the simulator's summary and from what follows from it."""
    values = dict(summary)
    for name in summary:
        if name != "levels" and f"{name}_ci" in summary:
            values[f"{name}_margin"] = margin(summary, name) * 100
    if levels := summary.get("levels"):  # a ranking has none
        values["provable"] = 1 - levels["guess"]
        values["deduced"] = levels["subset"] + levels["enumeration"]
        values["deduced_turns"] = values["deduced"] * summary["mean_turns"]
        values["bot_turns"] = summary["bot_share"] * summary["mean_turns"]
    if summary.get("flagger_move_points"):
        values["flags_over_moves"] = summary["flag_points"] / summary["flagger_move_points"]
    return FIGURES[figure].format(**values)


def flags_in(*texts: str) -> str:
    return " ".join(flags for text in texts for flags in re.findall("`(--.*?)`", text))


def with_figures(page: str, lab: Lab, plot: Path) -> str:
    return _TABLE.sub(lambda table: _filled_in(table, lab, plot), page)


def _filled_in(table: re.Match[str], lab: Lab, plot: Path) -> str:
    """The table with its figures. The one whose rows are numbers of players is also plotted."""
    above = table["above"] or ""
    heading, _, *rows = lines = [line.split("|") for line in table["rows"].splitlines()]
    curves: dict[str, list[tuple[float, Summary]]] = {}
    for row in rows:
        for column, cell in enumerate(row):
            if figures := Template(cell).get_identifiers():
                results = lab.sweep(flags_in(above, *row, heading[column]))
                texts = {name: ", ".join(shown(name, one) for one in results) for name in figures}
                row[column] = Template(cell).substitute(texts)
                if heading[1].strip() == "Players":
                    label = heading[column].partition("`")[0].strip(" :")
                    players = int(flags_in(*row).removeprefix("--voters"))
                    curves.setdefault(label, []).append((players, results[0]))
    if curves:
        from sandbox.plots import plot_clear_rate  # late, so that --help needs no matplotlib

        plot_clear_rate(curves, "players (skill 0.875)", plot)
    return above + "".join("|".join(line) + "\n" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=Number(int, 1), default=1000)
    parser.add_argument("--jobs", type=Number(int, 1), help="processes; default: one a core")
    parser.add_argument("--out", type=Path, default=ROOT / "docs")
    args = parser.parse_args()
    if not find_spec("matplotlib"):
        parser.error(f"the plot needs matplotlib: '{sys.executable}' -m pip install matplotlib")
    if not args.out.is_dir():
        parser.error(f"--out {args.out}: expected a folder that exists")
    lab = Lab(args.games, seed=1, jobs=args.jobs)
    template = Path(__file__).with_name("pacing.template.md").read_text(encoding="utf-8")
    page = template.format(games=args.games, caution=caution)
    page = with_figures(page, lab, args.out / "pacing.png")
    (args.out / "pacing.md").write_text(page, encoding="utf-8")
    print(f"Wrote {args.out / 'pacing.md'}")


if __name__ == "__main__":
    main()
