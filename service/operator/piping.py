"""The input of `parse` and `solve`: a file or a pipe, as text or JSON lines, within limits."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from service.operator import Failure
from userfiles.text import decode_lines, read_lines

Json = dict[str, Any]

_MOST_CHARACTERS = 1_000_000  # in a line of JSON, or in all the input when it is not JSON lines
_MOST_NESTING = 20  # a position needs three levels
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[][{}]')
_NOT_SPACE = re.compile(r"\S")


def input_lines(file: Path | None) -> Iterable[str]:
    """The lines of a file, or of standard input as they come, so a pipe is answered at once."""
    if file and str(file) != "-":
        return read_lines(file, verbatim=True)
    first = sys.stdin.buffer.readline()
    if b"\0" in first:  # UTF-16 cannot be split into lines before it is decoded
        return decode_lines(first + sys.stdin.buffer.read())
    raw = chain([first], sys.stdin.buffer)
    return (data.decode("utf-8-sig", errors="replace").rstrip("\r\n") for data in raw)


def whole_input(file: Path | None) -> str:
    lines, length = [], 0
    for line in input_lines(file):
        lines.append(line)
        length += len(line) + 1
        if length > _MOST_CHARACTERS:
            raise Failure(f"the input is longer than {_MOST_CHARACTERS:,} characters")
    return "\n".join(lines)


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
    depth = 0
    for piece in _STRING_OR_BRACKET.finditer(text):
        if piece[0] in ("[", "{"):
            depth += 1
        elif piece[0] in ("]", "}"):
            depth -= 1
        if depth > _MOST_NESTING:
            raise ValueError(f"the JSON is nested more than {_MOST_NESTING} deep")


def _an_object(case: object) -> Json:
    if not isinstance(case, dict):
        raise ValueError("expected a JSON object")
    return case


def explain(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg}"
    return f"the key {error} is missing" if isinstance(error, KeyError) else str(error)
