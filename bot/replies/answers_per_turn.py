"""Queue immediate answers within their limits, which also end any loop with another bot."""

from collections.abc import Iterable, Sequence
from math import ceil

from bot.bot import Bot, Saved
from bot.posts import answers, commands, immediate
from bot.posts.richtext import Part, compose
from bot.publishing import outbox
from bot.publishing.write_budget import Purpose
from db import Database
from engines.network.network import Post
from votes import Command

# What an answer can ask its reader to confirm. They are stored.
ASKS_ABOUT_MOVE = "move"
ASKS_TO_FORGET = "forget"

_MOST_A_TURN = 3  # answers to one player
_MOST_CHANGES_A_TURN = 6  # confirmations to one player, which are outside that limit
_MOST_IN_A_ROW = 6  # answers in one unbroken exchange, across turns
_COMMANDS_SHARE = 1 / 3  # of the turn's budget, so that they never starve the read-backs


def answer(
    bot: Bot,
    saved: Saved | None,
    post: Post,
    parts: Sequence[Part],
    change: Command | None,
    purpose: Purpose = Purpose.CORRECTION,
) -> None:
    """Answer a filed post with `parts`, after confirming the `change` that it made, if any."""
    db, player = bot.db, post.author
    reply = db.reply(post.uri)
    exchanges = reply.exchanges if reply else 0
    board = saved.state.number if saved else 0
    if post.uri in bot.answered:  # before this database was restored
        _note_as_told(bot, player, board, (part.key for part in parts))
        return
    asked = ""
    if immediate.asks(parts):
        asked, purpose = ASKS_ABOUT_MOVE, Purpose.READ_BACK
    if change:
        allowed, purpose = _may_confirm(bot, player, change, exchanges), Purpose.CHOICE
        parts = [commands.confirmation(change, bot.voice), *(part.if_room() for part in parts)]
        asked = ASKS_TO_FORGET if change is Command.FORGET_ME else asked
    else:
        allowed = not bot.player(player).opted_out and _may_answer(bot, player, exchanges, purpose)
    if not allowed:
        if exchanges:  # count it as told, or the turn's answer would restart a loop with a bot
            _note_as_told(bot, player, board, (part.key for part in parts))
        return

    text = compose(parts, bot.reply_tags)
    live = db.live_post()
    kind = "goodbye" if change in (Command.STOP, Command.FORGET_ME) else "answer"
    prepared = outbox.answer(bot, post.uri, text, live.key if live else None, kind, purpose)
    db.note_answer(post.uri, outbox.post_later(bot, prepared), asked)
    _note_as_told(bot, player, board, text.kept)


def renew(db: Database) -> None:
    """Start the limits afresh, as each turn does."""
    db.meta.commands_answered = db.meta.changes_confirmed = []
    db.meta.commands_share = 0


def is_used_up(bot: Bot, player: str) -> bool:
    """Whether the player has had all the immediate answers that one turn allows them."""
    return bot.db.meta.commands_answered.count(player) >= _MOST_A_TURN


def _may_answer(bot: Bot, player: str, exchanges: int, purpose: Purpose) -> bool:
    """Take one from the turn's budget, if the limits allow."""
    meta, budget = bot.db.meta, bot.settings.reply_budget
    answered = meta.commands_answered
    if is_used_up(bot, player) or exchanges >= _MOST_IN_A_ROW:
        return False
    is_command = purpose is Purpose.COMMAND
    replies_to_bot = exchanges and not is_command  # a "no" is confirmed even on a spent budget
    if len(answered) >= budget and not replies_to_bot:
        return False
    if is_command:
        if meta.commands_share >= ceil(budget * _COMMANDS_SHARE):
            return False
        meta.commands_share += 1
    meta.commands_answered = [*answered, player]
    return True


def _may_confirm(bot: Bot, player: str, change: Command, exchanges: int) -> bool:
    """An opt-out is confirmed even in a long exchange, since it cannot be made twice in a row."""
    confirmed = bot.db.meta.changes_confirmed
    opts_out = change in (Command.STOP, Command.NO_TAGS, Command.QUIET)
    in_a_loop = exchanges >= _MOST_IN_A_ROW and not opts_out
    if in_a_loop or confirmed.count(player) >= _MOST_CHANGES_A_TURN:
        return False
    bot.db.meta.changes_confirmed = [*confirmed, player]
    return True


def _note_as_told(bot: Bot, player: str, board: int, notices: Iterable[str]) -> None:
    for notice in filter(None, notices):
        bot.db.add_notice(player, answers.filed_under(notice, board), notice)
