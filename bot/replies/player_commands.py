"""What each player command does, and its answer: `stop`, `quiet`, `forget me` and the rest."""

from collections.abc import Collection, Sequence
from typing import assert_never

from bot import forgetting
from bot.bot import Bot
from bot.posts import commands
from bot.posts.richtext import Part, compose
from bot.publishing import outbox
from bot.publishing.write_budget import Purpose
from bot.replies import answers_per_turn
from bot.replies.answers_per_turn import Answer
from db import Database
from engines.store.rows import PlayerRow, ReplyRow
from votes import Command, Reading, parse_reply


def without_outdated_choices(
    db: Database, row: ReplyRow, reading: Reading, being_filed: Collection[str]
) -> Reading:
    """A reply can show up late, and must not undo what its writer has chosen since."""
    if not (reading.opts_out or reading.opts_in or reading.sets_a_switch):
        return reading
    for later in db.replies_after(row.author, row.indexed_at):
        if later.uri in being_filed:  # it has yet to be applied
            continue
        since = parse_reply(later.text)
        if since.opts_out or since.opts_in:
            reading = reading._replace(opts_out=False, opts_in=False)
        if since.tags is not None:
            reading = reading._replace(tags=None)
        if since.opts_out or since.tags is False or since.reminders is not None:
            reading = reading._replace(reminders=None)
        if since.quiet is not None:
            reading = reading._replace(quiet=None)
    return reading


def apply(db: Database, player: str, reading: Reading) -> Command | None:
    """Make the changes that the reply asks for, and return the one to confirm, if any."""
    if reading.command is Command.FORGET_ME:  # the player is asked first
        return Command.FORGET_ME
    quietness = _apply_quiet(db, player, reading)
    reminders = _apply_reminders(db, player, reading)
    return _apply_opt_out(db, player, reading) or quietness or reminders


def _apply_reminders(db: Database, player: str, reading: Reading) -> Command | None:
    """`stop` and `no tags` end them too. A later `remind me` brings back only the reminders."""
    wanted = False if reading.opts_out or reading.tags is False else reading.reminders
    if wanted is None:
        return None
    had = (db.player(player) or PlayerRow(player)).reminders_from is not None
    board = db.latest_board()
    db.update_player(player, reminders_from=(board.number if board else 0) if wanted else None)
    if had == wanted:
        return None
    return Command.REMIND_ME if wanted else Command.NO_REMINDERS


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


def erase(bot: Bot, yes: ReplyRow, later: Sequence[ReplyRow], handle: str) -> None:
    """Erase the writer of a yes, and say goodbye. Their `later` replies are a new player's."""
    db, player, live = bot.db, yes.author, bot.db.live_post()
    days = bot.voice.counted(forgetting.KEPT_DAYS, "day")
    parts = [
        Part(bot.voice.say("command.forgotten")),
        Part(bot.voice.say("command.kept", days=days)),
    ]
    answer, goodbye = Answer(parts, Purpose.CHOICE, opts_out=True), None
    if yes.cid not in bot.answered and answers_per_turn.take_from_limits(bot, yes, answer):
        text = compose(parts, bot.reply_tags)
        goodbye = outbox.answer(bot, yes.uri, text, live and live.key, "goodbye", Purpose.CHOICE)
        goodbye.update(key=bot.new_key(), player=None)
    until = db.last_heard_from(player, but_for=[row.uri for row in later])
    forgetting.forget(
        db, player, bot.now(), until=until, goodbye=goodbye["key"] if goodbye else None
    )
    if goodbye:
        outbox.post_later(bot, goodbye)
    if later:
        db.replace_replies(later)
        db.note_handles({player: handle})
        forgetting.welcome_back(db, [player], bot.now())


def answer_to(bot: Bot, command: Command) -> list[Part]:
    """The answer to a command that changed nothing. Each command must have a case here."""
    match command:
        case (
            Command.START | Command.TAG_ME | Command.LOUD | Command.REMIND_ME | Command.NO_REMINDERS
        ):
            return [commands.confirmation(command, bot.voice)]
        case Command.STOP | Command.NO_TAGS | Command.QUIET | Command.FORGET_ME:
            return []
        case Command.HELP | Command.STATS:  # these are topics too, and are answered as such
            return []
        case _:
            assert_never(command)
