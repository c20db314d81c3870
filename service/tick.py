"""One step of the bot. It does whatever the database says is due, so any step may be the last.

A reply's way through: `inbox` files it, `closing` hands it to `play.turn`, `drafts` words the
outcome, `publishing` posts and then saves it, and `outbox` sends the answer.
"""

from __future__ import annotations

from contextlib import suppress

import db
from service import closing, drafts, inbox, leaderboard, outbox, publishing, requests, upkeep
from service.bot import Bot, load_board, log
from service.closing import ShortRead
from service.inbox import PostDeleted
from service.process import Heartbeat
from service.publishing import Halted
from wire.network import LoginRefused, MustWait, NetworkError

# Every retry of a board post uploads its picture, and an account gets 1,000 uploads a day.
_FIRST_RETRY, _LONGEST_RETRY = 5, 300


def tick(bot: Bot) -> None:
    """Passing faults are logged and waited out. It raises only what the operator must fix."""
    try:
        if _may_run(bot):
            _run(bot)
    except LoginRefused:
        raise
    except ShortRead as short:
        _wait(bot, short.retry_at)
    except Halted as halted:
        bot.trouble = str(halted)
    except (NetworkError, db.Error, OSError) as error:
        if db.is_damage(error):
            bot.db.refuse_as_damaged(str(error))
        back_off(bot, str(error), error.retry_at if isinstance(error, MustWait) else 0)


def supervised_tick(bot: Bot, beat: Heartbeat) -> Heartbeat:
    """The daemon's tick: a fault in the code is logged and retried, and shows in the heartbeat."""
    crashed = False
    try:
        tick(bot)
    except (LoginRefused, db.DatabaseError):
        raise
    except Exception as error:
        crashed = True
        back_off(bot, f"unexpected {type(error).__name__}: {error}", trace=True)
    now = bot.now()
    crashed |= beat.crashed and bool(bot.trouble)
    beat = beat._replace(at=now, trouble=bot.trouble, crashed=crashed)
    # Often at first, while a deploy is watching.
    if bot.is_due("heartbeat", 0 if now - beat.started < 120 else 15):
        beat.write(bot.settings.minesweeper_home)
    return beat


def post_board_now(bot: Bot) -> None:
    """Confirm one board post without waiting for the deadline, or raise the reason why not."""
    if bot.db.get("paused"):
        raise Halted("the bot is paused; use resume first")
    bot.account()
    leaderboard.queue_if_due(bot)
    while True:
        try:
            return _post_board(bot)
        except ShortRead as short:
            bot.sleep(max(0, short.retry_at - bot.now()))


def back_off(bot: Bot, trouble: str, not_before: float = 0, *, trace: bool = False) -> None:
    bot.trouble = trouble
    bot.done_at.pop("poll", None)  # recovery is proved by a read, and not by having nothing to do
    failures = 1
    with suppress(db.Error):
        failures += bot.db.get("failures", 0)
        bot.db.set("failures", failures)
    delay = min(_FIRST_RETRY * 2 ** min(failures - 1, 10), _LONGEST_RETRY)
    log.error("%s", trouble, exc_info=trace)
    # The session file holds a longer wait, and refuses calls until it is over.
    _wait(bot, min(max(bot.now() + delay, not_before), bot.now() + _LONGEST_RETRY))


def _wait(bot: Bot, until: float) -> None:
    bot.resume_at = until
    with suppress(db.Error):  # on a full disk, only this process remembers it
        bot.db.set("retry_at", until)


def _may_run(bot: Bot) -> bool:
    if 0 < max(bot.resume_at, bot.db.get("retry_at", 0)) - bot.now() <= _LONGEST_RETRY:
        return False
    if (halted := bot.db.get("halted")) and not bot.db.get("new_board"):
        raise Halted(halted)
    return not bot.db.get("paused")


def _run(bot: Bot) -> None:
    bot.account()
    if _board_post_is_due(bot):
        _post_board(bot)
    elif not bot.known_alone:  # before this process sends anything from a database that may be old
        publishing.check_alone(bot)
    elif bot.is_due("poll", bot.settings.poll_seconds):
        _poll(bot)
    bot.known_alone = True
    leaderboard.queue_if_due(bot)
    outbox.send(bot)
    upkeep.count_followers(bot)
    upkeep.daily(bot)
    bot.trouble = ""
    bot.db.set("failures", 0)


def _board_post_is_due(bot: Bot) -> bool:
    board, now = bot.db.latest_board(), bot.now()
    if board is None or bot.db.get("new_board") or bot.db.intent():
        return True
    if board["status"] == "playing" and not bot.db.board_posts(1):  # after `reset --posts`
        return True
    if board["deadline"] > now + bot.db.get("wait") + 60:  # the clock has been set back
        bot.db.set_deadline(board["number"], now + bot.db.get("wait"))
    return bool(now >= board["deadline"])


def _poll(bot: Bot) -> None:
    try:
        inbox.poll(bot)
    except PostDeleted:
        if (saved := load_board(bot.db)) and saved.state.playing:
            publishing.check_alone(bot)
            publishing.publish(bot, drafts.repost(bot, saved))
    requests.turn_away_late_moves(bot)


def _post_board(bot: Bot) -> None:
    starting_over = bot.db.get("new_board")
    if halted := bot.db.get("halted"):
        if not starting_over:
            raise Halted(halted)
        _clear_halt(bot)
    if publishing.finish_intent(bot):
        return
    saved = load_board(bot.db)
    if saved is None or starting_over or not saved.state.playing:
        draft = drafts.opening(bot, saved)
    else:
        publishing.check_alone(bot)
        try:
            draft = drafts.next_turn(bot, saved, closing.close_voting(bot, saved.state.number))
        except PostDeleted:
            draft = drafts.repost(bot, saved)
    publishing.publish(bot, draft)


def _clear_halt(bot: Bot) -> None:
    """What this database still owes was overtaken by the posts that it never saw."""
    inbox.file_replies(bot, [])
    with bot.db.transaction():
        bot.db.drop_intent()
        for letter in bot.db.outbox():
            bot.db.dequeue(letter["key"])
        bot.db.set("halted", None)
