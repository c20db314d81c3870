"""Bluesky through the atproto SDK: the only module that imports it.

Calls go through the SDK's XRPC client and come back as raw JSON. Its higher layers are passed
over because they choose record keys, restamp posts, and let one process's refresh undo another's.
No write is ever retried here unless it was certainly not done.
"""

import json
import time
from collections.abc import Callable, Sequence
from functools import partial
from http import HTTPStatus
from math import inf
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx
from atproto_client.client.base import ClientBase
from atproto_client.exceptions import RequestErrorBase
from atproto_client.models.dot_dict import DotDict
from atproto_client.request import Request, Response
from atproto_core.exceptions import AtProtocolError

from engines.network import views
from engines.network.deadline import Deadline
from engines.network.login import Login
from engines.network.network import (
    MOST_REPLIES,
    POSTS,
    Json,
    LoginRefused,
    MustWait,
    NetworkError,
    NotDone,
    Post,
    Profile,
    Ref,
    Refused,
    Thread,
    Unreachable,
)
from engines.network.session import LONGEST_LIMIT_SECONDS, rate_limited
from engines.network.views import dig

_TIMEOUT = httpx.Timeout(30, connect=10)
_DEPTH = 10  # production goes no deeper in one call
_MOST_DEEP_FETCHES = 200
_BLOCKING = ("blocking", "blockingByList")
_BLOCKED_BY = ("blockedBy", "blockedByList")
_BATCH = 25
_PAGE = 100
_FIRST_PAGE = 10  # of notifications: most polls find nothing new
_SHORT_PAGES = 4  # as the size doubles from the first page to a full one
_MOST_PAGES = MOST_REPLIES // _PAGE + _SHORT_PAGES
_LONGEST_DETAIL = 200  # characters of a server's own message
_PROFILE = "app.bsky.actor.profile"
_GET_SESSION = "com.atproto.server.getSession"
_GET_PROFILES = "app.bsky.actor.getProfiles"
_GET_POSTS = "app.bsky.feed.getPosts"
_GET_THREAD = "app.bsky.feed.getPostThread"
_NOTIFIED_OF = ["reply", "mention", "quote"]
_STALE_TOKEN = ("ExpiredToken", "InvalidToken")
_MOVED_AWAY = ("AccountDeactivated", "RepoDeactivated", "RepoNotFound")
_NO_REPO = "Could not find repo"  # it comes with no code of its own
_UNSTATED_LIMIT_SECONDS = 60
_BLUESKYS_HOSTS = (".bsky.social", ".bsky.network")
_BLUESKYS_APPVIEW = "did:web:api.bsky.app#bsky_appview"
_BLUESKYS_MODERATORS = "did:plc:ar7c4by46qjdydhdevvrndac"


