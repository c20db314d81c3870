"""Act on each new reply, and decide its immediate answer: to a command, a doubt or a slip."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from bot import forgetting
from bot.bot import Bot, Saved, load_board
from bot.posts import commands, immediate
from bot.posts.richtext import Part
from bot.publishing.write_budget import Purpose
from bot.replies import answers_per_turn, open_question, player_commands, topic_answers
from bot.replies.answers_per_turn import Answer
from bot.replies.open_question import Conversations, Effect, Hearing
from bot.replies.turn_so_far import read_turn_so_far
from engines.network import records
from engines.network.network import Post
from engines.position import Cell
from engines.store.rows import ReplyRow
from play.ballots import Ballots
from play.replies import Act, CountedReply
from votes import Command, Reading

_NO_TOPIC = "no topic"  # a notice
_OPT_OUTS = (Command.STOP, Command.NO_TAGS, Command.QUIET, Command.NO_REMINDERS)


def handle_new(
    bot: Bot, posts: Sequence[Post], rows: Mapping[str, ReplyRow], *, turn_is_open: bool
) -> None:
    """Act on posts that have just been filed as `rows`, in the order that they were made.

    Once the turn is closing, doubts and slips are left for the turn's own answers.
    """
    posts = sorted(posts, key=lambda post: rows[post.uri].indexed_at)
    forgetting.welcome_back(bot.db, {post.author for post in posts}, bot.now())
    heard = _hear(bot, posts, rows)
    writer = _Writer(bot, load_board(bot.db), turn_is_open=turn_is_open)
    for post, reading, hearing in heard:
        row = rows[post.uri]
        if hearing.effect is Effect.WITHDRAW:
            row = row._replace(says=open_question.Said.NO)
        reading = player_commands.without_outdated_choices(bot.db, row, reading, rows)
        answer = writer.act_on(post, row, reading, hearing)
        if answer.parts and not row.absence:
            answers_per_turn.queue(bot, writer.saved, row, answer)


def answer_overlooked(bot: Bot, saved: Saved) -> None:
    """Answer the replies that were left for the turn's answers, now that the turn goes on.

    A quiet player's unsure move is read back too, as it may need a yes to count.
    """
    writer = _Writer(bot, saved, turn_is_open=True)
    unanswered = {row.uri: row for row in bot.db.unused_replies() if not row.answer}
    for post in bot.network.posts([uri for uri in writer.counted if uri in unanswered]):
        with bot.db.transaction():
            if parts := writer.about_play(writer.counted[post.uri], even_if_quiet=True):
                answers_per_turn.queue(bot, saved, unanswered[post.uri], Answer(parts))


def _hear(
    bot: Bot, posts: Sequence[Post], rows: Mapping[str, ReplyRow]
) -> list[tuple[Post, Reading, Hearing]]:
    """Apply each post to its writer's open question. Returns those that were not erased."""
    saved = load_board(bot.db)
    open_question.hear_older_replies(bot, saved)
    conversations = Conversations(bot, saved, {post.author for post in posts})
    heard: list[tuple[Post, Reading, Hearing]] = []
    for at, post in enumerate(posts):
        row = rows[post.uri]
        reading = open_question.reading_of(row, saved)
        if _is_for_somebody_else(bot, post):
            heard.append((post, reading.without_requests(), Hearing()))
            continue
        hearing = conversations.hear(row, reading)
        if hearing.effect is not Effect.ERASE:
            heard.append((post, reading, hearing))
            continue
        later = [rows[one.uri] for one in posts[at + 1 :] if one.author == post.author]
        if any(map(open_question.refuses_erasing, later)):
            heard.append((post, Reading(), hearing._replace(effect=Effect.KEEP_DATA)))
        else:
            player_commands.erase(bot, row, later, post.handle)
            heard = [one for one in heard if one[0].author != post.author]
    return heard


def _is_for_somebody_else(bot: Bot, post: Post) -> bool:
    """Whether it opens with another account's name, and does not name the bot."""
    return bool(post.mentions) and post.typed.startswith("@") and bot.account() not in post.mentions


