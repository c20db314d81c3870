"""Fetch replies from threads and notifications, and file each new one under its board post."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from db import Database, Row
from play.turn import LATE_POSTS
from service import requests
from service.bot import Bot
from service.schedule import WEEK
from wire.network import Json, NetworkError, Post, Thread
from wire.records import key_of

_SMALL_THREAD = 10  # replies; a thread this small is simply read on every poll
_REPLIES_A_POLL = 50  # a larger one is read again no more often than this averages out to


class PostDeleted(Exception):
    """The PDS confirms that the live board post is gone."""


def open_posts(db: Database) -> list[Row]:
    """The board posts whose replies may still count or need an answer, newest first."""
    posts = db.board_posts(2 * (LATE_POSTS + 1))  # a turn has two if its post was deleted
    turns = list(dict.fromkeys((post["board"], post["turn"]) for post in posts))
    return [post for post in posts if (post["board"], post["turn"]) in turns[: LATE_POSTS + 1]]


def poll(bot: Bot) -> None:
    """A light read between deadlines, which fixes the order of replies and answers commands."""
    live = next(iter(bot.db.board_posts(1)), None)
    if live is None:
        return
    found = bot.network.posts([live["uri"]])
    file_replies(bot, [])
    if not found:
        confirm_exists(bot, live)
        return
    known = bot.db.count_replies(live["uri"])
    pause = bot.settings.poll_seconds * (known // _REPLIES_A_POLL)
    if found[0].reply_count > known or 0 < known <= _SMALL_THREAD:
        if bot.is_due("thread", pause) and (thread := bot.network.thread(live["uri"])):
            file_replies(bot, [thread])


def confirm_exists(bot: Bot, post: Row) -> None:
    if bot.network.find(post["key"]) is None:
        raise PostDeleted


def read_threads(bot: Bot) -> list[Thread]:
    """Every open post's thread, the live one first."""
    if not (posts := open_posts(bot.db)):
        raise PostDeleted
    live, *earlier = posts
    thread = bot.network.thread(live["uri"])
    if thread is None:
        confirm_exists(bot, live)
        raise NetworkError("the AppView does not show the live board post yet")
    threads = [thread, *filter(None, (bot.network.thread(post["uri"]) for post in earlier))]
    file_replies(bot, threads)
    return threads


def file_replies(bot: Bot, threads: list[Thread]) -> None:
    """Merge these threads with the notifications. Filing a reply and answering it are atomic."""
    db, now, account = bot.db, bot.now(), bot.account()
    # Older than this, a notification may be for a reply that was filed and has been forgotten.
    oldest = max(db.get("installed_at"), now - WEEK)
    notified = bot.network.notifications(max(min(db.get("notified_at", 0), now), oldest))
    current = {post["uri"] for post in open_posts(db)}
    posts = {p.uri: p for p in notified if p.indexed_at >= oldest or p.root.uri in current}
    posts.update((post.uri, post) for thread in threads for post in thread.replies)
    new = [post for post in posts.values() if post.author != account and not db.reply(post.uri)]
    if not new:
        return
    hidden = frozenset().union(*(thread.hidden for thread in threads))
    with db.transaction():
        number = db.get("polls", 0) + 1
        db.set("polls", number)
        db.set("notified_at", max([db.get("notified_at", 0), *(p.indexed_at for p in notified)]))
        addressed = [post for post in _parents_first(new) if _file(bot, post, number)]
        for post in sorted(addressed, key=lambda post: (post.indexed_at, post.uri)):
            requests.handle(bot, post, silenced=post.silenced or post.uri in hidden)


def anchor_of(db: Database, post: Post, parent: Row | Json | None) -> tuple[str | None, float]:
    """The key of the board post that a reply counts for, and when its parent was written.

    `parent` is the filed reply above it, if any. The root is no guide: an app can get it wrong.
    """
    if (own := db.post(key_of(post.parent))) and own["uri"] == post.parent:
        if own["kind"] == "board":
            return own["key"], own["created_at"]
        return own["anchor"] if own["player"] in (None, post.author) else None, own["created_at"]
    if parent and parent["author"] == post.author and parent["anchor"]:
        board_post = db.post(parent["anchor"])
        return parent["anchor"], board_post["created_at"] if board_post else 0
    return None, 0


def _parents_first(posts: list[Post]) -> Iterable[Post]:
    uris = {post.uri for post in posts}
    children = defaultdict(list)
    for post in posts:
        children[post.parent if post.parent in uris else None].append(post)
    ordered = children[None]
    for post in ordered:  # grows as it goes
        ordered += children.pop(post.uri, ())
    return ordered


def _file(bot: Bot, post: Post, poll_number: int) -> bool:
    """Save the reply, and say whether it speaks to the bot and not to another player."""
    db = bot.db
    parent = db.reply(post.parent)
    anchor, parent_written = anchor_of(db, post, parent)
    to_bot = not post.parent or post.parent.startswith(f"at://{bot.network.account()}/")
    addressed = bool(anchor) or to_bot or f"@{bot.settings.bluesky_handle}" in post.typed
    parent_known = parent or not post.parent or db.post(key_of(post.parent))
    if not parent_known and not (addressed and requests.is_request(post)):
        return False  # a later read, with its parent, will place it
    if addressed:
        db.note_handle(post.author, post.handle)
    db.add_reply(
        uri=post.uri,
        cid=post.cid,
        author=post.author,
        text=post.text if anchor else "",
        parent=post.parent,
        root_uri=post.root.uri,
        root_cid=post.root.cid,
        anchor=anchor,
        backdated=post.created_at < parent_written,
        poll=poll_number,
        indexed_at=post.indexed_at,
        seen_at=bot.now(),
        used=not anchor,
    )
    return addressed
