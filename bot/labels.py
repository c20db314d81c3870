"""Give the account its `bot` label, and look for moderators' labels. No turn depends on either."""

from bot import visibility
from bot.bot import Bot, log
from engines.network.network import LiveNetwork, NetworkError

_LABEL_EVERY_SECONDS = 900
_LONGEST_GAP_SECONDS = 300


def label_as_bot(bot: Bot) -> None:
    """Give the account the `bot` label, once: an operator who takes it off is not overruled."""
    if bot.db.meta.label_owed and bot.is_due("bot label", _LABEL_EVERY_SECONDS):
        bot.check_not_paused()
        try:
            bot.network.label_as_bot()
        except NetworkError as error:
            log.warning("the bot label is not on yet: %s", error)
        else:
            bot.db.meta.label_owed = False


def look_at_account(bot: Bot) -> None:
    """If it is time, note what a stranger sees of the account and its latest posts."""
    if bot.is_due("look", seconds_between_looks(bot)) and isinstance(bot.network, LiveNetwork):
        for duty, fault in visibility.look(bot.network, visibility.own_posts(bot.db, bot.now())):
            bot.note(duty, fault)


def seconds_between_looks(bot: Bot) -> float:
    return min(bot.settings.poll_seconds, _LONGEST_GAP_SECONDS)
