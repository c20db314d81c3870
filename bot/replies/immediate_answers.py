"""Decide the immediate answer to each new reply: to a command, a doubtful reading or a slip."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bot.bot import Bot, Saved, load_board
from bot.posts import commands, immediate
from bot.posts.richtext import Part
from bot.publishing.write_budget import Purpose
from bot.replies import answers_per_turn, player_commands
from bot.replies.answers_per_turn import ASKS_ABOUT_MOVE, ASKS_TO_FORGET
from bot.replies.turn_so_far import read_turn_so_far
from engines.network import records
from engines.network.network import Post
from engines.position import MAX_COLS, MAX_ROWS
from engines.store.rows import ReplyRow
from play.replies import Act, CountedReply
from votes import Reading, parse_confirmation, parse_reply


def handle_new(
    bot: Bot, posts: Sequence[Post], rows: Mapping[str, ReplyRow], *, turn_is_open: bool
) -> None:
    """Act on posts that have just been filed as `rows`, in the order that they were made."""
    saved = load_board(bot.db)
    counted: dict[str, CountedReply] = {}
    if saved and turn_is_open:
        counted = _counted(bot, saved)
    elif saved and any(rows[post.uri].exchanges for post in posts):
        counted = _withdrawals(_counted(bot, saved))
    for post in sorted(posts, key=lambda post: post.indexed_at):
        row = rows[post.uri]
        board_post = None if row.used else row.board_post
        if bot.db.reply(post.uri):  # or an earlier one of these has had its writer erased
            handle(bot, saved, post, board_post, bool(row.absence), counted.get(post.uri))


def answer_overlooked(bot: Bot, saved: Saved) -> None:
    """Answer the replies that were left for the turn's answers, now that the turn goes on.

    A quiet player's unsure move is read back too, as it cannot count until it has been.
    """
    counted = _counted(bot, saved)
    unanswered = [uri for uri, heard in counted.items() if not heard.reply.answer]
    for post in bot.network.posts(unanswered):
        with bot.db.transaction():
            if parts := _to_play(bot, saved, counted[post.uri], even_if_quiet=True):
                answers_per_turn.answer(bot, saved, post, parts, None)


def handle(
    bot: Bot,
    saved: Saved | None,
    post: Post,
    board_post: str | None,
    silenced: bool,
    heard: CountedReply | None = None,
) -> None:
    """Apply any request in a filed post, and queue the one answer that it is owed now.

    `heard` has its verdicts, if it is part of a turn that is still open.
    """
    db = bot.db
    size = (saved.rules.rows, saved.rules.cols) if saved else (MAX_ROWS, MAX_COLS)
    reading = parse_reply(post.text, *size, post.langs)
    if _is_for_somebody_else(bot, post):
        reading = reading._replace(
            command=None, opts_out=False, opts_in=False, tags=None, quiet=None
        )
    asked = db.reply_answered_by(records.key_of(post.parent))
    question = asked.asked if asked and asked.author == post.author else ""
    if question == ASKS_TO_FORGET and not reading.opts_out:
        if not reading.tries_to_play:
            db.use_replies([post.uri])
        player_commands.settle_forgetting(bot, saved, post)
        return
    may_play = not reading.command or question == ASKS_ABOUT_MOVE  # there, "stop" is a no as well
    in_turn = bool(board_post and saved and saved.state.playing and may_play)
    if board_post and not in_turn:
        db.use_replies([post.uri])
    change = player_commands.apply(db, post.author, reading)

    parts: list[Part] = []
    purpose = Purpose.COMMAND
    if reading.command and not change:
        parts = player_commands.answer_to(bot, saved, reading.command, post.author)
    elif saved and asked and question and asked.used and _comes_too_late(saved, asked, post):
        db.use_replies([post.uri])
        parts, purpose = [immediate.too_late_to_say(bot.voice)], Purpose.CORRECTION
    elif saved and heard:
        parts, purpose = _to_play(bot, saved, heard), Purpose.CORRECTION
    elif saved and not in_turn and not change:
        parts = _to_stray_move(bot, saved, post, board_post, reading)
    if (parts or change) and not silenced:
        answers_per_turn.answer(bot, saved, post, parts, change, purpose)


def _is_for_somebody_else(bot: Bot, post: Post) -> bool:
    """Whether it opens with another account's name, and does not name the bot."""
    return bool(post.mentions) and post.typed.startswith("@") and bot.account() not in post.mentions