class _Writer:
    """Words the answers to one poll's replies. It is given no analysis of the position."""

    def __init__(self, bot: Bot, saved: Saved | None, *, turn_is_open: bool) -> None:
        self._bot, self.saved, self._turn_is_open = bot, saved, turn_is_open

    @cached_property
    def _ballots(self) -> Ballots | None:
        bot = self._bot
        return read_turn_so_far(bot.db, self.saved, bot.now()).ballots if self.saved else None

    @cached_property
    def counted(self) -> dict[str, CountedReply]:
        """Each reply's verdicts, less those on a move that its writer has already followed up."""
        found = {}
        moved_since: set[str] = set()
        for heard in reversed(self._ballots.heard if self._ballots else ()):
            if heard.reply.player in moved_since:
                heard = replace(
                    heard, verdicts=[v for v in heard.verdicts if v.act is not Act.MOVE]
                )
            found[heard.reply.uri] = heard
            if heard.reading.vote:
                moved_since.add(heard.reply.player)
        return found

    def act_on(self, post: Post, row: ReplyRow, reading: Reading, hearing: Hearing) -> Answer:
        """Apply any request in a reply, and return the one answer that it is owed now."""
        bot, effect = self._bot, hearing.effect
        board_post = None if row.used else row.board_post
        is_a_request = reading.command or reading.topic
        may_play = not is_a_request or effect in (Effect.PLAY, Effect.WITHDRAW)
        is_late = effect is Effect.TOO_LATE
        is_only_about_erasing = effect is Effect.KEEP_DATA and not reading.tries_to_play
        playing = self.saved is not None and self.saved.state.playing
        in_turn = (
            bool(board_post) and playing and may_play and not (is_late or is_only_about_erasing)
        )
        if board_post and not in_turn:
            bot.db.use_replies([row.uri])

        if reading.reminders and row.cid in bot.answered:
            # It is read again after a restore, and the `stop` that ended it may be gone by now.
            reading = reading._replace(reminders=None)
        change = player_commands.apply(bot.db, row.author, reading)
        if is_late:
            answer = Answer([immediate.too_late_to_say(bot.voice)])
        elif in_turn:
            answer = Answer(self._to_a_move(row, hearing))
        elif reading.topic:
            move = self._move_of(row.author)
            parts = topic_answers.answer_to(bot, self.saved, row, reading, move)
            answer = Answer(parts, Purpose.COMMAND)
        elif reading.command and not change:
            answer = Answer(player_commands.answer_to(bot, reading.command), Purpose.COMMAND)
        else:
            answer = Answer(
                [] if change else self._to_stray_move(post, board_post, reading), Purpose.COMMAND
            )

        if reading.asks and not answer.parts:
            answer = Answer(self._list_of_topics(post, row, reading), Purpose.COMMAND)

        confirmed = [commands.confirmation(change, bot.voice)] if change else []
        if effect is Effect.KEEP_DATA and change is not Command.FORGET_ME:
            confirmed.insert(0, Part(bot.voice.say("command.not_forgotten")))
        if not confirmed:
            return answer
        parts = [*confirmed, *(part.if_room() for part in answer.parts)]
        return Answer(parts, Purpose.CHOICE, opts_out=change in _OPT_OUTS)

    def _list_of_topics(self, post: Post, row: ReplyRow, reading: Reading) -> list[Part]:
        """Answer a question with no topic, once a board, if it is plainly put to the bot."""
        bot, player = self._bot, row.author
        if reading.topic or reading.tries_to_play or not self.saved:
            return []
        own = bot.db.post(records.key_of(row.parent))
        under_an_answer = own is not None and own.player == player
        is_a_newcomer = bool(row.board_post) and not bot.db.days([player])
        if not (under_an_answer or bot.account() in post.mentions or is_a_newcomer):
            return []
        told = bot.db.notices([player], self.saved.state.number)[player]
        return [] if _NO_TOPIC in told else [Part(bot.voice.say("topic.none"), key=_NO_TOPIC)]

    def _to_a_move(self, row: ReplyRow, hearing: Hearing) -> list[Part]:
        """Answer a reply that is part of the turn. As that closes, only a no is said back."""
        if not (self._turn_is_open or hearing.effect is Effect.WITHDRAW):
            return []
        heard = self.counted.get(row.uri)
        if heard is None:
            return []
        if not self._turn_is_open:
            noes = [verdict for verdict in heard.verdicts if verdict.act is Act.NO]
            heard = replace(heard, verdicts=noes)
        parts = self.about_play(heard)
        if parts or not hearing.question or hearing.effect not in (Effect.REMIND, Effect.WITHDRAW):
            return parts
        doubt = None if heard.verdicts else self.counted.get(hearing.question.about)
        return immediate.reminder(doubt, self._move_of(row.author), self._turn, self._bot.voice)

    @property
    def _turn(self) -> int:
        return self.saved.state.turn + 1 if self.saved else 0

    def _move_of(self, player: str) -> Cell | None:
        receipt = self._ballots.receipts.get(player) if self._ballots else None
        return receipt.move if receipt else None

    def about_play(self, heard: CountedReply, *, even_if_quiet: bool = False) -> list[Part]:
        """The read-back, question or refusals that a reply of this turn needs."""
        if self.saved is None or not immediate.may_need_answer(heard):
            return []
        db, state, player = self._bot.db, self.saved.state, heard.reply.player
        row = db.player(player)
        writer = immediate.Player(
            told=db.notices([player], state.number)[player],
            move=self._move_of(player),
            quiet=bool(row and row.quiet) and not even_if_quiet,
            benched_until=state.benched.get(player, 0),
        )
        return immediate.about(heard, writer, self.saved.rules, self._turn, self._bot.voice)

    def _to_stray_move(self, post: Post, board_post: str | None, reading: Reading) -> list[Part]:
        """Say, once a turn, where a move should go if it was made where no board is in play."""
        bot, saved, live = self._bot, self.saved, self._bot.db.live_post()
        if not (saved and live and _is_stray_move(post, board_post, reading, live.uri)):
            return []
        if saved.state.playing:
            part = commands.misplaced(records.web_url(live.uri), bot.voice)
        else:
            part = commands.between_boards(saved.deadline - bot.now(), bot.voice)
        part.key = f"turn {self._turn}: stray move"
        told = bot.db.notices([post.author], saved.state.number)[post.author]
        return [] if part.key in told else [part]


def _is_stray_move(post: Post, board_post: str | None, reading: Reading, live_post: str) -> bool:
    """Whether it is meant as a move. Away from a board in play, an unsure one is only talk."""
    if post.root.uri == live_post and board_post:  # under the ending, "B4 is a mine" is talk too
        return reading.sure and reading.vote is not None
    return bool(reading.vote or reading.marks) and (bool(board_post) or reading.sure)
