"""What each player command does, and the answer to it: `help`, `stats`, `stop` and the rest."""

from math import inf
from typing import assert_never

from bot import days_played, forgetting
from bot.bot import Bot, Saved, load_conduct
from bot.posts import commands
from bot.posts.richtext import Part, compose
from bot.posts.words import behavior_rule
from bot.publishing import outbox
from bot.publishing.write_budget import Purpose
from bot.replies import answers_per_turn
from db import Database
from engines.network.network import Post
from engines.store.rows import PlayerRow
from votes import Command, Reading, parse_confirmation


def apply(db: Database, player: str, reading: Reading) -> Command | None:
    """Make the changes that the reply asks for, and return the one to confirm, if any."""
    if reading.command is Command.FORGET_ME:  # the player is asked first
        return Command.FORGET_ME
    quietness = _apply_quiet(db, player, reading)
    return _apply_opt_out(db, player, reading) or quietness


def _apply_quiet(db: Database, player: str, reading: Reading) -> Command | None:
    if reading.quiet is None:
        return None
    row = db.player(player) or PlayerRow(player)
    db.update_player(player, quiet=reading.quiet)
    if bool(row.quiet) == reading.quiet or row.opted_out:
        return None
    return Command.QUIET if reading.quiet else Command.LOUD


def _apply_opt_out(db: Database, player: str, reading: Reading) -> Command | None:
    if not (reading.opts_out or reading.opts_in or reading.tags is not None):
        return None
    row = db.player(player) or PlayerRow(player)
    stopped, untagged = row.opted_out, row.no_tags
    if reading.opts_out:
        db.update_player(player, opted_out=True)
        return None if stopped else Command.STOP
    if reading.tags is False:
        db.update_player(player, no_tags=True)
        return None if untagged or stopped else Command.NO_TAGS
    # "start" undoes `stop`, or else `no tags`. "tag me" undoes both.
    db.update_player(player, opted_out=False)
    if not (stopped and reading.command is Command.START):
        db.update_player(player, no_tags=False)
    if stopped:
        return Command.START
    return Command.TAG_ME if untagged else None


def settle_forgetting(bot: Bot, saved: Saved | None, post: Post) -> None:
    """Act on a reply under the bot's question whether to erase the player."""
    if not parse_confirmation(post.text, question=True):
        answers_per_turn.answer(
            bot, saved, post, [Part(bot.voice.say("command.not_forgotten"))], None
        )
        return
    text = compose([Part(bot.voice.say("command.forgotten"))], bot.reply_tags)
    goodbye = outbox.answer(bot, post.uri, text, None, "goodbye", Purpose.CHOICE)
    forgetting.forget(bot.db, post.author, bot.now())
    outbox.post_later(bot, {**goodbye, "player": None})


def answer_to(bot: Bot, saved: Saved | None, command: Command, player: str) -> list[Part]:
    """The answer to a command that changed nothing. Each command must have a case here."""
    match command:
        case Command.HELP:
            rule = behavior_rule(saved.rules.behavior, bot.voice) if saved else ""
            return commands.help_with(rule, bot.voice)
        case Command.STATS:
            return [Part(_stats(bot, player))]
        case Command.START | Command.TAG_ME | Command.LOUD:
            return [commands.confirmation(command, bot.voice)]
        case Command.STOP | Command.NO_TAGS | Command.QUIET | Command.FORGET_ME:
            return []
        case _:
            assert_never(command)


def _stats(bot: Bot, player: str) -> str:
    db, settings = bot.db, bot.settings
    row = db.player(player) or PlayerRow(player)
    place, players = db.place(row.move_points)
    order = [leader.did for leader in db.leaders("move", players)]
    return commands.stats(
        row.move_points,
        row.flag_points,
        order.index(player) + 1 if player in order else place,
        players,
        days=len(days_played.by_player(db, settings.leaderboard_tz, [player]).get(player, ())),
        conduct=load_conduct(db, [player]).get(player),
        point_rungs=settings.milestones,
        day_rungs=settings.day_milestones,
        now=bot.now() if settings.caution else inf,
        voice=bot.voice,
    )
