"""Fetch replies from threads and notifications, and file each new one under its board post.

Filed replies wait for `closing`. Those that no turn will deal with go to `requests` at once.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from db import Database, Row
from play.turn import LATE_POSTS
from service import requests
from service.bot import Bot, load_board
from service.schedule import WEEK
from votes import parse_request
from wire.network import Json, Post, Thread
from wire.records import key_of

_SMALL_THREAD = 10  # replies; a thread this small is simply read on every poll
_REPLIES_A_POLL = 50  # a larger one is read again no more often than this averages out to


class PostMissing(Exception):
    """The live board post was deleted, or has never been shown to anybody."""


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
    notified = _notified(bot)
    known = bot.db.count_replies(live["uri"])
    known += len(bot.db.unfiled([post.uri for post in notified if post.parent == live["uri"]]))
    pause = bot.settings.poll_seconds * (known // _REPLIES_A_POLL)
    thread = None
    if found and (found[0].reply_count > known or 0 < known <= _SMALL_THREAD):
        thread = bot.network.thread(live["uri"]) if bot.is_due("thread", pause) else None
    # Filed together, so that a reply with no notification does not lose its place.
    _file_replies(bot, notified, [thread] if thread else [])
    if not found:
        _confirm_exists(bot, live)


def read_notifications(bot: Bot) -> None:
    _file_replies(bot, _notified(bot), [])


def _notified(bot: Bot) -> list[Post]:
    db, now = bot.db, bot.now()
    # Older than this, a notification may be for a reply that was filed and has been forgotten.
    oldest = max(db.get("installed_at"), now - WEEK)
    notified = bot.network.notifications(max(min(db.get("notified_at", 0), now), oldest))
    current = {post["uri"] for post in open_posts(db)}
    return [post for post in notified if post.indexed_at >= oldest or post.root.uri in current]


def _confirm_exists(bot: Bot, post: Row) -> None:
    if bot.network.find(post["key"]) is None:
        raise PostMissing


def read_threads(bot: Bot) -> list[Thread] | None:
    """Every open post's thread, the live one first. None if the AppView lacks the live post."""
    if not (posts := open_posts(bot.db)):
        raise PostMissing
    live, *earlier = posts
    # A PDS makes up an empty thread for a post of its own that the AppView has yet to index.
    thread = bot.network.thread(live["uri"]) if bot.network.posts([live["uri"]]) else None
    if thread is None:
        _confirm_exists(bot, live)
        return None
    threads = [thread, *filter(None, (bot.network.thread(post["uri"]) for post in earlier))]
    _file_replies(bot, _notified(bot), threads)
    return threads


def _file_replies(bot: Bot, notified: list[Post], threads: list[Thread]) -> None:
    """Merge the two sources. Filing a reply and answering it are one transaction."""
    db, account = bot.db, bot.account()
    posts = {post.uri: post for post in notified}
    posts.update((post.uri, post) for thread in threads for post in thread.replies)
    new = [posts[uri] for uri in db.unfiled(list(posts)) if posts[uri].author != account]
    _note_muted(db, posts.values())
    if not new:
        return
    hidden, saved = hidden_in(threads), load_board(db)
    with db.transaction():
        number = db.get("polls", 0) + 1
        db.set("polls", number)
        db.set("notified_at", max([db.get("notified_at", 0), *(p.indexed_at for p in notified)]))
        rows, addressed = _place(bot, new, number)
        db.note_handles({post.author: post.handle for post in addressed})
        db.add_replies(list(rows.values()))
        for post in sorted(addressed, key=lambda post: post.indexed_at):
            silenced = post.silenced or post.uri in hidden
            requests.handle(bot, saved, post, rows[post.uri]["anchor"], silenced)


def _note_muted(db: Database, posts: Iterable[Post]) -> None:
    """For the dashboard, whose anonymous reads cannot see mutes."""
    seen = {post.author: post.silenced for post in posts}
    still = [did for did in db.get("muted", ()) if did not in seen]
    db.set("muted", sorted(still + [did for did, silenced in seen.items() if silenced]))


def hidden_in(threads: Iterable[Thread]) -> frozenset[str]:
    return frozenset().union(*(thread.hidden for thread in threads))


def anchor_of(post: Post, own: Row | None, parent: Row | Json | None) -> str | None:
    """The key of the board post that a reply counts for.

    What it replies to is `own` if that is in the post log, and `parent` if it is a filed reply.
    The root is no guide: an app can get it wrong.
    """
    anchor: str | None = None
    if own and own["kind"] in ("board", "deleted"):
        anchor = own["key"]
    elif own and own["player"] == post.author:
        anchor = own["anchor"]
    elif parent and parent["author"] == post.author:
        anchor = parent["anchor"]
    return anchor


def _parents_first(posts: list[Post]) -> Iterable[Post]:
    uris = {post.uri for post in posts}
    children = defaultdict(list)
    for post in posts:
        children[post.parent if post.parent in uris else None].append(post)
    ordered = children[None]
    for post in ordered:  # grows as it goes
        ordered += children.pop(post.uri, ())
    return ordered


def _place(bot: Bot, posts: list[Post], poll_number: int) -> tuple[dict[str, Json], list[Post]]:
    """The rows to file, by URI, and the posts that speak to the bot and not another player."""
    logged, now = cache(bot.db.post), bot.now()
    bots_own, mention = f"at://{bot.network.account()}/", f"@{bot.settings.bluesky_handle}"
    rows: dict[str, Json] = {}
    to_answer = []
    for post in _parents_first(posts):
        to_bot = post.parent.startswith(bots_own)
        own = logged(key_of(post.parent)) if to_bot else None
        parent = None if to_bot else rows.get(post.parent) or bot.db.reply(post.parent)
        anchor = anchor_of(post, own, parent)
        answered = own or (logged(anchor) if anchor else None)
        addressed = bool(anchor) or to_bot or mention in post.typed or not post.parent
        orphan = post.parent and not (own or parent)
        if orphan and not (addressed and any(parse_request(post.text))):
            continue  # a later read, with its parent, will place it
        if addressed:
            to_answer.append(post)
        rows[post.uri] = {
            "uri": post.uri,
            "cid": post.cid,
            "author": post.author,
            "text": post.text if anchor else "",
            "parent": post.parent,
            "root_uri": post.root.uri,
            "root_cid": post.root.cid,
            "anchor": anchor,
            "backdated": answered is not None and post.created_at < answered["created_at"],
            "poll": poll_number,
            "indexed_at": post.indexed_at,
            "seen_at": now,
            "used": not anchor,
        }
    return rows, to_answer
