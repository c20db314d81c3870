"""Load the words of each language, and tell which language a reply is in."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from engines.grammar.kinds import Kind, Sense
from engines.grammar.lexer import lex, normalise
from engines.grammar.patterns import Notation

Phrase = tuple[str, ...]
Lists = Mapping[str, str]  # kinds, with spaces between -> phrases, with commas between

_FOLDER = Path(__file__).parent / "languages"
_STAND_IN = "xyzzy"
_BASE = "en"  # mixed into every other language, and the one that names all the kinds
# The two marks that a list cannot hold.
PUNCTUATION: dict[Phrase, Sense] = {
    (",",): frozenset({Kind.COMMA}),
    ("\n",): frozenset({Kind.STOP, Kind.LINE}),
}


def entries(listed: str) -> list[str]:
    """The phrases of a list, normalised as a reply is."""
    found = (" ".join(normalise(entry).lower().split()) for entry in listed.split(","))
    return [entry for entry in found if entry]


def spellings(entry: str) -> set[Phrase]:
    """The lexemes of a phrase, with its apostrophes and without."""
    forms = {entry, entry.replace("'", ""), entry.replace("'", " ")}
    return {_lexed(form) for form in forms} - {()}


def _lexed(form: str) -> Phrase:
    """The form's lexemes. "'s" and "n'" are lexed beside a stand-in, since they need a word."""
    leans_back, leans_on = form.startswith("'"), form.endswith("'")
    lexemes = lex(f"{_STAND_IN if leans_back else ''}{form}{_STAND_IN if leans_on else ''}")
    return tuple([lexeme.text for lexeme in lexemes if lexeme.text != _STAND_IN])


def slips(word: str) -> set[str]:
    """The word with one letter dropped, added, changed or swapped; but never its first."""
    found = set()
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        dropped = head + tail[1:]
        swapped = head + tail[1:2] + tail[:1] + tail[2:]
        added = {head + letter + tail for letter in ascii_lowercase}
        changed = {head + letter + tail[1:] for letter in ascii_lowercase}
        found |= {dropped, swapped} | added | changed
    return found


class Lexicon:
    """Phrases and their senses. Of several tables, the last to have a phrase gives its sense."""

    def __init__(self, *tables: dict[Phrase, Sense]) -> None:
        self.senses = {phrase: sense for table in tables for phrase, sense in table.items()}
        self._starts = {phrase[:end] for phrase in self.senses for end in range(1, len(phrase))}

    def longest(self, words: Sequence[str], at: int) -> tuple[Sense | None, int]:
        """The sense and the length of the longest phrase that starts here."""
        phrase: Phrase = (words[at],)
        found = self.senses.get(phrase), 1
        while phrase in self._starts and at + len(phrase) < len(words):
            phrase += (words[at + len(phrase)],)
            if phrase in self.senses:
                found = self.senses[phrase], len(phrase)
        return found

    def scan(self, words: Sequence[str]) -> Iterator[tuple[str, Sense | None]]:
        """The first word and the sense of each phrase in turn."""
        at = 0
        while at < len(words):
            sense, length = self.longest(words, at)
            yield words[at], sense
            at += length


def senses_of(lists: Lists) -> dict[Phrase, Sense]:
    """A phrase that is in several lists has the kinds of them all."""
    senses: dict[Phrase, Sense] = {}
    for kinds, listed in lists.items():
        for entry in entries(listed):
            for phrase in spellings(entry):
                senses[phrase] = senses.get(phrase, frozenset()).union(kinds.split())
    return senses


def typos_of(table: Lists) -> dict[str, str]:
    """Each slip in one of the table's `words`, unless it is a `real` word, and what was meant."""
    words = entries(table["words"])
    real = {*words, *entries(table["real"])}
    return {slip: word for word in words for slip in slips(word) - real}


class Language:
    """The words of one file in `languages/`, with English mixed in."""

    def __init__(self, name: str, own: dict[str, Any]) -> None:
        if unknown := kinds_in(own["words"]) - KINDS:
            raise ValueError(f"{name}.toml has kinds that {_BASE}.toml lacks: {sorted(unknown)}")
        self.name = name
        senses = senses_of(own["words"])
        self.lexicon = Lexicon(_BASE_SENSES, senses, PUNCTUATION)
        self.words: set[str] = {word for phrase in senses for word in phrase if word[-1].isalpha()}
        self.pairs = {phrase for phrase in senses if len(phrase) == 2 and phrase[0].isalpha()}
        self.endings = {
            ending: frozenset(kinds.split())
            for kinds, listed in own.get("endings", {}).items()
            for ending in entries(listed)
        }
        cells = [BASE["cells"], own.get("cells", {})]

        def listed(key: str) -> frozenset[str]:
            return frozenset(word for table in cells for word in entries(table.get(key, "")))

        def counted(key: str) -> dict[str, int]:
            series = (entries(table.get(key, "")) for table in cells)
            return {word: value for words in series for value, word in enumerate(words, 1)}

        self.rows, self.columns, self.links = listed("rows"), listed("columns"), listed("links")
        self.units, self.closers = listed("units"), listed("closers")
        self.word_letters = listed("word_letters")
        self.numbers, self.ordinals = counted("numbers"), counted("ordinals")
        self.letters = {word: word[0] for word in (*ascii_lowercase, *listed("letters"))}
        self.letters |= BASE["cells"]["letter_names"]
        self.axes = self.rows | self.columns


def kinds_in(lists: Iterable[str]) -> set[str]:
    return {kind for kinds in lists for kind in kinds.split()}


def merged(table: str) -> Lists:
    """One table of all the languages together."""
    lists: dict[str, str] = {}
    for own in FILES.values():
        for kinds, listed in own.get(table, {}).items():
            lists[kinds] = f"{lists.get(kinds, '')}, {listed}"
    return lists


def language_of(words: Sequence[str]) -> Language:
    """The language that knows most of the words. Pairs of words break a tie, then file order."""
    if _FOREIGN.isdisjoint(words):
        return ENGLISH
    said, pairs = set(words), set(pairwise(words))
    return max(LANGUAGES, key=lambda one: (len(one.words & said), len(one.pairs & pairs)))


FILES = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted(_FOLDER.glob("*.toml"), key=lambda path: (path.stem != _BASE, path.stem))
}
BASE = FILES[_BASE]
KINDS = kinds_in(BASE["words"]) | kinds_in(BASE["endings"])
_BASE_SENSES = senses_of(BASE["words"])
LANGUAGES = [Language(name, own) for name, own in FILES.items()]
ENGLISH = LANGUAGES[0]
_FOREIGN = {word for language in LANGUAGES for word in language.words} - ENGLISH.words

NOTATION = Notation(
    kinds={*Kind, *KINDS},
    groups={
        "any": "word cell",
        "small": "filler at the a is to it might me you now",
        "mark": "flag unflag check uncheck",
        "verb": "open flag unflag check uncheck cancel avoid",
        "cue": "open flag unflag check uncheck cancel avoid mine safe",
        "predicate": "is must need safe shows choice bad mine",
        "unreal": "asked supposed former doubted reported quoted",
        "break": "stop query pause comma dash colon and so but because if rethink",
        "after_any": " ".join(kind for kind in Kind if kind.startswith("after_")),
    },
)
