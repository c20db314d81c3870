"""Read the AppView's raw JSON. Anybody can write a record, so no field of one is trusted.

The SDK's models are not used for this: one odd embed makes them reject a whole thread.
"""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from votes import without_spans
from wire.network import MOST_REPLIES, Json, Post, Ref, Thread


def dig(value: Any, *path: str, default: Any = "") -> Any:
    """The value at this path if it has the default's type, else the default."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, str) and not value.isascii():  # half a surrogate pair would break SQLite
        value = value.encode(errors="replace").decode()
    return value if isinstance(value, type(default)) else default


def seconds(stamp: str) -> float:
    """0 for a time that cannot be read, which ranks it last."""
    try:
        moment = datetime.fromisoformat(stamp)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return 0


def hidden_replies(view: Json) -> frozenset[str]:
    listed = dig(view, "threadgate", "record", "hiddenReplies", default=[])
    return frozenset(uri for uri in listed if isinstance(uri, str))


def read_post(view: Any) -> Post | None:
    """From a post view or a notification. None for a placeholder."""
    uri, cid, author = dig(view, "uri"), dig(view, "cid"), dig(view, "author", "did")
    if not (uri and cid and author):
        return None
    record = dig(view, "record", default={})
    root = Ref(dig(record, "reply", "root", "uri"), dig(record, "reply", "root", "cid"))
    viewer = dig(view, "author", "viewer", default={})
    typed = dig(record, "text")
    spans = [
        (dig(facet, "index", "byteStart", default=0), dig(facet, "index", "byteEnd", default=0))
        for facet in dig(record, "facets", default=[])
        if any(
            dig(feature, "$type").endswith(("#mention", "#link"))
            for feature in dig(facet, "features", default=[])
        )
    ]
    return Post(
        uri=uri,
        cid=cid,
        author=author,
        handle=dig(view, "author", "handle"),
        text=without_spans(typed, spans) if spans else typed,
        parent=dig(record, "reply", "parent", "uri"),
        root=root if all(root) else Ref(uri, cid),
        created_at=seconds(dig(record, "createdAt")),
        indexed_at=seconds(dig(view, "indexedAt")),
        reply_count=dig(view, "replyCount", default=0),
        silenced=any(map(viewer.get, ("muted", "mutedByList", "blocking", "blockingByList"))),
        typed=typed,
    )


def add_replies(thread: Thread, node: Json) -> list[str]:
    """Add the replies under this node. Returns the posts where the server cut the thread short."""
    cut_short = []
    level = dig(node, "replies", default=[])
    while level:
        deeper = []
        for child in reversed(level):  # the server lists the newest first
            if len(thread.replies) >= MOST_REPLIES:
                thread.truncated = True
                return []
            if post := read_post(dig(child, "post", default={})):
                thread.replies.append(post)
                if post.reply_count and "replies" not in child:
                    cut_short.append(post.uri)
            deeper += dig(child, "replies", default=[])
        level = deeper
    return cut_short
