"""Publish a board post exactly once, and save the game only when the post is confirmed.

Invariant: an intent in the database may have been received, so it is finished and never planned
again. It is dropped only when its one attempt was certainly refused, or by `new-board`.
"""

import json

from bot.bot import Bot
from bot.publishing import outbox, save_turn
from bot.publishing.drafts import Draft
from engines.network import records, views
from engines.network.network import Json, NotDone, Ref


def publish(bot: Bot, draft: Draft) -> None:
    record = _ready_to_send(bot, draft)
    bot.db.write_intent(**draft._asdict())
    try:
        ref = outbox.create_or_adopt(bot, draft.key, record)
    except NotDone:
        bot.db.drop_intent()
        raise
    save_turn.save(bot, draft, ref)


def unconfirmed(bot: Bot) -> Draft | None:
    row = bot.db.intent()
    if row is None:
        return None
    return Draft(row.key, json.loads(row.record), row.picture, json.loads(row.changes))


def finish_intent(bot: Bot) -> bool:
    """Confirm the unconfirmed board post, if there is one."""
    draft = unconfirmed(bot)
    if draft is None:
        return False
    ref = bot.network.find(draft.key)
    if ref is None:
        # Dated afresh, or feeds would sort it among old posts. The key still makes it once only.
        record = {**_ready_to_send(bot, draft), "createdAt": records.timestamp(bot.now())}
        ref = outbox.create_or_adopt(bot, draft.key, record)
    letters = draft.changes["letters"]
    draft.changes["letters"] = [one for one in letters if not _adopt_if_sent(bot, one, ref)]
    save_turn.save(bot, draft, ref)
    return True


def _adopt_if_sent(bot: Bot, letter: Json, board_post: Ref) -> bool:
    """Whether a turn's answer went out before this database was restored. If so, log it."""
    parent = views.dig(letter, "record", "reply", "parent", "cid") or board_post.cid
    if uri := bot.unlogged_answers.get(parent):
        about = {name: letter.get(name) for name in ("kind", "player", "anchor")}
        bot.db.log_post(key=records.key_of(uri), uri=uri, cid="", created_at=bot.now(), **about)
    return parent in bot.answered


def _ready_to_send(bot: Bot, draft: Draft) -> Json:
    """The record with its picture, uploaded for each attempt: an unused blob may be dropped."""
    bot.check_not_paused()
    blob = bot.network.upload(draft.picture)
    bot.check_not_paused()
    return records.with_blob(draft.record, blob)
