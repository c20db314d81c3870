"""One step of the bot. It does whatever the database says is due, so any step may be the last."""

from contextlib import suppress

import db
from bot import labels, upkeep
from bot.bot import Bot, Halted, Paused, log
from bot.locks import sole_step
from bot.publishing import outbox, recovery, turns, weekly_standings
from bot.replies import inbox
from bot.replies.closing import ShortRead
from engines.network.backoff import Backoff
from engines.network.network import LoginRefused, NetworkError
from engines.store.connection import is_bad_statement, is_busy

OVERDUE_SECONDS = 600  # longer than a turn may wait for a short read

_CLOCK_SLACK_SECONDS = 60
DISK_REMEDY = "Free some disk space, and check that the bot's folder can be written"
# Every retry of a board post uploads its picture, and an account gets 1,000 uploads a day.
_RETRIES = Backoff(first_seconds=5, longest_seconds=300)


def tick(bot: Bot) -> Exception | None:
    """Do what is due. A passing fault is logged, waited out and returned.

    It raises only what the operator must fix.
    """
    upkeep.keep_voice(bot)
    try:
        bot.check_not_paused()
        if not is_backing_off(bot):
            with sole_step(bot.db.path):
                bot.with_texts_that_fit(_do_what_is_due)
            bot.trouble, bot.db.meta.failures = "", 0
    except LoginRefused:
        raise
    except ShortRead as short:
        wait_until(bot, short.retry_at)
    except Paused:
        bot.trouble = ""
        bot.done_at.pop("poll", None)  # so that a read proves all well after `resume`
    except Halted as halted:
        bot.trouble = str(halted)
        return halted
    except NetworkError as error:
        back_off(bot, str(error))
        return error
    except (db.Error, OSError) as error:
        if is_bad_statement(error):
            raise
        if db.is_damage(error):
            bot.db.refuse_as_damaged(str(error))
        remedy = "Close any other program that has it open" if is_busy(error) else DISK_REMEDY
        back_off(bot, f"{error}. {remedy}")
        return error
    return None


def _do_what_is_due(bot: Bot) -> None:
    bot.account()
    labels.label_as_bot(bot)
    if _board_post_is_due(bot):
        turns.post_board(bot, may_wait=True)
    else:
        if not bot.known_alone:  # before sending anything from a database that may be old
            recovery.check_alone(bot)
        if bot.is_due("poll", bot.settings.poll_seconds):
            _poll(bot)
    weekly_standings.queue_if_due(bot)
    outbox.send(bot)
    upkeep.count_followers(bot)
    upkeep.daily(bot)


def _poll(bot: Bot) -> None:
    try:
        inbox.poll(bot)
    except inbox.PostMissing:
        turns.post_again(bot)


def _board_post_is_due(bot: Bot) -> bool:
    board, now = bot.db.latest_board(), bot.now()
    if board is None or bot.db.meta.new_board or bot.db.intent():
        return True
    if board.status == "playing" and not bot.db.live_post():  # after `reset --posts`
        return True
    full_time_ends = now + bot.db.meta.wait
    if board.deadline > full_time_ends + _CLOCK_SLACK_SECONDS:  # the clock has been set back
        bot.db.set_deadline(board.number, full_time_ends)
    return bool(now >= board.deadline)


def is_backing_off(bot: Bot) -> bool:
    now = bot.now()
    return any(_RETRIES.is_waiting(until, now) for until in (bot.resume_at, bot.db.meta.retry_at))


def wait_until(bot: Bot, until: float) -> None:
    bot.resume_at = until
    with suppress(db.Error):  # on a full disk, only this process remembers it
        bot.db.meta.retry_at = until


def back_off(bot: Bot, trouble: str, *, trace: bool = False) -> None:
    """Wait longer after each failed tick. The wait is saved, so a restart does not cut it short."""
    log.error("%s", trouble, exc_info=trace)
    bot.trouble = trouble
    bot.done_at.pop("poll", None)  # recovery is proved by a read, and not by having nothing to do
    failures = 1
    with suppress(db.Error):
        failures += bot.db.meta.failures
        bot.db.meta.failures = failures
    wait_until(bot, bot.now() + _RETRIES.after(failures))