def _counted(bot: Bot, saved: Saved) -> dict[str, CountedReply]:
    """Each reply's verdicts, less those on a move that its writer has already followed up."""
    count = read_turn_so_far(bot.db, saved, bot.now()).count
    replies = count.heard if count else []
    moves = immediate.moves_as_told(replies)
    found = {}
    moved_since: set[str] = set()
    for heard in reversed(replies):
        player, verdicts = heard.reply.player, heard.verdicts
        if player in moved_since:
            verdicts = [verdict for verdict in verdicts if verdict.act is not Act.MOVE]
        found[heard.reply.uri] = replace(heard, verdicts=verdicts, writers_move=moves.get(player))
        if heard.reading.vote:
            moved_since.add(player)
    return found


def _withdrawals(counted: Mapping[str, CountedReply]) -> dict[str, CountedReply]:
    """Only the noes that withdrew something, which are confirmed even as the turn closes."""
    return {
        uri: replace(heard, verdicts=noes)
        for uri, heard in counted.items()
        if (noes := [verdict for verdict in heard.verdicts if verdict.act is Act.NO])
    }


def _to_play(
    bot: Bot, saved: Saved, heard: CountedReply, *, even_if_quiet: bool = False
) -> list[Part]:
    if not immediate.may_need_answer(heard):
        return []
    state, player = saved.state, heard.reply.player
    row = bot.db.player(player)
    return immediate.about(
        heard,
        saved.rules,
        state.turn + 1,
        bot.db.notices([player], state.number)[player],
        bot.voice,
        quiet=bool(row and row.quiet) and not even_if_quiet,
        benched_until=state.benched.get(player, 0),
    )


def _comes_too_late(saved: Saved, asked: ReplyRow, post: Post) -> bool:
    """Whether it is a yes or a no that would have changed a turn which has since been played."""
    size = saved.rules.rows, saved.rules.cols
    reading = parse_reply(asked.text, *size, tuple(asked.langs.split()))
    cell = reading.vote or reading.offered
    if parse_reply(post.text, *size, post.langs).tries_to_play:  # then it is for the new turn
        return False
    agrees = parse_confirmation(post.text, *size, question=reading.unclear, cell=cell)
    return agrees is reading.unclear  # a yes to a question, or a no to a read-back


def _to_stray_move(
    bot: Bot, saved: Saved, post: Post, board_post: str | None, reading: Reading
) -> list[Part]:
    """Say, once a turn, where a move should go if it was made between boards or away from them."""
    live = bot.db.live_post()
    if not live or not _is_stray_move(post, board_post, reading, live.uri):
        return []
    if saved.state.playing:
        part = commands.misplaced(records.web_url(live.uri), bot.voice)
    else:
        part = commands.between_boards(saved.deadline - bot.now(), bot.voice)
    part.key = f"turn {saved.state.turn + 1}: stray move"
    told = bot.db.notices([post.author], saved.state.number)[post.author]
    return [] if part.key in told else [part]


def _is_stray_move(post: Post, board_post: str | None, reading: Reading, live_post: str) -> bool:
    """Whether it is meant as a move. Away from a board in play, an unsure one is only talk."""
    if post.root.uri == live_post and board_post:  # under the ending, "B4 is a mine" is talk too
        return reading.sure and reading.vote is not None
    return bool(reading.vote or reading.marks) and (bool(board_post) or reading.sure)
