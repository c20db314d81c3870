"""The allow-list: a reply made only of plain forms is sure, and needs no clauses or rules."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from engines.grammar.kinds import Kind
from engines.grammar.lexer import Lexeme
from engines.grammar.roles import (
    AVOIDED,
    CANCEL,
    CHECK,
    FLAG,
    MOVE,
    SAFE,
    TALK,
    UNCHECK,
    UNFLAG,
    Verdict,
)
from engines.grammar.spelling import Speller, named_cell
from engines.grammar.vocabulary import ENGLISH, PUNCTUATION, Lexicon, merged, senses_of
from engines.position import Cell

# A reply is matched as its outline: the name of each part, followed by a space. So
# "flag C3, then dig D4" is "flag cell comma then open cell ". `[plain]` in en.toml has each part's
# words. These are regular expressions and not rules, since a form must cover the whole reply.
_CELLS = "cell (?:(?:comma )?(?:and )?cell )*+"  # "C3", "C3 C4", "C3, C4 and C5"
_MOST_BETWEEN = 9  # cells, between a list's first and its "and"
_SUBJECTS = f"cell (?:(?:(?:comma )?cell ){{0,{_MOST_BETWEEN}}}(?:comma )?and cell )?"
_JOINT = "(?:stop|pause|line|comma|and|then|rethink) "  # what may stand between two forms
_VERB = "(?:open|lean_to|flag|unflag|check|uncheck) cell "
_FORMS = [
    (re.compile(f"(?:{form})(?={_JOINT}|instead_of|$)"), verdict)
    for form, verdict in (
        (f"(?:flag|mine_at) {_CELLS}", FLAG),  # "flag C3", "mine at C3"
        ("cell (?:flag|mined) ", FLAG),  # "C3 🚩", "C3 is a mine"
        (f"{_SUBJECTS}are_mines ", FLAG),  # "C3 and C4 are mines"
        (f"unflag {_CELLS}", UNFLAG),
        (f"check {_CELLS}|cell check ", CHECK),
        (f"uncheck {_CELLS}", UNCHECK),
        ("cancel cell ", CANCEL),
        ("(?:avoid|instead_of) cell ", AVOIDED),  # "not C3", "instead of C3"
        ("cell safe ", SAFE),  # "D4 looks safe"
        ("(?:open |lean_to )*cell (?:chosen )?", MOVE),  # "D4", "let's try D4"
    )
]
_JOINTS = re.compile(f"(?:{_JOINT})*")
_RUN_ON = re.compile(f"({_VERB})(?={_VERB})")  # "flag B1 vote C2"
# Not a comma, a dash or a slash: those may only be joining a list.
_SEPARATORS = {Kind.STOP, Kind.LINE, "then"}
_UNDOING = {FLAG: UNFLAG, CHECK: UNCHECK}
_CORRECTABLE = (MOVE, SAFE, CANCEL)  # after these, "oops, F2" can only be a move
_YES = f"(?:yes (?:{_JOINT})*|right (?:{_JOINT}|$)+)+"  # "right C2" may be a right click
_NO = f"(?:no (?:{_JOINT}|$)+)+"  # with no joint after it, it denies the next word
_ANSWER = re.compile(f"(?:{_JOINT})*(?:(?P<yes>{_YES})|{_NO})")
_CLOSING = re.compile("(?:stop|line|query) (?:comma )?open cell (?:comma |stop |line )*$")
_SENTENCE_ENDS = frozenset(".!?\n")
_CLOSING_REACH = 12  # lexemes
_SPELLS_CELLS = {*ENGLISH.letters, *ENGLISH.axes}  # not digits: "3D" is no plain form
_A_WORD_TOO = {Kind.SLANG, Kind.CODE}  # "thx m8"
_NEGATING_SIGNS = frozenset("!-/")
_PAIRS = {"*": "*", "_": "_", "(": ")", ")": "(", "[": "]", "]": "[", "<": ">", ">": "<"}
_LEXICON = Lexicon(senses_of(merged("plain")), PUNCTUATION)


class Plain(NamedTuple):
    move: Cell | None
    cells: list[tuple[Cell, Verdict]]
    agrees: bool | None


class _Form(NamedTuple):
    """One plain form in an outline, such as "flag C3 and C4"."""

    joint: list[str]  # the parts between the form before and this one
    parts: list[str]
    verdict: Verdict


def read_plainly(lexemes: list[Lexeme]) -> Plain | None:
    """Read a reply whose every word is listed, and whose forms agree on one move. Else None."""
    outline, cells = _outline(lexemes, give_up=True)
    answer = _ANSWER.match(outline)
    verdicts = _forms_of(outline[answer.end() :] if answer else outline)
    if verdicts is None or not (verdicts or answer):
        return None
    # A yes that comes with a cell, as in "yes, D4", answers no question.
    agrees = None if answer is None or (answer["yes"] and verdicts) else bool(answer["yes"])
    said = list(zip(cells, verdicts, strict=True))
    moves = {cell for cell, verdict in said if verdict in (MOVE, SAFE)}
    others = [cell for cell, verdict in said if verdict not in (MOVE, SAFE)]
    named_twice = len(set(others)) < len(others) or not moves.isdisjoint(others)
    if len(moves) > 1 or named_twice:
        return None
    return Plain(moves.pop() if moves else None, said, agrees)


def closing_move(lexemes: list[Lexeme]) -> Cell | None:
    """The cell of a last line or sentence that is just "open" and a cell."""
    ending = lexemes[-_CLOSING_REACH:]
    before_the_move = ending[:-2]  # which takes at least "open" and a cell
    if _SENTENCE_ENDS.isdisjoint([lexeme.text for lexeme in before_the_move]):
        return None
    outline, cells = _outline(ending, give_up=False)
    return cells[-1] if _CLOSING.search(outline) else None


def opens_with_no(lexemes: list[Lexeme]) -> bool:
    """Whether it starts as "no, the other one: D5" and "no D5" do, but not "no idea, D5"."""
    is_no = Kind.NO in _LEXICON.senses.get((lexemes[0].text,), ())
    word_follows = len(lexemes) > 1 and lexemes[1].text.isalpha()
    return is_no and not word_follows


def _outline(lexemes: list[Lexeme], give_up: bool) -> tuple[str, list[Cell]]:
    """A reply's outline and its cells. With `give_up`, both are empty if any word is unlisted."""
    words = [lexeme.text for lexeme in lexemes]
    outline, cells, speller = "", [], None
    unpaired = {sign for sign in _PAIRS.keys() & words if not _is_paired(sign, words)}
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
            if length == 1 and _may_turn_it_round(lexemes, at, unpaired):
                sense = None
            if sense is None and give_up:
                return "", []
            outline += _part(sense)
        at += length
    return outline, cells


