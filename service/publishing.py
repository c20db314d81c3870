"""Publish a board post exactly once, and save the game only when the post is confirmed.

Invariant: an intent in the database may have been received, so it is finished and never planned
again. It is dropped only when its one attempt was certainly refused, or by `new-board`.
"""

from __future__ import annotations

import json

import renderer
from play.turn import Award
from posts import standings
from service import milestones, outbox
from service.bot import Bot, log
from service.bot import Halted as Halted
from service.drafts import Draft
from wire import records, views
from wire.network import Json, NotDone, Ref


def publish(bot: Bot, draft: Draft) -> None:
    blob = bot.network.upload(draft.picture)
    bot.db.write_intent(**draft._asdict())
    try:
        ref = outbox.create_or_adopt(bot, draft.key, records.with_blob(draft.record, blob))
    except NotDone:
        bot.db.drop_intent()
        raise
    _commit(bot, draft, ref)


def unconfirmed(bot: Bot) -> Draft | None:
    row = bot.db.intent()
    if row is None:
        return None
    return Draft(row["key"], json.loads(row["record"]), row["picture"], json.loads(row["changes"]))


def finish_intent(bot: Bot) -> bool:
    """Confirm the unconfirmed board post, if there is one."""
    draft = unconfirmed(bot)
    if draft is None:
        return False
    ref = bot.network.find(draft.key)
    if ref is None:
        blob = bot.network.upload(draft.picture)  # an unused blob may be gone within minutes
        ref = outbox.create_or_adopt(bot, draft.key, records.with_blob(draft.record, blob))
    _commit(bot, draft, ref)
    return True


def check_alone(bot: Bot) -> None:
    """Halt if the account has a newer board post than this database knows of.

    Answers and milestones that it does not know of are noted, so that they are not made again.
    """
    db = bot.db
    bot.known_alone = False
    if halted := db.get("halted"):
        raise Halted(halted)
    boards = []
    for uri, record in _unknown_posts(bot):
        if parent := views.dig(record, "reply", "parent", "uri"):
            bot.answered.add(parent)
        elif _is_board_post(record):
            boards.append(uri)
        elif milestone := standings.milestone_in(record):
            db.claim_milestone(*milestone)
    if boards:
        message = (
            "posting has stopped: the account has a newer board post than this database"
            f" knows ({records.web_url(boards[0])}), as after a restored backup or from a second"
            " machine. Make sure that only one bot runs, then use new-board"
        )
        db.set("halted", message)
        log.error("%s", message)
        raise Halted(message)
    bot.known_alone = True


def adopt_unknown_boards(bot: Bot) -> None:
    """Log the board posts that caused a halt, so that they cause no other."""
    for uri, record in _unknown_posts(bot):
        if _is_board_post(record):
            bot.db.log_old_post(records.key_of(uri), bot.now())


def _is_board_post(record: Json) -> bool:
    return "reply" not in record and bool(renderer.grid_in(records.alt_of(record)))


def _unknown_posts(bot: Bot) -> list[tuple[str, Json]]:
    latest = bot.db.board_posts(1)
    listed = bot.network.own_posts_after(latest[0]["key"]) if latest else []
    # In this order, a post that a daemon is making meanwhile is found in the intent or the log.
    intent = bot.db.intent()
    return [
        (uri, record)
        for uri, record in listed
        if not (intent and intent["key"] == records.key_of(uri))
        and not bot.db.post(records.key_of(uri))
    ]


def _commit(bot: Bot, draft: Draft, ref: Ref) -> None:
    """One transaction. The deadline starts now, so a late post still gets its full time."""
    db, now, changes = bot.db, bot.now(), draft.changes
    state = changes["state"]
    when = {"board": state["number"], "turn": state["turn"]}
    with db.transaction():
        written = views.seconds(draft.record["createdAt"])
        db.log_post(key=draft.key, **ref._asdict(), kind="board", created_at=written, **when)
        if abandoned := changes["abandoned"]:
            db.save_board(abandoned["state"], {}, now, now)
            _pay(bot, abandoned["state"], abandoned["awards"])
        db.save_board(state, changes["rules"], now, now + changes["wait"])
        if changes["turn"]:
            db.add_turn({**when, "at": now, **changes["turn"]}, changes["moves"], changes["flags"])
        db.use_replies(changes["used"])
        for notice in changes["notices"]:
            db.add_notice(*notice)
        for letter in changes["letters"]:
            outbox.post_later(bot, letter)
        _pay(bot, state, changes["awards"])
        db.set("wait", changes["wait"])
        db.set("commands_answered", [])
        for name, value in changes["meta"].items():
            db.set(name, value)
        db.drop_intent()
    done = "posted (dry run)" if bot.settings.post_mode == "dry" else "posted"
    log.info("board %d, turn %d %s: %s", *when.values(), done, draft.record["text"].split("\n")[0])


def _pay(bot: Bot, state: Json, awards: list[Award]) -> None:
    for player, kind, points in awards:
        bot.db.award(state["number"], state["turn"], player, kind, points, bot.now())
        if kind == "move":
            milestones.celebrate(bot, player, points)
