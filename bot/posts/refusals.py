"""Why a move or a mark did not count, in the same words at once and when the turn closes."""

from collections.abc import Iterable

from bot.posts.richtext import Part
from bot.posts.words import bench_length
from engines.position import Cell, row_letter
from engines.voice.phrases import Phrase, either, joined
from engines.voice.texts import SHIPPED, Voice
from play.modes import mode_of
from play.replies import Fate, Verdict
from play.rules import Rules

_OF_MARKS = (Fate.OVER_CAP, Fate.TOO_MANY_MARKS)  # one reply can have many, all told together


def explain(
    refusals: Iterable[Verdict],
    rules: Rules,
    turn: int,
    *,
    playing: bool = True,
    turns_out: int | None = 0,
    voice: Voice = SHIPPED,
) -> list[Part]:
    """A part for each cause, which names the first cell refused for it and then the others.

    `turns_out` is how many turns the player has still to sit out, or None for the whole board.
    """
    by_fate: dict[Fate, dict[Cell | None, Verdict]] = {}
    for refusal in refusals:
        by_fate.setdefault(refusal.fate, {}).setdefault(refusal.cell, refusal)
    parts = []
    for by_cell in by_fate.values():
        first, *others = by_cell.values()
        sentences = [_why_not(first, rules, voice)]
        if playing and first.fate is Fate.HELD_BACK:
            sentences.append(penalty(rules, voice))
        elif playing and first.fate is Fate.BENCHED:
            sentences.append(back_from_the_bench(turns_out, voice))
        cause = joined(sentences)
        if others:
            cells = voice.listed([str(other.cell) for other in others])
            cause = either(joined([cause, voice.say("refusal.likewise", cells=cells)]), cause)
        parts.append(Part(cause, rank=1, key=notice_of(first, turn)))
    return parts


def notice_of(refusal: Verdict, turn: int) -> str:
    """The key under which it is remembered that this turn's refusal has been told."""
    what = "mark" if refusal.of_mark or refusal.fate in _OF_MARKS else refusal.cell
    return f"turn {turn}: {refusal.fate} {what}"


def penalty(rules: Rules, voice: Voice) -> Phrase:
    """What a mine, or a move that is held back, costs its caller in this mode."""
    return voice.say(f"mode.{mode_of(rules).name}.penalty", bench=bench_length(rules, voice))


def _why_not(refusal: Verdict, rules: Rules, voice: Voice) -> Phrase:
    key = f"refusal.{refusal.fate.name.lower()}"
    if refusal.of_mark:
        key += "_mark"
    elif refusal.fate is Fate.UNCLEAR and refusal.cell is None:
        key += "_cell"
    return voice.say(
        key,
        cell=str(refusal.cell),
        last_row=row_letter(rules.rows - 1),
        last_column=rules.cols,
        count=rules.flag_cap,
        most=rules.mark_cap,
    )


def back_from_the_bench(turns_out: int | None, voice: Voice) -> Phrase:
    if turns_out is None:
        return voice.say("refusal.bench_for_good")
    return voice.say(
        "refusal.bench_left" if turns_out > 0 else "refusal.bench_over", count=turns_out
    )
