"""Publish a board post exactly once, and save the game only when the post is confirmed.

Invariant: an intent in the database may have been received, so it is finished and never planned
again. It is dropped only when its one attempt was certainly refused.
"""

from __future__ import annotations

import json

import renderer
from posts import standings
from posts.richtext import compose
from service import outbox
from service.bot import Bot, log
from service.drafts import Draft
from wire import records, views
from wire.network import Json, NotDone, Ref


class Halted(Exception):
    """Something else has been posting this account's boards."""


def publish(bot: Bot, draft: Draft) -> None:
    blob = bot.network.upload(draft.picture)
    bot.db.write_intent(**draft._asdict())
    try:
        ref = outbox.create_or_adopt(bot, draft.key, records.with_blob(draft.record, blob))
    except NotDone:
        bot.db.drop_intent()
        raise
    commit(bot, draft, ref)


def finish_intent(bot: Bot) -> bool:
    """Confirm the unconfirmed board post, if there is one."""
    row = bot.db.intent()
    if row is None:
        return False
    draft = Draft(row["key"], json.loads(row["record"]), row["picture"], json.loads(row["outcome"]))
    ref = bot.network.find(draft.key)
    if ref is None:
        if "abandoned" not in draft.outcome:
            check_alone(bot)
        blob = bot.network.upload(draft.picture)  # an unused blob may be gone within minutes
        ref = outbox.create_or_adopt(bot, draft.key, records.with_blob(draft.record, blob))
    commit(bot, draft, ref)
    return True


def check_alone(bot: Bot) -> None:
    """Halt if the account has a newer board post than the board in play knows of."""
    db = bot.db
    board, known, intent = db.latest_board(), db.board_posts(1), db.intent()
    if board is None or board["status"] != "playing" or not known:
        return
    for uri, record in bot.network.own_posts_after(known[0]["key"]):
        ours = intent is not None and intent["key"] == records.key_of(uri)
        if not ours and "reply" not in record and renderer.grid_in(records.alt_of(record)):
            message = (
                f"posting has stopped: the account has a newer board post ({records.web_url(uri)})"
                " than this database knows, as after a restored backup or from a second machine."
                " Make sure that only one bot runs, then use new-board"
            )
            db.set("halted", message)
            log.error("%s", message)
            raise Halted(message)


def commit(bot: Bot, draft: Draft, ref: Ref) -> None:
    """One transaction. The deadline starts now, so a late post still gets its full time."""
    db, now, outcome = bot.db, bot.now(), draft.outcome
    state = outcome["state"]
    when = {"board": state["number"], "turn": state["turn"]}
    with db.transaction():
        written = views.seconds(draft.record["createdAt"])
        db.log_post(key=draft.key, **ref._asdict(), kind="board", created_at=written, **when)
        if abandoned := outcome.get("abandoned"):
            db.save_board(abandoned["state"], {}, now, now)
            _pay(bot, abandoned["state"], abandoned["awards"])
        db.save_board(state, outcome["rules"], now, now + outcome["wait"])
        if "turn" in outcome:  # a repost is no turn
            db.add_turn({**when, "at": now, **outcome["turn"]}, outcome["moves"], outcome["flags"])
        db.use_replies(outcome.get("used", []))
        for notice in outcome.get("notices", []):
            db.add_notice(*notice)
        for letter in outcome.get("letters", []):
            outbox.post_later(bot, letter)
        _pay(bot, state, outcome.get("awards", []))
        meta = {"wait": outcome["wait"], "commands_answered": [], **outcome.get("meta", {})}
        for name, value in meta.items():
            db.set(name, value)
        db.drop_intent()
    log.info("board %d, turn %d posted: %s", *when.values(), draft.record["text"].split("\n")[0])


def _pay(bot: Bot, state: Json, awards: list[tuple[str, str, int]]) -> None:
    for player, kind, points in awards:
        bot.db.award(state["number"], state["turn"], player, kind, points, bot.now())
        if kind == "move":
            _celebrate(bot, player, points)


def _celebrate(bot: Bot, did: str, points: int) -> None:
    """Only rungs crossed by these very points count, so a rung added later stays quiet."""
    row = bot.db.player(did)
    total = row["move_points"] if row else 0
    crossed = [rung for rung in bot.settings.milestones if total - points < rung <= total]
    fresh = [rung for rung in crossed if bot.db.claim_milestone(did, rung)]
    if fresh and not (player := bot.player(did)).opted_out:
        parts = standings.milestone(player, fresh[-1])
        text = compose(parts, bot.settings.hashtag_always, bot.hashtags())
        outbox.post_later(bot, outbox.letter(bot, "milestone", text, player=did))
