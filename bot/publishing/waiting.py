"""Put off a deadline, when `play/waiting.py` says that the turn goes on.

A wait only puts off the saved deadline, so it holds through a restart and is never overdue.
"""

from bot import schedule
from bot.bot import Bot, Saved, log
from bot.publishing import board_posts, drafts
from bot.replies import answers_per_turn, immediate_answers
from bot.replies.turn_so_far import TurnSoFar
from bot.schedule import HOUR
from config import Settings
from db import Database
from play.waiting import Wait, reason_to_wait


def reason(db: Database, settings: Settings, snapshot: TurnSoFar, at: float) -> Wait | None:
    """Why the bot would put off this turn, at a deadline. It only reads."""
    (state, rules, _), (board, turn) = snapshot.saved, db.meta.finish_offered
    why = reason_to_wait(
        state.board.position(),
        rules,
        finish_was_offered=board == state.number and turn < state.turn,
        quiet_hours=schedule.after_quiet_hours(at, settings) > at,
        patience_left=_patience_left(db, settings, snapshot.saved, at) > 0,
    )
    return None if why and snapshot.count and snapshot.count.tally.voters else why


def before_new_board(bot: Bot, last: Saved) -> bool:
    """Put the next board off until quiet hours end. False if they are not on."""
    now = bot.now()
    if (morning := schedule.after_quiet_hours(now, bot.settings)) > now:
        _put_off(bot, last, morning - now, Wait.QUIET_HOURS)
    return morning > now


def before_turn(bot: Bot, snapshot: TurnSoFar) -> bool:
    """Let the turn go on if it has a reason to. False if it is to be played now."""
    saved, now = snapshot.saved, bot.now()
    why = reason(bot.db, bot.settings, snapshot, now)
    patience = _patience_left(bot.db, bot.settings, saved, now)
    if why is Wait.QUIET_HOURS:
        _put_off(bot, saved, saved.rules.turn_seconds, why)
    elif why and _asked_at(bot.db, saved) is None:
        board_posts.publish(bot, drafts.needs_a_human(bot, saved, patience))
    elif why:
        _put_off(bot, saved, min(saved.rules.turn_seconds, patience), why)
    if why:
        immediate_answers.answer_overlooked(bot, saved)
    return bool(why)


def _asked_at(db: Database, saved: Saved) -> float | None:
    """When the bot posted that this turn needs a human, if it has."""
    board, turn, at = db.meta.human_wanted
    return at if (board, turn) == (saved.state.number, saved.state.turn) else None


def _patience_left(db: Database, settings: Settings, saved: Saved, now: float) -> float:
    """The seconds that the bot would still wait for a human. A clock set back ends the wait."""
    waited = now - (_asked_at(db, saved) or now)
    return max(0, settings.guess_wait_hours * HOUR - waited) if waited >= 0 else 0


def _put_off(bot: Bot, saved: Saved, seconds: float, why: Wait) -> None:
    db = bot.db
    if db.meta.waiting != why:
        log.info("board %d waits (%s)", saved.state.number, why)
    with db.transaction():
        db.set_deadline(saved.state.number, bot.now() + seconds)
        db.meta.wait, db.meta.waiting = seconds, why
        answers_per_turn.renew(db)
