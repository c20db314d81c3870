"""A Bluesky PDS and AppView in memory. It speaks XRPC, so the real client runs on top of it.

It keeps the real servers' awkward habits: a repeated key is a plain 500, threads stop at depth
10, notifications stop at depth 4, and backdating moves `indexedAt`. One contract suite tests both.
"""

import json
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from http import HTTPStatus
from itertools import count, islice
from threading import RLock
from typing import NamedTuple

import httpx
from pydantic.alias_generators import to_snake

from bot.posts.richtext import MAX_BYTES, MAX_GRAPHEMES, graphemes
from engines.network import records
from engines.network.network import POSTS, Json, Ref
from engines.network.views import dig, mentions_in, quoted_in, seconds

URL = "http://127.0.0.1:9"  # never dialled: requests are handed over in process

_ACCESS_LIFE = 2 * 3600
_REFRESH_LIFE = 90 * 86_400
_THREAD_DEPTH = 10
_NOTIFY_DEPTH = 4
_GATES = "app.bsky.feed.threadgate"
_BLOCKS = "app.bsky.graph.block"
_PROFILE = "app.bsky.actor.profile"
_USUAL_PAGE = 50
_MICROSECOND = 1e-6
_DID_LENGTH = 24
_CID_LENGTH = 40
_MODERATOR = "did:plc:moderator"
_HELD = "needs-review"


class XrpcError(Exception):
    def __init__(self, status: HTTPStatus, code: str) -> None:
        self.status, self.code = status, code


class Notification(NamedTuple):
    """Notifications sort as they are listed: by `indexedAt`, then by arrival."""

    indexed_at: str
    serial: int
    uri: str
    reason: str = "reply"


class Token(NamedTuple):
    did: str
    expires: float


@dataclass
class Account:
    did: str
    handle: str
    password: str
    repo: defaultdict[str, dict[str, Json]] = field(default_factory=lambda: defaultdict(dict))
    muted: set[str] = field(default_factory=set)
    notified: list[Notification] = field(default_factory=list)
    app_passwords: dict[str, str] = field(default_factory=dict)  # by name
    preferences: Json = field(default_factory=dict)  # for notifications


