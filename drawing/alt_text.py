"""The whole position as text, twice: in words for a screen reader, then as a compact grid."""

from __future__ import annotations

import re
from itertools import groupby

from drawing.view import View
from position import CHECK, HIDDEN, MINE, PENNANT, WARNING, Cell, row_letter

_WORDS_LIMIT = 2_000  # the official app's limit; only boards above the tiers' size can pass it
_MOST_CHANGES = 8
_NAMES = {HIDDEN: "hidden", PENNANT: "flagged", CHECK: "checked", WARNING: "warned", "0": "blank"}
_LEGEND = "Grid key: ? hidden, 0-8 open, F flag, C check, ! warning, * mine."
_GRID_ROW = re.compile(r"^[A-Z]: ((?:[0-8?FC!*] ?)+)$", re.MULTILINE)


def describe(view: View) -> str:
    grid = [f"{row_letter(row)}: {' '.join(symbols)}" for row, symbols in enumerate(view.grid)]
    for terse in (False, True):
        rows = [_row_in_words(view, row, terse) for row in range(len(view.grid))]
        text = "\n".join([_summary(view), *rows, "", _LEGEND, *grid])
        if len(text) <= _WORDS_LIMIT:
            break
    return text


def grid_in(text: str) -> list[str]:
    """The compact grid of a board post's alt text; empty for any other text."""
    return [row.replace(" ", "") for row in _GRID_ROW.findall(text)]


def _summary(view: View) -> str:
    stage = {"won": "cleared", "lost": "lost"}.get(view.status, f"turn {view.turn}")
    if view.status == "playing" and not view.turn:
        stage = "new"
    size = f"{len(view.grid)} rows by {len(view.grid[0])} columns"
    if view.mines:
        size += f", {view.mines} mine{'s' * (view.mines != 1)} in all"
    sentences = [f"Minesweeper board {view.board}, {stage}, {size}."]
    if view.played:
        changes = [f"{cell} {_result(view[cell])}" for cell in view.played[:_MOST_CHANGES]]
        if more := len(view.played[_MOST_CHANGES:]):
            changes.append(f"and {more} more")
        sentences.append(f"Just played: {', '.join(changes)}.")
    sentences.append(f"Mine counter: {view.counter}.")
    if view.spares is not None and view.status == "playing":
        sentences.append(f"Spare mines left: {view.spares}.")
    return " ".join(sentences)


def _result(symbol: str) -> str:
    return {MINE: "was a mine", "0": "is blank"}.get(symbol, f"shows {symbol}")


def _row_in_words(view: View, row: int, terse: bool) -> str:
    """Runs are folded. When terse, so are unlike numbers: "4 to 6 show 1 2 1"."""

    def state(col: int) -> str:
        symbol = view.grid[row][col]
        if symbol == MINE:
            spent = Cell(row, col) in view.spent and view.status == "playing"
            return "spent mine" if spent else "mine"
        return _NAMES.get(symbol, "number" if terse else symbol)

    cols = len(view.grid[row])
    runs = []
    for name, members in groupby(range(cols), state):
        run = list(members)
        first, last = run[0] + 1, run[-1] + 1
        span = {1: f"{first}", 2: f"{first} and {last}"}.get(len(run), f"{first} to {last}")
        if name == "number" or name.isdigit():
            shown = " ".join(view.grid[row][first - 1 : last]) if terse else name
            name = f"{'shows' if len(run) == 1 else 'show'} {shown}"
        runs.append(f"{'all' if len(run) == cols else span} {name}")
    return f"Row {row_letter(row)}: {', '.join(runs)}."
