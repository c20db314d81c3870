"""The weighted pool in `hashtags.txt`, and the sample that a post takes from it."""

import re
from collections.abc import Iterable, Sequence
from math import isfinite
from pathlib import Path
from random import Random
from typing import NamedTuple
from unicodedata import normalize

from config import TAG, weekday
from engines.text_file import UnreadableFile, read_lines

_COMMENT = re.compile(r"(?:^|\s)(?:#(?:[\s#=-].*|$)|//.*)")
_FIELD = re.compile(r"""\d+,\d\b|[^\s,;"']+""")


class Hashtag(NamedTuple):
    tag: str
    weight: float = 1
    day: str | None = None


def load(path: Path, added: Iterable[str] = ()) -> tuple[list[Hashtag], list[str]]:
    """The pool, and a complaint for each line that was skipped."""
    pool: dict[str, Hashtag] = {}
    complaints = []
    try:
        lines = read_lines(path)
    except UnreadableFile as error:
        lines, complaints = [], [str(error)]
    for number, line in enumerate(lines, 1):
        if fields := _FIELD.findall(_COMMENT.sub("", normalize("NFC", line).strip())):
            try:
                hashtag = _parse(fields)
                if hashtag.tag.casefold() in pool:
                    raise ValueError(f"{hashtag.tag} is already listed")
                pool[hashtag.tag.casefold()] = hashtag
            except ValueError as error:
                complaints.append(f"{path}, line {number}, skipped: {error}")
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


def _parse(fields: list[str]) -> Hashtag:
    tag, *rest = fields
    if not TAG.fullmatch(tag):
        raise ValueError(f"{tag!r} is not a hashtag; write #tag [weight] [day]")
    weights, days = [], []
    for field in rest:
        try:
            if field[0].isalpha():
                days.append(weekday(field))
            else:
                weights.append(float(field.replace(",", ".")))
        except ValueError:
            raise ValueError(
                f"{field!r} is neither a weight nor a weekday; write #tag [weight] [day]"
            ) from None
    if len(weights) > 1 or len(days) > 1 or not all(isfinite(w) and w >= 0 for w in weights):
        raise ValueError("expected at most one weight, 0 or more, and one weekday")
    return Hashtag(tag, weights[0] if weights else 1, days[0] if days else None)
