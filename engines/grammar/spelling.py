"""Recognise a cell in all its spellings: D4, d-4, 4D, delta four, row D column 4."""

import re
from collections.abc import Collection
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from engines.grammar.kinds import Kind, Sense
from engines.grammar.lexer import Lexeme
from engines.grammar.vocabulary import BASE, Language, entries
from engines.position import Cell

_LETTER_FIRST = re.compile(r"([a-z])(\d{1,2})", re.ASCII)
_DIGIT_FIRST = re.compile(r"(\d{1,2})([a-z])", re.ASCII)
_NUMBER = re.compile(r"\d{1,2}", re.ASCII)
_ORDINAL = re.compile(r"(\d{1,2})([a-z]{2})", re.ASCII)  # 4th, 4ta, 4te
_SEPARATORS = frozenset("-—.,:/_·(")
_LOOSE_SEPARATORS = frozenset(".(—")  # with a space, these more often part two thoughts
_LABEL_MARKS = frozenset(":=.#")
_DASH = frozenset("-")
_MOST_LINKS = 4  # between a row and its column
_TWENTY = 20
_ONE_TO_NINE = range(1, 10)
_NOTHING = Lexeme("", "", glued=False)
_PADDING = [_NOTHING] * 12  # further than any spelling looks ahead, so none need check bounds
_SHAKY = frozenset({Kind.CELL, Kind.SHAKY})
_SLANG = frozenset(entries(BASE["cells"]["slang"]))
_CODES = re.compile(BASE["cells"]["codes"])


class Spelt(NamedTuple):
    cell: Cell
    length: int  # in lexemes
    sense: Sense = frozenset({Kind.CELL})


class _Half(NamedTuple):
    """A row or a column, as its writer called it."""

    is_row: bool
    value: str
    end: int


def cell_of(letter: str, number: int | str) -> Cell:
    return Cell(ord(letter) - ord("a"), int(number) - 1)


@lru_cache(maxsize=4096)
def named_cell(typed: str) -> Spelt | None:
    """The usual spelling, which needs no look at its neighbours."""
    if not (match := _LETTER_FIRST.fullmatch(typed.lower())):
        return None
    return _spelt(match[1], int(match[2]), length=1, slang=typed in _SLANG)


def _spelt(letter: str, number: int, length: int, slang: bool = False) -> Spelt:
    kinds = {Kind.CELL}
    if slang:
        kinds.add(Kind.SLANG)
    if _CODES.fullmatch(f"{letter}{number}"):
        kinds.add(Kind.CODE)
    return Spelt(cell_of(letter, number), length, frozenset(kinds))


