"""The allow-list: a reply made only of plain forms is sure, and needs no clauses or rules."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from grammar.kinds import Kind
from grammar.lexer import Lexeme
from grammar.roles import AVOIDED, CANCEL, CHECK, FLAG, MOVE, SAFE, TALK, UNCHECK, UNFLAG, Verdict
from grammar.spelling import Speller, named_cell
from grammar.vocabulary import ENGLISH, PUNCTUATION, Lexicon, merged, senses_of
from position import Cell

# An outline is a reply's parts, each followed by a space. `[plain]` in en.toml has their words.
_CELLS = "cell (?:(?:comma )?(?:and )?cell )*+"
_SUBJECTS = "cell (?:(?:(?:comma )?cell ){0,9}(?:comma )?and cell )?"
_JOINT = "(?:stop|pause|line|comma|and|then|rethink) "
_VERB = "(?:open|flag|unflag|check|uncheck) cell "
_FORMS = [
    (re.compile(f"(?:{form})(?={_JOINT}|instead_of|$)"), verdict)
    for form, verdict in (
        (f"(?:flag|mine_at) {_CELLS}|cell (?:flag|mined) |{_SUBJECTS}are_mines ", FLAG),
        (f"unflag {_CELLS}", UNFLAG),
        (f"check {_CELLS}|cell check ", CHECK),
        (f"uncheck {_CELLS}", UNCHECK),
        ("cancel cell ", CANCEL),
        ("(?:avoid|instead_of) cell ", AVOIDED),
        ("cell safe ", SAFE),
        ("(?:open )*cell (?:chosen )?", MOVE),
    )
]
_JOINTS = re.compile(f"(?:{_JOINT})*")
_RUN_ON = re.compile(f"({_VERB})(?={_VERB})")  # "flag B1 vote C2"
# These outlines fit the forms, but have a second reading.
_AMBIGUOUS = re.compile(
    "cell (?:comma |and |pause )+cell (?:flag|check|mined|safe|chosen)"  # "D4, C3 🚩"
    "|cell (?:comma |pause )cell are_mines"  # "C3-C5 are mines"
    "|(?:flag|check|mine).{0,99}rethink"  # "flag F1, oops, F2"
    "|(?:stop|line|pause|flag|check|mined) (?:comma )?and cell (?!mined)"  # "flag F1. Also F2"
    "|(?:avoid|instead_of|cancel|mine_at) cell (?:comma |and )+cell "  # "cancel D4 and D5"
    "|(?:flag|check) cell pause cell"  # "flag C3 - C5"
)
_ANSWER = re.compile(f"(?:{_JOINT})*(?:(?P<yes>(?:yes (?:{_JOINT})*)+)|(?:no (?:{_JOINT}|$)+)+)")
_CLOSING = re.compile("(?:stop|line|query) (?:comma )?open cell (?:comma |stop |line )*$")
_SENTENCE_ENDS = frozenset(".!?\n")
_CLOSING_REACH = 12  # lexemes
_SPELLS_CELLS = {*ENGLISH.letters, *ENGLISH.axes}  # but never a number first: "3D"
_A_WORD_TOO = {Kind.SLANG, Kind.CODE}  # "thx m8"
_LEXICON = Lexicon(senses_of(merged("plain")), PUNCTUATION)


class Plain(NamedTuple):
    move: Cell | None
    cells: list[tuple[Cell, Verdict]]
    agrees: bool | None


def read_plainly(lexemes: list[Lexeme]) -> Plain | None:
    """None unless every word is listed, and the forms agree on one move."""
    outline, cells = _outline(lexemes, give_up=True)
    if not (found := _forms_of(outline)):
        return None
    verdicts, agrees = found
    said = list(zip(cells, verdicts, strict=True))
    moves = {cell for cell, verdict in said if verdict in (MOVE, SAFE)}
    others = [cell for cell, verdict in said if verdict not in (MOVE, SAFE)]
    if len(moves) > 1 or len({*moves, *others}) < len(moves) + len(others):
        return None
    return Plain(moves.pop() if moves else None, said, agrees)


def closing_move(lexemes: list[Lexeme]) -> Cell | None:
    """The cell of a last line or sentence that is just "open" and a cell."""
    ending = lexemes[-_CLOSING_REACH:]
    if _SENTENCE_ENDS.isdisjoint([lexeme.text for lexeme in ending[:-2]]):
        return None
    outline, cells = _outline(ending, give_up=False)
    return cells[-1] if _CLOSING.search(outline) else None


def opens_with_no(lexemes: list[Lexeme]) -> bool:
    """As in "no, the other one: D5" and "no D5", but not "no idea, D5"."""
    first, *rest = (lexeme.text for lexeme in lexemes[:2])
    return Kind.NO in _LEXICON.senses.get((first,), ()) and not "".join(rest).isalpha()


def _outline(lexemes: list[Lexeme], give_up: bool) -> tuple[str, list[Cell]]:
    """The parts of a reply, less its pleasantries, and its cells."""
    words = [lexeme.text for lexeme in lexemes]
    outline, cells, speller = "", [], None
    at = 0
    while at < len(words):
        spelt = named_cell(lexemes[at].typed)
        if not spelt and words[at] in _SPELLS_CELLS:
            speller = speller or Speller(lexemes, ENGLISH)
            spelt = speller.cell_at(at, commanded=False)
        if spelt and not spelt.sense >= _A_WORD_TOO:
            length = spelt.length
            cells.append(spelt.cell)
            outline += "cell "
        else:
            sense, length = _LEXICON.longest(words, at)
            if sense is None and give_up:
                return "", []
            outline += _part(sense)
        at += length
    return outline, cells


@lru_cache(maxsize=64)
def _part(sense: frozenset[str] | None) -> str:
    if sense is None:
        return "unlisted "
    return "" if Kind.PLEASANTRY in sense else f"{min(sense)} "


@lru_cache(maxsize=1024)
def _forms_of(outline: str) -> tuple[list[Verdict], bool | None] | None:
    """A verdict for each cell, and the yes or no; or None, if any part is not in a form."""
    outline = _RUN_ON.sub(r"\1stop ", outline)
    answer = _ANSWER.match(outline)
    at = answer.end() if answer else 0
    verdicts: list[Verdict] = []
    while (joints := _JOINTS.match(outline, at)) and joints.end() < len(outline):
        if not (form := _form_at(outline, joints.end())):
            return None
        verdict, at = form
        if verdict == MOVE and Kind.RETHINK in joints[0]:
            verdicts = [TALK if earlier == MOVE else earlier for earlier in verdicts]
        verdicts += [verdict] * outline.count(Kind.CELL, joints.end(), at)
    if not (verdicts or answer) or _AMBIGUOUS.search(outline) or Kind.RETHINK in outline[at:]:
        return None
    if answer is None or (answer["yes"] and verdicts):
        return verdicts, None
    return verdicts, bool(answer["yes"])


def _form_at(outline: str, at: int) -> tuple[Verdict, int] | None:
    for form, verdict in _FORMS:
        if match := form.match(outline, at):
            return verdict, match.end()
    return None
