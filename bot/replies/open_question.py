"""Each player's one open question, and what each kind of reply does to it.

A question opens as soon as a doubtful reply is filed, so that a no can withdraw a move that has
yet to be read back. A yes counts only once the player has been asked. It is decided here, once,
what a reply says; `play/yes_and_no.py` then applies that to the turn.
"""

from collections.abc import Collection
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from bot.bot import Bot, Saved
from bot.schedule import DAY
from engines.network.records import author_of, key_of, tid
from engines.position import MAX_COLS, MAX_ROWS, Cell
from engines.store.rows import QuestionRow, ReplyRow
from play.yes_and_no import doubted_if_hidden
from votes import Command, Reading, is_plain_yes, parse_confirmation, parse_reply

_ERASING_OPEN_SECONDS = DAY
_MOST_STEPS_UP = 5  # through a player's own replies, to the question that they hang under


class Asked(StrEnum):
    """What the bot has put to a player. It is stored."""

    READ_BACK = "read-back"  # "I read that as: open D4"
    OFFER = "offer"  # "Did you want D4 opened?"
    WHICH = "which"  # "Which one: D4 or D5?"
    WITHDRAWAL = "withdrawal"  # "I won't open D4". Only a reply right under it answers it
    ERASING = "erasing"


class Said(StrEnum):
    """What a reply says to a question. It is stored."""

    YES = "yes"
    NO = "no"
    MOVE = "move"
    NEITHER = "neither"


class Effect(Enum):
    NONE = auto()
    PLAY = auto()  # a sure call of the question's cell
    WITHDRAW = auto()
    CLOSE = auto()
    REMIND = auto()  # it stays open, and a reply right under it is told how things stand
    TOO_LATE = auto()
    ERASE = auto()
    KEEP_DATA = auto()


# fmt: off
_WHILE_OPEN = {
    #                  yes            no                move              neither
    Asked.READ_BACK:  (Effect.PLAY,   Effect.WITHDRAW,  Effect.CLOSE,     Effect.REMIND),
    Asked.OFFER:      (Effect.PLAY,   Effect.WITHDRAW,  Effect.CLOSE,     Effect.REMIND),
    Asked.WHICH:      (Effect.REMIND, Effect.WITHDRAW,  Effect.CLOSE,     Effect.REMIND),
    Asked.WITHDRAWAL: (Effect.PLAY,   Effect.NONE,      Effect.CLOSE,     Effect.NONE),
    Asked.ERASING:    (Effect.ERASE,  Effect.KEEP_DATA, Effect.KEEP_DATA, Effect.KEEP_DATA),
}
# For a reply right under a question whose turn or day is over. Any other is read as usual.
_ONCE_OVER = {
    (Asked.READ_BACK, Said.YES): Effect.TOO_LATE,
    (Asked.READ_BACK, Said.NO): Effect.TOO_LATE,
    (Asked.OFFER, Said.YES): Effect.TOO_LATE,
    (Asked.WITHDRAWAL, Said.YES): Effect.TOO_LATE,
    (Asked.ERASING, Said.YES): Effect.KEEP_DATA,
}
# fmt: on
_CLOSING = (Effect.PLAY, Effect.WITHDRAW, Effect.ERASE, Effect.KEEP_DATA)


class Hearing(NamedTuple):
    """What one reply did, and to which question."""

    effect: Effect = Effect.NONE
    question: QuestionRow | None = None


_NOT_AN_ANSWER = Hearing()


