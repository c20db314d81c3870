"""The pictures of explanations: a daily ration, so that they never use up the account's uploads.

A queued post carries its diagram as JSON, and is drawn only when it is sent.
"""

import renderer
from bot.bot import Bot
from bot.schedule import DAY
from engines.network.network import Json

FIELD = "minesweeperDiagram"  # of a queued record
_MOST_A_DAY = 200


def left_today(bot: Bot) -> int:
    return _MOST_A_DAY - _queued_today(bot)


def count_one(bot: Bot) -> None:
    bot.db.meta.diagrams = (int(bot.now() // DAY), _queued_today(bot) + 1)


def drawn(bot: Bot, saved: Json) -> renderer.Picture:
    return renderer.diagram_picture(renderer.Diagram.load(saved), bot.voice)


def _queued_today(bot: Bot) -> int:
    day, queued = bot.db.meta.diagrams
    return queued if day == bot.now() // DAY else 0
