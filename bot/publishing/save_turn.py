"""Save a confirmed board post and all that it leads to: the turn, its points and its answers."""

from bot.bot import Bot, log
from bot.publishing import milestones, outbox, reminders
from bot.publishing.drafts import Changes, Draft
from bot.publishing.write_budget import Purpose
from bot.replies import answers_per_turn
from engines.network import records, views
from engines.network.network import Json, Ref
from engines.position import Position
from game import Status
from play.turn import Award


def save(bot: Bot, draft: Draft, ref: Ref) -> None:
    """Save everything in one transaction, which also drops the intent."""
    db, changes = bot.db, draft.changes
    board, turn = changes["state"]["number"], changes["state"]["turn"]
    written = views.seconds(draft.record["createdAt"])
    with db.transaction():
        db.log_post(
            key=draft.key, **ref._asdict(), kind="board", created_at=written, board=board, turn=turn
        )
        _save_board(bot, changes)
        db.use_replies(changes["used"])
        db.note_misreadings(changes.get("misread", {}))
        if changes["turn"]:  # it is too late for the read-backs and questions that are still queued
            db.expire(Purpose.READ_BACK)
        for queued in changes["letters"]:
            if queued["kind"] == "answer":  # the app shows it under the old board's picture
                queued = {**queued, "record": records.with_quote(queued["record"], ref)}
            outbox.post_later(bot, queued)
        _save_players(bot, changes)
        answers_per_turn.renew(db)
        for name, value in changes["meta"].items():
            db.set(name, value)
        db.drop_intent()
    done = "posted (dry run)" if bot.settings.post_mode == "dry" else "posted"
    log.info("board %d, turn %d %s: %s", board, turn, done, draft.record["text"].split("\n")[0])


def _save_board(bot: Bot, changes: Changes) -> None:
    """The deadline starts now, so a late post still gets its full time."""
    db, now, state = bot.db, bot.now(), changes["state"]
    if abandoned := changes["abandoned"]:
        db.save_board(abandoned["state"], {}, now, now)
        db.disclose_sharpness(abandoned["state"]["number"], (), now)
        _pay(bot, abandoned["state"], abandoned["awards"])
        # The ledger takes one move award a player a turn, and the last turn may have had its own.
        unplayed = {**abandoned["state"], "turn": abandoned["state"]["turn"] + 1}
        _pay(bot, unplayed, abandoned.get("late", []))
    db.save_board(state, changes["rules"], now, now + changes["wait"])
    db.meta.wait = changes["wait"]
    if changes["turn"]:
        turn = {"board": state["number"], "turn": state["turn"], "at": now, **changes["turn"]}
        db.add_turn(turn, changes["moves"], changes["flags"])
        db.add_gambles(state["number"], state["turn"], changes.get("gambles", ()))
        db.add_dropped_moves(state["number"], state["turn"], changes.get("dropped_moves", ()))
        db.add_named_mines(changes.get("named_mines", ()))
        db.add_sharpness(state["number"], changes.get("sharpness", ()))
        db.disclose_sharpness(state["number"], _still_hidden(state), now)
        if not state["turn"]:
            reminders.end_for_those_away(db, state["number"])


def _still_hidden(state: Json) -> list[str]:
    """The cells whose fate is not yet public."""
    position = Position.from_grid(state["grid"], len(state["mines"]))
    return [str(cell) for cell in position.hidden()] if state["status"] == Status.PLAYING else []


def _save_players(bot: Bot, changes: Changes) -> None:
    db, state = bot.db, changes["state"]
    for notice in changes["notices"]:
        db.add_notice(*notice)
    db.save_conduct(changes.get("conduct", {}))
    if "days" in changes:
        db.add_days(changes["days"])
        db.meta.days_through = (state["number"], state["turn"])
    for player, rung in changes.get("day_rungs", {}).items():
        db.update_player(player, day_rung=rung)
    _pay(bot, state, changes["awards"])


def _pay(bot: Bot, state: Json, awards: list[Award]) -> None:
    now, reached = bot.now(), milestones.crossed(bot, awards)
    for place, (player, kind, points) in enumerate(awards):
        bot.db.award(state["number"], state["turn"], player, kind, points, now, place)
    milestones.announce(bot, reached)
