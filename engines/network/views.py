"""Read the AppView's raw JSON. Anybody can write a record, so no field of one is trusted.

The SDK's models are not used for this: one odd embed makes them reject a whole thread.
"""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from engines.network.network import MOST_REPLIES, Json, Post, Profile, Ref, Thread

_SILENCERS = ("muted", "mutedByList", "blocking", "blockingByList")
_MOST_LANGUAGES = 3
_LANGUAGE_TAG = re.compile(r"[A-Za-z0-9-]{1,35}")
_DEEPEST = 200  # levels of JSON; a thread needs about 30
_STRUCTURE = re.compile(rb'"(?:[^"\\]|\\.)*+"|[\[\]{}]', re.DOTALL)


def loads(data: bytes) -> Json:
    try:
        answer = json.loads(data or b"{}", object_hook=_slimmed)
    except RecursionError:
        answer = json.loads(_without_depths(data), object_hook=_slimmed)
    return answer if isinstance(answer, dict) else {}


def _slimmed(value: Json) -> Json:
    """Read each post as it is parsed, so that a huge thread's JSON is never in memory whole."""
    if "indexedAt" in value and "author" in value and "record" in value:
        return {"read": _read_post(value), "threadgate": value.get("threadgate")}
    return value


def _without_depths(data: bytes) -> bytes:
    """The same JSON with null in place of whatever is nested absurdly deep."""
    kept, depth, resume = [], 0, 0
    for mark in _STRUCTURE.finditer(data):
        if mark[0] in (b"[", b"{"):
            depth += 1
            if depth == _DEEPEST:
                kept += [data[resume : mark.start()], b"null"]
                resume = len(data)
        elif mark[0] in (b"]", b"}"):
            if depth == _DEEPEST:
                resume = mark.end()
            depth -= 1
    return b"".join([*kept, data[resume:]])


def dig(value: Any, *path: str, default: Any = "") -> Any:
    """The value at this path if it has the default's type, else the default."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, type(default)) else default


def seconds(stamp: str) -> float:
    """A timestamp as Unix time. One that cannot be read is 0, which ranks it last."""
    try:
        moment = datetime.fromisoformat(stamp)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return 0


def hidden_replies(view: Json) -> frozenset[str]:
    listed = dig(view, "threadgate", "record", "hiddenReplies", default=[])
    return frozenset(uri for uri in listed if isinstance(uri, str))


def without_spans(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Blank out byte ranges: the mentions and links that a record's facets mark.

    Apps do publish wrong offsets, so a range that cuts into a word is ignored.
    """
    data = bytearray(text.encode(errors="replace"))
    for start, end in spans:
        if 0 <= start < end <= len(data):
            edges = data[max(start - 1, 0) : start], data[end : end + 1]
            if not any(edge.isalnum() for edge in edges):
                data[start:end] = b" " * (end - start)
    return data.decode(errors="ignore")


def read_post(view: Any) -> Post | None:
    """The post in a view or a notification that `loads` has read. None for a placeholder."""
    post = view.get("read") if isinstance(view, dict) else None
    return post if isinstance(post, Post) else None


def _object(value: Any) -> Json:
    return value if type(value) is dict else {}


def _text(value: Any) -> str:
    if type(value) is not str:
        return ""
    # Half a surrogate pair would break SQLite.
    return value if value.isascii() else value.encode(errors="replace").decode()


def _read_post(view: Json) -> Post | None:
    author, record = _object(view["author"]), _object(view["record"])
    own, did = Ref(_text(view.get("uri")), _text(view.get("cid"))), _text(author.get("did"))
    if not (own.uri and own.cid and did):
        return None
    reply, typed = _object(record.get("reply")), _text(record.get("text"))
    top = _object(reply.get("root"))
    root = Ref(_text(top.get("uri")), _text(top.get("cid")))
    count = view.get("replyCount")
    return Post(
        uri=own.uri,
        cid=own.cid,
        author=did,
        handle=_text(author.get("handle")),
        text=without_spans(typed, _names_and_links(record)) if "facets" in record else typed,
        parent=_text(_object(reply.get("parent")).get("uri")),
        root=root if root.uri and root.cid else own,
        created_at=seconds(_text(record.get("createdAt"))),
        indexed_at=seconds(_text(view["indexedAt"])),
        reply_count=count if type(count) is int else 0,
        silenced=is_silenced(author),
        typed=typed,
        quoted=quoted_in(record) if "embed" in record else "",
        mentions=mentions_in(record) if "facets" in record else (),
        langs=_languages(record) if "langs" in record else (),
        replies_off=_object(view.get("viewer")).get("replyDisabled") is True,
        labels=_moderators_labels(view, did) if view.get("labels") else (),
    )


def read_profile(view: Json) -> Profile:
    return Profile(
        did=dig(view, "did"),
        handle=dig(view, "handle"),
        followers=dig(view, "followersCount", default=0),
        follows=dig(view, "followsCount", default=0),
        posts=dig(view, "postsCount", default=0),
        silenced=is_silenced(view),
        labels=_moderators_labels(view, dig(view, "did")),
    )


def is_silenced(profile: Json) -> bool:
    """Whether the account that asked has muted or blocked this one."""
    return any(map(_object(profile.get("viewer")).get, _SILENCERS))


def _moderators_labels(view: Json, owner: str) -> tuple[str, ...]:
    """The labels in force on an account or a post, apart from those that its owner gave it."""
    values = {
        dig(label, "val")
        for label in dig(view, "labels", default=[])
        if dig(label, "src") != owner and not dig(label, "neg", default=False)
    }
    return tuple(sorted(values - {""}))


def quoted_in(record: Json) -> str:
    """The URI of the post that this record quotes, with or without a picture beside it."""
    quote = dig(record, "embed", "record", default={})
    return _text(dig(quote, "uri") or dig(quote, "record", "uri"))


def mentions_in(record: Json) -> tuple[str, ...]:
    """The DIDs that the record mentions. The text over one may be an old handle, or anything."""
    facets = dig(record, "facets", default=[])
    features = (feature for facet in facets for feature in dig(facet, "features", default=[]))
    return tuple(did for feature in features if (did := dig(feature, "did")))


def _languages(record: Json) -> tuple[str, ...]:
    declared = map(_text, dig(record, "langs", default=[])[:_MOST_LANGUAGES])
    return tuple(tag for tag in declared if _LANGUAGE_TAG.fullmatch(tag))


def _names_and_links(record: Json) -> list[tuple[int, int]]:
    return [
        (dig(facet, "index", "byteStart", default=0), dig(facet, "index", "byteEnd", default=0))
        for facet in dig(record, "facets", default=[])
        if any(
            dig(feature, "$type").endswith(("#mention", "#link"))
            for feature in dig(facet, "features", default=[])
        )
    ]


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
