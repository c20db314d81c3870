"""Answers, milestones and standings: each has its key before it is sent, so it is sent once."""

import json
from collections.abc import Collection
from http import HTTPStatus
from typing import Any

from bot.bot import Bot, Duty, log
from bot.posts.richtext import Text
from bot.publishing import diagrams, write_budget
from bot.publishing.write_budget import Purpose
from bot.schedule import DAY, MINUTE
from engines.network import records
from engines.network.backoff import Backoff
from engines.network.network import (
    Json,
    LoginRefused,
    MustWait,
    NetworkError,
    NotDone,
    Ref,
    Refused,
)
from engines.network.views import dig
from engines.store.rows import OutboxRow
from renderer import Picture

_ANSWERS = ("answer", "goodbye")  # a goodbye confirms `stop`, so it alone ignores the opt-out
_ANSWER_LIFE = 3 * 3600
_TURNS_OF_LIFE = 3
_SHORTEST_LIFE = 15 * MINUTE
_NEWS_LIFE = 6 * DAY
_RETRY = Backoff(first_seconds=15, longest_seconds=3600)
_MOST_FAILURES = 2  # in one go; more would keep a turn waiting on a server that is down


def record_of(bot: Bot, text: Text) -> Json:
    record = records.post_record(text.text, text.facets, bot.now())
    return {**record, "langs": [bot.voice.language]}


def prepare(bot: Bot, kind: str, text: Text, **details: Any) -> Json:
    """A post to queue. `details` are outbox columns: `follows` is an own post to reply under."""
    record = record_of(bot, text)
    if text.diagram:
        record[diagrams.FIELD] = text.diagram.dump()
    return {"kind": kind, "record": record, **details}


def illustrated(prepared: Json, picture: Picture) -> Json:
    record = records.with_picture(prepared["record"], picture.width, picture.height, picture.alt)
    return {**prepared, "record": record, "picture": picture.png}


def answer(
    bot: Bot,
    uri: str,
    text: Text,
    board_post: str | None,
    kind: str = "answer",
    purpose: Purpose = Purpose.RESULT,
) -> Json:
    """Prepare an answer to a filed reply. A move made under it counts for `board_post`."""
    reply = bot.db.reply(uri)
    assert reply is not None, "a reply is filed before it is answered"
    prepared = prepare(bot, kind, text, player=reply.author, anchor=board_post, purpose=purpose)
    root, parent = Ref(reply.root_uri, reply.root_cid), Ref(uri, reply.cid)
    return {**prepared, "record": records.as_reply(prepared["record"], root, parent)}


def post_later(bot: Bot, prepared: Json) -> str:
    """Queue a prepared post, and return its key."""
    life: float = _ANSWER_LIFE if prepared["kind"] in (*_ANSWERS, "reminder") else _NEWS_LIFE
    if prepared.get("purpose") in (Purpose.RESULT, Purpose.CORRECTION):  # soon old news
        life = min(life, max(_SHORTEST_LIFE, _TURNS_OF_LIFE * bot.settings.turn_minutes * MINUTE))
    key: str = prepared.get("key") or bot.new_key()
    if diagrams.FIELD in prepared["record"]:
        diagrams.count_one(bot)
    if not bot.db.post(key):
        bot.db.enqueue(**{**prepared, "key": key, "expires_at": bot.now() + life})
    return key


def send(bot: Bot, *, at_once: bool = False, only: Collection[str] | None = None) -> None:
    """Send what is due and within the budget; with `at_once`, also what waits to be retried."""
    failures = 0
    held_back: set[Purpose] = set()
    for queued in sorted(bot.db.outbox(), key=lambda row: list(Purpose).index(_purpose_of(row))):
        if failures == _MOST_FAILURES or bot.stopping.is_set():
            return
        waiting = _RETRY.is_waiting(queued.next_try, bot.now()) and not at_once
        if waiting or (only is not None and queued.key not in only):
            continue
        purpose = _purpose_of(queued)
        if bot.now() <= queued.expires_at:  # one that has expired is only cleared away
            if purpose in held_back or not write_budget.has_room(bot, purpose):
                held_back.add(purpose)
                continue
        if bot.db.meta.paused:
            return
        try:
            _deliver(bot, queued)
        except NetworkError as error:
            bot.note(duty_of(queued), str(error))
            if isinstance(error, LoginRefused | MustWait):
                raise
            log.warning("a queued %s was not sent: %s", queued.kind, error)
            if _is_refused_for_good(error) and queued.kind in _ANSWERS:
                _give_up(bot, queued)
            else:
                failures += 1


