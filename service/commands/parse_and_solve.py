"""`parse` and `solve`: ask the grammar and the solver directly. They need no settings."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import solver
from bot.posts import proofs
from bot.posts.words import chance
from engines.position import DIGITS, MAX_COLS, MAX_ROWS, Cell, Position, row_letter
from engines.text_file import lines_in, read_lines
from service.commands import Failure
from votes import Reading, parse_reply

Json = dict[str, Any]

MARKS = ("flags", "unflags", "checks", "unchecks", "cancels")
_BOARD = re.compile(r"(\d{1,4})[x×](\d{1,4})(?::\d+)?")
_LABELLED_ROW = re.compile(r"([A-Za-z])\s*:(.*)")
_MINES_LINE = re.compile(r"mines[\s:=]*(\d{1,9})|(\d{1,9})\s*mines", re.IGNORECASE)
_MINES_IN_ALT_TEXT = re.compile(r"(?<!\d)(\d{1,9}) mines? in all")
_MOST_CHARACTERS = 1_000_000  # in a line of JSON, or in all the input when it is not JSON lines
_MOST_NESTING = 20  # a position needs three levels
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[][{}]')
_DEPTH_STEP = {"[": 1, "{": 1, "]": -1, "}": -1}
_NOT_SPACE = re.compile(r"\S")


def parse(text: str | None, board: str, as_json: bool) -> int:
    """Print how a reply is read. With no `text`, it comes from standard input."""
    rows, cols = _size(board)
    if as_json:
        lines = input_lines(None) if text is None else [json.dumps({"text": text})]
        return answer_each_line(lines, lambda case: _parsed(case["text"], rows, cols))
    reading = parse_reply(whole_input(None) if text is None else text, rows, cols)
    print(summary(reading))
    for (cell, role), rule in zip(reading.roles, reading.rules, strict=True):
        print(f"  {cell} is mentioned as: {role.value} (rule: {rule})")
    print(f"  grade: {_grade(reading)}")
    return 0


def _size(board: str) -> tuple[int, int]:
    size = _BOARD.fullmatch(board.lower())
    if not size or not (0 < int(size[1]) <= MAX_ROWS and 0 < int(size[2]) <= MAX_COLS):
        raise Failure(f"--board {board}: expected ROWSxCOLUMNS, at most {MAX_ROWS}x{MAX_COLS}")
    return int(size[1]), int(size[2])


def _parsed(text: object, rows: int, cols: int) -> Json:
    if not isinstance(text, str):
        raise ValueError('"text" must be a string')
    return reading_as_json(parse_reply(text, rows, cols))


def reading_as_json(reading: Reading) -> Json:
    marks = {name: list(map(str, getattr(reading, name))) for name in MARKS}
    vote = str(reading.vote) if reading.vote else None
    return {"vote": vote, **marks, "sure": reading.sure, "topic": reading.topic}


def _grade(reading: Reading) -> str:
    if reading.offered:
        return f"unclear, and a yes would play {reading.offered}"
    if reading.unclear:
        return "unclear"
    return "sure" if reading.sure else "unsure"


def summary(reading: Reading) -> str:
    """All that a reading asks for, in one line."""
    if reading.command:
        return f"the {reading.command} command"
    if reading.topic:
        return f"a question: {reading.topic} {reading.asked_about or ''}".strip()
    said = [f"move {reading.vote}"] if reading.vote else []
    for name in MARKS:
        if cells := getattr(reading, name):
            said.append(f"{name.removesuffix('s')} {', '.join(map(str, cells))}")
    said += [f"{cell} is off the board" for cell in reading.off_board]
    others = {
        "cancel the move": reading.cancels_any,
        "take back the move": reading.avoids_any,
        "unclear, so no move": reading.unclear,
        "yes": reading.agrees is True,
        "no": reading.agrees is False,
        "stop answering": reading.opts_out,
        "answer again": reading.opts_in,
        "no tags": reading.tags is False,
        "tag me": reading.tags is True,
        "quiet": reading.quiet is True,
        "loud": reading.quiet is False,
        "remind me": reading.reminders is True,
        "no reminders": reading.reminders is False,
    }
    return "; ".join(said + [what for what, holds in others.items() if holds]) or "no move or mark"


def solve(file: Path | None, mines: int | None, as_json: bool) -> int:
    """Print the odds of each position in a file, or on standard input."""
    if as_json:
        return answer_each_line(
            input_lines(file), lambda case: _analysis_as_json(_from_json(case, mines))
        )
    text = whole_input(file).strip()
    try:
        if text.startswith("{"):
            for case in json_objects(text):
                _print_analysis(_from_json(case, mines))
        else:
            _print_analysis(_from_text(text, mines))
    except (ValueError, KeyError) as error:
        raise Failure(explain(error)) from None
    return 0


def _from_json(case: Json, mines: int | None) -> Position:
    warned = case.get("warned") or []
    if not isinstance(warned, list):
        raise ValueError('"warned" must be a list of cells, such as ["D4"]')
    return Position.from_grid(case["grid"], case["mines"] if mines is None else mines, warned)


def _from_text(text: str, mines: int | None) -> Position:
    """Bare rows, or a whole alt text, of which only the labelled rows are read."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    rows = _labelled_rows(lines) or [line for line in lines if not _MINES_LINE.fullmatch(line)]
    if mines is None:
        on_a_line = (match[1] or match[2] for match in map(_MINES_LINE.fullmatch, lines) if match)
        if not (stated := [*on_a_line, *_MINES_IN_ALT_TEXT.findall(text)]):
            raise ValueError('give the mine total with --mines, or on a line such as "mines: 13"')
        mines = int(stated[0])
    return Position.from_grid([_symbols(row, at) for at, row in enumerate(rows)], mines)


