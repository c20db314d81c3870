"""Close a turn's voting: read everything once more, and hand over the turn as it stands."""

from typing import NoReturn

from bot import labels
from bot.bot import Bot, Saved, load_board, log
from bot.replies import inbox, open_question
from bot.replies.turn_so_far import Absence, TurnSoFar, look, read_turn_so_far
from db import Database
from engines.network.network import NetworkError
from engines.store.meta import ShortReadWait

# `replyCount` includes replies that will never be shown, so each wait has a limit.
_SHORT_READ_SECONDS = 30
_EMPTY_READ_SECONDS = 300
_SHORTEST_PAUSE_SECONDS = 1
_UNSHOWN_POST_SECONDS = 3 * 3600


class ShortRead(Exception):
    """More replies are promised than shown. Read again at `retry_at`."""

    def __init__(self, retry_at: float) -> None:
        self.retry_at = retry_at


def read_final_turn(bot: Bot, saved: Saved) -> TurnSoFar:
    """The turn as it stands after a whole read. It raises `ShortRead` to wait for a better one."""
    db = bot.db
    threads = inbox.read_threads(bot)
    if threads is None:
        _wait_for_appview(bot)
    unused = db.absences()
    network_read = look(threads, unused, bot.network.posts)
    inbox.file_edits(bot, network_read, threads)
    inbox.note_absences(db, unused, network_read)

    live = threads[0]
    visible = sum(post.parent == live.post.uri for post in network_read.posts.values())
    if visible < live.post.reply_count and not live.truncated:
        patience = _SHORT_READ_SECONDS if visible else _EMPTY_READ_SECONDS
        _read_again_within(bot, live.post.uri, patience)
        log.warning("%d replies are promised, %d seen: playing on", live.post.reply_count, visible)
    elif db.meta.notifications_failing_since is not None:
        _read_again_within(bot, live.post.uri, _SHORT_READ_SECONDS)

    open_question.hear_older_replies(bot, saved)
    # A reply that has just been read may have had its writer erased from the board.
    snapshot = read_turn_so_far(db, load_board(db) or saved, bot.now())
    if Absence.OVER_LIMIT in snapshot.absences.values() or any(t.truncated for t in threads):
        log.warning("too many replies: playing on with %d of them", len(snapshot.replies))
    return snapshot


def used_up(db: Database, snapshot: TurnSoFar) -> list[str]:
    """The replies that the turn uses up. One that seems deleted may only be lagging, and stays."""
    still_open = {post.key for post in inbox.open_posts(db)}
    return [
        row.uri
        for row in snapshot.rows
        if row.absence != Absence.DELETED or row.board_post not in still_open
    ]


def _wait_for_appview(bot: Bot) -> NoReturn:
    """The PDS has the live post and the AppView has not, so nobody's vote can be read."""
    labels.look_at_account(bot)  # the whole account may be hidden, and this tick goes no further
    live, *earlier = bot.db.board_posts(2)
    waited = _read_again_within(bot, live.key, _SHORT_READ_SECONDS)
    posted_twice = any((p.board, p.turn) == (live.board, live.turn) for p in earlier)
    if waited > _UNSHOWN_POST_SECONDS and not posted_twice:  # it may have been dropped on the way
        raise inbox.PostMissing
    raise NetworkError("the AppView does not show the live board post yet")


def _read_again_within(bot: Bot, lacking: str, patience: float) -> float:
    """Raise `ShortRead` until `patience` runs out; then return how long the wait has been."""
    now, meta = bot.now(), bot.db.meta
    awaited, began, next_read = meta.short_read
    if awaited != lacking or began > now:
        began = now
    elif next_read and meta.failures:  # time without any read is no part of the wait
        began += max(0, now - next_read)
    give_up_at = began + patience
    pause = max(_SHORTEST_PAUSE_SECONDS, now - began)  # so each wait doubles
    next_read = min(now + pause, give_up_at) if now < give_up_at else 0
    meta.short_read = ShortReadWait(lacking, began, next_read)
    if next_read:
        raise ShortRead(next_read)
    return now - began
