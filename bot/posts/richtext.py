"""Fit parts of a post into Bluesky's limits, then mark its names, links and tags."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from engines.drawing.diagram import Diagram
from engines.network.composer import Found, tags_and_links
from engines.voice.entries import MAX_GRAPHEMES as MAX_GRAPHEMES
from engines.voice.phrases import Sayable, Span, Words, either, keys_of, phrase_of, plain
from engines.voice.phrases import graphemes as graphemes

MAX_BYTES = 3_000
REQUIRED = 0  # the rank of a part that is never dropped
PARAGRAPH = "\n\n"

_FEATURE_KEYS = {"link": "uri", "mention": "did", "tag": "tag"}


class NamedMine(NamedTuple):
    """A hidden cell that a post calls a mine, so that players may ask why."""

    board: int
    cell: str
    turn: int  # whose position proves it


class Unfit(ValueError):
    """The parts make no post: those required are too long, or they come to nothing."""

    def __init__(self, parts: Collection[Part]) -> None:
        said = " ".join(part.phrase.texts[-1] for part in parts)
        super().__init__(f"no post can be made of {said!r}")
        self.keys = keys_of(phrase for part in parts for phrase in (part.phrase, part.gap))


class Part:
    """One statement, in wordings from the fullest to the shortest. It is never cut.

    A lower `rank` matters more. `gap` goes before the part, unless it starts the post. A `key`
    lets the caller find out whether the part was kept. A `diagram` becomes the post's picture.
    """

    def __init__(
        self,
        *wordings: Sayable,
        rank: int = REQUIRED,
        gap: Sayable = " ",
        key: str = "",
        diagram: Diagram | None = None,
    ) -> None:
        self.phrase, self.gap = either(*wordings), phrase_of(gap)
        self.rank, self.key, self.diagram = rank, key, diagram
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
    chosen = {part: part.phrase.wordings[-1] for part in parts if part.rank == REQUIRED}
    tags: list[str] = []

    def spans() -> Words:
        words: Words = []
        for part in parts:
            if chosen.get(part):  # a voice may leave a text empty
                if words:
                    words += part.gap.wordings[0]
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
        for wording in part.phrase.wordings:
            chosen[part] = wording
            if _fits(spans()):
                return

    if not _fits(spans()):
        raise Unfit(chosen)
    add_tags(always)
    by_importance = sorted(parts, key=lambda part: part.rank)
    for part in by_importance:
        if part not in chosen:
            chosen[part] = part.phrase.wordings[-1]
            if not _fits(spans()):
                del chosen[part]
        if part in chosen and part.diagram:  # a proof in full matters more than a lesser part
            use_the_fullest(part)
    for part in by_importance:
        if part in chosen:
            use_the_fullest(part)
    if not any(plain(words).strip() for words in chosen.values()):
        raise Unfit(parts)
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
    pieces = [text for part in parts for text in (str(part.gap), part.phrase.texts[-1])]
    return _fits([*pieces[1:], PARAGRAPH, " ".join(always)])


def _fits(words: Words) -> bool:
    text = plain(words)
    if len(text) <= MAX_GRAPHEMES:
        return True
    return graphemes(text) <= MAX_GRAPHEMES and len(text.encode()) <= MAX_BYTES


def _facets(words: Words) -> list[dict[str, Any]]:
    """Mark each span, and any link or tag in the voice's own words between the spans."""
    text, spans, end = plain(words), [], 0
    for word in words:
        start, end = end, end + len(plain([word]))
        if isinstance(word, Span):
            spans.append(Found(start, end, word.feature, word.target))
    written = [
        found
        for found in tags_and_links(text)
        if not any(span.start < found.end and found.start < span.end for span in spans)
    ]
    return [_facet(text, found) for found in sorted(spans + written) if found.feature]


def _facet(text: str, found: Found) -> dict[str, Any]:
    start, end = (len(text[:place].encode()) for place in (found.start, found.end))
    feature = {
        "$type": f"app.bsky.richtext.facet#{found.feature}",
        _FEATURE_KEYS[found.feature]: found.target,
    }
    return {"index": {"byteStart": start, "byteEnd": end}, "features": [feature]}
