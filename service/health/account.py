"""Check the bot's account: its password, its notification preferences, and how it is seen."""

from collections.abc import Iterator
from contextlib import suppress

import config
from bot import labels
from bot.bot import Bot, Duty
from db import Error
from engines.network.network import LiveNetwork, LoginRefused, NetworkError

_JOB = "check the account"


def take_up_password(bot: Bot) -> None:
    """If the password in `.env` has been edited, use the new one, and check it at the next tick."""
    try:
        edited = config.load_only("BLUESKY_SERVICE", "BLUESKY_HANDLE", "BLUESKY_APP_PASSWORD")
    except config.ConfigError:  # `status` names it
        return
    password, ours = edited.bluesky_app_password.get_secret_value(), bot.settings
    # Another account's password must not be sent to this one's host.
    is_ours = edited.bluesky_service == ours.bluesky_service
    is_ours &= edited.bluesky_handle == ours.bluesky_handle
    if password and is_ours and isinstance(bot.network, LiveNetwork):
        if bot.network.use_password(password):
            bot.done_at.pop(_JOB, None)


def check_if_due(bot: Bot) -> None:
    """Note how the account's duties stand, unless the tick has a trouble of its own to report."""
    if bot.trouble:
        return
    with suppress(Error, OSError):  # the tick meets it too, and reports it
        is_due = bot.is_due(_JOB, labels.seconds_between_looks(bot))
        if is_due and isinstance(bot.network, LiveNetwork):
            for duty, fault in check(bot.network):
                bot.note(duty, fault)
        if not bot.db.meta.paused:
            labels.look_at_account(bot)


def check(network: LiveNetwork) -> Iterator[tuple[Duty, str]]:
    """Judge the password and the preferences, if that can be done: what is wrong, or ""."""
    try:
        network.check_password()
        yield Duty.LOGIN, ""
    except LoginRefused as refusal:
        yield Duty.LOGIN, str(refusal)
    except NetworkError:  # an outage says nothing about the password
        pass
    with suppress(NetworkError):  # not every AppView keeps preferences
        kinds = " and ".join(network.limited_notifications())
        fault = f"the account's {kinds} notifications are off or limited, so a stop can go unseen"
        yield Duty.PREFERENCES, fault if kinds else ""
