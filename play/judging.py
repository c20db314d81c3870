"""Judge each player's call by its risk, and take out those that may not be played."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import solver
from engines.position import Cell, Position
from play import caution
from play.ballots import Ballots
from play.caution import Conduct
from play.replies import Fate, Receipt
from play.report import Gamble
from play.rules import Rules

_NO_CALLS_YET = Conduct()


@dataclass(slots=True)
class Judged:
    """Each call is judged in the position that it answered."""

    conduct: dict[str, Conduct] = field(default_factory=dict)  # with this turn's call scored
    safe: dict[str, Cell] = field(default_factory=dict)  # the calls that were proven safe
    sharp: dict[str, Cell] = field(default_factory=dict)  # those that needed more than one number
    gambles: list[Gamble] = field(default_factory=list)
    dropped_gambles: list[tuple[str, Cell]] = field(default_factory=list)  # unsure, with no yes
    held_back: list[str] = field(default_factory=list)


def judge_calls(
    ballots: Ballots, live: Position, rules: Rules, now: float, conduct: Mapping[str, Conduct]
) -> Judged:
    """Refuse unsure gambles, learners' proven mines and cautioned players' gambles."""
    risks_in, sharp_in = cache(caution.Risks), cache(solver.sharp_cells)
    dropped = ballots.drop_unsure_gambles(
        lambda cell, posted: caution.is_sound(risks_in(posted.position).needless(cell))
    )
    judged = Judged(dropped_gambles=dropped)
    for player, cell in ballots.moves.items():
        position = ballots.answered(player).position
        risks = risks_in(position)
        risk, needless = risks.risk(cell), risks.needless(cell)
        before = conduct.get(player, _NO_CALLS_YET)
        record = caution.scored(before, needless, now, cautioning=rules.caution)
        judged.conduct[player] = record
        if rules.caution and (before.cautioned or record.cautioned):
            _note_caution(ballots.receipts[player], before, record)
        if risk == 0:
            judged.safe[player] = cell
            if cell in sharp_in(position):
                judged.sharp[player] = cell
            continue
        is_a_gamble = not caution.is_sound(needless)
        if is_a_gamble:
            judged.gambles.append(Gamble(player, cell, risk, needless))
        if before.sound_calls < rules.learner_moves and risks_in(live).risk(cell) == 1:
            ballots.refuse(player, Fate.LEFT_SHUT)
        elif is_a_gamble and rules.caution and record.cautioned:
            ballots.refuse(player, Fate.HELD_BACK)
            judged.held_back.append(player)
    return judged


def _note_caution(receipt: Receipt, before: Conduct, after: Conduct) -> None:
    receipt.caution_began = 0 if before.cautioned else after.run_left
    receipt.caution_left = after.run_left
    receipt.caution_ended = not after.cautioned
