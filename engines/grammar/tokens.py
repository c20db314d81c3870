"""Turn lexemes into tokens. From here on the grammar sees kinds of word, and never the words."""

from functools import lru_cache
from typing import NamedTuple

from engines.grammar.kinds import Kind, Sense
from engines.grammar.lexer import Lexeme, unstretched
from engines.grammar.spelling import Speller, named_cell
from engines.grammar.vocabulary import BASE, Language, entries, language_of, typos_of
from engines.position import Cell

_GIVEAWAYS = [
    (frozenset(entries(names)), frozenset(entries(words)))
    for names, words in BASE["namesakes"].items()
]
_ANY_CELL = "*"
_TYPOS = typos_of(BASE["typos"])
_TYPO_REACH = 4  # lexemes between a slip and the cell that shows it to be one
_SHORTEST_STEM = 3
_COMPOUND_LENGTH = 3  # a cell, a dash and a word
_COMMANDS = frozenset(BASE["cells"]["commands"].split())
_UNKNOWN = frozenset({Kind.UNKNOWN})


class Tokens(NamedTuple):
    senses: tuple[Sense, ...]
    cells: dict[int, Cell]  # by the token's place
    language: Language
    words: list[str]  # all but the cells, numbers and signs
    unlisted: list[str]  # those of them that no list has


def tokenise(lexemes: list[Lexeme]) -> Tokens:
    """Give each word its kinds, and find the cells. Signs with no meaning here are dropped."""
    words = [lexeme.text for lexeme in lexemes]
    language = language_of(words)
    if not _TYPOS.keys().isdisjoint(words):
        words = [_corrected(words, at, language) for at in range(len(words))]
    speller = Speller(lexemes, language)
    namesakes = {name for names, signs in _GIVEAWAYS if signs.intersection(words) for name in names}
    senses: list[Sense] = []
    cells: dict[int, Cell] = {}
    said: list[str] = []
    unlisted: list[str] = []
    at = 0
    while at < len(words):
        lexeme, length = lexemes[at], 1
        commanded = bool(senses) and not _COMMANDS.isdisjoint(senses[-1])
        spelt = speller.cell_at(at, commanded)
        if spelt and not commanded and _starts_compound(lexemes, at, language):
            senses.append(_UNKNOWN)
            length = _COMPOUND_LENGTH
        elif spelt:
            cells[len(senses)], length = spelt.cell, spelt.length
            namesake = not namesakes.isdisjoint((str(spelt.cell).lower(), _ANY_CELL))
            senses.append(spelt.sense | {Kind.NAMESAKE} if namesake else spelt.sense)
        else:
            known, length = language.lexicon.longest(words, at)
            sense = _sense(words[at], lexeme.glued, known, language)
            said += [unstretched(word) for word in words[at : at + length] if word.isalpha()]
            if sense and Kind.UNKNOWN in sense and words[at].isalpha():
                unlisted.append(said[-1])
            # In a script without spaces, a run of unknown letters is one word.
            after_unknown = bool(senses) and senses[-1] == _UNKNOWN
            same_word = lexeme.glued and sense == _UNKNOWN and after_unknown
            if sense and not same_word:
                senses.append(sense)
        at += length
    return Tokens(tuple(senses), cells, language, said, unlisted)


def _starts_compound(lexemes: list[Lexeme], at: int, language: Language) -> bool:
    """Whether this is a name like "R2-D2" or "F1-style". "C3-mine" and "C3-C5" are not."""
    first = named_cell(lexemes[at].text)
    if not first or at + _COMPOUND_LENGTH > len(lexemes) or lexemes[at + 1].text != "-":
        return False
    dash, other = lexemes[at + 1 : at + _COMPOUND_LENGTH]
    is_range = named_cell(other.text) and Kind.CODE not in first.sense
    attached = dash.glued and other.glued and other.text[0].isalpha()
    return attached and not is_range and (other.text,) not in language.lexicon.senses


@lru_cache(maxsize=8192)
def _sense(word: str, glued: bool, known: Sense | None, language: Language) -> Sense | None:
    """The kinds that the lists give a word, and those that its shape does."""
    if word[0].isdigit() and ("/" in word or "%" in word):
        return known or frozenset({Kind.NUMBER, Kind.ODDS})
    if word[0].isdigit() or word in language.numbers:
        return frozenset({Kind.NUMBER}).union(known or ())
    if not any(letter.isalpha() for letter in word) or word[0] == "#":
        known = known or language.lexicon.senses.get((word[:2],))  # ".." stands for any run
        if not known:
            return None
        return known | ({Kind.SIGN, Kind.GLUED} if glued else {Kind.SIGN})
    if known := known or language.lexicon.senses.get((unstretched(word),)):
        return known
    for ending, kinds in language.endings.items():
        if word.endswith(ending) and len(word) >= len(ending) + _SHORTEST_STEM:
            return _UNKNOWN | kinds
    return _UNKNOWN


def _corrected(words: list[str], at: int, language: Language) -> str:
    """A slip in "flag" would turn a mark into a move, so near a cell it is put right."""
    word = words[at]
    if word not in _TYPOS or word in language.words:
        return word
    near = words[max(at - _TYPO_REACH, 0) : at + _TYPO_REACH]
    return _TYPOS[word] if any(map(named_cell, near)) else word
