"""The game-over post, and the reply under it: thanks for a win, or the lesson of a loss."""

from collections.abc import Mapping, Sequence

import solver
from bot.posts import news
from bot.posts.players import Cast, Player, roll_calls, top_scores
from bot.posts.richtext import PARAGRAPH, Part
from bot.posts.words import board_name, chance, duration
from engines.voice.texts import SHIPPED, Voice
from game import Status
from play.report import Report
from play.rules import Rules


def announcement(
    report: Report,
    rules: Rules,
    cast: Cast,
    upcoming: Rules,
    delay: float,
    record: tuple[int, int] | None = None,
    voice: Voice = SHIPPED,
) -> list[Part]:
    """How it ended, who did best, the crowd's `record` of wins and losses, and what is next."""
    if report.status is Status.WON:
        key = "ending.won"
    else:
        key = "ending.lost" if report.fatal else "ending.lost_to_behavior"
    turns = voice.counted(report.turn, "turn")
    parts = [Part(voice.say(key, board=report.board, turns=turns))]
    # A loss must say how it came about. After a win, the credits matter more than the last move.
    for part in news.of_turn(report, rules, cast, voice=voice):
        part.rank = 4 if report.status is Status.WON or part.rank else part.rank
        parts.append(part)
    parts[1].gap = "\n"
    parts += _mvp(report, cast, voice)
    parts += _credits("ending.movers", report.move_scores, cast, voice, rank=2)
    parts += _credits("ending.flaggers", report.flag_scores, cast, voice, rank=3)
    if record:
        won, lost = record
        parts.append(Part(voice.say("ending.record", won=won, lost=lost), rank=1, gap="\n"))
    key = "ending.next" if delay else "ending.next_now"
    names = (board_name(upcoming, with_mines=full, voice=voice) for full in (True, False))
    following = (voice.say(key, name=name, time=duration(delay, voice)) for name in names)
    return [*parts, Part(*following, gap=PARAGRAPH)]


def thanks(players: Sequence[Player], voice: Voice = SHIPPED) -> list[Part]:
    """Everybody who played a cleared board, as far as they fit."""
    if not players:
        return []
    names = roll_calls(players, voice=voice)
    return [Part(*(voice.phrase("ending.thanks", names=who) for who in names))]


def explanation(report: Report, voice: Voice = SHIPPED) -> list[Part]:
    """What was provable before the losing move. Nothing, if no move lost the board."""
    before, fatal = report.before, report.fatal
    if fatal is None:
        return []
    reasons = {
        cell: solver.reason(before, cell, voice) or "" for cell in solver.proven_safe(before)
    }
    if reasons:
        cell = min(reasons, key=lambda safe_cell: len(reasons[safe_cell]))
        lesson = voice.say("lesson.safe_cell", cell=str(cell), reason=reasons[cell])
    else:
        lesson = voice.say("lesson.true_guess" if report.exact else "lesson.no_proof")
    about_the_mine = voice.say(
        "lesson.proven_mine" if fatal.risk == 1 else "lesson.odds",
        cell=str(fatal.cell),
        reason=solver.reason(before, fatal.cell, voice),
        chance=chance(fatal.risk, report.exact, voice),
    )
    return [Part(lesson), Part(about_the_mine, rank=1)]


def _mvp(report: Report, cast: Cast, voice: Voice) -> list[Part]:
    """The best player. Moves and flags are shown as a sum, to agree with the tables below."""
    if not (totals := report.total_scores):
        return []
    best = next(iter(totals))
    moves, flags = report.move_scores.get(best, 0), report.flag_scores.get(best, 0)
    values = {"points": voice.counted(totals[best], "point"), "moves": moves, "flags": flags}
    key = "ending.mvp_with_flags" if flags else "ending.mvp"
    names = roll_calls([cast(best)], voice=voice)
    return [
        Part(*(voice.phrase(key, name=name, **values) for name in names), rank=1, gap=PARAGRAPH)
    ]


def _credits(
    key: str, scores: Mapping[str, int], cast: Cast, voice: Voice, rank: int
) -> list[Part]:
    wordings = [voice.phrase(key, scores=rows) for rows in top_scores(scores, cast, voice=voice)]
    return [Part(*wordings, rank=rank, gap="\n")] if wordings else []