class PublicView:
    """Anonymous reads from an AppView."""

    def __init__(
        self,
        url: str,
        now: Callable[[], float] = time.time,
        transport: httpx.BaseTransport | None = None,
        timeout: httpx.Timeout | float = _TIMEOUT,
    ) -> None:
        self._url, self._now = url, now
        self._deadline = Deadline()
        hooks = {"request": [self._deadline.watch], "response": [_hide_content_type]}
        try:
            request = Request(timeout=timeout, transport=transport, event_hooks=hooks)
        except (ImportError, ValueError, httpx.InvalidURL):  # their text may hold its password
            names = " or ".join(f"{scheme.upper()}_PROXY" for scheme in getproxies())
            raise Unreachable(
                f"the proxy setting in {names} cannot be used. Unset it, or"
                " name an http:// proxy; a SOCKS one needs the socksio package"
            ) from None
        self._client = ClientBase(url, request)
        self._last_headers: Json = {}
        self.requests_made = 0

    @property
    def server_date(self) -> str:
        return str(self._last_headers.get("date", ""))

    def thread(self, uri: str) -> Thread | None:
        top = self._thread_view(uri)
        post = views.read_post(dig(top, "thread", "post", default={}))
        if post is None:
            return None
        hidden = views.hidden_replies(top) | views.hidden_replies(top["thread"]["post"])
        thread = Thread(post, hidden=hidden)
        cut_short = views.add_replies(thread, top.pop("thread"))
        for _ in range(_MOST_DEEP_FETCHES):
            if not cut_short or thread.truncated:
                break
            branch = self._thread_view(cut_short.pop(0))
            cut_short += views.add_replies(thread, dig(branch, "thread", default={}))
        thread.truncated |= bool(cut_short)
        return thread

    def posts(self, uris: Sequence[str]) -> list[Post]:
        found = self._in_batches(_GET_POSTS, "uris", uris, "posts")
        return [post for view in found if (post := views.read_post(view))]

    def profiles(self, dids: Sequence[str]) -> list[Profile]:
        found = self._in_batches(_GET_PROFILES, "actors", dids, "profiles")
        return [views.read_profile(view) for view in found]

    def latest_posts(self, did: str) -> list[Post]:
        """An account's latest posts and replies, newest first. Empty if the account has gone."""
        try:
            feed = self._call("app.bsky.feed.getAuthorFeed", "feed", params={"actor": did})["feed"]
        except Refused:
            return []
        return [post for item in feed if (post := views.read_post(dig(item, "post", default={})))]

    def blocked(self, did: str, others: Sequence[str], *, either_way: bool = True) -> set[str]:
        """Those of the others whom this account blocks, and if `either_way` those who block it."""
        method = "app.bsky.graph.getRelationships"
        found = self._in_batches(method, "others", others, "relationships", actor=did)
        ways = _BLOCKING + _BLOCKED_BY if either_way else _BLOCKING
        return {dig(each, "did") for each in found if any(dig(each, way) for way in ways)}

    def _thread_view(self, uri: str) -> Json:
        try:
            params = {"uri": uri, "depth": _DEPTH, "parentHeight": 0}
            return self._call(_GET_THREAD, "thread", params=params)
        except Refused as refusal:
            if refusal.code == "NotFound":
                return {}
            raise

    def _in_batches(
        self, method: str, name: str, values: Sequence[str], key: str, **also: str
    ) -> list[Json]:
        batches = (list(values[at : at + _BATCH]) for at in range(0, len(values), _BATCH))
        answers = (self._call(method, key, params={name: batch, **also}) for batch in batches)
        return [view for answer in answers for view in answer[key]]

    def _call(self, method: str, expect: str = "", **request: Any) -> Json:
        return self._send(self._url, "", method, expect, **request)

    def _send(
        self,
        url: str,
        token: str,
        method: str,
        expect: str = "",
        *,
        params: Json | None = None,
        body: Json | bytes | None = None,
        labelers: str = "",
    ) -> Json:
        """A query if `params` is given, else a procedure. The answer must have the key `expect`."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if labelers:
            headers["atproto-accept-labelers"] = labelers
        if token and method.startswith("app.bsky.") and any(map(_is_blueskys, (url, self._url))):
            headers["atproto-proxy"] = _BLUESKYS_APPVIEW  # any other host knows its own AppView
        if params is not None:
            query: Any = DotDict(params)
            request = partial(self._client.invoke_query, method, params=query)
        else:
            headers["Content-Type"] = "image/png" if isinstance(body, bytes) else "application/json"
            content = json.dumps(body).encode() if isinstance(body, dict) else body
            request = partial(self._client.invoke_procedure, method, content=content)
        self._client.update_base_url(url)
        self.requests_made += 1
        try:
            response = self._deadline.run(partial(request, headers=headers))
            answer = views.loads(response.content) if isinstance(response.content, bytes) else {}
        except (AtProtocolError, httpx.HTTPError, ValueError, TypeError) as error:
            raise self._translate(error, url, method) from None
        self._last_headers = response.headers
        if expect and answer.get(expect) is None:
            raise NetworkError(f"{url} gave an answer to {method} that could not be read")
        return answer

    def _translate(self, error: Exception, url: str, method: str) -> NetworkError:
        cause = error.__cause__ or error
        if isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout):
            return Unreachable(f"cannot reach {url} ({cause}). Check the network, and that address")
        response = error.response if isinstance(error, RequestErrorBase) else None
        if response is None:
            return NetworkError(f"Bluesky is slow or cut off ({type(cause).__name__} from {url})")
        status = response.status_code
        if httpx.codes.is_server_error(status):
            return NetworkError(f"Bluesky is down or overloaded (error {status} from {url})")
        code = str(getattr(response.content, "error", None) or "")
        said = str(getattr(response.content, "message", None) or "")
        detail = " ".join(said.split())[:_LONGEST_DETAIL]
        message = f"{url} answered {method} with {status} {code} {detail}".rstrip()
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            return rate_limited(self._limit_ends(response))
        # A proxy's 408 says nothing of what the server behind it did.
        definite = httpx.codes.is_client_error(status) and status != HTTPStatus.REQUEST_TIMEOUT
        return Refused(message, code, status) if definite else NetworkError(message)

    def _limit_ends(self, response: Response) -> float:
        """When a rate limit ends. `RateLimit-Reset` is a Unix time and `Retry-After` a delay."""
        now = self._now()
        reset = response.headers.get("ratelimit-reset", "")
        delay = response.headers.get("retry-after", "")
        ends = []
        if reset.isdigit():
            ends.append(float(reset))
        if delay.isdigit():
            ends.append(now + float(delay))
        end = max(ends, default=now + _UNSTATED_LIMIT_SECONDS)
        return min(max(end, now + 1), now + LONGEST_LIMIT_SECONDS)


class Bluesky(PublicView):
    """The bot's account. Its reads go through its PDS, so that they reflect mutes and blocks.

    Only `appview` is asked anonymously. By default that is the service itself.
    """

    def __init__(
        self,
        service: str,
        handle: str,
        password: str,
        session_path: Path,
        now: Callable[[], float] = time.time,
        transport: httpx.BaseTransport | None = None,
        appview: str = "",
    ) -> None:
        super().__init__(service, now, transport)
        self._handle, self._appview = handle, appview or service
        self._labelers = ""
        self._login = Login(service, handle, password, session_path, now, self._send)

    def account(self) -> str:
        if not self._login.session.access:
            self._login.renew()
        return self._login.session.did

    def check_login(self) -> str:
        """Check the session and the password, and return the account's handle."""
        session = self._call(_GET_SESSION, "handle", params={})
        self._check_active(session)
        self.check_password()
        return str(session["handle"])

    def use_password(self, password: str) -> bool:
        return self._login.use_password(password)

    def check_password(self) -> None:
        self._login.check_password()

    def public_profile(self, did: str) -> Profile | None:
        found = self._unredacted(_GET_PROFILES, "profiles", actors=[did])
        return next(map(views.read_profile, found), None)

    def public_posts(self, uris: Sequence[str]) -> list[Post]:
        found = self._unredacted(_GET_POSTS, "posts", uris=list(uris)) if uris else []
        return [post for view in found if (post := views.read_post(view))]

    def _unredacted(self, method: str, key: str, **params: Any) -> list[Json]:
        """Ask with no login, naming the AppView's own moderators.

        By default it acts on a label such as `needs-review`, and leaves it out of the answer.
        """
        ask = partial(self._send, self._appview, "", method, key, params=params)
        if not self._labelers:
            ask()
            applied = self._last_headers.get("atproto-content-labelers", _BLUESKYS_MODERATORS)
            self._labelers = applied.replace(";redact", "") or _BLUESKYS_MODERATORS
        return list(ask(labelers=self._labelers)[key])

    def is_hidden_from_strangers(self, reply: Post) -> bool:
        params = {"uri": reply.parent, "depth": 1, "parentHeight": 0}

        def is_shown(ask: Callable[..., Json]) -> bool:
            under = dig(ask(_GET_THREAD, "thread", params=params), "thread", "replies", default=[])
            posts = (views.read_post(dig(node, "post", default={})) for node in under)
            return any(post and post.uri == reply.uri for post in posts)

        try:
            return not is_shown(partial(self._send, self._appview, "")) and is_shown(self._call)
        except Refused as refusal:
            if refusal.code == "NotFound":  # the post that it answers has gone
                return False
            raise

    def limited_notifications(self) -> list[str]:
        chosen = self._call("app.bsky.notification.getPreferences", "preferences", params={})
        return [
            kind
            for kind in _NOTIFIED_OF
            if not dig(chosen, "preferences", kind, "list", default=True)
            or dig(chosen, "preferences", kind, "include", default="all") != "all"
        ]

    def upload(self, png: bytes) -> Json:
        blob: Json = self._call("com.atproto.repo.uploadBlob", "blob", body=png)["blob"]
        return blob

    def create(self, key: str, record: Json) -> Ref:
        body = {**self._address(key), "record": record}
        made = self._call("com.atproto.repo.createRecord", "cid", body=body)
        return Ref(made["uri"], made["cid"])

    def find(self, key: str) -> Ref | None:
        found = self._record(self._address(key))
        return Ref(found["uri"], found["cid"]) if found else None

    def delete(self, key: str) -> None:
        self._call("com.atproto.repo.deleteRecord", body=self._address(key))

    def own_posts_after(self, key: str) -> list[tuple[str, Json]]:
        # In reverse the listing runs oldest first, and a cursor is simply the key to start after.
        params = {"repo": self.account(), "collection": POSTS, "limit": _PAGE, "reverse": True}
        later: list[tuple[str, Json]] = []
        while key:
            page = self._call(
                "com.atproto.repo.listRecords", "records", params={**params, "cursor": key}
            )
            later += [(item["uri"], item["value"]) for item in page["records"]]
            key = page.get("cursor", "") if len(page["records"]) == params["limit"] else ""
        return later

    def notifications(self, since: float) -> list[Post]:
        return self._notifications(_NOTIFIED_OF, since, _FIRST_PAGE)

    def mentions_and_quotes(self, since: float) -> list[Post]:
        return self._notifications(["mention", "quote"], since, _PAGE)

    def _notifications(self, reasons: list[str], since: float, first_page: int) -> list[Post]:
        # `priority` would limit them to people whom the account follows.
        params: Json = {"reasons": reasons, "priority": False, "limit": first_page}
        posts: list[Post] = []
        for _ in range(_MOST_PAGES):
            method = "app.bsky.notification.listNotifications"
            page = self._call(method, "notifications", params=params)
            found = [post for view in page["notifications"] if (post := views.read_post(view))]
            posts += found
            cursor = page.get("cursor")
            is_last_page = cursor in (None, "", params.get("cursor"))
            # A page that `reasons` has emptied shows how far back it went only by its cursor.
            times = [post.indexed_at for post in found] or [views.seconds(str(cursor)) or inf]
            if is_last_page or min(times) <= since:
                break
            params = {**params, "cursor": cursor, "limit": min(2 * params["limit"], _PAGE)}
        return posts

    def label_as_bot(self) -> None:
        self._label_profile({})

    def label_and_pin(self, post: Ref) -> None:
        self._label_profile({"pinnedPost": post._asdict()})

    def _label_profile(self, changes: Json) -> None:
        """Add the `bot` label and these fields to the profile, keeping the rest of it."""
        address = self._address("self", _PROFILE)
        found = self._record(address)
        profile = dig(found, "value", default={})
        labels = dig(profile, "labels", "values", default=[])
        if not any(dig(label, "val") == "bot" for label in labels):
            labels = [*labels, {"val": "bot"}]
        record = {
            **profile,
            "$type": _PROFILE,
            "labels": {"$type": "com.atproto.label.defs#selfLabels", "values": labels},
            **changes,
        }
        if record == profile:
            return
        # The swap makes this fail, and not overwrite, if the profile was edited meanwhile.
        body = {**address, "record": record, "swapRecord": found.get("cid")}
        self._call("com.atproto.repo.putRecord", "cid", body=body)

    def _address(self, key: str, collection: str = POSTS) -> Json:
        return {"repo": self.account(), "collection": collection, "rkey": key}

    def _record(self, address: Json) -> Json:
        try:
            return self._call("com.atproto.repo.getRecord", "cid", params=address)
        except Refused as refusal:
            if refusal.code == "RecordNotFound":
                return {}
            raise

    def _call(self, method: str, expect: str = "", **request: Any) -> Json:
        """Ask the account's host, or its new one if it has moved. A rate limit is remembered."""
        self.account()
        self._login.respect_limit()
        try:
            try:
                return self._ask_own_host(method, expect, request)
            except NetworkError as error:
                is_read = "params" in request
                may_repeat = is_read or isinstance(error, NotDone)
                if not (may_repeat and _may_have_moved(error) and self._login.found_new_host()):
                    raise
            return self._ask_own_host(method, expect, request)
        except MustWait as wait:
            self._login.note_limit(wait)
            raise
        except Refused as refusal:
            if refusal.code == "AccountTakedown":
                raise LoginRefused(f"Bluesky has suspended {self._handle}") from None
            if refusal.code in _MOVED_AWAY or _NO_REPO in str(refusal):
                self._check_active(self._ask_own_host(_GET_SESSION, "did", {"params": {}}))
            if _is_stale_token(refusal):  # nothing is wrong with the request itself
                raise NotDone(str(refusal)) from None
            raise

    def _check_active(self, session: Json) -> None:
        """A deactivated account can still log in, and its other calls fail as in an outage."""
        if session.get("active") is False:
            raise LoginRefused(
                f"the account {self._handle} is {session.get('status') or 'not active'}."
                " Log in to the Bluesky app to reactivate it, or to see why"
            )

    def _ask_own_host(self, method: str, expect: str, request: Json) -> Json:
        """Make the request, and once more with a new token if this one has gone stale."""

        def ask() -> Json:
            session = self._login.session
            return self._send(session.pds, session.access, method, expect, **request)

        try:
            return ask()
        except Refused as refusal:
            if not _is_stale_token(refusal):
                raise
        self._login.renew()
        return ask()


def _hide_content_type(response: httpx.Response) -> None:
    """Make the SDK hand over the bytes.

    Its own parser rejects a whole answer for one deeply nested record, or half a surrogate pair.
    """
    response.headers.pop("content-type", None)


def _is_blueskys(url: str) -> bool:
    return f".{urlsplit(url).hostname}".endswith(_BLUESKYS_HOSTS)


def _is_stale_token(refusal: Refused) -> bool:
    if refusal.status == HTTPStatus.UNAUTHORIZED:
        return refusal.code not in ("", "AccountTakedown")
    return refusal.code in _STALE_TOKEN


def _may_have_moved(error: NetworkError) -> bool:
    """Whether this is how a host fails once it is gone, or the account has left it."""
    if isinstance(error, Refused):
        return not error.code or error.code in _MOVED_AWAY
    return not isinstance(error, MustWait | LoginRefused)
