"""The first line of a turn's post: what was played and by whom, and what is unusual about it."""

from collections import Counter
from collections.abc import Collection, Iterable

import solver
from bot.posts import explanations, proofs
from bot.posts.players import Cast, roll_call
from bot.posts.richtext import REQUIRED, NamedMine, Part
from bot.posts.words import chance
from engines.voice.phrases import Sayable
from engines.voice.texts import SHIPPED, Voice
from play.report import Chooser, Play, Report
from play.rules import Rules

BIG_FLOOD = 8  # cells

_MOST_NAMED = 2  # in one sentence; the rest are counted
_FEWEST_FOR_UNANIMITY = 4  # voters
_FEWEST_FOR_A_RIVAL = 3  # votes. With fewer, a small crowd's vote is close on most turns
_HARD_LEVELS = (solver.Level.SUBSET, solver.Level.ENUMERATION)


def of_turn(
    report: Report,
    rules: Rules,
    cast: Cast,
    newcomers: Collection[str] = (),
    voice: Voice = SHIPPED,
) -> list[Part]:
    writer = _Writer(report, rules, cast, newcomers, voice)
    return [*writer.what_was_played(), *changes_to_the_board(report, voice)]


def changes_to_the_board(report: Report, voice: Voice) -> list[Part]:
    """What the mine behaviour said and did, and the spares that the crowd gained."""
    lines: list[Sayable] = [report.news]
    if shown := report.mines_shown:
        lines.append(voice.say("news.mines_shown", count=len(shown), cell=str(shown[0])))
    if report.spares_taken:
        spares = voice.counted(report.spares_taken, "spare")
        lines.append(voice.say("news.spares_taken", spares=spares))
    if report.spares_gained and report.playing:
        spares = voice.counted(report.spares_gained, "spare")
        lines.append(voice.say("news.spares_gained", spares=spares))
    if len(report.opened_by_mines) >= BIG_FLOOD:  # the picture and alt text mark any number
        cells = voice.counted(len(report.opened_by_mines), "cell")
        lines.append(voice.say("news.opened_by_mines", cells=cells))
    return [Part(line, rank=1) for line in lines if line]


def own_proof(report: Report) -> solver.Proof | None:
    """How the bot knew that its own move was safe. None if it guessed, or a player moved."""
    play = report.plays[0]
    if play.players or play.risk or report.chooser is Chooser.OPENING:
        return None
    unsaid = explanations.moment_of(report).still_hidden
    return solver.Prover(report.before, unsaid).proof(play.cell, is_mine=False)


def winning_move(report: Report, rules: Rules, cast: Cast, voice: Voice) -> Part:
    """Who opened the last safe cell."""
    return _Writer(report, rules, cast, (), voice).winning_move()


