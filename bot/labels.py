"""The bot's account as others see it: its labels, and whether it shows. No turn depends on it."""

from collections.abc import Iterable

from bot.bot import LABEL_OWED, Bot, Duty, log
from engines.network.network import NetworkError

_LOOK_EVERY_SECONDS = 300
_LABEL_EVERY_SECONDS = 900
_LAG_SECONDS = 60  # for which the AppView may lack a new post


def label_as_bot(bot: Bot) -> None:
    """Give the account the `bot` label, once: an operator who takes it off is not overruled."""
    if bot.db.get(LABEL_OWED) and bot.is_due("bot label", _LABEL_EVERY_SECONDS):
        bot.check_not_paused()
        try:
            bot.network.label_as_bot()
        except NetworkError as error:
            log.warning("the bot label is not on yet: %s", error)
        else:
            bot.db.set(LABEL_OWED, False)


def look_at_account(bot: Bot) -> None:
    """Note whether the AppView shows the account and its board, and any moderator's label."""
    if bot.settings.post_mode == "dry" or not bot.is_due("account", _LOOK_EVERY_SECONDS):
        return
    posts = bot.db.board_posts(2)
    settled = [post.uri for post in posts if abs(bot.now() - post.created_at) >= _LAG_SECONDS]
    try:
        profiles = bot.network.profiles([bot.account()])
        if not profiles:
            bot.note(Duty.PUBLIC, "Bluesky does not show the account")
        elif settled and not bot.network.posts(settled[:1]):
            bot.note(Duty.PUBLIC, "Bluesky shows the account, but not its board post")
        else:
            bot.note(Duty.PUBLIC)
    except NetworkError as error:
        bot.note(Duty.PUBLIC, str(error))
        return
    for profile in profiles:
        bot.note(Duty.LABELS, labelled(profile.labels) if profile.labels else "")


def labelled(labels: Iterable[str]) -> str:
    """Tell the operator what these labels do, and how to have them taken off."""
    return (
        f"Moderators have labelled the account ({', '.join(labels)}), which can hide its posts."
        " Appeal from its profile in the Bluesky app, and consider a lower REPLY_BUDGET"
    )