def duty_of(queued: OutboxRow) -> Duty:
    return Duty.ANSWERS if queued.kind in _ANSWERS else Duty.NEWS


def _purpose_of(queued: OutboxRow) -> Purpose:
    return Purpose(queued.purpose) if queued.purpose in list(Purpose) else Purpose.OTHER


def _give_up(bot: Bot, queued: OutboxRow) -> None:
    """Take a post that was not made off the queue. Its reply then counts as unanswered.

    An earlier attempt at an answer may still land, so it is logged: a "no" under it must count.
    """
    db = bot.db
    with db.transaction():
        db.dequeue(queued.key)
        if answered := db.reply_answered_by(queued.key):
            db.note_answer(answered.uri, None)
        if queued.attempts and queued.kind in _ANSWERS:
            _log(bot, queued, Ref(records.post_uri(bot.account(), queued.key), cid=""))


def _log(bot: Bot, queued: OutboxRow, ref: Ref) -> None:
    about = {"kind": queued.kind, "player": queued.player, "anchor": queued.board_post}
    bot.db.log_post(key=queued.key, uri=ref.uri, cid=ref.cid, created_at=bot.now(), **about)


def _replies_are_off(bot: Bot, record: Json) -> bool:
    """Whether it is an answer in somebody else's thread, where they have turned replies off."""
    root = dig(record, "reply", "root", "uri")
    if not root or records.author_of(root) == bot.account():
        return False
    return any(post.replies_off for post in bot.network.posts([root]))


def _is_refused_for_good(error: NetworkError) -> bool:
    """Whether the PDS refused the post. A 4xx with no code, other than 400, is a proxy's page."""
    if not isinstance(error, Refused):
        return False
    return bool(error.code) or error.status == HTTPStatus.BAD_REQUEST


def _deliver(bot: Bot, queued: OutboxRow) -> None:
    db, key, now = bot.db, queued.key, bot.now()
    record = {**json.loads(queued.record), "createdAt": records.timestamp(now)}
    opted_out = queued.player and bot.player(queued.player).opted_out
    unwanted = now > queued.expires_at or (opted_out and queued.kind != "goodbye")
    if queued.follows and not unwanted:
        first = db.post(queued.follows)
        if first is None:
            return
        under = Ref(first.uri, first.cid)
        record = records.as_reply(record, under, under)

    db.note_attempt(key, now + _RETRY.after(queued.attempts + 1))
    ref = bot.network.find(key) if queued.attempts else None
    if ref is None and not unwanted and not _replies_are_off(bot, record):
        record = _with_its_picture(bot, record, queued.picture)
        bot.check_not_paused()
        ref = create_or_adopt(bot, key, record)
    if ref is None:
        _give_up(bot, queued)
        return
    with db.transaction():
        db.dequeue(key)
        _log(bot, queued, ref)
    bot.note(duty_of(queued))


def _with_its_picture(bot: Bot, record: Json, png: bytes | None) -> Json:
    """Upload the post's picture, if it has one. A board that it quotes stays beside that."""
    if png:
        return records.with_blob(record, bot.network.upload(png))
    if diagram := record.pop(diagrams.FIELD, None):
        picture = diagrams.drawn(bot, diagram)
        record = records.with_picture(record, picture.width, picture.height, picture.alt)
        return records.with_blob(record, bot.network.upload(picture.png))
    return record


def create_or_adopt(bot: Bot, key: str, record: Json) -> Ref:
    """Make the post. After an unclear failure, ask the PDS whether it was made all the same.

    A lost response and a repeated key both look like failures. It raises `NotDone` only if this
    very request certainly made no post.
    """
    write_budget.count_post(bot)
    try:
        return bot.network.create(key, record)
    except NotDone:
        raise
    except NetworkError as unclear:
        try:
            ref = bot.network.find(key)
        except NetworkError:
            ref = None
        if ref is None:
            raise unclear from None
        return ref