class Conversations:
    """Hears these players' replies, one after another. Use it inside a transaction."""

    def __init__(self, bot: Bot, saved: Saved | None, players: Collection[str]) -> None:
        self._bot, self._db, self._now = bot, bot.db, bot.now()
        self._size = (saved.rules.rows, saved.rules.cols) if saved else (MAX_ROWS, MAX_COLS)
        self._state = saved.state if saved and saved.state.playing else None
        self._turn = (self._state.number, self._state.turn) if self._state else (0, 0)
        self._open = {
            player: question
            for player, question in bot.db.open_questions(players).items()
            if not self._is_over(question)
        }

    def hear(self, row: ReplyRow, reading: Reading) -> Hearing:
        """Apply a reply to its writer's question, and open the question that it raises, if any."""
        hearing = self._answer_in(row, reading)
        effect, question = hearing
        was_open = self._open.get(row.author)
        if question and effect in (Effect.PLAY, Effect.WITHDRAW):
            says = Said.YES if effect is Effect.PLAY else Said.NO
            self._db.note_what_it_says(row.uri, says, question.about, question.cell)
        if was_open and self._closes(was_open, hearing, row, reading):
            del self._open[row.author]
            self._db.close_question(row.author)
            if was_open.kind == Asked.ERASING and effect in (Effect.NONE, Effect.REMIND):
                hearing = Hearing(Effect.KEEP_DATA, was_open)
        self._raise_question(row, reading, hearing)
        return hearing

    def _closes(
        self, open_: QuestionRow, hearing: Hearing, row: ReplyRow, reading: Reading
    ) -> bool:
        """Besides an answer to it, so does a new move or an edit, and any reply to erasing."""
        effect, question = hearing
        answers_it = question is not None and question.about == open_.about and effect in _CLOSING
        is_a_move = bool(reading.vote) or effect is Effect.PLAY
        if open_.kind == Asked.ERASING:
            return not self._is_too_early(open_, row)
        return answers_it or is_a_move or row.uri == open_.about

    def _is_too_early(self, question: QuestionRow, row: ReplyRow) -> bool:
        """Whether it follows `forget me` before the bot has asked, and does not take that back."""
        if question.kind != Asked.ERASING or row.uri == question.about:
            return False
        return not (self._was_put(question, row) or refuses_erasing(row))

    def _answer_in(self, row: ReplyRow, reading: Reading) -> Hearing:
        on_the_board = key_of(row.parent) == row.board_post
        if not on_the_board and (above := self._question_above(row)):
            return self._to(above, row, reading, right_under=True)
        if row.edited and row.about and (earlier := self._db.question(row.about)):
            return self._to(earlier, row, reading, right_under=False)
        question = self._open.get(row.author)
        if question and question.about != row.uri and not self._is_too_early(question, row):
            return self._to(question, row, reading, right_under=False)
        if not on_the_board and (question := self._question_further_up(row)):
            hearing = self._to(question, row, reading, right_under=False)
            return hearing if hearing.effect is Effect.WITHDRAW else _NOT_AN_ANSWER
        return _NOT_AN_ANSWER

    def _question_above(self, row: ReplyRow) -> QuestionRow | None:
        """The question to its writer in the post that this reply sits right under."""
        answered = self._db.reply_answered_by(key_of(row.parent))
        if answered and answered.author == row.author and answered.asked:
            return self._db.question(answered.uri)
        return None

    def _question_further_up(self, row: ReplyRow) -> QuestionRow | None:
        for _ in range(_MOST_STEPS_UP):
            parent = self._db.reply(row.parent)
            if parent is None or parent.author != row.author:
                return self._question_above(row)
            row = parent
        return None

    def _to(
        self, question: QuestionRow, row: ReplyRow, reading: Reading, *, right_under: bool
    ) -> Hearing:
        """Look up what this reply does to this question."""
        asked, said = Asked(question.kind), self._said(question, row, reading, right_under)
        if said is Said.YES and not right_under:
            # Under the answer to something else, "ok, thanks" is about that answer.
            is_aside = _is_under_an_answer(row) and not is_plain_yes(row.text, erasing=False)
            if is_aside or not self._was_put(question, row):
                said = Said.NEITHER
        is_closed_for_good = asked is Asked.ERASING and question != self._open.get(row.author)
        if is_closed_for_good or self._is_over(question):
            effect = _ONCE_OVER.get((asked, said), Effect.NONE) if right_under else Effect.NONE
        elif asked is not Asked.ERASING and (row.used or not row.board_post):
            effect = Effect.NONE  # it is not where a move counts
        else:
            effect = dict(zip(Said, _WHILE_OPEN[asked], strict=True))[said]
        return Hearing(
            Effect.NONE if effect is Effect.REMIND and not right_under else effect, question
        )

    def _said(
        self, question: QuestionRow, row: ReplyRow, reading: Reading, right_under: bool
    ) -> Said:
        cell = Cell.named(question.cell) if question.cell else None
        otherwise = Said.MOVE if reading.vote else Said.NEITHER
        if question.kind in (Asked.ERASING, Asked.WITHDRAWAL):  # a mere "ok" must not do these
            is_yes = is_plain_yes(row.text, erasing=question.kind == Asked.ERASING)
            return Said.YES if is_yes else otherwise
        if self._is_over(question) and reading.tries_to_play:  # it is for the new turn
            return otherwise
        is_about_reminders = reading.reminders is not None
        if is_about_reminders or (not right_under and _has_other_business(reading, cell)):
            return Said.NO if reading.agrees is False else otherwise
        if (reading.cancels or reading.cancels_any) and self._is_about_a_cancel(question):
            return Said.YES
        offered = question.kind == Asked.OFFER
        agrees = parse_confirmation(row.text, *self._size, question=offered, cell=cell)
        return {True: Said.YES, False: Said.NO, None: otherwise}[agrees]

    def _is_about_a_cancel(self, question: QuestionRow) -> bool:
        subject = self._db.reply(question.about)
        reading = parse_reply(subject.text, *self._size) if subject else Reading()
        return bool(reading.cancels) and not reading.tries_to_play

    def _was_put(self, question: QuestionRow, row: ReplyRow) -> bool:
        """Whether the bot had posted the question when this reply was written."""
        asking = self._db.reply(question.reply)
        if not (asking and asking.asked and asking.answer and self._db.post(asking.answer)):
            return False
        is_read_again = asking.cid in self._bot.answered  # after a restore, so all in one poll
        return not is_read_again or tid(row.indexed_at) > asking.answer

    def _is_over(self, question: QuestionRow) -> bool:
        if question.kind == Asked.ERASING:
            return abs(self._now - question.at) >= _ERASING_OPEN_SECONDS  # the clock may go back
        return (question.board, question.turn) != self._turn

    def _raise_question(self, row: ReplyRow, reading: Reading, hearing: Hearing) -> None:
        """Store whatever the answer to this reply will put to its writer."""
        effect, question = hearing
        if effect in (Effect.PLAY, Effect.ERASE):
            return
        is_another_move = reading.vote and not (question and question.cell == str(reading.vote))
        if question and effect is Effect.WITHDRAW and not is_another_move:
            self._db.add_question(question._replace(reply=row.uri, kind=Asked.WITHDRAWAL))
        elif doubt := self._doubt_about(row, reading):
            kind, cell = doubt
            at = row.indexed_at if row.cid in self._bot.answered else self._now
            subject = (row.uri, str(cell or ""), *self._turn, at)
            self._open[row.author] = QuestionRow(row.uri, row.author, kind, *subject)
            self._db.open_question(self._open[row.author])
        elif question and effect is Effect.REMIND:
            self._db.add_question(question._replace(reply=row.uri))

    def _doubt_about(self, row: ReplyRow, reading: Reading) -> tuple[Asked, Cell | None] | None:
        if reading.command is Command.FORGET_ME:
            return Asked.ERASING, None
        if not self._state or row.used or not row.board_post:
            return None
        if reading.cited:
            reading = doubted_if_hidden(reading, self._state.board.position())
        if reading.unclear:
            return (Asked.OFFER if reading.offered else Asked.WHICH), reading.offered
        was_asked_about = row.edited and self._db.question(row.uri)  # before the edit
        if (reading.vote or reading.marks or reading.cancels) and (
            was_asked_about or not reading.sure
        ):
            return Asked.READ_BACK, reading.vote
        return None


