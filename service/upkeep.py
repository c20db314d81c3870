"""Chores that no turn waits for: the daily backup, forgetting old replies, follower counts."""

from __future__ import annotations

from service import inbox
from service.bot import Bot, log
from service.process import trim_job_logs
from service.schedule import DAY, WEEK
from wire.network import NetworkError


def daily(bot: Bot) -> None:
    db, now = bot.db, bot.now()
    if 0 <= now - db.get("backed_up_at", 0) < DAY:
        return
    # Longer than `inbox` looks back, so that a forgotten reply is never taken for a new one.
    db.forget_replies(min([now - 2 * WEEK, *(post["created_at"] for post in inbox.open_posts(db))]))
    db.verify()  # or fourteen copies of the damage would push out the good backups
    db.back_up(now)
    db.set("backed_up_at", now)
    trim_job_logs(bot.settings.minesweeper_home)


def count_followers(bot: Bot) -> None:
    minutes = bot.settings.follower_snapshot_minutes
    if minutes and bot.is_due("followers", minutes * 60):
        try:
            for profile in bot.network.profiles([bot.account()]):
                bot.db.add_follower_count(
                    bot.now(), profile.followers, profile.follows, profile.posts
                )
        except NetworkError as error:
            log.warning("followers were not counted: %s", error)
