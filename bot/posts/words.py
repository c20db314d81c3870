"""Small phrases that several kinds of post share."""

from collections.abc import Iterable

from engines.voice.phrases import Phrase, Sayable
from engines.voice.texts import SHIPPED, Voice
from game import rule_of
from play.rules import Rules

MINUTE = 60

_MINUTES_AN_HOUR = 60
_MOST_HOURS_IN_MINUTES = 2  # "90 minutes", but never "200 minutes"


def duration(seconds: float, voice: Voice = SHIPPED) -> Phrase:
    """A length of time in one unit. Hours are rounded down, so nobody is promised too long."""
    minutes = round(seconds / MINUTE)
    hours, odd_minutes = divmod(minutes, _MINUTES_AN_HOUR)
    if seconds < 2 * MINUTE and seconds != MINUTE:
        time = voice.counted(max(1, round(seconds)), "second")
    elif hours > _MOST_HOURS_IN_MINUTES or not odd_minutes:
        time = voice.counted(hours, "hour")
    else:
        time = voice.counted(minutes, "minute")
    return time.counting(None)  # its unit varies, so no other noun may take its number


def chance(risk: float, exact: bool = True, voice: Voice = SHIPPED) -> Phrase:
    """A risk as a percentage. It is never rounded to 0 or 100, which would read as a proof."""
    percent = min(max(round(risk * 100), 1), 99)
    return voice.say("words.percent" if exact else "words.about_percent", percent=percent)


def bench_length(rules: Rules, voice: Voice = SHIPPED) -> Phrase:
    """How long a mine puts its caller out."""
    turns = rules.elimination_turns
    return voice.counted(turns, "turn") if turns else voice.say("mode.knockout.bench_for_good")


def board_name(rules: Rules, *, with_mines: bool = True, voice: Voice = SHIPPED) -> Phrase:
    """As in "tier 1, 9x9 with 13 mines"."""
    name = voice.say(
        "board.big" if rules.big else "board.tier",
        tier=rules.tier,
        rows=rules.rows,
        columns=rules.cols,
    )
    mines = voice.counted(rules.mines, "mine")
    return voice.say("board.with_mines", name=name, mines=mines) if with_mines else name


def behavior_rule(behavior: str, voice: Voice) -> Sayable:
    """A mine behaviour's rule: a built-in one's from the voice, and any other's from its class."""
    key = f"behavior.{behavior}"
    return voice.say(key) if key in voice.entries else rule_of(behavior)


def next_rung(reached: int, rungs: Iterable[int]) -> int | None:
    return min((rung for rung in rungs if rung > reached), default=None)