class Speller:
    """Finds the cells in one reply. `at` and `end` are places among its lexemes."""

    def __init__(self, lexemes: list[Lexeme], language: Language) -> None:
        self._lexemes = lexemes + _PADDING
        self._words = [lexeme.text for lexeme in self._lexemes]
        self._language = language

    def cell_at(self, at: int, commanded: bool) -> Spelt | None:
        """The cell that starts here, if any. It is `commanded` after a verb such as "open"."""
        word, language = self._words[at], self._language
        if not word.isalpha() and (spelt := named_cell(self._lexemes[at].typed)):
            return spelt
        if word in language.axes or self._words[at + 1] in language.axes:
            if spelt := self._row_and_column(at):
                return spelt
        if word in language.letters:
            return self._letter_then_number(at, commanded)
        return self._number_then_letter(at) if word[0].isdigit() else None

    def _number(self, word: str) -> int | None:
        return int(word) if _NUMBER.fullmatch(word) else self._language.numbers.get(word)

    def _ordinal(self, word: str) -> int | None:
        match = _ORDINAL.fullmatch(word)
        if match and match[2] not in self._language.units:
            return int(match[1])
        return self._language.ordinals.get(word)

    def _past(self, at: int, marks: Collection[str]) -> int:
        """This place, or the next if one of these marks stands here."""
        return at + 1 if self._words[at] in marks else at

    def _ends_phrase(self, at: int) -> bool:
        """Whether punctuation, the reply's end or a word such as "please" stands here."""
        word = self._words[at]
        return not word[:1].isalnum() or word in self._language.closers

    def _number_then_letter(self, at: int) -> Spelt | None:
        """Read "4D", "4-D" or "4 D". These are shaky, since most such pairs are measures."""
        word = self._words[at]
        if match := _DIGIT_FIRST.fullmatch(word):
            measures = self._lexemes[at].typed[-1] in self._language.units  # "two 1s"
            return None if measures else Spelt(cell_of(match[2], match[1]), 1, _SHAKY)
        letter_at = self._past(at + 1, _DASH)
        letter, end = self._lexemes[letter_at], letter_at + 1
        is_letter = len(letter.text) == 1 and letter.text in ascii_lowercase
        if not (is_letter and _NUMBER.fullmatch(word)):
            return None
        dashed = self._words[at + 1] in _DASH
        stands_alone = self._ends_phrase(end) and letter.typed not in self._language.word_letters
        if dashed or stands_alone:
            return Spelt(cell_of(letter.text, word), end - at, _SHAKY)
        return None

    def _letter_then_number(self, at: int, commanded: bool) -> Spelt | None:
        """Read "D 4", "d-4" or "delta four"."""
        words, language = self._words, self._language
        parted = words[at + 1] in _SEPARATORS
        number, end = self._long_number(self._past(at + 1, _SEPARATORS))
        if number is None or words[end] in language.units:
            return None
        if words[end] == "-" and self._number(words[end + 1]):  # "a 1-2-1"
            return None
        tight = parted and self._lexemes[at + 1].glued and self._lexemes[at + 2].glued
        if not tight and words[at + 1] in _LOOSE_SEPARATORS and not self._ends_phrase(end):
            return None
        if not tight and words[at] in language.word_letters:
            if not self._is_a_row(at, end, commanded):
                return None
        return _spelt(language.letters[words[at]], number, end - at)

    def _is_a_row(self, at: int, end: int, commanded: bool) -> bool:
        """Whether a letter that is also a word is a row: "open a 2", but not "it was a 2"."""
        if self._lexemes[at].typed.islower():
            alone = at == 0 and not self._words[end]
            return alone or (commanded and self._ends_phrase(end))
        exclaimed = at > 0 and self._words[at + 1].isalpha() and self._ends_phrase(at - 1)
        return commanded or (self._ends_phrase(end) and not exclaimed)  # "Look. A five!"

    def _long_number(self, at: int) -> tuple[int | None, int]:
        """The number that starts here, which may be "twenty-one", and where it ends."""
        number = self._number(self._words[at])
        if number == _TWENTY and self._words[at].isalpha():
            last = self._past(at + 1, _DASH)
            ones = self._language.numbers.get(self._words[last])
            if ones is not None and ones in _ONE_TO_NINE:
                return number + ones, last + 1
        return number, at + 1

    def _row_and_column(self, at: int) -> Spelt | None:
        """Read "row D, column 4", "4th column of row D", "row D 4" and "D column 4"."""
        if not (first := self._half(at, leads=True)):
            return None
        start = first.end
        while start < first.end + _MOST_LINKS and self._links(start):
            start += 1
        if not (second := self._half(start, leads=False)):
            return None
        letters = self._language.letters
        row, column = (second, first) if self._row_comes_second(first, second) else (first, second)
        down = self._number(row.value) or self._ordinal(row.value)
        across = self._number(column.value) or self._ordinal(column.value)
        if across and row.value in letters:
            return Spelt(cell_of(letters[row.value], across), second.end - at)
        if across and down and down <= len(ascii_lowercase) and row.is_row and not column.is_row:
            return Spelt(Cell(down - 1, across - 1), second.end - at)
        return None

    def _row_comes_second(self, first: _Half, second: _Half) -> bool:
        """A letter is the row whatever its writer calls it. Two numbers go by their labels."""
        letters = self._language.letters
        if (first.value in letters) != (second.value in letters):
            return second.value in letters
        return second.is_row and not first.is_row

    def _links(self, at: int) -> bool:
        """Whether this may stand between a row and its column, as a comma or "of" may."""
        return self._words[at] in _SEPARATORS or self._words[at] in self._language.links

    def _half(self, at: int, leads: bool) -> _Half | None:
        """The row or column that is named here. It `leads` if it is the first of the two."""
        word, following, language = self._words[at], self._words[at + 1], self._language
        if word in language.axes:
            value = self._past(at + 1, _LABEL_MARKS)
            return _Half(is_row=word in language.rows, value=self._words[value], end=value + 1)
        lettered = word in language.letters and self._lexemes[at].typed not in language.word_letters
        names_a_line = lettered or self._ordinal(word) or not leads
        if following in language.axes and names_a_line:
            if leads and lettered and self._number(self._words[at + 2]):  # "D column 4"
                return _Half(is_row=True, value=word, end=at + 1)
            return _Half(is_row=following in language.rows, value=word, end=at + 2)
        if not leads and self._number(word) and self._ends_phrase(at + 1):
            return _Half(is_row=False, value=word, end=at + 1)
        return None
