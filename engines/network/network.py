"""What the bot needs from a network, and the ways in which that can fail."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, runtime_checkable

Json = dict[str, Any]

POSTS = "app.bsky.feed.post"
MOST_REPLIES = 20_000  # read in one turn


class NetworkError(Exception):
    """A call failed, and the server may have acted on it. The message is one line, secret-free."""

    retry_at: float = 0  # no sooner than this Unix time


class NotDone(NetworkError):
    """The server certainly did not act."""


class Unreachable(NotDone):
    """No connection was made."""


class Refused(NotDone):
    """A 4xx."""

    def __init__(self, message: str, code: str = "", status: int = 400) -> None:
        super().__init__(message)
        self.code, self.status = code, status


class MustWait(NotDone):
    """A rate limit, or the pause between password logins."""

    def __init__(self, message: str, retry_at: float) -> None:
        super().__init__(message)
        self.retry_at = retry_at


class LoginRefused(NotDone):
    """Only the operator can fix this."""


class Ref(NamedTuple):
    uri: str
    cid: str


class Post(NamedTuple):
    """A post as the AppView shows it."""

    uri: str
    cid: str
    author: str
    handle: str
    text: str  # without its mentions and links
    parent: str  # empty for a top-level post
    root: Ref
    created_at: float
    indexed_at: float
    reply_count: int = 0
    silenced: bool = False  # the operator has hidden it, or muted or blocked its author
    typed: str = ""  # the text as written
    quoted: str = ""  # the post that it embeds
    mentions: tuple[str, ...] = ()  # the DIDs in its facets
    langs: tuple[str, ...] = ()  # as its writer's app declares them, which is often wrong
    replies_off: bool = False  # its thread's owner does not let the bot reply
    labels: tuple[str, ...] = ()  # put on the post by moderators


@dataclass(slots=True)
class Thread:
    post: Post
    replies: list[Post] = field(default_factory=list)  # at every depth, parents first
    hidden: frozenset[str] = frozenset()
    truncated: bool = False


class Profile(NamedTuple):
    did: str
    handle: str
    followers: int
    follows: int
    posts: int
    silenced: bool = False  # the operator has muted or blocked the account
    labels: tuple[str, ...] = ()  # put on the account by moderators


class Network(Protocol):
    requests_made: int  # it rises for as long as a slow tick is getting somewhere

    def account(self) -> str:
        """The bot's DID, logging in if need be."""

    def upload(self, png: bytes) -> Json: ...

    def create(self, key: str, record: Json) -> Ref: ...

    def find(self, key: str) -> Ref | None:
        """Ask the PDS, which never lags. None means that it holds no such post."""

    def delete(self, key: str) -> None: ...

    def own_posts_after(self, key: str) -> list[tuple[str, Json]]:
        """The account's post records with later keys, from the PDS."""

    def thread(self, uri: str) -> Thread | None:
        """None if the AppView does not have the post."""

    def posts(self, uris: Sequence[str]) -> list[Post]:
        """The posts at these URIs that still exist."""

    def notifications(self, since: float) -> list[Post]:
        """Replies, mentions and quotes, at least back to `since`."""

    def mentions_and_quotes(self, since: float) -> list[Post]:
        """The same without the replies, which on a busy account are nearly all of them."""

    def profiles(self, dids: Sequence[str]) -> list[Profile]:
        """Those of the accounts that are still there."""

    def label_as_bot(self) -> None:
        """Mark the account as a bot, keeping the rest of the profile."""

    def label_and_pin(self, post: Ref) -> None:
        """Mark the account as a bot and pin the post, keeping the rest of the profile."""


@runtime_checkable
class LiveNetwork(Network, Protocol):
    """A network with a login and a public, which a dry run's lacks. Health asks these of it."""

    def use_password(self, password: str) -> bool:
        """Log in with this password from now on. Return whether it is a new one."""

    def check_password(self) -> None:
        """Raise `LoginRefused` if the password no longer logs in, even though a token works."""

    def public_profile(self, did: str) -> Profile | None:
        """The account as shown with no login, with the labels that apps are not shown."""

    def public_posts(self, uris: Sequence[str]) -> list[Post]:
        """The same for posts."""

    def is_hidden_from_strangers(self, reply: Post) -> bool:
        """Whether the reply's thread shows it to the bot, and not to somebody with no login."""

    def limited_notifications(self) -> list[str]:
        """Those of "reply", "mention" and "quote" that the account's preferences cut down."""
