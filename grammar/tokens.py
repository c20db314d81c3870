"""Turn lexemes into tokens: cells in all their spellings, and phrases from the vocabulary."""

from __future__ import annotations

import re
from dataclasses import dataclass
from string import ascii_lowercase

from grammar import vocabulary as v
from grammar.lexer import Lexeme, unstretched
from grammar.vocabulary import Kind
from position import MAX_COLS, Cell

_LETTER_FIRST = re.compile(r"([a-z])(\d{1,2})", re.ASCII)
_DIGIT_FIRST = re.compile(r"(\d{1,2})([a-z])", re.ASCII)
_WORD_THEN_CELL = re.compile(r"([a-z]{3,10})([a-z]\d{1,2})", re.ASCII)
_ORDINAL = re.compile(r"(\d{1,2})(?:st|nd|rd|th)", re.ASCII)
_SEPARATORS = v.words("- — . , : / _ · (")
_NOTHING = Lexeme("", "", glued=False)
_PUNCTUATION = {
    **dict.fromkeys(".!\n;|•", Kind.FULL_STOP),
    **dict.fromkeys("()[]—", Kind.PAUSE),
    "?": Kind.QUERY,
    ",": Kind.COMMA,
    ":": Kind.COLON,
    "-": Kind.DASH,
}
_AXES = v.ROW_WORDS | v.COLUMN_WORDS
_SPELLS_CELLS = {*ascii_lowercase, *v.LETTER_WORDS, *_AXES}
_COMMANDING = (Kind.OPEN, Kind.FLAG, Kind.UNFLAG, Kind.CHECK, Kind.UNCHECK, Kind.CANCEL)

# First two words -> the phrases that they start, longest first.
_PHRASES: dict[tuple[str, ...], list[list[str]]] = {}
for _phrase in sorted((phrase.split() for phrase in v.KINDS if " " in phrase), key=len)[::-1]:
    _PHRASES.setdefault(tuple(_phrase[:2]), []).append(_phrase)
# The usual spelling, which needs no look at its neighbours.
_PLAIN_CELLS = {
    name: Cell(row, col)
    for row, letter in enumerate(ascii_lowercase)
    for col in range(MAX_COLS)
    if (name := f"{letter}{col + 1}") not in v.SHORTHAND
}
# The same for words and stops, unless the next word may join them.
_PLAIN_WORDS = {
    text: kind
    for text, kind in {**_PUNCTUATION, **v.KINDS}.items()
    if (text.isalpha() or len(text) == 1) and text not in _SPELLS_CELLS and text != "?"
}
_JOINS_WORDS = _AXES | {"-"}


def _slips(word: str) -> set[str]:
    """The word with one letter dropped, added, changed or swapped with the next."""
    slips = set()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        slips |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        slips |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    return slips


_TYPOS = {
    slip: word for word in v.COMMAND_WORDS for slip in _slips(word) if slip not in v.NOT_TYPOS
}


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str
    glued: bool = False
    cell: Cell | None = None
    shaky: bool = False  # a spelling that is more often something else: 3D, 5G, b4


def tokenise(lexemes: list[Lexeme]) -> list[Token]:
    """Marks with no meaning here (quotes, most emoji) are dropped."""
    padded = [*lexemes, *[_NOTHING] * 8]
    texts = [lexeme.text for lexeme in padded]
    tokens: list[Token] = []
    at = 0
    while at < len(lexemes):
        text, glued, following = texts[at], padded[at].glued, texts[at + 1]
        if (
            text in _PLAIN_WORDS
            and following not in _JOINS_WORDS
            and (text, following) not in _PHRASES
        ):
            tokens.append(Token(_PLAIN_WORDS[text], text, glued))
            at += 1
            continue
        if following == "-" and _starts_compound(texts, padded, at):
            if not (tokens and tokens[-1].kind in _COMMANDING):
                tokens.append(Token(Kind.WORD, text, glued))
                at += 3
                continue
        if text in _PLAIN_CELLS:
            tokens.append(Token(Kind.CELL, text, glued, _PLAIN_CELLS[text]))
            at += 1
            continue
        numbered = not text.isalpha() and text not in _PUNCTUATION
        may_spell = numbered or text in _SPELLS_CELLS or following in _AXES
        if may_spell and (found := _cell_at(padded, at, tokens[-1] if tokens else None)):
            cell, length, shaky = found
            tokens.append(Token(Kind.CELL, str(cell).lower(), glued, cell, shaky))
            at += length
            texts[at] = padded[at].text  # "D4's" leaves its verb behind
            continue
        phrase, length = _phrase_at(texts, at)
        at += length
        if phrase:
            tokens.append(Token(v.KINDS[phrase], phrase, glued))
        elif text == "?" and not tokens and _LETTER_FIRST.fullmatch(texts[at]):
            tokens.append(Token(Kind.CHECK, "❓"))  # how a check looks on the board
        elif text in _PUNCTUATION:
            tokens.append(Token(_PUNCTUATION[text], text, glued))
        elif text.startswith(".."):
            tokens.append(Token(Kind.PAUSE, text, glued))
        elif text[0].isdigit() or text in v.NUMBER_WORDS:
            tokens.append(Token(Kind.NUMBER, text, glued))
        elif text[0].isalpha():
            tokens += _unknown_word(text, glued)
    _correct_typos(tokens)
    return tokens