class EmbeddedNetwork(httpx.BaseTransport):
    """The servers, as an httpx transport. `now` is their clock."""

    def __init__(self, now: Callable[[], float]) -> None:
        self.now = now
        self.accounts: dict[str, Account] = {}
        self.posts: dict[str, Json] = {}  # by URI, in order of arrival
        self.blobs: dict[str, bytes] = {}
        self.tokens: dict[str, Token] = {}
        self.labels: dict[str, list[str]] = {}  # a moderator's, by DID or by a post's URI
        self._passwords: dict[str, str] = {}  # the one that each refresh token came from
        self._children: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._serial = count(1)
        self._lock = RLock()

    # What the demo and the dry run do directly

    def register(self, handle: str, password: str = "") -> str:
        did = f"did:plc:{sha256(handle.encode()).hexdigest()[:_DID_LENGTH]}"
        self.accounts.setdefault(did, Account(did, handle, password))
        return did

    def reply(self, did: str, text: str, parent: str) -> str:
        above = self.posts[parent]
        under = Ref(parent, above["cid"])
        root = Ref(**dig(above, "value", "reply", "root", default=under._asdict()))
        record = records.as_reply(records.post_record(text, [], self.now()), root, under)
        with self._lock:
            return str(self.xrpc_create_record(did, {"collection": POSTS, "record": record})["uri"])

    def delete(self, uri: str) -> None:
        address = {"collection": POSTS, "rkey": records.key_of(uri)}
        self.xrpc_delete_record(self.posts[uri]["did"], address)

    def edit(self, uri: str, text: str) -> None:
        """Do as apps do: delete the post, and create it again under the same key."""
        post = self.posts[uri]
        self.delete(uri)
        address = {"collection": POSTS, "rkey": records.key_of(uri)}
        self.xrpc_create_record(post["did"], {**address, "record": {**post["value"], "text": text}})

    def picture(self, record: Json) -> bytes | None:
        images = records.pictures_in(record)
        return self.blobs.get(dig(images[0], "image", "ref", "$link")) if images else None

    def forget(self, before: float) -> None:
        """Drop old posts, so that a long run holds only what is recent."""
        for uri in [uri for uri, post in self.posts.items() if post["arrived"] < before]:
            post = self.posts[uri]
            for image in records.pictures_in(post["value"]):
                self.blobs.pop(dig(image, "image", "ref", "$link"), None)
            self.delete(uri)
            self._children.pop(uri, None)
        for account in self.accounts.values():
            account.notified = [entry for entry in account.notified if entry.uri in self.posts]
        self.tokens = {token: held for token, held in self.tokens.items() if held.expires > before}
        self._passwords = {t: made_by for t, made_by in self._passwords.items() if t in self.tokens}

    # XRPC

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        """Check the token, and call the endpoint: `xrpc_get_posts` for app.bsky.feed.getPosts.

        Each endpoint is given the caller's DID, which is empty if anonymous, and the arguments.
        """
        method = request.url.path.rpartition(".")[2]
        endpoint = getattr(self, f"xrpc_{to_snake(method)}", None)
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        query, body = request.url.params, request.read()
        args: Json = {
            **query,
            **{key: query.get_list(key) for key in ("uris", "actors", "others", "reasons")},
        }
        if body:
            args = json.loads(body) if "json" in request.headers["content-type"] else {"data": body}
        args["token"] = token
        # Naming the moderator without `;redact` shows the label that it would otherwise act on.
        args["redact"] = request.headers.get("atproto-accept-labelers") != _MODERATOR
        with self._lock:
            try:
                if endpoint is None:
                    raise XrpcError(HTTPStatus.NOT_IMPLEMENTED, "MethodNotImplemented")
                did, expires = self.tokens.get(token, Token(did="", expires=0))
                if token and self.now() >= expires:
                    raise XrpcError(HTTPStatus.BAD_REQUEST, "ExpiredToken")
                status, answer = HTTPStatus.OK, endpoint(did, args)
            except XrpcError as error:
                status, answer = error.status, {"error": error.code, "message": error.code}
            applied = {"atproto-content-labelers": f"{_MODERATOR};redact"}
            return httpx.Response(status, json=answer, headers=applied)

    def _own(self, did: str) -> Account:
        if not did:
            raise XrpcError(HTTPStatus.UNAUTHORIZED, "AuthMissing")
        return self.accounts[did]

    def xrpc_create_account(self, _: str, args: Json) -> Json:
        return self._session(self.register(args["handle"], args["password"]), args["password"])

    def xrpc_create_app_password(self, did: str, args: Json) -> Json:
        password = f"test-only-pass-{next(self._serial):04}"
        self._own(did).app_passwords[args["name"]] = password
        return {"name": args["name"], "password": password}

    def xrpc_revoke_app_password(self, did: str, args: Json) -> Json:
        """Its refresh tokens end at once, and its access tokens last out their time."""
        revoked = self._own(did).app_passwords.pop(args["name"])
        for token, password in self._passwords.items():
            if password == revoked:
                self.tokens.pop(token, None)
        return {}

    def xrpc_describe_server(self, _: str, __: Json) -> Json:
        return {"did": "did:web:localhost", "availableUserDomains": [".test"]}

    def xrpc_create_session(self, _: str, args: Json) -> Json:
        for account in self.accounts.values():
            named = args["identifier"] in (account.handle, account.did)
            if named and args["password"] in (account.password, *account.app_passwords.values()):
                return self._session(account.did, args["password"])
        raise XrpcError(HTTPStatus.UNAUTHORIZED, "AuthenticationRequired")

    def xrpc_refresh_session(self, did: str, args: Json) -> Json:
        return self._session(did, self._passwords.get(args["token"], ""))

    def _session(self, did: str, password: str) -> Json:
        session = self.xrpc_get_session(did, {})
        for name, life in (("accessJwt", _ACCESS_LIFE), ("refreshJwt", _REFRESH_LIFE)):
            session[name] = f"{name}-{next(self._serial)}"
            self.tokens[session[name]] = Token(did, self.now() + life)
        self._passwords[session["refreshJwt"]] = password
        return session

    def xrpc_get_session(self, did: str, _: Json) -> Json:
        return {"did": did, "handle": self._own(did).handle}

    def xrpc_upload_blob(self, did: str, args: Json) -> Json:
        self._own(did)
        link, size = _cid(args["data"]), len(args["data"])
        self.blobs[link] = args["data"]
        return {
            "blob": {"$type": "blob", "ref": {"$link": link}, "mimeType": "image/png", "size": size}
        }

    def xrpc_create_record(self, did: str, args: Json) -> Json:
        key = args.get("rkey") or records.tid(self.now() + next(self._serial) * _MICROSECOND)
        if key in self._own(did).repo[args["collection"]]:
            raise XrpcError(HTTPStatus.INTERNAL_SERVER_ERROR, "InternalServerError")
        return self.xrpc_put_record(did, {**args, "rkey": key})

    def xrpc_put_record(self, did: str, args: Json) -> Json:
        collection, record = args["collection"], args["record"]
        held = self._own(did).repo[collection]
        if "swapRecord" in args and args["swapRecord"] != held.get(args["rkey"], {}).get("cid"):
            raise XrpcError(HTTPStatus.BAD_REQUEST, "InvalidSwap")
        uri = f"at://{did}/{collection}/{args['rkey']}"
        stored = {"uri": uri, "cid": _cid(json.dumps(record).encode()), "value": record}
        if collection == POSTS:
            self._index(did, stored)
        held[args["rkey"]] = stored
        return {"uri": uri, "cid": stored["cid"]}

    def _index(self, did: str, stored: Json) -> None:
        """Validate a post, show it in the AppView, and notify whom it concerns."""
        record, uri, now = stored["value"], stored["uri"], self.now()
        if graphemes(record["text"]) > MAX_GRAPHEMES or len(record["text"].encode()) > MAX_BYTES:
            raise XrpcError(HTTPStatus.BAD_REQUEST, "InvalidRequest")
        if dig(record, "embed", "$type") == "app.bsky.embed.images" and not self.picture(record):
            raise XrpcError(HTTPStatus.BAD_REQUEST, "BlobNotFound")
        indexed = records.timestamp(min(seconds(record["createdAt"]), now))
        self.posts[uri] = {**stored, "did": did, "arrived": now, "indexedAt": indexed}
        if parent := dig(record, "reply", "parent", "uri"):
            self._children[parent][uri] = None  # an edited reply is still one child
        told = {post["did"]: "reply" for post in islice(self._ancestors(record), _NOTIFY_DEPTH)}
        if quoted := self.posts.get(quoted_in(record)):
            told[quoted["did"]] = "quote"
        told.update(dict.fromkeys(mentions_in(record), "mention"))
        for other in (told.keys() & self.accounts.keys()) - {did}:
            notification = Notification(indexed, next(self._serial), uri, told[other])
            insort(self.accounts[other].notified, notification)

    def _ancestors(self, record: Json) -> Iterator[Json]:
        while post := self.posts.get(dig(record, "reply", "parent", "uri")):
            yield post
            record = post["value"]

    def xrpc_delete_record(self, did: str, args: Json) -> Json:
        if stored := self._own(did).repo[args["collection"]].pop(args["rkey"], None):
            self.posts.pop(stored["uri"], None)
        return {}

    def xrpc_get_record(self, _: str, args: Json) -> Json:
        if stored := self.accounts[args["repo"]].repo[args["collection"]].get(args["rkey"]):
            return stored
        raise XrpcError(HTTPStatus.BAD_REQUEST, "RecordNotFound")

    def xrpc_list_records(self, _: str, args: Json) -> Json:
        held, cursor = self.accounts[args["repo"]].repo[args["collection"]], args.get("cursor")
        if args.get("reverse") == "true":
            keys = sorted(key for key in held if not cursor or key > cursor)
        else:
            keys = sorted((key for key in held if not cursor or key < cursor), reverse=True)
        keys = keys[: int(args.get("limit", _USUAL_PAGE))]
        return {"records": [held[key] for key in keys], "cursor": keys[-1] if keys else None}

    def xrpc_mute_actor(self, did: str, args: Json) -> Json:
        self._own(did).muted.add(args["actor"])
        return {}

    def xrpc_get_preferences(self, did: str, _: Json) -> Json:
        return {"preferences": self._own(did).preferences}

    def xrpc_put_preferences_v2(self, did: str, args: Json) -> Json:
        kinds = {kind: chosen for kind, chosen in args.items() if isinstance(chosen, dict)}
        self._own(did).preferences.update(kinds)
        return self.xrpc_get_preferences(did, {})

    def _labels_on(self, subject: str, args: Json) -> list[Json]:
        shown = (val for val in self.labels.get(subject, ()) if val != _HELD or not args["redact"])
        return [{"src": _MODERATOR, "val": val} for val in shown]

    def _is_held_from(self, viewer: str, post: Json) -> bool:
        """Nobody follows anybody here, so only its writer sees a held account's reply."""
        return viewer != post["did"] and _HELD in self.labels.get(post["did"], ())

    def _blocks(self, blocker: str, blocked: str) -> bool:
        blocks = self.accounts[blocker].repo[_BLOCKS].values() if blocker else ()
        return any(block["value"]["subject"] == blocked for block in blocks)

    def _either_blocks(self, one: str, other: str) -> bool:
        return bool(one) and (self._blocks(one, other) or self._blocks(other, one))

    def _replies_to(self, uri: str) -> list[Json]:
        return [self.posts[child] for child in self._children.get(uri, ()) if child in self.posts]

    def _author(self, viewer: str, account: Account) -> Json:
        muted = bool(viewer) and account.did in self.accounts[viewer].muted
        seen_as = {"muted": muted, "blocking": self._blocks(viewer, account.did)}
        return {"did": account.did, "handle": account.handle, "viewer": seen_as}

    def _view(self, viewer: str, post: Json) -> Json:
        author = self.accounts[post["did"]]
        view = {
            **{key: post[key] for key in ("uri", "cid", "indexedAt")},
            "author": self._author(viewer, author),
            "record": post["value"],
            "replyCount": len(self._replies_to(post["uri"])),
        }
        if quoted := self.posts.get(quoted_in(post["value"])):
            shown = {"uri": quoted["uri"], "cid": quoted["cid"], "value": quoted["value"]}
            if pictures := records.pictures_in(quoted["value"]):
                shown["embeds"] = [{"images": pictures}]
            view["embed"] = {"$type": "app.bsky.embed.record#view", "record": shown}
        if gate := author.repo[_GATES].get(records.key_of(post["uri"])):
            view["threadgate"] = {"record": gate["value"]}
            view["viewer"] = {"replyDisabled": gate["value"].get("allow") == []}
        return view

    def xrpc_get_post_thread(self, did: str, args: Json) -> Json:
        def node(post: Json, depth: int) -> Json:
            shown: Json = {"post": self._view(did, post)}
            root = dig(post, "value", "reply", "root", "uri") or post["uri"]
            if depth:
                shown["replies"] = [
                    node(reply, depth - 1)
                    for reply in reversed(self._replies_to(post["uri"]))
                    if reply["value"]["reply"]["root"]["uri"] == root
                    and not self._either_blocks(post["did"], reply["did"])
                    and not self._is_held_from(did, reply)
                ]
            return shown

        if args["uri"] not in self.posts:
            raise XrpcError(HTTPStatus.BAD_REQUEST, "NotFound")
        top = self.posts[args["uri"]]
        answer = {"thread": node(top, min(int(args["depth"]), _THREAD_DEPTH))}
        first = self.posts.get(dig(top, "value", "reply", "root", "uri"))
        if first and (gate := self._view(did, first).get("threadgate")):
            answer["threadgate"] = gate
        return answer

    def _visible(self, did: str, uris: list[str]) -> Iterator[Json]:
        posts = (self.posts[uri] for uri in uris if uri in self.posts)
        return (post for post in posts if not self._either_blocks(did, post["did"]))

    def xrpc_get_posts(self, did: str, args: Json) -> Json:
        views = (self._view(did, post) for post in self._visible(did, args["uris"]))
        return {"posts": [{**view, "labels": self._labels_on(view["uri"], args)} for view in views]}

    def xrpc_list_notifications(self, did: str, args: Json) -> Json:
        account = self._own(did)
        listed = account.notified
        end = bisect_left(listed, (args["cursor"],)) if "cursor" in args else len(listed)
        start = max(0, end - int(args["limit"]))
        wanted = [entry.uri for entry in listed[start:end] if entry.reason in args["reasons"]]
        page = self._visible(did, wanted[::-1])
        shown = [self._view(did, post) for post in page if post["did"] not in account.muted]
        return {"notifications": shown, "cursor": listed[start].indexed_at if start else None}

    def xrpc_get_relationships(self, did: str, args: Json) -> Json:
        def between(actor: str, other: str) -> Json:
            ways = {"blocking": (actor, other), "blockedBy": (other, actor)}
            return {"did": other, **{way: _BLOCKS for way in ways if self._blocks(*ways[way])}}

        return {"relationships": [between(args["actor"], other) for other in args["others"]]}

    def xrpc_get_author_feed(self, did: str, args: Json) -> Json:
        own = [post for post in self.posts.values() if post["did"] == args["actor"]]
        return {"feed": [{"post": self._view(did, post)} for post in own[::-1][:_USUAL_PAGE]]}

    def xrpc_get_profiles(self, did: str, args: Json) -> Json:
        def profile(account: Account) -> Json:
            record = account.repo[_PROFILE].get("self")
            own = dig(record, "value", "labels", "values", default=[])
            labels = [{"src": account.did, **label} for label in own]
            labels += self._labels_on(account.did, args)
            return {
                **self._author(did, account),
                "labels": labels,
                "followersCount": len(self.accounts) - 1,
                "followsCount": 0,
                "postsCount": len(account.repo[POSTS]),
            }

        return {
            "profiles": [profile(self.accounts[d]) for d in args["actors"] if d in self.accounts]
        }


def _cid(data: bytes) -> str:
    return f"bafy{sha256(data).hexdigest()[:_CID_LENGTH]}"
