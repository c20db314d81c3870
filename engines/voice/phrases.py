"""Something to say, in wordings from the fullest to the shortest, and how to build on it.

A phrase keeps all its wordings through every sentence that it becomes part of. Only the post,
picture or alt text that it ends in knows the room, and takes the fullest that fits.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

_GRAPHEME = regex.compile(r"\X")


class Span(NamedTuple):
    """Words that a post marks up. With no feature they stay plain, whatever they look like."""

    text: str
    feature: str = ""  # link, mention or tag
    target: str = ""


Words = list[str | Span]


@dataclass(slots=True, eq=False)
class Phrase:
    wordings: list[Words]
    keys: tuple[str, ...] = ()  # of the voice's texts in it
    count: int | None = None  # how many things it names, for other words to agree with

    def __str__(self) -> str:
        """The fullest wording, for a place with no limit."""
        return plain(self.wordings[0])

    def __bool__(self) -> bool:
        return any(self.texts)

    @property
    def texts(self) -> list[str]:
        return [plain(words) for words in self.wordings]

    def counting(self, count: int | None) -> "Phrase":
        return Phrase(self.wordings, self.keys, count)

    def marked(self, feature: str, target: str) -> "Phrase":
        """The whole of each wording as one span."""
        return Phrase(
            [[Span(text, feature, target)] if text else [] for text in self.texts], self.keys
        )

    def capitalised(self) -> "Phrase":
        wordings = [list(words) for words in self.wordings]
        for words in wordings:
            if words and isinstance(words[0], str):
                words[0] = words[0][:1].upper() + words[0][1:]
        return Phrase(wordings, self.keys)


Sayable = str | Span | Phrase


def phrase_of(item: Sayable) -> Phrase:
    return item if isinstance(item, Phrase) else Phrase([[item] if item else []])


def either(*items: Sayable) -> Phrase:
    """The wordings of the first, and then those of each shorter way to say it."""
    phrases = [phrase_of(item) for item in items]
    return Phrase([words for phrase in phrases for words in phrase.wordings], keys_of(phrases))


def in_step(phrases: Sequence[Phrase]) -> list[list[Words]]:
    """The first wording of each, then the second of each, and so on. A last one is repeated."""
    steps = max([len(phrase.wordings) for phrase in phrases], default=1)
    if steps == 1:
        return [[phrase.wordings[0] for phrase in phrases]]
    return [
        [phrase.wordings[min(step, len(phrase.wordings) - 1)] for phrase in phrases]
        for step in range(steps)
    ]


def joined(items: Iterable[Sayable], gap: Sayable = " ") -> Phrase:
    """The items one after another, shortened in step. An empty one leaves no gap."""
    phrases = [phrase_of(gap), *map(phrase_of, items)]
    wordings = []
    for between, *pieces in in_step(phrases):
        words: Words = []
        for piece in pieces:
            if words and piece:
                words += between
            words += piece
        wordings.append(words)
    return Phrase(wordings, keys_of(phrases))


def keys_of(phrases: Iterable[Phrase]) -> tuple[str, ...]:
    return tuple([key for phrase in phrases for key in phrase.keys])


def plain(words: Iterable[str | Span]) -> str:
    return "".join([word if isinstance(word, str) else word.text for word in words])


def graphemes(text: str) -> int:
    return len(text) if text.isascii() else len(_GRAPHEME.findall(text))