def _phrase_at(texts: list[str], at: int) -> tuple[str | None, int]:
    first, second = texts[at], texts[at + 1]
    if second == "-" and (hyphenated := f"{first} {texts[at + 2]}") in v.KINDS:
        return hyphenated, 3
    for phrase in _PHRASES.get((first, second), ()):
        if texts[at : at + len(phrase)] == phrase:
            return " ".join(phrase), len(phrase)
    return (first if first in v.KINDS else None), 1


def _unknown_word(text: str, glued: bool) -> list[Token]:
    if not text.isalpha():
        run_on = _WORD_THEN_CELL.fullmatch(text)
        if run_on and v.KINDS.get(run_on[1]) in _COMMANDING:
            return [
                Token(v.KINDS[run_on[1]], run_on[1], glued),
                Token(Kind.CELL, run_on[2], True, Cell.named(run_on[2])),
            ]
    elif (word := unstretched(text)) in v.KINDS:
        return [Token(v.KINDS[word], word, glued)]
    return [Token(Kind.WORD, text, glued)]


def _correct_typos(tokens: list[Token]) -> None:
    for at, token in enumerate(tokens):
        if (token.text in _TYPOS or token.text == "f") and token.kind is Kind.WORD:
            near = tokens[at + 1 : at + 2] if token.text == "f" else tokens[max(at - 4, 0) : at + 4]
            meant = _TYPOS.get(token.text, "flag")
            # A noun needs its place: in a run of unknown words it is one more of them.
            stray = at > 0 and tokens[at - 1].kind is Kind.WORD and v.KINDS[meant] is Kind.MINE
            if not stray and any(other.kind is Kind.CELL for other in near):
                for following in tokens[at + 1 : at + 2]:
                    if f"{meant} {following.text}" in v.KINDS:  # "insted of"
                        meant, following.kind = f"{meant} {following.text}", Kind.FILLER
                token.text, token.kind = meant, v.KINDS[meant]


_Found = tuple[Cell, int, bool]  # the cell, the lexemes that spell it, and whether it is shaky


def _cell(letter: str, number: int | str) -> Cell:
    return Cell(ord(letter) - ord("a"), int(number) - 1)


def _letter(text: str) -> str | None:
    return text if len(text) == 1 and text in ascii_lowercase else v.LETTER_WORDS.get(text)


def _number(text: str) -> int | None:
    if len(text) <= 2 and text.isascii() and text.isdigit():
        return int(text)
    return v.NUMBER_WORDS.get(text)


def _ordinal(text: str) -> int | None:
    match = _ORDINAL.fullmatch(text)
    return int(match[1]) if match else v.ORDINALS.get(text)


def _cell_at(lexemes: list[Lexeme], at: int, before: Token | None) -> _Found | None:
    text = lexemes[at].text
    if len(text) <= 3 and not text.isalpha():
        if match := _LETTER_FIRST.fullmatch(text):
            word = lexemes[at + 1].text
            shorthand = lexemes[at].typed in v.SHORTHAND and word.isalpha()
            shorthand &= v.KINDS.get(word) in (None, Kind.THE) or (
                word in v.PERSONS and word != "im"
            )
            return _cell(match[1], match[2]), 1, shorthand or lexemes[at].typed in v.SLANG
        if (match := _DIGIT_FIRST.fullmatch(text)) and lexemes[at].typed[-1] != "s":  # "two 1s"
            return _cell(match[2], match[1]), 1, True
    if len(text) <= 4 and text[-1] == "s" and _LETTER_FIRST.fullmatch(text[:-1]):
        # The cell, then a verb: "D4's a mine", but "D4's mines" are the ones that it has.
        verb = "has" if lexemes[at + 1].text in ("mine", "mines", "bombs", "neighbours") else "is"
        lexemes[at] = Lexeme(verb, verb, glued=False)
        return _cell(text[0], text[1:-1]), 0, False
    if text in _AXES or lexemes[at + 1].text in _AXES:
        if found := _row_and_column(lexemes, at):
            return found
    if letter := _letter(text):
        return _letter_then_number(lexemes, at, letter, before)
    if (number := _number(text)) and text.isdigit():
        gap = lexemes[at + 1].text == "-"
        following = lexemes[at + 1 + gap]
        if len(following.text) == 1 and _letter(following.text):
            if (gap or _ends_phrase(lexemes[at + 2 + gap])) and following.typed != "a"[gap:]:
                return _cell(following.text, number), 2 + gap, True
    return None


