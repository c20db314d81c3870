"""Choose the cells to play: the one that wins the vote, or in knockout everybody's."""

from __future__ import annotations

import solver
from play.report import Chooser
from play.rules import Rules
from position import Position
from votes import Call, Tally


def choose(position: Position, tally: Tally, rules: Rules) -> tuple[Chooser, list[Call]]:
    leader = tally.leader
    if leader is None:
        return Chooser.SILENCE, [_own_call(position)]
    if rules.knockout:
        return Chooser.CROWD, tally.calls
    if tally.voters <= rules.quorum or len(leader.backers) >= rules.quorum:
        return Chooser.CROWD, [leader]

    own = _own_call(position)
    analysis = solver.analyse(position)
    for call in tally.calls:
        if analysis.risk(call.cell) <= analysis.risk(own.cell):
            return Chooser.RESCUED, [call]
    return Chooser.NO_QUORUM, [own]


def _own_call(position: Position) -> Call:
    cell = solver.safest_cell(position)
    assert cell is not None, "a board in play has a safe cell left"
    return Call(cell, ())
