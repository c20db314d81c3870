"""Queue immediate answers within their limits, which also end any loop with another bot.

Players are counted by the hash of their DID, so that being forgotten renews no limit.
"""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import NamedTuple

from bot.bot import Bot, Saved
from bot.forgetting import hash_of
from bot.posts import answers, immediate
from bot.posts.richtext import Part, compose
from bot.publishing import outbox
from bot.publishing.write_budget import Purpose
from db import Database
from engines.store.rows import ReplyRow

ASKS = "minesweeperAsks"  # in an answer's record, for a restored database. Apps ignore it

_MOST_A_TURN = 3  # answers to one player
_MOST_CHANGES_A_TURN = 6  # confirmations to one player, which are outside that limit
_MOST_IN_A_ROW = 6  # answers in one unbroken exchange, across turns
_COMMANDS_SHARE = 1 / 3  # of the turn's budget, so that they never starve the read-backs


class Answer(NamedTuple):
    parts: Sequence[Part]
    purpose: Purpose = Purpose.CORRECTION
    opts_out: bool = False  # it confirms that, which is done even in a long exchange


def queue(bot: Bot, saved: Saved | None, reply: ReplyRow, answer: Answer) -> None:
    """Answer a filed reply, if the limits allow."""
    db, player, parts = bot.db, reply.author, answer.parts
    board = saved.state.number if saved else 0
    asked = immediate.asked_in(parts)
    if asked and answer.purpose is Purpose.CORRECTION and immediate.awaits_a_word(parts):
        answer = answer._replace(purpose=Purpose.READ_BACK)
    if reply.cid in bot.answered:  # before this database was restored
        _note_as_told(bot, player, board, (part.key for part in parts))
    elif take_from_limits(bot, reply, answer):
        text, live = compose(parts, bot.reply_tags), db.live_post()
        kind = "goodbye" if bot.player(player).opted_out else "answer"
        prepared = outbox.answer(bot, reply.uri, text, live and live.key, kind, answer.purpose)
        if asked:
            prepared["record"][ASKS] = asked
        db.note_answer(reply.uri, outbox.post_later(bot, prepared), asked)
        _note_as_told(bot, player, board, text.kept)
        db.add_named_mines(text.names_mines)
    elif reply.exchanges:  # count it as told, or the turn's answer would restart a loop with a bot
        _note_as_told(bot, player, board, (part.key for part in parts))


def take_from_limits(bot: Bot, reply: ReplyRow, answer: Answer) -> bool:
    """Count one more answer to the reply's writer. False if the limits allow none."""
    if answer.purpose is Purpose.CHOICE:
        return _may_confirm(bot, reply, answer.opts_out)
    return _may_answer(bot, reply, answer.purpose)


def count_unlogged(db: Database, key: str, player: str) -> None:
    """Count, once, an answer that a restored database lacks. It may have been of either kind."""
    if key > db.meta.unlogged_counted:
        with db.transaction():
            db.meta.unlogged_counted = key
            db.meta.commands_answered = [*db.meta.commands_answered, hash_of(player)]
            db.meta.changes_confirmed = [*db.meta.changes_confirmed, hash_of(player)]


def renew(db: Database) -> None:
    """Start the limits afresh, as each turn does."""
    db.meta.commands_answered = db.meta.changes_confirmed = []
    db.meta.commands_share = 0
    db.meta.unlogged_questions = {}


def is_used_up(bot: Bot, player: str) -> bool:
    """Whether the player has had all the immediate answers that one turn allows them."""
    return bot.db.meta.commands_answered.count(hash_of(player)) >= _MOST_A_TURN


def _may_answer(bot: Bot, reply: ReplyRow, purpose: Purpose) -> bool:
    meta, budget = bot.db.meta, bot.settings.reply_budget
    answered, player = meta.commands_answered, reply.author
    is_command = purpose is Purpose.COMMAND
    # A "no" is said back even on a spent budget.
    goes_on_with_the_bot = (reply.exchanges or reply.says == "no") and not is_command
    if len(answered) >= budget and not goes_on_with_the_bot:
        return False
    if is_used_up(bot, player) or reply.exchanges >= _MOST_IN_A_ROW or bot.player(player).opted_out:
        return False
    if is_command:
        if meta.commands_share >= ceil(budget * _COMMANDS_SHARE):
            return False
        meta.commands_share += 1
    meta.commands_answered = [*answered, hash_of(player)]
    return True


def _may_confirm(bot: Bot, reply: ReplyRow, opts_out: bool) -> bool:
    """An opt-out is confirmed even in a long exchange, since it cannot be made twice in a row."""
    confirmed, player = bot.db.meta.changes_confirmed, hash_of(reply.author)
    in_a_loop = reply.exchanges >= _MOST_IN_A_ROW and not opts_out
    if in_a_loop or confirmed.count(player) >= _MOST_CHANGES_A_TURN:
        return False
    bot.db.meta.changes_confirmed = [*confirmed, player]
    return True


def _note_as_told(bot: Bot, player: str, board: int, notices: Iterable[str]) -> None:
    for notice in filter(None, notices):
        bot.db.add_notice(player, answers.filed_under(notice, board), notice)
