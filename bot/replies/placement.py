"""Work out where new posts belong: the board post that each counts for, if any. It only reads."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from bot import forgetting
from db import Database
from engines.network.network import Post
from engines.network.records import author_of, key_of
from engines.position import MAX_COLS, MAX_ROWS
from engines.store.rows import OutboxRow, PostRow, ReplyRow
from votes import Reading, is_plain_yes, parse_confirmation, parse_reply

_ANY_BOARD = (MAX_ROWS, MAX_COLS)


class Placement:
    """Makes the rows of the replies table for one read of the network."""

    def __init__(self, db: Database, account: str, now: float) -> None:
        self.rows: dict[str, ReplyRow] = {}  # by URI
        self.addressed: list[Post] = []  # those that speak to the bot, and not to another player
        self._db, self._account, self._now = db, account, now
        self._poll = db.meta.polls + 1
        self._logged, self._answered_by = cache(db.post), cache(db.reply_answered_by)
        self._unconfirmed = intent.key if (intent := db.intent()) else None

    def place(
        self, posts: list[Post], edited: Iterable[Post] = (), gone: Collection[str] = ()
    ) -> None:
        """Place new posts, and then edited ones. `gone` has the new ones' deleted parents."""
        for post in _parents_first(posts):
            self._place(post, orphaned=post.parent in gone)
        for post in edited:
            self._place_edit(post)

    def _place_edit(self, post: Post) -> None:
        """If its reading has changed, it takes its place from now. A used reply stays used."""
        before = self._db.reply(post.uri)
        assert before is not None, "only a filed post is known to have been edited"
        row = before._replace(cid=post.cid)
        if before.board_post or self._speaks_to_bot(post):
            row = row._replace(text=post.text)
            if _meaning(post.text) != _meaning(before.text):
                row = row._replace(poll=self._poll, indexed_at=self._now, seen_at=self._now)
                row = row._replace(answer=None, asked="", edited=True, says="neither")
                self.addressed.append(post)
        self.rows[post.uri] = row

    def _place(self, post: Post, *, orphaned: bool) -> None:
        to_bot, parent_key = author_of(post.parent) == self._account, key_of(post.parent)
        logged = self._logged(parent_key) if to_bot else None
        # An answer whose confirmation was lost can be replied to while it is still queued.
        own = logged or (self._db.queued(parent_key) if to_bot else None)
        parent = None if to_bot else self.rows.get(post.parent) or self._db.reply(post.parent)
        if orphaned:  # all that is left to go by is its thread
            own = self._logged(key_of(post.root.uri))
        board_post = board_post_of(post, own, parent)
        if post.parent and not (own or parent) and self._can_wait_for_parent(post):
            return
        addressed = bool(board_post) or self._speaks_to_bot(post)
        if addressed:
            self.addressed.append(post)
        answered = logged or (self._logged(board_post) if board_post else None)
        self.rows[post.uri] = ReplyRow(
            uri=post.uri,
            cid=post.cid,
            author=post.author,
            text=post.text if addressed else "",
            parent=post.parent,
            root_uri=post.root.uri,
            root_cid=post.root.cid,
            board_post=board_post,
            backdated=answered is not None and post.created_at < answered.created_at,
            poll=self._poll,
            indexed_at=post.indexed_at,
            seen_at=self._now,
            used=not board_post,
            exchanges=parent.exchanges if parent else self._exchanges_above(post),
            langs=" ".join(post.langs),
        )

    def _speaks_to_bot(self, post: Post) -> bool:
        """Whether it replies to, quotes or mentions the bot. No other top-level post reaches it."""
        whom = (author_of(post.parent), author_of(post.quoted), *post.mentions)
        return self._account in whom or not post.parent

    def _can_wait_for_parent(self, post: Post) -> bool:
        """Whether to leave a post whose parent is unknown to a later read, which may have both."""
        if not self._speaks_to_bot(post):
            return True
        reading = parse_reply(post.text)
        if reading.command or reading.opts_out or reading.opts_in or reading.tags is not None:
            return False
        if author_of(post.parent) == self._account:  # else the operator wrote it, by hand
            return key_of(post.parent) == self._unconfirmed
        return author_of(post.root.uri) == self._account

    def _exchanges_above(self, post: Post) -> int:
        """How many immediate answers in a row have led to this post."""
        answered = self._answered_by(key_of(post.parent or post.quoted))
        return answered.exchanges + 1 if answered else 0


def new_and_edited(
    db: Database, posts: Mapping[str, Post], account: str
) -> tuple[list[Post], list[Post]]:
    """Of other accounts' posts, by URI: those not filed, and those filed with another CID."""
    filed = db.filed_versions(list(posts))
    changed = [p for p in posts.values() if p.cid != filed.get(p.uri) and p.author != account]
    changed = forgetting.not_forgotten(db, changed)
    return [p for p in changed if p.uri not in filed], [p for p in changed if p.uri in filed]


def board_post_of(
    post: Post, own: PostRow | OutboxRow | None, parent: ReplyRow | None
) -> str | None:
    """The key of the board post that a reply counts for.

    What it replies to is `own` if that is a post of the bot's, and `parent` if it is a filed reply.
    The root is no guide: an app can get it wrong.
    """
    if own and own.kind in ("board", "deleted"):
        return own.key
    is_to_somebody_forgotten = own and own.board_post and not own.player
    if own and (own.player == post.author or is_to_somebody_forgotten):
        return own.board_post
    return parent.board_post if parent and parent.author == post.author else None


def _meaning(text: str) -> tuple[Reading, bool | None, bool]:
    """All that the bot can make of a text, so that mending a typo is no edit."""
    return (
        parse_reply(text, *_ANY_BOARD),
        parse_confirmation(text),
        is_plain_yes(text, erasing=True),
    )


def _parents_first(posts: list[Post]) -> Iterable[Post]:
    uris = {post.uri for post in posts}
    children = defaultdict(list)
    for post in posts:
        children[post.parent if post.parent in uris else None].append(post)
    waiting = deque(children[None])
    while waiting:
        post = waiting.popleft()
        yield post
        waiting.extend(children.pop(post.uri, ()))
