"""The turn as it stands: which replies count, in what order, what each does, and what is played.

Closing the turn, the immediate answers, the dashboard and the demo all ask `read_turn_so_far`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from operator import attrgetter

from bot.bot import Saved, load_conduct
from bot.replies.placement import Placement, new_and_edited
from bot.replies.replies_per_turn import within_limits
from db import Database
from engines.network.network import Post, Thread
from engines.position import Cell
from engines.store.rows import ReplyRow
from play.ballots import Ballots
from play.caution import Conduct
from play.replies import Reply, YesOrNo
from play.vote_count import Count, count_turn


class Absence(StrEnum):
    """Why a reply is no part of the turn. It is stored with the reply, as last seen by the bot."""

    NONE = ""
    DELETED = "deleted"
    HIDDEN = "hidden or muted"
    DISCUSSION = "discussion"
    OVER_LIMIT = "too many replies"


@dataclass(frozen=True, slots=True)
class NetworkRead:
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
) -> NetworkRead:
    """What the threads show. A filed reply that they lack is fetched before it is given up."""
    posts = {post.uri: post for thread in threads for post in thread.replies}
    vanished = [uri for uri in filed if uri not in posts]
    posts.update((post.uri, post) for post in fetch(vanished))
    return NetworkRead(posts, hidden_in(threads), frozenset(vanished).difference(posts))


def hidden_in(threads: Iterable[Thread]) -> frozenset[str]:
    return frozenset().union(*(thread.hidden for thread in threads))


@dataclass(frozen=True)
class TurnSoFar:
    saved: Saved
    now: float
    rows: list[ReplyRow]  # every reply that no turn has used up, in order
    absences: dict[str, Absence]  # of those that do not count, by URI
    replies: list[Reply]  # for the planner, in order
    conduct: dict[str, Conduct]  # of their writers

    @cached_property
    def ballots(self) -> Ballots | None:
        """The verdicts that depend on no cell's risk. None between boards."""
        state, rules, _ = self.saved
        return Ballots(state.copy(), rules, self.replies) if state.playing else None

    @cached_property
    def count(self) -> Count | None:
        """The verdicts, and what would be played now. None between boards."""
        state, rules, _ = self.saved
        if not state.playing:
            return None
        return count_turn(state, self.replies, rules, self.now, self.conduct)


def read_turn_so_far(
    db: Database, saved: Saved, now: float, network_read: NetworkRead | None = None
) -> TurnSoFar:
    """Read the turn from the database, and from `network_read` if that is newer."""
    network_read = network_read or NetworkRead()
    rows = in_order(_unused_replies(db, network_read, now))
    muted = frozenset(db.meta.muted)  # an anonymous read cannot see mutes
    absences, present = {}, []
    for row in rows:
        why = _absence(row, network_read, muted)
        if why:
            absences[row.uri] = Absence(why)
        if not why or why == Absence.DELETED:
            present.append(row)
    all_replies = as_replies(db, present, saved.state.number, absences)
    replies = within_limits(all_replies, saved.rules.rows, saved.rules.cols)
    kept = {reply.uri for reply in replies}
    for reply in all_replies:
        if reply.uri not in kept:
            absences.setdefault(reply.uri, Absence.OVER_LIMIT)
    records = load_conduct(db, {reply.player for reply in replies})
    return TurnSoFar(saved, now, rows, absences, replies, records)


def _unused_replies(db: Database, network_read: NetworkRead, now: float) -> list[ReplyRow]:
    """Those on file, and then those of the read as the bot's next poll would place them."""
    filed, owner = db.unused_replies(), db.meta.account
    if owner is None or not network_read.posts:
        return filed
    new, edited = new_and_edited(db, network_read.posts, owner["did"])
    placement = Placement(db, owner["did"], now)
    placement.place(new, edited)
    placed = [row for row in placement.rows.values() if not (row.used and row.board_post)]
    rows = [row for row in filed if row.uri not in placement.rows] + placed
    return sorted(rows, key=attrgetter("poll", "indexed_at", "uri"))


def _absence(row: ReplyRow, network_read: NetworkRead, muted: frozenset[str]) -> str:
    if not row.board_post:
        return Absence.DISCUSSION
    if row.author in muted:
        return Absence.HIDDEN
    seen = network_read.absence_of(row.uri)
    return row.absence if seen is None else seen


def in_order(rows: Iterable[ReplyRow]) -> list[ReplyRow]:
    """Move each reply that is dated before its post to the end, or to its writer's next reply."""
    ordered: list[ReplyRow] = []
    held: dict[str, list[ReplyRow]] = {}
    for row in rows:
        if row.backdated:
            held.setdefault(row.author, []).append(row)
        else:
            ordered += held.pop(row.author, ())
            ordered.append(row)
    return ordered + [row for theirs in held.values() for row in theirs]


def as_replies(
    db: Database,
    rows: Sequence[ReplyRow],
    board: int,
    absences: Mapping[str, Absence] | None = None,
) -> list[Reply]:
    """The rows as the planner takes them."""
    posts = [post for key in {row.board_post for row in rows} if key and (post := db.post(key))]
    turns: dict[str | None, int | None] = {
        post.key: post.turn for post in posts if post.board == board
    }
    deleted = {uri for uri, why in (absences or {}).items() if why is Absence.DELETED}
    unsent = {queued.key for queued in db.outbox()}
    return [
        Reply(
            uri=row.uri,
            player=row.author,
            text=row.text,
            turn=turns.get(row.board_post),
            deleted=row.uri in deleted,
            read_back=bool(row.asked) and row.answer not in unsent,
            edited=bool(row.edited),
            langs=tuple(row.langs.split()),
            says=_yes_or_no(row) if row.about else None,
        )
        for row in rows
    ]


def _yes_or_no(row: ReplyRow) -> YesOrNo | None:
    if row.says not in ("yes", "no"):
        return None
    return YesOrNo(row.says == "yes", row.about, Cell.named(row.cell) if row.cell else None)
