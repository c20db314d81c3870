"""What the bot says at once about a reply, while there is time to put it right.

It is given no analysis of the position, so an answer is the same for every hidden cell.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from bot.posts import refusals
from bot.posts.richtext import REQUIRED, Part
from engines.position import Cell
from engines.voice.phrases import Phrase
from engines.voice.texts import SHIPPED, Voice
from play.replies import Act, CountedReply, Fate, Verdict
from play.rules import Rules

READ_BACK_TIP = "read-back tip"  # a notice, given once ever

_MENDED_BY_ANOTHER_CELL = (Fate.OPEN, Fate.SPENT, Fate.WARNED, Fate.OFF_BOARD, Fate.TAKEN_BACK)
_MOST_CELLS_NAMED = 4


class Asking(Part):
    """A part that the player can say yes or no to."""

    subject = "move"  # as the `asked` column has it


class AskingToErase(Asking):
    subject = "forget"


class _Withdrawn(Asking):
    """It awaits no word, though a yes makes the move again."""


class Player(NamedTuple):
    """What is known of a reply's writer."""

    told: Collection[str] = ()  # their notices
    move: Cell | None = None  # after all their replies
    quiet: bool = False
    benched_until: int | None = 0


def asked_in(parts: Iterable[Part]) -> str:
    """What these parts ask about, or "" if they ask nothing."""
    return next((part.subject for part in parts if isinstance(part, Asking)), "")


def awaits_a_word(parts: Iterable[Part]) -> bool:
    return any(type(part) is Asking for part in parts)


def may_need_answer(heard: CountedReply) -> bool:
    """A quick test that spares most replies the work of `about`."""
    return not heard.reading.sure or any(v.refused or v.act is Act.NO for v in heard.verdicts)


def about(
    heard: CountedReply, player: Player, rules: Rules, turn: int, voice: Voice = SHIPPED
) -> list[Part]:
    """A question, a read-back, a confirmed no and each refusal, as far as the reply needs them."""
    slips = [one for one in heard.verdicts if one.refused and one.fate is not Fate.UNCLEAR]
    turns_out = None if player.benched_until is None else player.benched_until - turn + 1
    reasons = refusals.explain(slips, rules, turn, turns_out=turns_out, voice=voice)
    withdrawal = _withdrawal(heard, voice)
    read_back = [] if player.quiet else _read_back(heard, player.told, voice)
    if asking := _question(heard, turn, voice) or read_back:
        return [*withdrawal, *asking, *reasons]
    if reasons:
        reasons[0].rank = REQUIRED
        moves = [slip for slip in slips if slip.act in (Act.MOVE, Act.CANCEL)]
        if any(move.fate in _MENDED_BY_ANOTHER_CELL for move in moves):
            reasons.append(Part(voice.say("refusal.still_time"), rank=2))
        return [*withdrawal, *reasons]
    return [*withdrawal, _how_things_stand(player.move, voice)] if withdrawal else []


def reminder(
    doubt: CountedReply | None, move: Cell | None, turn: int, voice: Voice = SHIPPED
) -> list[Part]:
    """Ask about the doubtful reply again if it still stands, or else say what the move is."""
    if doubt:
        if again := _question(doubt, turn, voice) or _read_back(doubt, [READ_BACK_TIP], voice):
            return [Part(voice.say("ask.neither"), rank=1), *again]
    return [_how_things_stand(move, voice)]


def too_late_to_say(voice: Voice = SHIPPED) -> Part:
    """The answer to a yes or no that came after its turn."""
    return Part(voice.say("ask.too_late"))


def _counting(heard: CountedReply) -> list[Verdict]:
    asked_for = (verdict for verdict in heard.verdicts if verdict.act is not Act.NO)
    return [verdict for verdict in asked_for if verdict.fate in (Fate.COUNTS, Fate.NO_BET)]


def _withdrawal(heard: CountedReply, voice: Voice) -> list[Part]:
    noes = [verdict for verdict in heard.verdicts if verdict.act is Act.NO]
    keys = [("ask.withdrawn" if no.cell else "ask.withdrawn_marks", str(no.cell)) for no in noes]
    return [_Withdrawn(voice.say(key, cell=cell)) for key, cell in keys]


def _how_things_stand(move: Cell | None, voice: Voice) -> Part:
    return Part(voice.say("ask.your_move", cell=str(move)) if move else voice.say("ask.no_move"))


def _question(heard: CountedReply, turn: int, voice: Voice) -> list[Part]:
    doubt = next((verdict for verdict in heard.verdicts if verdict.fate is Fate.UNCLEAR), None)
    if doubt is None:
        return []
    candidates = heard.reading.candidates
    if doubt.cell:
        question = voice.say("ask.question", cell=str(doubt.cell))
    elif 1 < len(candidates) <= _MOST_CELLS_NAMED:
        question = voice.say("ask.which_of", cells=voice.listed(map(str, candidates), "ask.or"))
    else:
        question = voice.say("ask.which")
    parts: list[Part] = [Asking(question, key=refusals.notice_of(doubt, turn))]
    if counting := _counting(heard):
        parts.append(Part(voice.say("ask.also_read", reading=_in_words(counting, voice)), rank=2))
    return parts


def _read_back(heard: CountedReply, told: Collection[str], voice: Voice) -> list[Part]:
    counting = _counting(heard)
    if heard.reading.sure or not counting:
        return []
    reading = voice.say("ask.read_back", reading=_in_words(counting, voice))
    move = next((verdict.cell for verdict in counting if verdict.act is Act.MOVE), None)
    parts = [Asking(reading), Part(voice.say("ask.say_yes_or_no" if move else "ask.say_no"))]
    if move and READ_BACK_TIP not in told:
        parts.append(
            Part(voice.say("ask.tip", cell=str(move)), rank=2, gap="\n", key=READ_BACK_TIP)
        )
    return parts


def _in_words(verdicts: list[Verdict], voice: Voice) -> Phrase:
    """Say what was asked for, as in "open D4, flag C3 and C5"."""
    by_act: dict[Act, list[str]] = {}
    for verdict in verdicts:
        by_act.setdefault(verdict.act, []).append(str(verdict.cell))
    said = []
    for act, cells in by_act.items():
        too_many = len(cells) > _MOST_CELLS_NAMED
        named = voice.counted(len(cells), "cell") if too_many else voice.listed(cells)
        said.append(voice.say(f"ask.{act}", cells=named))
    return voice.listed(said, last="words.comma")
