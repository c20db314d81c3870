"""Make the next board post. `_play_turn` is a reply's whole way from the network to the save."""

from __future__ import annotations

from game import load_behavior
from play import ladder
from play.turn import open_board, plan_turn
from service import closing, drafts, inbox, publishing
from service.bot import Bot, Saved, load_board
from service.closing import ShortRead
from service.publishing import Halted
from wire.views import seconds

_IN_FLIGHT_SECONDS = 600  # no request takes longer than this to arrive


def post_board(bot: Bot) -> None:
    """Finish an unconfirmed board post, else start a board, else play one turn."""
    starting_over = bot.db.get("new_board")
    saved = load_board(bot.db)
    if starting_over:
        _clear_the_way(bot)
    else:
        if saved and (fault := unplayable(saved)):
            raise Halted(fault)
        publishing.check_alone(bot)
    if publishing.finish_intent(bot):
        if not (starting_over and bot.db.get("new_board")):
            return
        saved = load_board(bot.db)
    if saved is None or starting_over or not saved.state.playing:
        _start_board(bot, saved)
        return
    try:
        _play_turn(bot, saved)
    except inbox.PostMissing:
        post_again(bot)


def unplayable(saved: Saved) -> str:
    """Why the board in play cannot go on, if its mine behaviour has been taken away."""
    try:
        if saved.state.playing:
            load_behavior(saved.rules.behavior)
    except ValueError as error:
        remedy = "Put it back, or use new-board"
        return f"board {saved.state.number} needs its mine behaviour, and {error}. {remedy}"
    return ""


def check_not_paused(bot: Bot) -> None:
    if bot.db.get("paused"):
        raise Halted("the bot is paused; use resume first")


def post_board_now(bot: Bot) -> None:
    """Confirm one board post without waiting for the deadline, or raise the reason why not."""
    check_not_paused(bot)
    bot.account()
    while True:
        try:
            return post_board(bot)
        except ShortRead as short:
            bot.sleep(max(0, short.retry_at - bot.now()))


def post_again(bot: Bot) -> None:
    if (saved := load_board(bot.db)) and saved.state.playing:
        publishing.check_alone(bot)
        publishing.publish(bot, drafts.repost(bot, saved))


def _play_turn(bot: Bot, saved: Saved) -> None:
    closed = closing.close_voting(bot, saved.state.number)
    outcome = plan_turn(saved.state, closed.replies, saved.rules, bot.secret, bot.now())
    draft = drafts.turn(bot, outcome, saved.rules, closed.used)
    publishing.publish(bot, draft)


def _start_board(bot: Bot, previous: Saved | None) -> None:
    if bot.answered:  # after the new post, no other process could tell that they were
        inbox.read_notifications(bot)
    rules = ladder.rules_for(ladder.NextBoard(*bot.db.get("next_board", ())), bot.settings)
    outcome = open_board(previous.state.number + 1 if previous else 1, rules, bot.secret, bot.now())
    publishing.publish(bot, drafts.opening(bot, outcome, rules, previous))


def _clear_the_way(bot: Bot) -> None:
    """`new-board` is the operator's way past a halt, and past a post that never goes through."""
    db = bot.db
    stuck = publishing.unconfirmed(bot)
    if stuck and bot.now() - seconds(stuck.record["createdAt"]) > _IN_FLIGHT_SECONDS:
        if bot.network.find(stuck.key) is None:
            db.drop_intent()
    try:
        publishing.check_alone(bot)
    except Halted:  # what this database still owes was overtaken by the posts that it never saw
        publishing.adopt_unknown_boards(bot)
        inbox.read_notifications(bot)
        with db.transaction():
            if stuck and not stuck.changes["meta"].keys() & {"new_board"}:
                db.drop_intent()
            for letter in db.outbox():
                db.dequeue(letter["key"])
