"""Wait longer after each failed tick. The wait is saved, so a restart does not cut it short.

A rate limit's longer wait is in the session file, and the client refuses calls until it is over.
"""

from __future__ import annotations

from contextlib import suppress

import db
from service.bot import Bot, log
from wire.backoff import Backoff

# Every retry of a board post uploads its picture, and an account gets 1,000 uploads a day.
_RETRIES = Backoff(first_seconds=5, longest_seconds=300)


def is_waiting(bot: Bot) -> bool:
    now = bot.now()
    return any(_RETRIES.is_waiting(until, now) for until in (bot.resume_at, bot.db.meta.retry_at))


def wait(bot: Bot, until: float) -> None:
    bot.resume_at = until
    with suppress(db.Error):  # on a full disk, only this process remembers it
        bot.db.meta.retry_at = until


def failed(bot: Bot, trouble: str, *, trace: bool = False) -> None:
    log.error("%s", trouble, exc_info=trace)
    bot.trouble = trouble
    bot.done_at.pop("poll", None)  # recovery is proved by a read, and not by having nothing to do
    failures = 1
    with suppress(db.Error):
        failures += bot.db.meta.failures
        bot.db.meta.failures = failures
    wait(bot, bot.now() + _RETRIES.after(failures))


def recovered(bot: Bot) -> None:
    bot.trouble = ""
    bot.db.meta.failures = 0
