"""Mention, under each opening post, the players who have asked to hear of new boards."""

from bot.bot import Bot
from bot.posts import board
from bot.posts.players import Player
from bot.publishing import outbox
from db import Database
from engines.network.network import Json

BOARDS_AWAY = 7  # with no move, after which reminders end


def prepare(bot: Bot, number: int, opening_post: str) -> list[Json]:
    """The replies to queue once the opening post is confirmed. A move under one counts."""
    rows = bot.db.to_remind(active_from=number - BOARDS_AWAY)
    players = [Player(row.did, row.handle) for row in rows if not row.left_out]
    texts = board.reminders(players, bot.reply_tags, bot.voice)
    return [
        outbox.prepare(bot, "reminder", text, follows=opening_post, anchor=opening_post)
        for text in texts
    ]


def end_for_those_away(db: Database, number: int) -> None:
    db.end_reminders(active_from=number - BOARDS_AWAY)
