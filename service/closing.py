"""Close a turn's voting: read everything once more, and hand over the replies that count."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, NoReturn

from db import Database, Row
from play.report import Reply
from service import inbox
from service.bot import Bot, log
from wire.network import MOST_REPLIES, Json, NetworkError

_MOST_FROM_ONE_ACCOUNT = 20
# `replyCount` includes replies that will never be shown, so the wait has a limit.
_SHORT_READ_WAIT, _EMPTY_READ_WAIT = 30, 300
_UNSHOWN_POST_WAIT = 3 * 3600


class ShortRead(Exception):
    """More replies are promised than shown. Read again at `retry_at`."""

    def __init__(self, retry_at: float) -> None:
        self.retry_at = retry_at


class Closed(NamedTuple):
    replies: list[Reply]  # in order
    used: list[str]  # every reply that this turn uses up, counted or not


def close_voting(bot: Bot, board: int) -> Closed:
    db = bot.db
    threads = inbox.read_threads(bot)
    if threads is None:
        _wait_for_appview(bot)
    shown = {post.uri: post for thread in threads for post in thread.replies}
    unused = in_order(db.unused_replies())
    vanished = [row["uri"] for row in unused if row["uri"] not in shown]
    shown.update((post.uri, post) for post in bot.network.posts(vanished))

    live = threads[0]
    if not live.truncated:
        visible = sum(post.parent == live.post.uri for post in shown.values())
        _wait_if_short(bot, live.post.uri, live.post.reply_count, visible)

    hidden = inbox.hidden_in(threads)
    standing = {uri for uri, post in shown.items() if not post.silenced} - hidden
    counted = [row for row in unused if row["uri"] in standing]
    replies = within_limits(as_replies(db, counted, board))
    if len(replies) < len(counted) or any(thread.truncated for thread in threads):
        log.warning("too many replies: playing on with %d of them", len(replies))
    # One that seems deleted is kept while it could still count, in case it was only lagging.
    still_open = {post["key"] for post in inbox.open_posts(db)}
    used = [row["uri"] for row in unused if row["uri"] in shown or row["anchor"] not in still_open]
    return Closed(replies, used)


def in_order(rows: Iterable[Row]) -> list[Row]:
    """A reply dated before its post ranks last, but never after its own writer's correction."""
    ordered: list[Row] = []
    held: dict[str, list[Row]] = {}
    for row in rows:
        if row["backdated"]:
            held.setdefault(row["author"], []).append(row)
        else:
            ordered += [*held.pop(row["author"], ()), row]
    return ordered + [row for theirs in held.values() for row in theirs]


def as_replies(db: Database, rows: Sequence[Row | Json], board: int) -> list[Reply]:
    posts = filter(None, map(db.post, {row["anchor"] for row in rows}))
    turns = {post["key"]: post["turn"] for post in posts if post["board"] == board}
    return [Reply(row["uri"], row["author"], row["text"], turns.get(row["anchor"])) for row in rows]


def within_limits(replies: Iterable[Reply]) -> list[Reply]:
    sent: Counter[str] = Counter()
    kept = []
    for reply in reversed(list(replies)):
        sent[reply.player] += 1
        if sent[reply.player] <= _MOST_FROM_ONE_ACCOUNT:
            kept.append(reply)
    return kept[::-1][:MOST_REPLIES]


def _wait_if_short(bot: Bot, uri: str, promised: int, visible: int) -> None:
    if visible < promised:
        _read_again_within(bot, uri, _SHORT_READ_WAIT if visible else _EMPTY_READ_WAIT)
        log.warning("%d replies are promised and %d visible: playing on", promised, visible)


def _wait_for_appview(bot: Bot) -> NoReturn:
    """The PDS has the live post and the AppView has not, so nobody's vote can be read."""
    live, *earlier = bot.db.board_posts(2)
    waited = _read_again_within(bot, live["key"], _SHORT_READ_WAIT)
    posted_twice = any((p["board"], p["turn"]) == (live["board"], live["turn"]) for p in earlier)
    if waited > _UNSHOWN_POST_WAIT and not posted_twice:  # it may have been dropped on the way
        raise inbox.PostMissing
    raise NetworkError("the AppView does not show the live board post yet")


def _read_again_within(bot: Bot, lacking: str, patience: float) -> float:
    """Raise `ShortRead` until `patience` runs out; then return how long the wait has been."""
    now = bot.now()
    awaited, since, due = bot.db.get("short_read", ("", 0, 0))
    if awaited != lacking or since > now:
        since = now
    elif due and bot.db.get("failures"):  # time without any read is no part of the wait
        since += max(0, now - due)
    due = min(now + max(1, now - since), since + patience) if now < since + patience else 0
    bot.db.set("short_read", [lacking, since, due])
    if due:
        raise ShortRead(due)
    return float(now - since)
