"""One step of the bot. It does whatever the database says is due, so any step may be the last."""

from __future__ import annotations

import db
from service import backoff, inbox, leaderboard, outbox, publishing, turns, upkeep
from service.bot import Bot
from service.closing import ShortRead
from service.process import Heartbeat
from service.publishing import Halted
from wire.network import LoginRefused, NetworkError


def tick(bot: Bot) -> None:
    """Passing faults are logged and waited out. It raises only what the operator must fix."""
    try:
        if not backoff.is_waiting(bot) and not bot.db.get("paused"):
            _do_what_is_due(bot)
            backoff.recovered(bot)
    except LoginRefused:
        raise
    except ShortRead as short:
        backoff.wait(bot, short.retry_at)
    except Halted as halted:
        bot.trouble = str(halted)
    except (NetworkError, db.Error, OSError) as error:
        if db.is_damage(error):
            bot.db.refuse_as_damaged(str(error))
        backoff.failed(bot, str(error))


def supervised_tick(bot: Bot, beat: Heartbeat) -> Heartbeat:
    """The daemon's tick: a fault in the code is logged and retried, and shows in the heartbeat."""
    crashed = False
    try:
        tick(bot)
    except (LoginRefused, db.DatabaseError):
        raise
    except Exception as error:
        crashed = True
        backoff.failed(bot, f"unexpected {type(error).__name__}: {error}", trace=True)
    now = bot.now()
    crashed |= beat.crashed and bool(bot.trouble)
    beat = beat._replace(at=now, trouble=bot.trouble, crashed=crashed)
    # Often at first, while a deploy is watching.
    if bot.is_due("heartbeat", 0 if now - beat.started < 120 else 15):
        beat.write(bot.settings.minesweeper_home)
    return beat


def _do_what_is_due(bot: Bot) -> None:
    bot.account()
    if _board_post_is_due(bot):
        turns.post_board(bot)
    elif not bot.known_alone:  # before this process sends anything from a database that may be old
        publishing.check_alone(bot)
    elif bot.is_due("poll", bot.settings.poll_seconds):
        try:
            inbox.poll(bot)
        except inbox.PostMissing:
            turns.post_again(bot)
    leaderboard.queue_if_due(bot)
    outbox.send(bot)
    upkeep.count_followers(bot)
    upkeep.daily(bot)


def _board_post_is_due(bot: Bot) -> bool:
    board, now = bot.db.latest_board(), bot.now()
    if board is None or bot.db.get("new_board") or bot.db.intent():
        return True
    if board["status"] == "playing" and not bot.db.board_posts(1):  # after `reset --posts`
        return True
    if board["deadline"] > now + bot.db.get("wait") + 60:  # the clock has been set back
        bot.db.set_deadline(board["number"], now + bot.db.get("wait"))
    return bool(now >= board["deadline"])
