"""`parse` and `solve`: ask the grammar and the solver directly. They need no settings."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import solver
from position import DIGITS, MAX_COLS, MAX_ROWS, Cell, Position, row_letter
from posts.words import chance, verdict
from service.operator import Failure
from userfiles.text import decode_lines, read_lines
from votes import Reading, parse_reply

Json = dict[str, Any]

_MARKS = ("flags", "unflags", "checks", "unchecks", "cancels")
_LABELLED_ROW = re.compile(r"[A-Z]: ([0-8?FC!* ]+)")
_MINES_LINE = re.compile(r"mines\s*[:=]?\s*(\d+)|(\d+)\s*mines", re.IGNORECASE)


def parse(text: str | None, board: str, as_json: bool) -> int:
    size = re.fullmatch(r"(\d+)[x×](\d+)(?::\d+)?", board.lower())
    if not size or not (0 < int(size[1]) <= MAX_ROWS and 0 < int(size[2]) <= MAX_COLS):
        raise Failure(f"--board {board}: expected ROWSxCOLUMNS, at most {MAX_ROWS}x{MAX_COLS}")
    rows, cols = int(size[1]), int(size[2])

    def answer(case: Json) -> Json:
        if not isinstance(case["text"], str):
            raise ValueError('"text" must be a string')
        reading = parse_reply(case["text"], rows, cols)
        marks = {name: list(map(str, getattr(reading, name))) for name in _MARKS}
        return {"vote": str(reading.vote) if reading.vote else None, **marks}

    if as_json:
        return _each_line(_input(None) if text is None else [json.dumps({"text": text})], answer)
    reading = parse_reply("\n".join(_input(None)) if text is None else text, rows, cols)
    print(summary(reading))
    for cell, role in reading.roles:
        print(f"  {cell} is mentioned as: {role.value}")
    return 0


def summary(reading: Reading) -> str:
    said = [f"move {reading.vote}"] if reading.vote else []
    for name in _MARKS:
        if cells := getattr(reading, name):
            said.append(f"{name[:-1]} {', '.join(map(str, cells))}")
    said += [f"{cell} is off the board" for cell in reading.off_board]
    others = {
        "cancel the move": reading.cancels_any,
        "take back the move": reading.avoids_any,
        "unclear, so no move": reading.unclear,
        f"the {reading.command} command": reading.command,
        "stop tagging": reading.opts_out and not reading.command,
        "tag again": reading.opts_in and not reading.command,
    }
    return "; ".join(said + [what for what, holds in others.items() if holds]) or "no move or mark"


def solve(file: Path | None, mines: int | None, as_json: bool) -> int:
    if as_json:
        return _each_line(_input(file), lambda case: _as_json(_from_json(case, mines)))
    text = "\n".join(_input(file)).strip()
    try:
        if not text.startswith("{"):
            _print_analysis(_from_text(text, mines))
        while text.startswith("{"):
            case, end = json.JSONDecoder().raw_decode(text)
            _print_analysis(_from_json(case, mines))
            text = text[end:].strip()
    except (ValueError, KeyError) as error:
        raise Failure(_explain(error)) from None
    return 0


def _input(file: Path | None) -> Iterable[str]:
    if file and str(file) != "-":
        return read_lines(file, verbatim=True)
    first = sys.stdin.buffer.readline()
    if b"\0" in first:  # UTF-16 cannot be split into lines before it is decoded
        return decode_lines(first + sys.stdin.buffer.read())
    raw = chain([first], sys.stdin.buffer)
    return (line for data in raw for line in decode_lines(data.removesuffix(b"\n")))


def _each_line(lines: Iterable[str], answer: Callable[[Json], Json]) -> int:
    """One line out for each line in, so that a bad line shifts none of the others."""
    status = 0
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                case = json.loads(line)
                if not isinstance(case, dict):
                    raise ValueError("expected a JSON object")
                result = answer(case)
            except (ValueError, KeyError) as error:
                result, status = {"error": _explain(error)}, 1
                print(f"line {number}: {result['error']}", file=sys.stderr)
            print(json.dumps(result), flush=True)
    return status


def _explain(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg}"
    return f"the key {error} is missing" if isinstance(error, KeyError) else str(error)


def _from_json(case: Json, mines: int | None) -> Position:
    warned = case.get("warned") or []
    if not isinstance(warned, list):
        raise ValueError('"warned" must be a list of cells, such as ["D4"]')
    return Position.from_grid(case["grid"], case["mines"] if mines is None else mines, warned)


def _from_text(text: str, mines: int | None) -> Position:
    """Bare rows, or a whole alt text, of which only the labelled rows are read."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    stated = [match for line in lines if (match := _MINES_LINE.fullmatch(line))]
    stated += re.finditer(r"()(\d+) mines? in all", text)
    if mines is None and not stated:
        raise ValueError('give the mine total with --mines, or on a line such as "mines: 13"')
    labelled = [match[1] for line in lines if (match := _LABELLED_ROW.fullmatch(line))]
    rows = labelled or [line for line in lines if not _MINES_LINE.fullmatch(line)]
    total = int(stated[0][1] or stated[0][2]) if mines is None else mines
    return Position.from_grid(["".join(row.split()) for row in rows], total)


def _as_json(position: Position) -> Json:
    analysis, best = solver.analyse(position), solver.safest_cell(position)
    cols = position.cols
    return {
        "p": [analysis.odds[at : at + cols] for at in range(0, len(analysis.odds), cols)],
        "safe": list(map(str, analysis.safe)),
        "best": str(best) if best else None,
        "level": analysis.level,
        "exact": analysis.exact,
    }


def _print_analysis(position: Position) -> None:
    analysis, best = solver.analyse(position), solver.safest_cell(position)

    def shown(cell: Cell) -> str:
        if position[cell] in DIGITS:
            return position[cell].replace("0", "·")
        risk = analysis.risk(cell)
        return {0.0: "ok", 1.0: "*"}.get(risk, chance(risk))

    print(" " + "".join(f"{col + 1:>4}" for col in range(position.cols)))
    for row in range(position.rows):
        print(
            row_letter(row) + "".join(f"{shown(Cell(row, col)):>4}" for col in range(position.cols))
        )
    odds = "exact" if analysis.exact else "estimates: the position is past the work budget"
    print(f"\nok is proven safe and * a mine. The odds of a mine are {odds}.")
    for cell in position.hidden():
        if analysis.risk(cell) in (0, 1):
            what = "a mine" if analysis.risk(cell) else "safe"
            print(f"{cell} is {what}: {solver.reason(position, cell)}.")
    if best is None:
        print("Only mines are left.\n")
    else:
        print(f"Best move: {best}. {verdict(analysis.risk(best), analysis.exact)}\n")
