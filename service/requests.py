"""Decide the immediate answer to each new reply: to a command, a doubtful reading or a slip."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from db import Database
from game import rule_of
from play.verdicts import Act, Heard, Verdict
from posts import commands, immediate
from posts.richtext import Part
from service import conduct, days, opting, rationing
from service.bot import Bot, Saved, load_board
from service.standing import turn_as_it_stands
from votes import Command, Reading, parse_reply
from wire import records
from wire.network import Json, Post

_NOT_BOARDS = ("milestone", "standings", "tutorial", "old")
_UNDER_AN_ENDING = ("explanation", "thanks")


def handle_new(
    bot: Bot, posts: Sequence[Post], rows: Mapping[str, Json], *, time_to_mend: bool
) -> None:
    """Act on posts that have just been filed as `rows`, in the order that they were made."""
    saved = load_board(bot.db)
    verdicts = _verdicts(bot, saved) if saved and time_to_mend else {}
    for post in sorted(posts, key=lambda post: post.indexed_at):
        row = rows[post.uri]
        handle(bot, saved, post, row["anchor"], bool(row["absence"]), verdicts.get(post.uri))


def handle(
    bot: Bot,
    saved: Saved | None,
    post: Post,
    anchor: str | None,
    silenced: bool,
    heard: Heard | None = None,
) -> None:
    """Apply any request in a filed post, and queue the one answer that it is owed now.

    `heard` has its verdicts, if it is part of a turn that is still open.
    """
    if saved:
        reading = parse_reply(post.text, saved.rules.rows, saved.rules.cols)
    else:
        reading = parse_reply(post.text)
    in_turn = bool(anchor and saved and saved.state.playing and not reading.command)
    if anchor and not in_turn:
        bot.db.use_replies([post.uri])
    change = opting.apply(bot.db, post.author, reading)

    parts: list[Part] = []
    if reading.command and not change:
        parts = _to_command(bot, saved, reading.command, post.author)
    elif saved and heard:
        parts = _to_play(bot, saved, post, heard)
    elif saved and not in_turn and not change:
        parts = _to_stray_move(bot, saved, post, anchor, reading)
    if (parts or change) and not silenced:
        rationing.answer(bot, saved, post, parts, change)


def _verdicts(bot: Bot, saved: Saved) -> dict[str, Heard]:
    """Each reply's verdicts, less those on a move that its writer has already followed up."""
    count = turn_as_it_stands(bot.db, saved, bot.now()).count
    found = {}
    moved_since: set[str] = set()
    for heard in reversed(count.heard if count else []):
        verdicts: list[Verdict] = heard.verdicts
        if heard.reply.player in moved_since:
            verdicts = [verdict for verdict in verdicts if verdict.act is not Act.MOVE]
        found[heard.reply.uri] = Heard(heard.reply, heard.reading, verdicts=verdicts)
        if heard.reading.vote:
            moved_since.add(heard.reply.player)
    return found


def _to_play(bot: Bot, saved: Saved, post: Post, heard: Heard) -> list[Part]:
    if heard.reading.agrees is not None and not heard.reading.tries_to_play:
        return [immediate.too_late_to_say()] if _was_asked_last_turn(bot.db, saved, heard) else []
    if not any(verdict.refusal or not heard.reading.sure for verdict in heard.verdicts):
        return []
    told = bot.db.notices([post.author], saved.state.number)[post.author]
    return immediate.about(heard, saved.rules, saved.state.turn + 1, told)


def _was_asked_last_turn(db: Database, saved: Saved, heard: Heard) -> bool:
    """Whether a yes or no sits under a question about a reply that a turn has since used up."""
    asked = db.reply_answered_by(heard.reply.under) if heard.reply.under else None
    if asked is None or not asked["used"]:
        return False
    reading = parse_reply(asked["text"], saved.rules.rows, saved.rules.cols)
    if heard.reading.agrees:  # a yes would have played the cell offered
        return reading.unclear
    return not reading.sure and not reading.unclear  # a no would have withdrawn the move


def _to_stray_move(
    bot: Bot, saved: Saved, post: Post, anchor: str | None, reading: Reading
) -> list[Part]:
    """Say, once a turn, where a move should go if it was made between boards or away from them."""
    live = bot.db.live_post()
    if not live or not _is_stray_move(bot.db, saved, post, anchor, reading):
        return []
    if saved.state.playing:
        part = commands.misplaced(records.web_url(live["uri"]))
    else:
        part = commands.between_boards(saved.deadline - bot.now())
    part.key = f"turn {saved.state.turn + 1}: stray move"
    told = bot.db.notices([post.author], saved.state.number)[post.author]
    return [] if part.key in told else [part]


def _is_stray_move(
    db: Database, saved: Saved, post: Post, anchor: str | None, reading: Reading
) -> bool:
    """Away from a board in play, anything but a plain move is talk of the game."""
    parent = db.post(records.key_of(post.parent))
    kind = parent["kind"] if parent else None
    under_the_ending = bool(anchor and parent and parent["turn"] == saved.state.turn)
    if under_the_ending or kind in _UNDER_AN_ENDING:
        return reading.sure and reading.vote is not None
    if not (reading.vote or reading.marks):
        return False
    elsewhere = not post.parent or bool(post.quoted) or kind in _NOT_BOARDS
    return bool(anchor) or (elsewhere and reading.sure)


def _to_command(bot: Bot, saved: Saved | None, command: Command, player: str) -> list[Part]:
    """The answer to a command that changed nothing."""
    if command is Command.HELP:
        return commands.help_with(rule_of(saved.rules.behavior) if saved else "")
    if command is Command.STATS:
        return [Part(_stats(bot, player))]
    return [Part(commands.STARTED)] if command in (Command.START, Command.TAG_ME) else []


def _stats(bot: Bot, player: str) -> str:
    db, settings = bot.db, bot.settings
    row = db.player(player)
    move_points, flag_points = (row["move_points"], row["flag_points"]) if row else (0, 0)
    place, players = db.place(move_points)
    order = [leader["did"] for leader in db.leaders("move", players)]
    return commands.stats(
        move_points,
        flag_points,
        order.index(player) + 1 if player in order else place,
        players,
        days=len(days.by_player(db, settings.leaderboard_tz, [player]).get(player, ())),
        conduct=conduct.load(db, [player]).get(player),
        point_rungs=settings.milestones,
        day_rungs=settings.day_milestones,
    )
