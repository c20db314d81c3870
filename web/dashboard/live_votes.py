"""The dashboard's anonymous read of the replies, and the turn as it then stands."""

import time
from collections.abc import Collection, Mapping, Sequence
from threading import Lock
from typing import NamedTuple

from bluesky import PublicView
from bot.bot import Saved
from bot.publishing import waiting
from bot.replies import inbox
from bot.replies.open_question import Asked
from bot.replies.turn_so_far import Absence, NetworkRead, TurnSoFar, look, read_turn_so_far
from config import Settings
from db import Database
from engines.network.network import Json, NetworkError, Thread
from engines.network.views import dig
from engines.store.rows import QuestionRow
from web import turn_in_words
from web.turn_in_words import Effect, Forecast, Ruling, Seen

_FRESH_SECONDS = 3
_REPLIES_A_SECOND = 20  # a large thread is read no faster than this averages out to
_INDEXING_SECONDS = 300  # the AppView may take this long to show a new post
_MOST_FEEDS_READ = 5
_AS_SAVED = "These are the replies that the bot has saved"
_MUTES_ARE_PRIVATE = (
    "This page can't see a new mute or unmute until the bot reads that player's reply again, which"
    " may be only as the turn closes. A muted player's move is never played."
)
_MAY_CHANGE = "This may change: the bot has yet to read a reply that may be a yes or a no."

_BLOCKED = Ruling("Blocked", "none of it counts while the block stands", Effect.NONE)
_GONE = Ruling("Deleted or blocked", "none of it counts", Effect.NONE)
_UNHEARD = Ruling("Perhaps a yes or a no", "not known until the bot has read it", Effect.NONE)
_ASKED = Ruling("Asked about", "the bot awaits its writer's answer", Effect.NONE)


class Sight(NamedTuple):
    """What the network showed this page."""

    read: NetworkRead = NetworkRead()
    blocked: Collection[str] = ()  # of the accounts whose replies the threads lack
    notice: str = ""  # why it showed nothing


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
    """With no `appview`, as in dry mode, it goes by the database alone."""

    def __init__(self, appview: PublicView | None) -> None:
        self._reader = _Reader(appview) if appview else None
        self.last_read = NetworkRead()

    def turn(self, db: Database, saved: Saved, most_replies: int, settings: Settings) -> Json:
        """What would be played and why, the tally, and the latest replies with their rulings."""
        sight = self._reader.look(db) if self._reader else Sight()
        self.last_read = sight.read
        snapshot = read_turn_so_far(db, saved, time.time(), sight.read)
        seen = turn_in_words.replies_seen(db, snapshot, sight.read)
        questions, polls = _open_questions(db, snapshot), db.meta.polls
        seen = [
            reply._replace(rulings=_rulings(reply, snapshot, sight, questions, polls))
            for reply in seen
        ]
        instead = _no_turn_next(db, settings, snapshot)
        caveats = [_MAY_CHANGE] if any(_UNHEARD in reply.rulings for reply in seen) else []
        if self._reader and snapshot.count and snapshot.rows:
            caveats.append(_MUTES_ARE_PRIVATE)
        return {
            "notice": sight.notice,
            "forecast": (instead or turn_in_words.forecast(snapshot))._asdict(),
            "caveats": caveats,
            "tally": turn_in_words.votes_by_cell(snapshot),
            "total": len(seen),
            "replies": [reply.shown() for reply in seen[-most_replies:]],
        }


class _Reader:
    def __init__(self, appview: PublicView) -> None:
        self._appview = appview
        self._boards, self._answers = Threads(appview), Threads(appview)

    def look(self, db: Database) -> Sight:
        posts = inbox.open_posts(db)
        if not posts:
            return Sight()
        try:
            threads = self._boards.of([post.uri for post in posts])
            shown = bool(threads) and threads[0].post.uri == posts[0].uri
            if not shown and time.time() - posts[0].created_at > _INDEXING_SECONDS:
                return Sight(notice=f"{_AS_SAVED}: Bluesky does not show this page the post.")
            threads = threads + self._answers.of(_answers_outside(db, threads))
            return self._as_the_bot_would_read(db, threads)
        except NetworkError:
            return Sight(notice=f"{_AS_SAVED}: this page could not read any newer.")

    def _as_the_bot_would_read(self, db: Database, threads: list[Thread]) -> Sight:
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
        return Sight(NetworkRead(shown, read.hidden, missing), blocked)


def _open_questions(db: Database, snapshot: TurnSoFar) -> dict[str, QuestionRow]:
    """By player, for the writers of this turn's replies."""
    state = snapshot.saved.state
    return {
        player: question
        for player, question in db.open_questions({row.author for row in snapshot.rows}).items()
        if question.kind == Asked.ERASING
        or (question.board, question.turn) == (state.number, state.turn)
    }


def _rulings(
    reply: Seen, snapshot: TurnSoFar, sight: Sight, questions: Mapping[str, QuestionRow], polls: int
) -> Sequence[Ruling]:
    """The reply's rulings, with what this page knows besides, or can't know yet."""
    row, question = reply.row, questions.get(reply.row.author)
    absence = snapshot.absences.get(row.uri)
    if row.author in sight.blocked:
        return [_BLOCKED]
    if absence is Absence.DELETED and row.uri not in sight.read.missing:
        return [_GONE]  # as the bot last saw it, and the two look alike to the bot
    if absence or snapshot.count is None:
        return reply.rulings
    # Only the bot decides what a reply says to a question, as it files the reply.
    if row.poll > polls and (question or reply.reading.agrees is not None):
        return [*reply.rulings, _UNHEARD] if reply.reading.tries_to_play else [_UNHEARD]
    if question and question.about == row.uri and row.asked:
        return [*reply.rulings, _ASKED]
    return reply.rulings


def _answers_outside(db: Database, threads: list[Thread]) -> list[str]:
    """The bot's answers in older threads, under which a move still counts.

    The bot hears of such a move from its notifications, which an anonymous reader lacks.
    """
    anchors = {post.key for post in inbox.open_posts(db)}
    shown = {post.uri for thread in threads for post in thread.replies}
    recent = db.posts_after(min(anchors))
    return [post.uri for post in recent if post.board_post in anchors and post.uri not in shown]


def _no_turn_next(db: Database, settings: Settings, snapshot: TurnSoFar) -> Forecast | None:
    """What the bot does next, if that is not to count these replies."""
    if db.meta.new_board:
        return Forecast([], "A new board is next", "No more turns are played on this one.")
    if db.intent():
        why = "It is decided already, and waits for Bluesky to confirm it."
        return Forecast([], "The next board post is on its way", why)
    closing_at = max(snapshot.now, snapshot.saved.deadline)
    if snapshot.count and (wait := waiting.reason(db, settings, snapshot, closing_at)):
        why = turn_in_words.why_wait(wait, snapshot.saved.state)
        return Forecast([], "The bot would wait for a move", why)
    return None
