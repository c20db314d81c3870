"""A tick's chores: wiping, backups, dropping old replies, and counting followers."""

from bot import forgetting
from bot.bot import Bot, Duty, log
from bot.replies import inbox
from bot.schedule import DAY, WEEK
from db import Error, is_damage
from engines.network.network import NetworkError
from engines.store.backups import keep_copy

# Longer than `inbox` looks back, so that a forgotten reply is never taken for a new one.
_REPLIES_KEPT_SECONDS = 2 * WEEK
_RETRY_SECONDS = 600


def daily(bot: Bot) -> None:
    """Do the chores on the file that are due. One that fails is tried again, and delays no turn."""
    db, now = bot.db, bot.now()
    try:
        if db.meta.wipe_owed and bot.is_due("wipe", _RETRY_SECONDS):
            forgetting.wipe(db)
        if not 0 <= now - db.meta.backed_up_at < DAY and bot.is_due("backup", _RETRY_SECONDS):
            _tidy_and_back_up(bot)
    except (Error, OSError) as error:
        if is_damage(error):
            raise
        log.error("the database could not be tidied or backed up: %s", error)
        if not 0 <= now - db.meta.backed_up_at < DAY:
            bot.note(Duty.BACKUPS, str(error))


def _tidy_and_back_up(bot: Bot) -> None:
    db, now = bot.db, bot.now()
    still_open = [post.created_at for post in inbox.open_posts(db)]
    db.forget_replies(min([now - _REPLIES_KEPT_SECONDS, *still_open]))
    forgetting.drop_what_was_kept(db, now)
    db.verify()  # or fourteen copies of the damage would push out the good backups
    db.back_up(now)
    db.meta.backed_up_at = now


def keep_voice(bot: Bot) -> None:
    """Copy each version of the operator's voice.toml into backups/."""
    file = bot.settings.voice_file
    try:
        if file.is_file() and file.stat().st_size:
            keep_copy(file, bot.settings.minesweeper_home)
    except OSError as error:
        if bot.is_due("voice not copied", DAY):
            log.warning("%s could not be copied to backups/: %s", file, error)


def count_followers(bot: Bot) -> None:
    minutes = bot.settings.follower_snapshot_minutes
    if minutes and bot.is_due("followers", minutes * 60):
        try:
            for profile in bot.network.profiles([bot.account()]):
                bot.db.meta.handle = profile.handle
                bot.db.add_follower_count(
                    bot.now(), profile.followers, profile.follows, profile.posts
                )
        except NetworkError as error:
            log.warning("followers were not counted: %s", error)