def refuses_erasing(row: ReplyRow) -> bool:
    """Whether it shows any sign of a no. The "stop" or "don't" of other business is none."""
    reading = reading_of(row, None)
    if _has_other_business(reading, None):
        return reading.agrees is False
    return parse_confirmation(row.text, question=True) is False


def _is_under_an_answer(row: ReplyRow) -> bool:
    return author_of(row.parent) != row.author and key_of(row.parent) != row.board_post


def _has_other_business(reading: Reading, cell: Cell | None) -> bool:
    """Whether it gives a command or names another cell, so that its stray "not" is no answer."""
    asks_for_something = reading.command or reading.opts_out or reading.sets_a_switch
    return bool(asks_for_something) or any(named != cell for named, _ in reading.roles)


def hear_older_replies(bot: Bot, saved: Saved | None) -> None:
    """Hear the replies of this turn that were filed in a format that stored no questions."""
    if rows := bot.db.unheard_replies():
        with bot.db.transaction():
            conversations = Conversations(bot, saved, {row.author for row in rows})
            for row in rows:
                bot.db.note_what_it_says(row.uri, Said.NEITHER)
                conversations.hear(row, reading_of(row, saved))


def reading_of(row: ReplyRow, saved: Saved | None) -> Reading:
    size = (saved.rules.rows, saved.rules.cols) if saved else (MAX_ROWS, MAX_COLS)
    return parse_reply(row.text, *size, tuple(row.langs.split()))