def _starts_compound(texts: list[str], lexemes: list[Lexeme], at: int) -> bool:
    """As in "R2-D2" or "F1-style"; but "C3-mine" and "C3-C5 are mines" speak of cells."""
    if not (lexemes[at + 1].glued and lexemes[at + 2].glued):
        return False
    other = texts[at + 2]
    cell_like = _LETTER_FIRST.fullmatch(texts[at]) is not None and other[:1].isalpha()
    return cell_like and other not in v.KINDS and texts[at + 3] not in v.PLURALS


def _letter_then_number(
    lexemes: list[Lexeme], at: int, letter: str, before: Token | None
) -> _Found | None:
    first = lexemes[at]
    gap = lexemes[at + 1].text in _SEPARATORS
    number = _number(lexemes[at + 1 + gap].text)
    length = 2 + gap
    if number is None:
        return None
    if number == 20 and not lexemes[at + length - 1].text.isdigit():  # "twenty-one"
        hyphen = lexemes[at + length].text == "-"
        if 0 < (units := v.NUMBER_WORDS.get(lexemes[at + length + hyphen].text, 0)) < 10:
            number, length = number + units, length + hyphen + 1
    after = lexemes[at + length]
    if after.text in v.UNITS or (after.text == "-" and _number(lexemes[at + length + 1].text)):
        return None
    tight = gap and lexemes[at + 1].glued and lexemes[at + 2].glued
    if gap and not tight and lexemes[at + 1].text in ".(—" and not _ends_phrase(after):
        return None
    if first.text in v.WORD_LETTERS and not tight:
        commanded = before is not None and before.kind in _COMMANDING
        alone = before is None and after is _NOTHING
        if first.typed.islower() and not (alone or (commanded and _ends_phrase(after))):
            return None
        if not (commanded or _ends_phrase(after) or after.text == "is"):
            return None
        if first.text == "a" and before and before.kind is Kind.FULL_STOP:
            if lexemes[at + 1].text in v.NUMBER_WORDS:
                return None  # "Look at that. A five!" is how a clue is spoken of
    return _cell(letter, number), length, False


def _ends_phrase(lexeme: Lexeme) -> bool:
    return not lexeme.text[:1].isalnum() or lexeme.text in v.COURTESIES or lexeme.text == "and"


def _row_and_column(lexemes: list[Lexeme], at: int) -> _Found | None:
    """ "Row D, column 4", "4th column of row D", "row D 4", "D column 4"."""
    start = at
    halves: list[tuple[bool, str | None, int | None]] = []  # called a row, letter, number
    for _ in range(2):
        word, following = lexemes[at].text, lexemes[at + 1].text
        if word in _AXES:
            colon = following in (":", "=", ".", "#")
            value = lexemes[at + 1 + colon].text
            axis, at = word, at + 2 + colon
        elif following in _AXES and (halves or _ordinal(word) or word in "bcdefgh"):
            if _ordinal(word) or not (_number(lexemes[at + 2].text) and not halves):
                axis, value, at = following, word, at + 2
            else:
                axis, value, at = "row", word, at + 1
        elif halves and _number(word) and _ends_phrase(lexemes[at + 1]):
            axis, value, at = "column", word, at + 1
        else:
            return None
        halves.append((axis in v.ROW_WORDS, _letter(value), _number(value) or _ordinal(value)))
        end = at
        while at < end + 2 and lexemes[at].text in (",", "-", "/", "and", "in", "of", "the"):
            at += 1
    # A letter is the row whatever the writer calls it; of two numbers, the one called the row.
    halves.sort(key=lambda half: (half[1] is None, not half[0]))
    (is_row, letter, row), (also_row, _, column) = halves
    if column and letter:
        return _cell(letter, column), end - start, False
    if column and row and row <= len(ascii_lowercase) and is_row and not also_row:
        return Cell(row - 1, column - 1), end - start, False
    return None
