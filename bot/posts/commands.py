"""The answers to commands, and to moves made where no board is in play."""

from collections.abc import Sequence
from math import ceil, inf

from bot.posts.immediate import AskingToErase
from bot.posts.richtext import Part
from bot.posts.words import MINUTE, duration, next_rung
from engines.store.rows import Sharpness
from engines.voice.phrases import Phrase, Sayable, joined
from engines.voice.texts import SHIPPED, Voice
from play.caution import Conduct
from votes import Command

_DAY = 86_400
_NO_SHARP_CALLS = (Sharpness(), Sharpness())


def confirmation(command: Command, voice: Voice) -> Part:
    """Say that a command has taken effect, and how to undo it. `forget me` asks first."""
    kind = AskingToErase if command is Command.FORGET_ME else Part
    return kind(voice.say(f"command.{command.name.lower()}"))


def help_with(behavior_rule: Sayable, voice: Voice = SHIPPED) -> list[Part]:
    """The help, with the sentence of the board's mine behaviour if it has one."""
    rule = [Part(behavior_rule, rank=1, gap="\n")] if behavior_rule else []
    return [Part(voice.say("command.help")), *rule]


def between_boards(wait: float, voice: Voice = SHIPPED) -> Part:
    when = voice.say("command.next_board_soon")
    if wait >= MINUTE:
        when = voice.say("command.next_board", time=duration(wait - wait % MINUTE, voice))
    return Part(joined([voice.say("refusal.finished"), when]))


def misplaced(board_url: str, voice: Voice = SHIPPED) -> Part:
    board = voice.say("command.misplaced_link").marked("link", board_url)
    return Part(voice.say("command.misplaced", link=board))


def caution_left(moves: int, voice: Voice) -> Phrase:
    return voice.say("notice.caution_left", moves=voice.say("notice.safe_moves", count=moves))


def stats(
    move_points: int,
    flag_points: int,
    place: int,
    players: int,
    *,
    days: int = 0,
    sharpness: Sequence[Sharpness] = _NO_SHARP_CALLS,  # this week's, and for all time
    conduct: Conduct | None = None,
    point_rungs: Sequence[int] = (),
    day_rungs: Sequence[int] = (),
    now: float = inf,
    voice: Voice = SHIPPED,
) -> list[Part]:
    """A player's points, place, days and sound calls, and what they will reach next.

    A caution is told if it is still running at `now`.
    """
    sentences = [
        voice.say(
            "stats.points" if move_points or flag_points else "stats.no_points",
            move_points=voice.counted(move_points, "point"),
            flag_points=voice.counted(flag_points, "point"),
            place=place,
            players=players,
        )
    ]
    if days:
        sentences.append(voice.say("stats.days", days=voice.counted(days, "day")))
    week, ever = sharpness
    if ever.sharp_calls:
        values = {"count": ever.sharp_calls, "week": week.score, "all_time": ever.score}
        sentences.append(voice.say("stats.sharp", **values))
    if conduct and conduct.calls:
        percent = 100 * conduct.sound_calls // conduct.calls
        sentences.append(voice.say("stats.sound", percent=percent, count=conduct.calls))
    if conduct and conduct.is_cautioned(now):
        days_left = voice.counted(ceil((conduct.caution_ends_at - now) / _DAY), "day")
        moves_left = voice.say("notice.safe_moves", count=conduct.run_left)
        sentences.insert(1, voice.say("stats.caution", moves=moves_left, days=days_left))
    rungs = {"point": next_rung(move_points, point_rungs), "day": next_rung(days, day_rungs)}
    ahead = [voice.counted(rung, unit) for unit, rung in rungs.items() if rung]
    if ahead and (days or move_points):
        sentences.append(voice.say("stats.next", rungs=voice.listed(ahead)))
    return [Part(sentence, rank=rank) for rank, sentence in enumerate(sentences)]
