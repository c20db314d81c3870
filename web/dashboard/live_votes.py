"""The dashboard's anonymous read of the replies, and the turn as it then stands."""

import time
from threading import Lock

from bluesky import PublicView
from bot.bot import Saved
from bot.publishing import waiting
from bot.replies import inbox
from bot.replies.turn_so_far import NetworkRead, TurnSoFar, look, read_turn_so_far
from config import Settings
from db import Database
from engines.network.network import Json, NetworkError, Thread
from engines.network.views import dig
from play.waiting import Wait
from web import turn_in_words
from web.turn_in_words import Forecast

_FRESH_SECONDS = 3
_REPLIES_A_SECOND = 20  # a large thread is read no faster than this averages out to
_INDEXING_SECONDS = 300  # the AppView may take this long to show a new post
_MOST_FEEDS_READ = 5
_AS_SAVED = "These are the replies that the bot has saved"
_WHY_WAIT = {
    Wait.FOR_A_HUMAN: "Nobody has a move, and the bot neither guesses nor finishes alone.",
    Wait.QUIET_HOURS: "Nobody has a move that counts, and the turn ends in quiet hours.",
}


class Threads:
    """Anonymous reads, shared between tabs. A large thread is read less often."""

    def __init__(self, appview: PublicView) -> None:
        self._appview = appview
        self._lock = Lock()
        self._uris: list[str] = []
        self._threads: list[Thread] = []
        self._fresh_until = 0.0

    def of(self, uris: list[str]) -> list[Thread]:
        with self._lock:
            if uris != self._uris or time.monotonic() >= self._fresh_until:
                self._threads = list(filter(None, map(self._appview.thread, uris)))
                size = len(uris) + sum(len(thread.replies) for thread in self._threads)
                self._uris = uris
                self._fresh_until = time.monotonic() + _FRESH_SECONDS + size / _REPLIES_A_SECOND
            return self._threads


class Watcher:
    """Unless `online`, as in dry mode, it goes by the database alone."""

    def __init__(self, appview: PublicView, *, online: bool) -> None:
        self._appview, self._online = appview, online
        self._boards, self._answers = Threads(appview), Threads(appview)

    def turn(
        self, db: Database, saved: Saved, most_replies: int, settings: Settings | None = None
    ) -> Json:
        """What would be played and why, the tally, and the latest replies with their rulings.

        Given the `settings`, it also foresees a wait.
        """
        network_read, notice = self._look(db)
        snapshot = read_turn_so_far(db, saved, time.time(), network_read)
        seen = turn_in_words.replies_seen(db, snapshot, network_read)
        instead = _no_turn_next(db, settings, snapshot)
        return {
            "notice": notice,
            "forecast": (instead or turn_in_words.forecast(snapshot))._asdict(),
            "tally": turn_in_words.votes_by_cell(snapshot),
            "total": len(seen),
            "replies": [reply.shown() for reply in seen[-most_replies:]],
        }

    def _look(self, db: Database) -> tuple[NetworkRead, str]:
        """What the network shows, or else why it shows nothing."""
        posts = inbox.open_posts(db)
        if not (self._online and posts):
            return NetworkRead(), ""
        try:
            threads = self._boards.of([post.uri for post in posts])
            shown = bool(threads) and threads[0].post.uri == posts[0].uri
            if not shown and time.time() - posts[0].created_at > _INDEXING_SECONDS:
                return NetworkRead(), f"{_AS_SAVED}: Bluesky does not show this page the post."
            threads = threads + self._answers.of(_answers_outside(db, threads))
            return self._as_the_bot_would_read(db, threads), ""
        except NetworkError:
            return NetworkRead(), f"{_AS_SAVED}: this page could not read any newer."

    def _as_the_bot_would_read(self, db: Database, threads: list[Thread]) -> NetworkRead:
        """Make up for being anonymous, which shows blocked accounts and gives no notifications."""
        filed = {row.uri: row for row in db.unused_replies()}
        read = look(threads, filed, self._appview.posts)
        posts = dict(read.posts)

        # A thread omits whatever is under a deleted reply, but its writer's feed has it.
        deleters = {filed[uri].author for uri in read.missing if not filed[uri].absence}
        for writer in sorted(deleters)[:_MOST_FEEDS_READ]:
            for post in reversed(self._appview.latest_posts(writer)):
                if post.parent in filed or post.parent in posts:
                    posts[post.uri] = post

        # A thread also omits a blocked account's replies, so only those outside need a check.
        outside = posts.keys() - {post.uri for thread in threads for post in thread.replies}
        writers = sorted({posts[uri].author for uri in outside})
        blocked = self._appview.blocked(dig(db.meta.account, "did"), writers)
        missing = read.missing | {uri for uri in outside if posts[uri].author in blocked}
        shown = {uri: post for uri, post in posts.items() if uri not in missing}
        return NetworkRead(shown, read.hidden, missing)


def _answers_outside(db: Database, threads: list[Thread]) -> list[str]:
    """The bot's answers in older threads, under which a move still counts.

    The bot hears of such a move from its notifications, which an anonymous reader lacks.
    """
    anchors = {post.key for post in inbox.open_posts(db)}
    shown = {post.uri for thread in threads for post in thread.replies}
    recent = db.posts_after(min(anchors))
    return [post.uri for post in recent if post.board_post in anchors and post.uri not in shown]


def _no_turn_next(db: Database, settings: Settings | None, snapshot: TurnSoFar) -> Forecast | None:
    """What the bot does next, if that is not to count these replies."""
    if db.meta.new_board:
        return Forecast([], "A new board is next", "No more turns are played on this one.")
    if db.intent():
        why = "It is decided already, and waits for Bluesky to confirm it."
        return Forecast([], "The next board post is on its way", why)
    closing_at = max(snapshot.now, snapshot.saved.deadline)
    if settings and snapshot.count and (wait := waiting.reason(db, settings, snapshot, closing_at)):
        return Forecast([], "The bot would wait for a move", _WHY_WAIT[wait])
    return None
