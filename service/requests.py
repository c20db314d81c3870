"""Replies that no turn will deal with, so they are answered as soon as they are seen.

These are commands, moves made between boards, and moves under a post that is not a board.
"""

from __future__ import annotations

from play.report import Cause
from posts import answers
from posts.richtext import Part, compose
from service import outbox
from service.bot import Bot, Saved
from votes import Command, parse_reply, parse_request
from wire import records
from wire.network import Post

_MOST_A_TURN = 2  # such answers to one player
_MOST_WORDS_OF_A_MOVE = 4  # under a game-over post, more is talk of the game just played
_NOT_BOARDS = ("milestone", "standings", "tutorial")
_MISPLACED = "misplaced"


def handle(bot: Bot, saved: Saved | None, post: Post, anchor: str | None, silenced: bool) -> None:
    """`stop` and `start` take effect whether or not there is budget left to say so."""
    db = bot.db
    in_play = saved is not None and saved.state.playing
    if anchor and in_play and not any(parse_request(post.text)):
        return
    reading = parse_reply(post.text, *((saved.rules.rows, saved.rules.cols) if saved else ()))
    unwanted = silenced or bot.player(post.author).opted_out
    if reading.opts_out or reading.opts_in:
        db.set_opted_out(post.author, reading.opts_out)
    if reading.command or not in_play:
        db.use_replies([post.uri])
    elif anchor:
        return  # the turn plays the rest of it

    if reading.command:
        if not unwanted or (reading.command is Command.START and not silenced):
            kind = "goodbye" if reading.opts_out else "answer"
            _send(bot, post, Part(_answer(bot, reading.command, post.author)), kind)
    elif saved and (reading.vote or reading.marks) and not (unwanted or reading.opts_out):
        parent = db.post(records.key_of(post.parent))
        under = parent["kind"] if parent else None
        if under == "explanation" or (anchor and parent and parent["turn"] == saved.state.turn):
            if reading.vote and len(post.text.split()) <= _MOST_WORDS_OF_A_MOVE:
                _tell_once(bot, saved, post, _MISPLACED if in_play else Cause.FINISHED)
        elif anchor:
            _tell_once(bot, saved, post, Cause.FINISHED)
        elif not post.parent or under in _NOT_BOARDS:
            _tell_once(bot, saved, post, _MISPLACED)


def _tell_once(bot: Bot, saved: Saved, post: Post, notice: str) -> None:
    live = bot.db.board_posts(1)
    if not live or notice in bot.db.notices([post.author], saved.state.number)[post.author]:
        return
    if saved.state.playing:
        part = answers.misplaced(records.web_url(live[0]["uri"]))
    else:
        part = answers.between_boards(saved.deadline - bot.now())
    if _send(bot, post, part):
        bot.db.add_notice(post.author, saved.state.number, notice)


def _answer(bot: Bot, command: Command, player: str) -> str:
    if command is not Command.STATS:
        return {"help": answers.HELP, "stop": answers.STOPPED, "start": answers.STARTED}[command]
    row = bot.db.player(player)
    moves, flags = (row["move_points"], row["flag_points"]) if row else (0, 0)
    return answers.stats(moves, flags, *bot.db.place(moves))


def _send(bot: Bot, post: Post, part: Part, kind: str = "answer") -> bool:
    """Queue the answer if the turn's budget allows."""
    if post.uri in bot.answered:
        return True
    answered = bot.db.get("commands_answered", [])  # emptied by each board post
    if len(answered) >= bot.settings.reply_budget or answered.count(post.author) >= _MOST_A_TURN:
        return False
    bot.db.set("commands_answered", [*answered, post.author])
    live = next((row["key"] for row in bot.db.board_posts(1)), None)
    outbox.post_later(
        bot, outbox.answer(bot, post.uri, compose([part], bot.reply_tags), live, kind)
    )
    return True
