"""The misread replies and unanswered questions that are still open, for the report.

The database has a reply without its mentions and links, and knows nothing of what happened to it
after its turn. So each is looked up on Bluesky, anonymously.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from bluesky import PublicView
from bot.forgetting import hash_of
from db import Database
from engines.network.network import NetworkError, Post
from engines.network.records import key_of
from engines.network.views import dig
from engines.store.reporting import QUESTION_MARKS, Said
from votes import Reading, parse_reply

LEFT_OUT = "[…]"

_MOST_THREADS_READ = 200  # each is a request
_BLANKED = re.compile(r" {5,}")  # what a mention or a link leaves in a saved text


class OpenReply(NamedTuple):
    said: Said
    typed: str
    checked: bool = False  # Bluesky shows it still there, and not answered by hand


def open_replies(db: Database, appview: PublicView | None, since: float) -> list[OpenReply]:
    """Oldest first. Whatever Bluesky can't be asked about is listed as it was saved."""
    muted = set(db.meta.muted)
    saved = [one for one in db.doubtful_replies(since) if one.author not in muted and _is_open(one)]
    found = [
        OpenReply(said, _with_gaps_marked(said.text)) for said in _not_cleared_up(db, saved, since)
    ]
    if appview and found:
        with suppress(NetworkError):
            found = _as_they_are_now(db, appview, found)
            found = _not_dealt_with(db, appview, found)
    return found


def reading_of(said: Said) -> Reading:
    return parse_reply(said.text, said.rows, said.cols, tuple(said.langs.split()))


def _is_open(said: Said) -> bool:
    """Whether it belongs in the report, going by its own text."""
    reading = reading_of(said)
    if said.misread:
        is_plain = reading.sure and not (reading.unclear or reading.cited)
        return not (said.edited and is_plain)
    asks = reading.asks or any(mark in said.text for mark in QUESTION_MARKS)
    was_answered = reading.topic and said.answer
    was_acted_on = reading.tries_to_play or reading.command or reading.opts_out
    return asks and not (was_answered or was_acted_on)


def _not_cleared_up(db: Database, doubtful: Sequence[Said], since: float) -> list[Said]:
    by_writer = defaultdict(list)
    for said in db.replies_by({said.author for said in doubtful}, since):
        by_writer[said.author].append(said)
    return [
        said
        for said in doubtful
        if not any(_clears_up(later, said) for later in by_writer[said.author])
    ]


def _clears_up(later: Said, said: Said) -> bool:
    """Whether another reply by the same writer has settled this one."""
    if (later.seen_at, later.indexed_at) <= (said.seen_at, said.indexed_at):
        return False
    if not said.misread:
        topic = reading_of(said).topic
        return bool(topic and later.answer) and reading_of(later).topic == topic
    if later.says == "yes" and later.about == said.uri:
        return True
    if said.misread == "withdrawn" or later.board != said.board:
        return False
    reading = reading_of(later)
    named = {cell for cell, _ in reading_of(said).roles}
    return reading.sure and bool(reading.vote or named.intersection(reading.marks))


def _as_they_are_now(
    db: Database, appview: PublicView, replies: Sequence[OpenReply]
) -> list[OpenReply]:
    """The replies in full and as edited, less those deleted and those of blocked accounts."""
    posts = {post.uri: post for post in appview.posts([reply.said.uri for reply in replies])}
    writers = sorted({post.author for post in posts.values()})
    blocked = appview.blocked(dig(db.meta.account, "did"), writers)
    forgotten = db.forgotten()
    current = []
    for said, as_saved, _ in replies:
        post = posts.get(said.uri)
        if post is None or post.author in blocked:
            continue
        typed = post.typed
        if post.cid != said.cid:
            said = said._replace(text=post.text, edited=True)
        elif post.text != said.text:  # `forget` has taken a name out of it
            typed = as_saved
        if any(hash_of(did) in forgotten for did in post.mentions):
            typed = _with_gaps_marked(said.text)
        if _is_open(said):
            current.append(OpenReply(said, typed))
    return current


def _not_dealt_with(
    db: Database, appview: PublicView, replies: Sequence[OpenReply]
) -> list[OpenReply]:
    """Leave out those that the operator has answered or hidden. Only the newest are checked."""
    still_open = list(replies[:-_MOST_THREADS_READ])
    for reply in replies[-_MOST_THREADS_READ:]:
        thread = appview.thread(reply.said.uri)
        if thread is None:
            still_open.append(reply)
        elif not (
            reply.said.uri in thread.hidden or any(_is_by_hand(db, post) for post in thread.replies)
        ):
            still_open.append(reply._replace(checked=True))
    return still_open


def _is_by_hand(db: Database, post: Post) -> bool:
    """Whether it is from the bot's account, and is no post that the bot made."""
    key = key_of(post.uri)
    return post.author == dig(db.meta.account, "did") and not (db.post(key) or db.queued(key))


def _with_gaps_marked(text: str) -> str:
    return _BLANKED.sub(f" {LEFT_OUT} ", text).strip()
