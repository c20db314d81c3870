"""Queue a player's milestone, inside the transaction that pays the points."""

from __future__ import annotations

from posts import standings
from posts.richtext import compose
from posts.words import next_rung
from service import outbox
from service.bot import Bot


def celebrate(bot: Bot, did: str, points: int) -> None:
    """Announce the highest rung that these very points crossed. One added later stays quiet."""
    row = bot.db.player(did)
    total = row["move_points"] if row else 0
    crossed = [rung for rung in bot.settings.milestones if total - points < rung <= total]
    fresh = [rung for rung in crossed if bot.db.claim_milestone(did, rung)]
    if fresh and not (player := bot.player(did)).opted_out:
        parts = standings.milestone(player, fresh[-1], next_rung(total, bot.settings.milestones))
        text = compose(parts, bot.settings.hashtag_always, bot.hashtags())
        letter = outbox.letter(bot, "milestone", text, player=did)
        letter["record"] = standings.as_milestone(letter["record"], did, fresh[-1])
        outbox.post_later(bot, letter)
