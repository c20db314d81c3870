"""Draw the simulator's results. matplotlib is an optional extra."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

Line = Sequence[tuple[float, Mapping[str, Any]]]  # a swept value with its summary

_MARKERS = "os^Dv"
_LOG_SCALE_FROM = 20  # times the smallest value


def plot_clear_rate(lines: Mapping[str, Line], axis: str, path: Path) -> None:
    """Draw each labelled line with its 95% band, against the swept value that `axis` names."""
    figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
    axes = figure.subplots()
    for (label, line), marker in zip(lines.items(), cycle(_MARKERS)):
        values = [value for value, _ in line]
        axes.plot(values, [summary["cleared"] for _, summary in line], marker=marker, label=label)
        low, high = zip(*(summary["cleared_ci"] for _, summary in line), strict=True)
        axes.fill_between(values, low, high, alpha=0.2)
    ticks = sorted({value for line in lines.values() for value, _ in line})
    if ticks[0] > 0 and ticks[-1] / ticks[0] >= _LOG_SCALE_FROM:
        axes.set_xscale("log")
        axes.minorticks_off()
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set(xlabel=axis, ylabel="boards cleared (95% interval)", ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    if any(lines):
        axes.legend()
    _save(figure, path)


def plot_spreads(rows: Mapping[str, Mapping[str, Any]], path: Path) -> None:
    """Draw each labelled row of a ranking as a line from random progress to careful progress."""
    figure = Figure(figsize=(7, 1.6 + 0.5 * len(rows)), dpi=120, layout="constrained")
    axes = figure.subplots()
    places = range(len(rows))
    ends = []
    for player, marker in zip(("random", "careful"), _MARKERS, strict=False):
        key = f"{player}_progress"
        ends.append([row[key] for row in rows.values()])
        margins = [row[key] - row[f"{key}_ci"][0] for row in rows.values()]
        axes.errorbar(ends[-1], places, xerr=margins, fmt=marker, capsize=4, label=player)
    axes.hlines(places, ends[0], ends[1], color="lightgrey", zorder=0)
    labels = [
        f"{label}\nluck {row['luck']:.0%}, cleared {row['cleared']:.0%}"
        for label, row in rows.items()
    ]
    axes.set_yticks(places, labels)
    axes.set(xlabel="safe cells opened (95% interval)", xlim=(0, 1.02))
    axes.set_ylim(len(rows) - 0.5, -0.5)  # the first row on top
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper center", ncols=2)
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    figure.savefig(path, metadata={"Software": None} if path.suffix == ".png" else None)
