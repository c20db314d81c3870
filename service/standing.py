"""The turn as it stands: which replies count, in what order, what each does, and what is played.

Closing the turn, the immediate answers, the dashboard and the demo all ask `turn_as_it_stands`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from operator import itemgetter

from db import Database, Row
from play.caution import Conduct
from play.count import Count, count_turn
from play.report import Reply
from service import conduct
from service.bot import Saved
from service.filing import Filer
from votes import parse_reply
from wire.network import MOST_REPLIES, Json, Post, Thread
from wire.records import key_of

_MOST_FROM_ONE_ACCOUNT = 20  # replies that play, in one turn


class Absence(StrEnum):
    """Why a reply is no part of the turn. It is stored with the reply, as last seen by the bot."""

    NONE = ""
    DELETED = "deleted"
    HIDDEN = "hidden or muted"
    DISCUSSION = "discussion"
    OVER_LIMIT = "too many replies"


@dataclass(frozen=True, slots=True)
class Sight:
    """What one read of the network showed."""

    posts: Mapping[str, Post] = field(default_factory=dict)  # by URI
    hidden: frozenset[str] = frozenset()  # by the operator
    missing: frozenset[str] = frozenset()  # asked for, and not there

    def absence_of(self, uri: str) -> Absence | None:
        """None if this read says nothing of the reply."""
        if post := self.posts.get(uri):
            return Absence.HIDDEN if post.silenced or uri in self.hidden else Absence.NONE
        return Absence.DELETED if uri in self.missing else None


def look(
    threads: Sequence[Thread], filed: Iterable[str], fetch: Callable[[Sequence[str]], list[Post]]
) -> Sight:
    """What the threads show. A filed reply that they lack is fetched before it is given up."""
    posts = {post.uri: post for thread in threads for post in thread.replies}
    vanished = [uri for uri in filed if uri not in posts]
    posts.update((post.uri, post) for post in fetch(vanished))
    return Sight(posts, hidden_in(threads), frozenset(vanished).difference(posts))


def hidden_in(threads: Iterable[Thread]) -> frozenset[str]:
    return frozenset().union(*(thread.hidden for thread in threads))


@dataclass(frozen=True)
class Standing:
    saved: Saved
    now: float
    rows: list[Row | Json]  # every reply that no turn has used up, in order
    absences: dict[str, Absence]  # of those that do not count, by URI
    replies: list[Reply]  # for the planner, in order
    conduct: dict[str, Conduct]  # of their writers

    @cached_property
    def count(self) -> Count | None:
        """The verdicts, and what would be played now. None between boards."""
        state, rules, _ = self.saved
        if not state.playing:
            return None
        return count_turn(state, self.replies, rules, self.now, self.conduct)


def turn_as_it_stands(
    db: Database, saved: Saved, now: float, sight: Sight | None = None
) -> Standing:
    """It only reads. Without a `sight`, it goes by what the bot last saw.

    Posts in the sight that the bot has yet to file are placed as its next poll would place them.
    """
    sight = sight or Sight()
    rows = in_order([*db.unused_replies(), *_not_yet_filed(db, sight, now)])
    muted = frozenset(db.meta.muted)  # an anonymous read cannot see mutes
    absences, present = {}, []
    for row in rows:
        why = _absence(row, sight, muted)
        if why:
            absences[row["uri"]] = Absence(why)
        if not why or why == Absence.DELETED:
            present.append(row)
    all_replies = as_replies(db, present, saved.state.number, absences)
    replies = within_limits(all_replies, saved.rules.rows, saved.rules.cols)
    if len(replies) < len(all_replies):
        kept = {reply.uri for reply in replies}
        for reply in all_replies:
            if reply.uri not in kept:
                absences.setdefault(reply.uri, Absence.OVER_LIMIT)
    records = conduct.load(db, {reply.player for reply in replies})
    return Standing(saved, now, rows, absences, replies, records)


def _not_yet_filed(db: Database, sight: Sight, now: float) -> list[Json]:
    owner = db.meta.account
    if owner is None or not sight.posts:
        return []
    posts = [sight.posts[uri] for uri in db.unfiled(list(sight.posts))]
    filer = Filer(db, owner["did"], handle="", now=now)
    filer.place([post for post in posts if post.author != owner["did"]])
    return sorted(filer.rows.values(), key=itemgetter("indexed_at", "uri"))


def _absence(row: Row | Json, sight: Sight, muted: frozenset[str]) -> str:
    if not row["anchor"]:
        return Absence.DISCUSSION
    if row["author"] in muted:
        return Absence.HIDDEN
    seen = sight.absence_of(row["uri"])
    return str(row["absence"]) if seen is None else seen


def in_order(rows: Iterable[Row | Json]) -> list[Row | Json]:
    """A reply dated before its post ranks last, but never after its own writer's correction."""
    ordered: list[Row | Json] = []
    held: dict[str, list[Row | Json]] = {}
    for row in rows:
        if row["backdated"]:
            held.setdefault(row["author"], []).append(row)
        else:
            ordered += held.pop(row["author"], ())
            ordered.append(row)
    return ordered + [row for theirs in held.values() for row in theirs]


def as_replies(
    db: Database,
    rows: Sequence[Row | Json],
    board: int,
    absences: Mapping[str, Absence] | None = None,
) -> list[Reply]:
    """The rows as the planner takes them."""
    posts = filter(None, map(db.post, {row["anchor"] for row in rows}))
    turns = {post["key"]: post["turn"] for post in posts if post["board"] == board}
    deleted = {uri for uri, why in (absences or {}).items() if why is Absence.DELETED}
    return [
        Reply(
            uri=row["uri"],
            player=row["author"],
            text=row["text"],
            turn=turns.get(row["anchor"]),
            deleted=row["uri"] in deleted,
            answer=row["answer"] or "",
            under=_answer_above(row),
        )
        for row in rows
    ]


def _answer_above(row: Row | Json) -> str:
    """The key of the bot's answer that this replies to. Empty under a board or one's own reply."""
    key = key_of(row["parent"])
    is_own = row["parent"].startswith(f"at://{row['author']}/")
    return "" if is_own or key == row["anchor"] else key


def within_limits(replies: Iterable[Reply], rows: int = 9, cols: int = 9) -> list[Reply]:
    """Each account's latest replies that play, on a board of this size. Chatter uses up none."""
    replies = list(replies)
    sent = Counter(reply.player for reply in replies)
    taken: Counter[tuple[str, bool]] = Counter()
    kept = []
    for reply in reversed(replies):
        if sent[reply.player] > _MOST_FROM_ONE_ACCOUNT:
            if not _plays(reply, rows, cols):
                continue
            # Deleted replies have an allowance of their own, so they push out no others.
            taken[reply.player, reply.deleted] += 1
            if taken[reply.player, reply.deleted] > _MOST_FROM_ONE_ACCOUNT:
                continue
        kept.append(reply)
    kept.reverse()
    return kept[:MOST_REPLIES]


def _plays(reply: Reply, rows: int, cols: int) -> bool:
    reading = parse_reply(reply.text, rows, cols)
    takes_back = reading.cancels or reading.cancels_any or reading.avoided or reading.avoids_any
    return reading.tries_to_play or bool(takes_back) or reading.agrees is not None
