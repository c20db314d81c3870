"""Replies that are dealt with as soon as they are seen: commands, and moves between boards."""

from __future__ import annotations

from play.report import Cause
from posts import answers
from posts.richtext import Part, compose
from posts.words import duration
from service import outbox
from service.bot import Bot, load_board
from votes import Command, parse_reply
from wire.network import Post

_MOST_A_TURN = 2  # answers to one player's commands


def is_request(post: Post) -> bool:
    reading = parse_reply(post.text)
    return bool(reading.command or reading.opts_out)


def handle(bot: Bot, post: Post, silenced: bool) -> None:
    """`stop` and `start` take effect whether or not there is budget left to say so."""
    db = bot.db
    reading = parse_reply(post.text)
    if not (reading.command or reading.opts_out):
        return
    had_stopped = bot.player(post.author).opted_out
    if reading.opts_out or reading.command is Command.START:
        db.set_opted_out(post.author, reading.opts_out)
    if reading.command is None:
        return
    db.use_replies([post.uri])
    if silenced or (had_stopped and reading.command is not Command.START):
        return
    if _within_budget(bot, post.author):
        text = compose([Part(_answer(bot, reading.command, post.author))], bot.reply_tags)
        kind = "goodbye" if reading.opts_out else "answer"
        outbox.post_later(bot, outbox.answer(bot, post.uri, text, kind))


def turn_away_late_moves(bot: Bot) -> None:
    """With no board in play there is no turn to answer with, so say it now, once a board."""
    db = bot.db
    unused = db.unused_replies()
    saved = load_board(db) if unused else None
    if saved is None or saved.state.playing:
        return
    rules, wait = saved.rules, saved.deadline - bot.now()
    when = f"in {duration(round(wait / 60) * 60)}" if wait >= 60 else "soon"
    text = compose([answers.board_finished(f"The next starts {when}.")], bot.reply_tags)
    with db.transaction():
        db.use_replies([row["uri"] for row in unused])
        for row in unused:
            player = bot.player(row["author"])
            reading = parse_reply(row["text"], rules.rows, rules.cols)
            if (reading.vote or reading.marks) and not player.opted_out:
                first = db.add_notice(player.did, saved.state.number, Cause.FINISHED)
                if first and _within_budget(bot, player.did):
                    outbox.post_later(bot, outbox.answer(bot, row["uri"], text))


def _answer(bot: Bot, command: Command, player: str) -> str:
    if command is not Command.STATS:
        return {"help": answers.HELP, "stop": answers.STOPPED, "start": answers.STARTED}[command]
    row = bot.db.player(player)
    moves, flags = (row["move_points"], row["flag_points"]) if row else (0, 0)
    return answers.stats(moves, flags, *bot.db.place(moves))


def _within_budget(bot: Bot, player: str) -> bool:
    answered = bot.db.get("commands_answered", [])  # emptied by each board post
    if len(answered) >= bot.settings.reply_budget or answered.count(player) >= _MOST_A_TURN:
        return False
    bot.db.set("commands_answered", [*answered, player])
    return True