def _is_paired(sign: str, words: list[str]) -> bool:
    partner, times = _PAIRS[sign], words.count(sign)
    return times % 2 == 0 if partner == sign else times == words.count(partner)


def _may_turn_it_round(lexemes: list[Lexeme], at: int, unpaired: set[str]) -> bool:
    """Whether a sign is more than punctuation here, as in "!C2", "no-go", "C2*" and "> C2"."""
    sign, after = lexemes[at].text, lexemes[at + 1 : at + 2]
    if sign in _PAIRS:
        return sign in unpaired
    if sign not in _NEGATING_SIGNS:
        return False
    leans_on_the_next = bool(after) and after[0].glued and after[0].text[0].isalnum()
    dangles = sign != "!" and not after
    return at == 0 or leans_on_the_next or dangles


@lru_cache(maxsize=64)
def _part(sense: frozenset[str] | None) -> str:
    """A phrase's name in an outline. One that is in several lists takes the first by alphabet."""
    if sense is None:
        return "unlisted "
    return "" if Kind.PLEASANTRY in sense else f"{min(sense)} "


@lru_cache(maxsize=1024)
def _forms_of(outline: str) -> list[Verdict] | None:
    """A verdict for each cell. None if any part is in no form, or the whole is ambiguous."""
    forms = _split(_RUN_ON.sub(r"\1stop ", outline))
    if forms is None or _is_ambiguous(forms):
        return None
    verdicts: list[Verdict] = []
    for form in forms:
        if form.verdict == MOVE and Kind.RETHINK in form.joint:
            verdicts = [TALK if earlier == MOVE else earlier for earlier in verdicts]
        verdict = form.verdict
        if form.parts[0] == "instead_of" and verdicts:  # "flag C2 instead of C3"
            verdict = _UNDOING.get(verdicts[-1], verdict)
        verdicts += [verdict] * form.parts.count(Kind.CELL)
    return verdicts


def _split(outline: str) -> list[_Form] | None:
    """One form after another. None if a part is in no form, or a last "oops" leads nowhere."""
    forms, at = [], 0
    while (joint := _JOINTS.match(outline, at)) and joint.end() < len(outline):
        for form, verdict in _FORMS:
            if match := form.match(outline, joint.end()):
                forms.append(_Form(joint[0].split(), match[0].split(), verdict))
                at = match.end()
                break
        else:
            return None
    return None if Kind.RETHINK in outline[at:].split() else forms


def _is_ambiguous(forms: list[_Form]) -> bool:
    """Whether what looks like a form of its own may be correcting or continuing another."""
    only_moves_so_far = True
    for first, second in pairwise(forms):
        only_moves_so_far = only_moves_so_far and first.verdict in _CORRECTABLE
        if Kind.RETHINK not in second.joint:
            if _may_be_one_list(first, second):
                return True
        elif not only_moves_so_far or second.verdict not in _CORRECTABLE:
            return True  # "flag F1, oops, F2", "F1, oops, F2 is a mine"
    return False


def _may_be_one_list(first: _Form, second: _Form) -> bool:
    """As in "don't open C3/C4", "D4, C3 🚩" and "C3 is a mine, also C4"."""
    if second.parts[0] != Kind.CELL:  # a verb starts afresh
        return False
    says_and = "and" in second.joint
    if first.parts[-1] != Kind.CELL:
        return says_and and second.verdict == MOVE
    if second.verdict == MOVE and first.verdict not in _CORRECTABLE:
        return True  # a list of mines can run over lines and sentences, so a move needs its verb
    return says_and or _SEPARATORS.isdisjoint(second.joint)
