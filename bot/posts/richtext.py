"""Fit parts of a post into Bluesky's limits, then mark its names, links and tags."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from engines.drawing.diagram import Diagram
from engines.voice.texts import MAX_GRAPHEMES as MAX_GRAPHEMES
from engines.voice.texts import Span as Span
from engines.voice.texts import graphemes as graphemes
from engines.voice.texts import plain

MAX_BYTES = 3_000
REQUIRED = 0  # the rank of a part that is never dropped
PARAGRAPH = "\n\n"

_FEATURE_KEYS = {"link": "uri", "mention": "did", "tag": "tag"}

Phrase = Sequence[str | Span]


class NamedMine(NamedTuple):
    """A hidden cell that a post calls a mine, so that players may ask why."""

    board: int
    cell: str
    turn: int  # whose position proves it


class TooLong(ValueError):
    """The required parts of a post do not fit in one."""

    def __init__(self, text: str) -> None:
        super().__init__(f"the required parts do not fit in a post: {text!r}")
        self.text = text


class Part:
    """One statement, in wordings from the fullest to the shortest. It is never cut.

    A lower `rank` matters more. `gap` goes before the part, unless it starts the post. A `key`
    lets the caller find out whether the part was kept. A `diagram` becomes the post's picture.
    """

    def __init__(
        self,
        *wordings: str | Phrase,
        rank: int = REQUIRED,
        gap: str = " ",
        key: str = "",
        diagram: Diagram | None = None,
    ) -> None:
        self.wordings = [[words] if isinstance(words, str) else words for words in wordings]
        self.rank, self.gap, self.key, self.diagram = rank, gap, key, diagram
        self.names_mines: Sequence[NamedMine] = ()

    def if_room(self) -> Self:
        """The same statement, one rank less important, and so never required."""
        lesser = copy(self)
        lesser.rank += 1
        return lesser


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    facets: list[dict[str, Any]]
    kept: frozenset[str] = frozenset()  # the keys of the parts that fitted
    diagram: Diagram | None = None
    names_mines: Sequence[NamedMine] = ()


def compose(parts: Sequence[Part], always: Sequence[str] = (), extra: Iterable[str] = ()) -> Text:
    """Fit the parts into one post, in the order given.

    The `always` tags outrank optional parts, and the `extra` tags take what room is left.
    """
    chosen = {part: part.wordings[-1] for part in parts if part.rank == REQUIRED}
    tags: list[str] = []

    def spans() -> list[str | Span]:
        words: list[str | Span] = []
        for part in parts:
            if any(chosen.get(part, ())):  # a voice may leave a text empty
                if words:
                    words.append(part.gap)
                words += chosen[part]
        for at, tag in enumerate(tags):
            words += [" " if at else PARAGRAPH, Span(tag, "tag", tag[1:])]
        return words

    def add_tags(wanted: Iterable[str]) -> None:
        for tag in wanted:
            tags.append(tag)
            if not _fits(spans()):
                tags.pop()

    def use_the_fullest(part: Part) -> None:
        for wording in part.wordings:
            chosen[part] = wording
            if _fits(spans()):
                return

    if not _fits(spans()):
        raise TooLong(plain(spans()))
    add_tags(always)
    by_importance = sorted(parts, key=lambda part: part.rank)
    for part in by_importance:
        if part not in chosen:
            chosen[part] = part.wordings[-1]
            if not _fits(spans()):
                del chosen[part]
        if part in chosen and part.diagram:  # a proof in full matters more than a lesser part
            use_the_fullest(part)
    for part in by_importance:
        if part in chosen:
            use_the_fullest(part)
    add_tags(extra)
    words = spans()
    return Text(
        plain(words),
        _facets(words),
        kept=frozenset(part.key for part in chosen if part.key),
        diagram=next((part.diagram for part in chosen if part.diagram), None),
        names_mines=[named for part in chosen for named in part.names_mines],
    )


def fits_whole(parts: Sequence[Part], always: Sequence[str]) -> bool:
    """Whether every part fits, in its shortest wording, beside the tags."""
    words = [word for part in parts for word in (part.gap, *part.wordings[-1])]
    return _fits([*words[1:], PARAGRAPH, " ".join(always)])


def _fits(words: Phrase) -> bool:
    text = plain(words)
    if len(text) <= MAX_GRAPHEMES:
        return True
    return graphemes(text) <= MAX_GRAPHEMES and len(text.encode()) <= MAX_BYTES


def _facets(words: Phrase) -> list[dict[str, Any]]:
    facets = []
    end = 0
    for word in words:
        start, end = end, end + len(plain([word]).encode())
        if isinstance(word, Span):
            feature = {
                "$type": f"app.bsky.richtext.facet#{word.feature}",
                _FEATURE_KEYS[word.feature]: word.target,
            }
            facets.append({"index": {"byteStart": start, "byteEnd": end}, "features": [feature]})
    return facets