class _Writer:
    """Picks the sentences for one turn. What is true of nearly every turn gets none."""

    def __init__(
        self, report: Report, rules: Rules, cast: Cast, newcomers: Collection[str], voice: Voice
    ) -> None:
        self._report, self._rules, self._cast, self._voice = report, rules, cast, voice
        self._newcomers = newcomers
        self._plays = [play for play in report.plays if not play.blunder]
        self._before = solver.analyse(report.before)

    def what_was_played(self) -> list[Part]:
        first = self._plays[0]
        if len(self._plays) > 1:
            parts = self._many_moves()
        elif first.players:
            parts = [self._one_move(first)]
        else:
            parts = self._own_move(first)
        if cell := self._report.overruled:
            key = "news.mine_set_aside" if self._before.risk(cell) == 1 else "news.outnumbered"
            parts.append(Part(self._voice.say(key, cell=str(cell))))
            if self._before.risk(cell) == 1:
                parts[-1].names_mines = [
                    NamedMine(self._report.board, str(cell), self._report.turn)
                ]
        return parts

    def winning_move(self) -> Part:
        last = next((play for play in reversed(self._plays) if play.uncovered), self._plays[-1])
        if last.players:
            return self._sentence("ending.last_move", last.players, last)
        return Part(self._voice.say("ending.own_last_move", cell=str(last.cell)))

    def _sentence(self, key: str, players: Iterable[str], play: Play, rank: int = REQUIRED) -> Part:
        """A sentence about these players and this play, with fewer names if room is short."""
        values = self._facts(play)
        named = [self._cast(did) for did in players]
        most = _MOST_NAMED if len(named) > _MOST_NAMED + 1 else len(named)  # never "and 1 other"
        # Whoever made a board's last move is always named.
        names = roll_call(named, most, self._voice, may_name_nobody=self._report.playing)
        return Part(self._voice.say(key, names=names, **values), rank=rank)

    def _facts(self, play: Play) -> dict[str, object]:
        report, voice = self._report, self._voice
        return {
            "cell": str(play.cell),
            "number": report.after[play.cell],
            "cells": voice.counted(play.uncovered, "cell"),
            "uncovered": play.uncovered,
            "all_cells": voice.counted(sum(each.uncovered for each in self._plays), "cell"),
            "mines": voice.counted(sum(each.mine for each in self._plays), "mine"),
            "chance": chance(play.risk, report.exact, voice),
            "votes": len(play.players),
            "runner_up": self._runner_up(play),
            "voters": sum(len(each.players) for each in self._plays),
        }

    def _one_move(self, play: Play) -> Part:
        if play.mine:
            return self._mines([play])
        if play.uncovered >= BIG_FLOOD:
            return self._sentence("news.big_flood", play.players, play)
        if play.risk:
            return self._sentence("news.gamble", play.players, play)
        if self._before.level in _HARD_LEVELS:
            return self._sentence("news.deduction", play.players, play)
        if play.caller in self._newcomers:
            return self._sentence("news.first_move", play.players[:1], play)
        if (runner_up := self._runner_up(play)) >= _FEWEST_FOR_A_RIVAL:
            if len(play.players) - runner_up in (0, 1):
                return self._sentence("news.close_vote", play.players[:1], play)
        if len(play.players) == self._report.voters >= _FEWEST_FOR_UNANIMITY:
            return self._sentence("news.unanimous", play.players[:1], play)
        if play.caller == self._new_leader():
            return self._sentence("news.new_leader", play.players[:1], play)
        return self._sentence(
            "news.flood" if play.uncovered > 1 else "news.move", play.players, play
        )

    def _runner_up(self, play: Play) -> int:
        """The most votes that any other cell had."""
        moves = Counter(receipt.move for receipt in self._report.receipts.values())
        return max((n for cell, n in moves.items() if cell not in (None, play.cell)), default=0)

    def _new_leader(self) -> str | None:
        """Who has passed the player with the most move points on this board, if anybody has."""
        report = self._report
        earned = Counter({who: receipt.points for who, receipt in report.receipts.items()})
        before = Counter(report.move_scores) - earned - Counter(report.late_points)
        leader = max(report.move_scores, key=report.move_scores.__getitem__, default=None)
        return leader if leader and before[leader] < max(before.values(), default=0) else None

    def _many_moves(self) -> list[Part]:
        safe = [play for play in self._plays if not play.mine]
        mines = [play for play in self._plays if play.mine]
        if not safe:
            return [self._mines(mines)]
        best = max(safe, key=lambda play: play.uncovered)
        movers = [player for play in safe for player in play.players]
        if best.uncovered > 1:
            summary = self._best_flood(best)
        elif all(player in self._newcomers for player in movers) and not mines:
            return [self._sentence("news.first_moves", movers, best)]
        else:
            summary = self._sentence("news.moves", movers, best)
        return [self._mines(mines), summary] if mines else [summary, *self._highlight(safe)]

    def _best_flood(self, best: Play) -> Part:
        is_big = best.uncovered >= BIG_FLOOD
        if best.uncovered == sum(play.uncovered for play in self._plays):  # it took in the others
            key = "news.big_flood" if is_big else "news.flood"
        else:
            key = "news.moves_with_big_flood" if is_big else "news.moves_with_flood"
        return self._sentence(key, best.players[:1], best)

    def _highlight(self, safe: list[Play]) -> list[Part]:
        """What stands out among many safe moves. A gamble does only if it was forced."""
        boldest = max(safe, key=lambda play: play.risk)
        proven = next((play for play in safe if not play.risk), None)
        new = [player for play in safe for player in play.players if player in self._newcomers]
        if not self._before.safe:
            return [self._sentence("news.forced_gamble", boldest.players, boldest, rank=2)]
        if new:
            return [self._sentence("news.welcome", new, boldest, rank=2)]
        if proven and self._before.level in _HARD_LEVELS:
            return [self._sentence("news.sharp", proven.players, proven, rank=2)]
        leader = self._new_leader()
        return [self._sentence("news.lead", [leader], boldest, rank=2)] if leader else []

    def _mines(self, mines: list[Play]) -> Part:
        unlucky = [player for play in mines for player in play.players]
        return self._sentence("news.mine" if len(mines) == 1 else "news.mines", unlucky, mines[0])

    def _own_move(self, play: Play) -> list[Part]:
        """The bot's reason for its cell, which teaches whoever is watching, and why it moved."""
        report, voice, facts = self._report, self._voice, self._facts(play)
        if report.chooser is Chooser.NO_QUORUM:
            why = voice.say("own_move.split", voters=report.voters, quorum=self._rules.quorum)
        elif report.voters or any(receipt.refusals for receipt in report.receipts.values()):
            why = voice.say("own_move.nothing_playable")
        else:
            why = voice.say("own_move.silence")
        if play.risk:
            key = "own_move.lost_guess" if play.mine else "own_move.guess"
            return [Part(voice.say(key, why=why, **facts))]
        proof = own_proof(report)
        assert proof, "the cell was proven safe"
        direct = proof if proof.is_direct else None
        key = "own_move.reason_before_drift" if report.changed else "own_move.reason"
        clause = proofs.reason(direct, report.before, False, voice)
        reason = Part(voice.say(key, reason=clause, cell=str(play.cell)), rank=1)
        named = proof.mines.intersection(proof.steps[-1].known)
        reason.names_mines = explanations.named_mines(explanations.moment_of(report), named)
        key = "own_move.flood" if play.uncovered > 1 else "own_move.move"
        return [reason, Part(voice.say(key, why=why, **facts))]
