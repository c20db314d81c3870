"""What the bot says at once about a reply, while there is time to put it right."""

from collections.abc import Collection, Iterable

from bot.posts import refusals
from bot.posts.richtext import REQUIRED, Part
from engines.position import Cell
from engines.voice.texts import SHIPPED, Voice
from play.replies import Act, CountedReply, Fate, Verdict
from play.rules import Rules

READ_BACK_TIP = "read-back tip"  # a notice, given once ever

# These refusals wait for the turn to close. Until then they must look like any move that counts,
# or the answer would tell of the cell's risk.
_SEEMS_TO_COUNT = (Fate.COUNTS, Fate.NO_BET, Fate.MISREAD, Fate.UNCONFIRMED, Fate.HELD_BACK)
_MENDED_BY_ANOTHER_CELL = (Fate.OPEN, Fate.SPENT, Fate.WARNED, Fate.OFF_BOARD, Fate.TAKEN_BACK)
_MOST_CELLS_NAMED = 4


class _Asking(Part):
    """A part that asks the player for a yes, a no or a cell."""


def asks(parts: Iterable[Part]) -> bool:
    return any(isinstance(part, _Asking) for part in parts)


def may_need_answer(heard: CountedReply) -> bool:
    """A quick test that spares most replies the work of `about`."""
    in_doubt = heard.answers_about is not None or not heard.reading.sure
    return in_doubt or any(v.refused or v.act is Act.NO for v in heard.verdicts)


def moves_as_told(heard: Iterable[CountedReply]) -> dict[str, Cell | None]:
    """Each player's move, as far as they may know before the turn closes."""
    return {
        one.reply.player: verdict.cell
        for one in heard
        for verdict in _counting(one)
        if verdict.act is Act.MOVE
    }


def about(
    heard: CountedReply,
    rules: Rules,
    turn: int,
    told: Collection[str],
    voice: Voice = SHIPPED,
    *,
    quiet: bool = False,
    benched_until: int | None = 0,
) -> list[Part]:
    """A question, a read-back, a confirmed no and each refusal, as far as the reply needs them."""
    refused = [v for v in heard.verdicts if v.refused and v.fate not in _SEEMS_TO_COUNT]
    slips = [refusal for refusal in refused if refusal.fate is not Fate.UNCLEAR]
    turns_out = None if benched_until is None else benched_until - turn + 1
    reasons = refusals.explain(slips, rules, turn, turns_out=turns_out, voice=voice)
    withdrawal = _withdrawal(heard, voice)
    if asking := _question(heard, turn, voice) or ([] if quiet else _read_back(heard, told, voice)):
        return [*withdrawal, *asking, *reasons]
    if reasons:
        reasons[0].rank = REQUIRED
        moves = [slip for slip in slips if slip.act in (Act.MOVE, Act.CANCEL)]
        if any(move.fate in _MENDED_BY_ANOTHER_CELL for move in moves):
            reasons.append(Part(voice.say("refusal.still_time"), rank=2))
        return [*withdrawal, *reasons]
    if withdrawal:
        return [*withdrawal, _how_things_stand(heard, voice)]
    return _to_neither_yes_nor_no(heard, turn, voice)


def too_late_to_say(voice: Voice = SHIPPED) -> Part:
    """The answer to a yes or no that came after its turn."""
    return Part(voice.say("ask.too_late"))


def _counting(heard: CountedReply) -> list[Verdict]:
    asked_for = (verdict for verdict in heard.verdicts if verdict.act not in (Act.YES, Act.NO))
    return [verdict for verdict in asked_for if verdict.fate in _SEEMS_TO_COUNT]


def _withdrawal(heard: CountedReply, voice: Voice) -> list[Part]:
    noes = [verdict for verdict in heard.verdicts if verdict.act is Act.NO]
    keys = [("ask.withdrawn" if no.cell else "ask.withdrawn_marks", str(no.cell)) for no in noes]
    return [Part(voice.say(key, cell=cell)) for key, cell in keys]


def _how_things_stand(heard: CountedReply, voice: Voice) -> Part:
    move = heard.writers_move
    return Part(voice.say("ask.your_move", cell=str(move)) if move else voice.say("ask.no_move"))


def _to_neither_yes_nor_no(heard: CountedReply, turn: int, voice: Voice) -> list[Part]:
    """Answer a reply under a read-back or a question, unless it is a yes or a new move."""
    doubt, reading = heard.answers_about, heard.reading
    if doubt is None or reading.vote or reading.agrees:
        return []
    if reading.agrees is None and not heard.verdicts:
        if again := _question(doubt, turn, voice) or _read_back(doubt, [READ_BACK_TIP], voice):
            return [Part(voice.say("ask.neither"), rank=1), *again]
    return [_how_things_stand(heard, voice)]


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
    parts: list[Part] = [_Asking(question, key=refusals.notice_of(doubt, turn))]
    if counting := _counting(heard):
        parts.append(Part(voice.say("ask.also_read", reading=_in_words(counting, voice)), rank=2))
    return parts


def _read_back(heard: CountedReply, told: Collection[str], voice: Voice) -> list[Part]:
    counting = _counting(heard)
    if heard.reading.sure or not counting:
        return []
    reading = voice.say("ask.read_back", reading=_in_words(counting, voice))
    parts = [_Asking(reading), Part(voice.say("ask.say_no"))]
    move = next((verdict.cell for verdict in counting if verdict.act is Act.MOVE), None)
    if move and READ_BACK_TIP not in told:
        parts.append(
            Part(voice.say("ask.tip", cell=str(move)), rank=2, gap="\n", key=READ_BACK_TIP)
        )
    return parts


def _in_words(verdicts: list[Verdict], voice: Voice) -> str:
    """Say what was asked for, as in "open D4, flag C3 and C5"."""
    by_act: dict[Act, list[str]] = {}
    for verdict in verdicts:
        by_act.setdefault(verdict.act, []).append(str(verdict.cell))
    said = []
    for act, cells in by_act.items():
        too_many = len(cells) > _MOST_CELLS_NAMED
        named = voice.counted(len(cells), "cell") if too_many else voice.listed(cells)
        said.append(voice.say(f"ask.{act}", cells=named))
    return voice.say("words.comma").join(said)
