"""Wait longer after each failed tick. The wait is saved, so a restart does not cut it short.

A rate limit's longer wait is in the session file, and the client refuses calls until it is over.
"""

from __future__ import annotations

from contextlib import suppress

import db
from service.bot import Bot, log

# Every retry of a board post uploads its picture, and an account gets 1,000 uploads a day.
_FIRST_RETRY, _LONGEST_RETRY = 5, 300


def is_waiting(bot: Bot) -> bool:
    """A wait longer than any that is set here means that the clock has gone back."""
    return bool(0 < max(bot.resume_at, bot.db.get("retry_at", 0)) - bot.now() <= _LONGEST_RETRY)


def wait(bot: Bot, until: float) -> None:
    bot.resume_at = until
    with suppress(db.Error):  # on a full disk, only this process remembers it
        bot.db.set("retry_at", until)


def failed(bot: Bot, trouble: str, *, trace: bool = False) -> None:
    log.error("%s", trouble, exc_info=trace)
    bot.trouble = trouble
    bot.done_at.pop("poll", None)  # recovery is proved by a read, and not by having nothing to do
    failures = 1
    with suppress(db.Error):
        failures += bot.db.get("failures", 0)
        bot.db.set("failures", failures)
    wait(bot, bot.now() + min(_FIRST_RETRY * 2 ** min(failures - 1, 10), _LONGEST_RETRY))


def recovered(bot: Bot) -> None:
    bot.trouble = ""
    bot.db.set("failures", 0)