def _labelled_rows(lines: Iterable[str]) -> list[str]:
    """The rows that start as "A:" does. None may be missing, repeated or out of order."""
    rows: list[str] = []
    for match in filter(None, map(_LABELLED_ROW.fullmatch, lines)):
        if match[1].upper() != (expected := row_letter(len(rows))):
            raise ValueError(f"row {match[1]} stands where row {expected} should")
        rows.append(match[2])
    return rows


def _symbols(row: str, number: int) -> str:
    """A row less the spaces between its cells. A space in place of a cell is refused."""
    gaps = set(re.findall(r"(?<=\S)(\s*)(?=\S)", row))
    if len(gaps) > 1:
        raise ValueError(
            f"row {row_letter(number)} is unevenly spaced. Write 0 for a blank, and not a space"
        )
    return "".join(row.split())


def _analysis_as_json(position: Position) -> Json:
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
        if risk == 0:
            return "ok"
        return "*" if risk == 1 else str(chance(risk))

    columns = range(position.cols)
    print(" " + "".join(f"{col + 1:>4}" for col in columns))
    for row in range(position.rows):
        print(row_letter(row) + "".join(f"{shown(Cell(row, col)):>4}" for col in columns))
    odds = "exact" if analysis.exact else "estimates: the position is past the work budget"
    print(f"\nok is proven safe and * a mine. The odds of a mine are {odds}.")
    prover = solver.Prover(position)
    for cell in position.hidden():
        if (risk := analysis.risk(cell)) in (0, 1):
            why = proofs.reason(prover.directly(cell), position, is_mine=bool(risk))
            print(f"{cell} is {'a mine' if risk else 'safe'}: {why}.")
    if best is None:
        print("Only mines are left.\n")
    else:
        risk = analysis.risk(best)
        verdict = f"A gamble: {chance(risk, analysis.exact)} mine risk" if risk else "Proven safe"
        print(f"Best move: {best}. {verdict}.\n")


def input_lines(file: Path | None) -> list[str]:
    if file and str(file) != "-":
        return read_lines(file, verbatim=True)
    return lines_in(sys.stdin.buffer.read(), "the input")


def whole_input(file: Path | None) -> str:
    text = "\n".join(input_lines(file))
    if len(text) > _MOST_CHARACTERS:
        raise Failure(f"the input is longer than {_MOST_CHARACTERS:,} characters")
    return text


def answer_each_line(lines: Iterable[str], answer: Callable[[Json], Json]) -> int:
    """Print a line for each that is not blank, even a bad one, so that it shifts no other."""
    status = 0
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            _check_limits(line)
            result = answer(_an_object(json.loads(line)))
        except (ValueError, KeyError) as error:
            result, status = {"error": explain(error)}, 1
            print(f"line {number}: {result['error']}", file=sys.stderr)
        print(json.dumps(result), flush=True)
    return status


def json_objects(text: str) -> Iterator[Json]:
    """The JSON objects in the text, one after another, each on any number of lines."""
    _check_limits(text)
    at = 0
    while start := _NOT_SPACE.search(text, at):
        case, at = json.JSONDecoder().raw_decode(text, start.start())
        yield _an_object(case)


def _check_limits(text: str) -> None:
    """Refuse JSON that is too long, or too deep for the parser, which recurses at each level."""
    if len(text) > _MOST_CHARACTERS:
        raise ValueError(f"the line is longer than {_MOST_CHARACTERS:,} characters")
    steps = (_DEPTH_STEP.get(piece, 0) for piece in _STRING_OR_BRACKET.findall(text))
    if max(accumulate(steps), default=0) > _MOST_NESTING:
        raise ValueError(f"the JSON is nested more than {_MOST_NESTING} deep")


def _an_object(case: object) -> Json:
    if not isinstance(case, dict):
        raise ValueError("expected a JSON object")
    return case


def explain(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg}"
    return f"the key {error} is missing" if isinstance(error, KeyError) else str(error)
