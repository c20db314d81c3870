"""What to do when the account has posts that this database never saw.

That follows a restored backup, or a second machine. A newer board post halts the bot until
`new-board`; answers, milestones and the how-to-play post are noted, so that none is made again.
"""

import json

import renderer
from bot.bot import Bot, Halted, log
from bot.posts import milestones
from bot.replies import answers_per_turn, inbox
from engines.network import records, views
from engines.network.network import Json
from engines.store.rows import IntentRow
from engines.voice.phrases import either
from engines.voice.texts import SHIPPED

_IN_FLIGHT_SECONDS = 600  # no request takes longer than this to arrive
_OPENING_LENGTH = 24  # characters by which the how-to-play post is known, if the rest is reworded


def check_alone(bot: Bot) -> None:
    """Halt if the account has a newer board post than this database knows of."""
    db = bot.db
    bot.known_alone = False
    if halted := db.meta.halted:
        raise Halted(halted)
    boards = []
    for uri, record in sorted(_unknown_posts(bot)):
        if "reply" in record:
            _note_answer(bot, uri, record)
        elif _is_board_post(record):
            boards.append(uri)
        elif announced := milestones.announced_in(record):
            for player, rung in announced:
                db.claim_milestone(player, rung)
        elif _is_tutorial(bot, record):
            _adopt_tutorial(bot, records.key_of(uri))
    if boards:
        db.meta.halted = message = (
            "posting has stopped: the account has a newer board post than this database"
            f" knows ({records.web_url(boards[-1])}), as after a restored backup or from a second"
            " machine. Make sure that only one bot runs, then use new-board"
        )
        log.error("%s", message)
        raise Halted(message)
    bot.known_alone = True


def _note_answer(bot: Bot, uri: str, record: Json) -> None:
    """Note an unknown reply by its parent's CID, since an edited parent is owed a new answer."""
    parent, key = views.dig(record, "reply", "parent", default={}), records.key_of(uri)
    bot.answered.add(views.dig(parent, "cid"))
    if asked := views.dig(record, answers_per_turn.ASKS):
        bot.db.meta.unlogged_questions = {**bot.db.meta.unlogged_questions, key: asked}
    # The operator may also reply by hand, with no tag.
    if asked or any(tag in views.dig(record, "text") for tag in bot.reply_tags):
        bot.unlogged_answers[views.dig(parent, "cid")] = uri
    if not (bot.db.queued(key) or views.quoted_in(record)):  # a result quotes the new board
        answers_per_turn.count_unlogged(bot.db, key, records.author_of(views.dig(parent, "uri")))


def clear_the_way(bot: Bot) -> None:
    """`new-board` is the operator's way past a halt, and past a post that never goes through."""
    db = bot.db
    stuck = db.intent()
    if stuck:
        age = bot.now() - views.seconds(json.loads(stuck.record)["createdAt"])
        if age > _IN_FLIGHT_SECONDS and bot.network.find(stuck.key) is None:
            db.drop_intent()
    try:
        check_alone(bot)
    except Halted:  # what this database still owes was overtaken by the posts that it never saw
        adopt_unknown_boards(bot)
        inbox.read_notifications(bot)
        with db.transaction():
            if stuck and not _starts_a_board(stuck):
                db.drop_intent()
            for queued in db.outbox():
                db.dequeue(queued.key)


def file_answered_replies(bot: Bot) -> None:
    """File the replies that were answered before a restore, so that none is answered again.

    Call it before a new board post, after which nothing would show that they had answers.
    """
    if bot.answered:
        inbox.read_notifications(bot)


def adopt_unknown_boards(bot: Bot) -> None:
    """Log the board posts that caused a halt, so that they cause no other."""
    for uri, record in _unknown_posts(bot):
        if _is_board_post(record):
            bot.db.log_old_post(records.key_of(uri), bot.now())


def _adopt_tutorial(bot: Bot, key: str) -> None:
    if not bot.db.queued(key):  # then it is only unconfirmed, and the outbox will log it
        bot.db.meta.tutorial = key
        bot.db.log_old_post(key, bot.now())


def _starts_a_board(intent: IntentRow) -> bool:
    """Whether it is the opening post that `new-board` asked for, and so clears the request."""
    return "new_board" in json.loads(intent.changes)["meta"]


def _is_board_post(record: Json) -> bool:
    return "reply" not in record and bool(renderer.grid_in(records.alt_of(record)))


def _is_tutorial(bot: Bot, record: Json) -> bool:
    """Whether it starts as the how-to-play post does, in the operator's voice or the shipped."""
    tutorials = either(*(voice.say("command.how_to_play") for voice in (bot.voice, SHIPPED)))
    starts = (text[:_OPENING_LENGTH] for text in tutorials.texts)
    return str(views.dig(record, "text")).startswith(tuple(filter(None, starts)))


def _unknown_posts(bot: Bot) -> list[tuple[str, Json]]:
    latest = bot.db.live_post()
    listed = bot.network.own_posts_after(latest.key) if latest else []
    # In this order, a post that a daemon is making meanwhile is found in the intent or the log.
    intent = bot.db.intent()
    return [
        (uri, record)
        for uri, record in listed
        if not (intent and intent.key == records.key_of(uri))
        and not bot.db.post(records.key_of(uri))
    ]
