"""The allow-list: replies made only of plain forms, which are sure and need no grammar."""

from __future__ import annotations

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grammar.lexer import normalise
from grammar.roles import Role
from grammar.vocabulary import SLANG
from position import Cell

_WORDS = tomllib.loads((Path(__file__).parent / "languages/en.toml").read_text("utf-8"))["plain"]
_PARTS = {
    normalise(" ".join(phrase.split())).replace("'", ""): part
    for part, listed in _WORDS.items()
    for phrase in listed.split(",")
} | dict.fromkeys(".!\n;—-", "stop")
_PARTS |= {",": "comma", ":": "pleasantry"}
_PHRASES = "|".join(map(re.escape, sorted(filter(lambda p: " " in p, _PARTS), key=len)[::-1]))
_PIECE = re.compile(rf"([a-z])-?([1-9][0-9]?)\b|((?:{_PHRASES})\b|\w+|\S|\n)")
_LIST = r"cell (?:(?:comma )?(?:and )?cell )*"
_END = r"(?=stop|comma|and|then|$)"
_FORMS = [
    (re.compile(pattern), role)
    for pattern, role in (
        (rf"(?:flag|mine_at) {_LIST}{_END}|cell (?:and cell )*(?:flag|mined) {_END}", Role.FLAG),
        (rf"(?:open )*cell (?:chosen |safe )?(?:{_END}|(?=instead_of))", Role.MOVE),
        (rf"unflag {_LIST}{_END}", Role.UNFLAG),
        (rf"check {_LIST}{_END}|cell check {_END}", Role.CHECK),
        (rf"uncheck {_LIST}{_END}", Role.UNCHECK),
        (rf"cancel cell {_END}", Role.CANCEL),
        (rf"(?:avoid|instead_of) cell {_END}", Role.AVOIDED),
    )
]
_BETWEEN = re.compile(r"(?:(?:stop|comma|and|then) )*")
_ANSWER = re.compile(r"(?:stop |comma )*(?:(?P<yes>yes )|no (?=stop|comma|$))")


class Plain(NamedTuple):
    roles: tuple[tuple[Cell, Role], ...]
    agrees: bool | None


def read_plainly(text: str) -> Plain | None:
    cells, parts = [], []
    for letter, number, phrase in _PIECE.findall(text.lower().replace("'", "")):
        part = _PARTS.get(phrase) if phrase else "cell"
        if part is None:
            return None
        if letter and letter + number in SLANG:
            return None
        if letter:
            cells.append(Cell(ord(letter) - ord("a"), int(number) - 1))
        if part != "pleasantry":
            parts.append(part + " ")
    found = _roles("".join(parts))
    if found is None or len(set(cells)) < len(cells):
        return None
    return Plain(tuple(zip(cells, found[0], strict=True)), found[1])


@lru_cache(maxsize=1024)
def _roles(outline: str) -> tuple[list[Role], bool | None] | None:
    answer = _ANSWER.match(outline)
    at = answer.end() if answer else 0
    roles: list[Role] = []
    while (between := _BETWEEN.match(outline, at)) and (at := between.end()) < len(outline):
        for form, role in _FORMS:
            if match := form.match(outline, at):
                roles += [role] * match[0].count("cell")
                at = match.end()
                break
        else:
            return None
    if roles.count(Role.MOVE) > 1 or not (roles or answer):
        return None
    agrees = None if not answer or (answer["yes"] and roles) else bool(answer["yes"])
    return roles, agrees
