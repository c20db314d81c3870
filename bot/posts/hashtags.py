"""The weighted pool in `hashtags.txt`, and the sample that a post takes from it."""

import re
from collections.abc import Iterable, Sequence
from math import isfinite
from pathlib import Path
from random import Random
from typing import NamedTuple
from unicodedata import normalize

from config import weekday
from engines.network.composer import as_tag
from engines.text_file import UnreadableFile, read_lines

_COMMENT = re.compile(r"(?:^|\s)(?:#(?:[\s#=-].*|$)|//.*)")
_FIELD = re.compile(r"""\d+,\d\b|#?(?:[^\s,;"'#]|\b'\b)+""")
_FORM = "write #tag [weight] [day]"


class Hashtag(NamedTuple):
    tag: str
    weight: float = 1
    day: str | None = None


def load(path: Path, added: Iterable[str] = ()) -> tuple[list[Hashtag], list[str]]:
    """The pool, and a complaint for whatever was skipped."""
    pool: dict[str, Hashtag] = {}
    complaints = []
    try:
        lines = read_lines(path)
    except UnreadableFile as error:
        lines, complaints = [], [str(error)]
    for number, line in enumerate(lines, 1):
        skipped = f"{path}, line {number}, skipped"
        for tags, details in _groups(_COMMENT.sub("", normalize("NFC", line).strip())):
            for tag in tags:
                try:
                    hashtag = _parse(tag, details)
                    if hashtag.tag.casefold() in pool:
                        raise ValueError(f"{hashtag.tag} is already listed")
                    pool[hashtag.tag.casefold()] = hashtag
                except ValueError as error:
                    complaints.append(f"{skipped}: {error}")
    for tag in added:
        pool.setdefault(tag.casefold(), Hashtag(tag))
    return list(pool.values()), complaints


def sample(
    pool: Sequence[Hashtag], count: int, today: str, rng: Random, taken: Iterable[str] = ()
) -> list[str]:
    """Draw tags by weight, without repeats. Each gets a random wait, and the shortest win."""
    skipped = {tag.casefold() for tag in taken}
    waits = [
        (rng.expovariate(weight), tag)
        for tag, weight, day in pool
        if weight and day in (None, today) and tag.casefold() not in skipped
    ]
    return [tag for _, tag in sorted(waits)[:count]]


def _groups(line: str) -> list[tuple[list[str], list[str]]]:
    """Each run of tags on a line, with the weight and day that follow it."""
    groups: list[tuple[list[str], list[str]]] = []
    for field in _FIELD.findall(line):
        is_tag = field.startswith("#")
        if not groups or (is_tag and groups[-1][1]):
            groups.append(([field], []))
        else:
            tags, details = groups[-1]
            (tags if is_tag else details).append(field)
    return groups


def _parse(word: str, details: list[str]) -> Hashtag:
    tag = as_tag(word)
    if tag is None:
        raise ValueError(f"{word!r} is not a hashtag; {_FORM}")
    weights, days = [], []
    for field in details:
        try:
            if field[0].isalpha():
                days.append(weekday(field))
            else:
                weights.append(float(field.replace(",", ".")))
        except ValueError:
            raise ValueError(f"{field!r} is neither a weight nor a weekday; {_FORM}") from None
    if len(weights) > 1 or len(days) > 1 or not all(isfinite(w) and w >= 0 for w in weights):
        raise ValueError("expected at most one weight, 0 or more, and one weekday")
    return Hashtag(tag, weights[0] if weights else 1, days[0] if days else None)
