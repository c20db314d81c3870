"""The ways in which a crowd plays a board. Each mode has its rules, and its words for them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import ClassVar

import solver
from play import crowds
from play.report import Chooser, Play, Report
from play.rules import Rules
from play.words import counted
from position import MINE, Cell, Position
from votes import Call, Tally

_Bench = Mapping[str, int | None]  # each benched player's last turn out; None is for good


class Mode(ABC):
    """What every mode has: first its rules, then its words."""

    purpose: ClassVar[str]  # completes "Reply with a hidden cell to ..."
    shows_spares: ClassVar[bool] = False

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def choose(self, position: Position, tally: Tally) -> tuple[Chooser, list[Call]]:
        """The cells to play, in order, and who chose them."""
        if not tally.calls:
            return Chooser.SILENCE, [_own_call(position)]
        return self._choose_among(position, tally)

    def spares(self, busiest: int) -> int:
        """The mines that the board survives in all, once this many have moved in one turn."""
        return self.rules.spares

    @abstractmethod
    def _choose_among(self, position: Position, tally: Tally) -> tuple[Chooser, list[Call]]: ...

    @abstractmethod
    def bench(self, benched: _Bench, turn: int, players: Iterable[str]) -> dict[str, int | None]:
        """Who sits out after a turn in which these players hit a mine or were held back."""

    @abstractmethod
    def owes_result(self, player: str, play: Play | None) -> bool:
        """Whether a player with a standing move is always told how it went."""

    @abstractmethod
    def explain(self) -> list[str]:
        """The mode's rule for the opening post, in wordings from the fullest to the shortest."""

    @abstractmethod
    def backing(self, play: Play, voters: int) -> str:
        """How many were behind a cell, to follow its name."""

    @abstractmethod
    def stakes(self, report: Report) -> str:
        """What the board can still survive, as a clause."""

    @abstractmethod
    def unplayed(self, move: Cell, report: Report) -> str:
        """Why a standing move was not played."""

    @abstractmethod
    def penalty(self) -> str:
        """What a mine, or a call that is held back, costs its caller."""


class Voting(Mode):
    """The cell with the most votes is opened, and one mine ends the board."""

    purpose = "vote"

    def _choose_among(self, position: Position, tally: Tally) -> tuple[Chooser, list[Call]]:
        leader, quorum = tally.leader, self.rules.quorum
        if leader and (tally.voters <= quorum or len(leader.backers) >= quorum):
            return Chooser.CROWD, [leader]
        own = _own_call(position)
        analysis = solver.analyse(position)
        for call in tally.calls:
            if analysis.risk(call.cell) <= analysis.risk(own.cell):
                return Chooser.RESCUED, [call]
        return Chooser.NO_QUORUM, [own]

    def bench(self, benched: _Bench, turn: int, players: Iterable[str]) -> dict[str, int | None]:
        return {}

    def owes_result(self, player: str, play: Play | None) -> bool:
        return play is not None and play.caller == player

    def explain(self) -> list[str]:
        return ["The most-voted cell is opened; one mine ends it.", "Most votes wins."]

    def backing(self, play: Play, voters: int) -> str:
        votes = counted(voters, "vote")
        return f" ({len(play.players)} of {votes})" if voters > 1 else f" ({votes})"

    def stakes(self, report: Report) -> str:
        return ""

    def unplayed(self, move: Cell, report: Report) -> str:
        return f"I counted your vote for {move}; {report.plays[0].cell} was played."

    def penalty(self) -> str:
        return ""


class Knockout(Mode):
    """Every move is played. A mine benches its callers and uses up a spare."""

    purpose = "open it"
    shows_spares = True

    def _choose_among(self, position: Position, tally: Tally) -> tuple[Chooser, list[Call]]:
        return Chooser.CROWD, tally.calls

    def spares(self, busiest: int) -> int:
        rules = self.rules
        if rules.small_crowd_spares is None:
            return rules.spares
        return max(rules.spares, rules.small_crowd_spares + crowds.extra_spares(busiest))

    def bench(self, benched: _Bench, turn: int, players: Iterable[str]) -> dict[str, int | None]:
        still_out = {who: last for who, last in benched.items() if last is None or last > turn}
        length = self.rules.elimination_turns
        return still_out | dict.fromkeys(players, turn + length if length else None)

    def owes_result(self, player: str, play: Play | None) -> bool:
        return True

    def explain(self) -> list[str]:
        rule = f"Knockout: all moves are played; a mine benches you for {self._bench_length()}."
        spares = counted(self.rules.spares, "spare")
        survives = f"We survive {counted(self.rules.spares, 'mine')} ({spares})."
        return [
            f"{rule} {survives if self.rules.spares else 'One mine ends it.'}",
            f"{rule} {spares}.",
            f"Knockout: all moves are played. {spares}.",
        ]

    def backing(self, play: Play, voters: int) -> str:
        return f" ({len(play.players)} called it)" if len(play.players) > 1 else ""

    def stakes(self, report: Report) -> str:
        left = report.spares - report.after.symbols.count(MINE)
        if report.spares_gained:
            return f"the big crowd adds {counted(report.spares_gained, 'spare')}, leaving {left}"
        if not left:
            return "no spares left, so a mine ends it"
        return "1 spare life" if left == 1 else f"{left} spare lives"

    def unplayed(self, move: Cell, report: Report) -> str:
        return f"The board ended before {move} was played."

    def penalty(self) -> str:
        return f"You sit out {self._bench_length()}, but can still flag."

    def _bench_length(self) -> str:
        turns = self.rules.elimination_turns
        return counted(turns, "turn") if turns else "the rest of the board"


def mode_of(rules: Rules) -> Mode:
    return Knockout(rules) if rules.knockout else Voting(rules)


def _own_call(position: Position) -> Call:
    cell = solver.safest_cell(position)
    assert cell is not None, "a board in play has a safe cell left"
    return Call(cell, ())
