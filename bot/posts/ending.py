"""The game-over post, and the reply under it: thanks for a win, or the lesson of a loss."""

from collections.abc import Mapping, Sequence
from functools import partial

import solver
from bot.posts import explanations, news, proofs
from bot.posts.players import Cast, Player, roll_call, top_scores
from bot.posts.richtext import PARAGRAPH, Part
from bot.posts.words import board_name, chance, duration
from engines.voice.phrases import either, phrase_of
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
    if report.status is Status.WON:
        parts.append(news.winning_move(report, rules, cast, voice))
    else:
        for part in news.of_turn(report, rules, cast, voice=voice):
            # The credits matter more, unless it is the behaviour's news that explains the loss.
            if part.rank and report.fatal:
                part.rank = 4
            parts.append(part)
    parts[1].gap = phrase_of("\n")
    parts += _mvp(report, cast, voice)
    parts += _credits("ending.movers", report.move_scores, cast, voice, rank=2)
    parts += _credits("ending.flaggers", report.flag_scores, cast, voice, rank=3)
    if record:
        won, lost = record
        parts.append(Part(voice.say("ending.record", won=won, lost=lost), rank=1, gap="\n"))
    key = "ending.next" if delay else "ending.next_now"
    name = either(*(board_name(upcoming, with_mines=full, voice=voice) for full in (True, False)))
    return [*parts, Part(voice.say(key, name=name, time=duration(delay, voice)), gap=PARAGRAPH)]


def thanks(players: Sequence[Player], voice: Voice = SHIPPED) -> list[Part]:
    """Everybody who played a cleared board, as far as they fit."""
    if not players:
        return []
    return [Part(voice.say("ending.thanks", names=roll_call(players, voice=voice)))]


def explanation(report: Report, voice: Voice = SHIPPED, *, with_picture: bool = True) -> list[Part]:
    """Prove the mine that lost the board; or give its odds, and prove a cell that was safe."""
    before, fatal = report.before, report.fatal
    if fatal is None:
        return []
    prove = partial(
        explanations.explanation, explanations.moment_of(report), with_picture=with_picture
    )
    prover = solver.Prover(before)
    safe = (prover.proof(cell, is_mine=False) for cell in solver.proven_safe(before))
    easiest = min(safe, key=lambda proof: len(proof.steps), default=None)
    if fatal.risk == 1:
        parts = [Part(voice.say("lesson.had_to_be", cell=str(fatal.cell)))]
        parts.append(prove(fatal.cell, True, voice))
        if easiest and easiest.is_direct:
            reason = proofs.reason(easiest, before, False, voice)
            parts.append(
                Part(voice.say("lesson.safe_cell", cell=str(easiest.cell), reason=reason), rank=1)
            )
        return parts
    risk = chance(fatal.risk, report.exact, voice)
    odds = Part(voice.say("lesson.odds", cell=str(fatal.cell), chance=risk))
    if easiest is None:
        return [odds, Part(voice.say("lesson.true_guess" if report.exact else "lesson.no_proof"))]
    was_safe = Part(voice.say("lesson.was_safe", cell=str(easiest.cell)))
    return [odds, was_safe, prove(easiest.cell, False, voice)]


def _mvp(report: Report, cast: Cast, voice: Voice) -> list[Part]:
    """The best player. Moves and flags are shown as a sum, to agree with the tables below."""
    if not (totals := report.total_scores):
        return []
    best = next(iter(totals))
    moves, flags = report.move_scores.get(best, 0), report.flag_scores.get(best, 0)
    values = {"points": voice.counted(totals[best], "point"), "moves": moves, "flags": flags}
    key = "ending.mvp_with_flags" if flags else "ending.mvp"
    name = roll_call([cast(best)], voice=voice)
    return [Part(voice.say(key, name=name, **values), rank=1, gap=PARAGRAPH)]


def _credits(
    key: str, scores: Mapping[str, int], cast: Cast, voice: Voice, rank: int
) -> list[Part]:
    if not scores:
        return []
    return [Part(voice.say(key, scores=top_scores(scores, cast, voice)), rank=rank, gap="\n")]
