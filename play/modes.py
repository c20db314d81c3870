"""The two modes, voting and knockout: how each chooses the cells, and what a mine costs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import ClassVar

import solver
from engines.position import Position
from play import caution, crowds
from play.report import Chooser, Play
from play.rules import Rules
from play.words import counted
from votes import Call, Tally

_Bench = Mapping[str, int | None]  # each benched player's last turn out; None is for good


class Mode(ABC):
    """The rules that every mode has."""

    name: ClassVar[str]  # the voice has the mode's words under it

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def ranked(self, tally: Tally) -> list[Call]:
        """The calls in the order in which the pages list them."""
        return sorted(tally.calls, key=lambda call: -len(call.backers))

    def choose(self, position: Position, tally: Tally) -> tuple[Chooser, list[Call]]:
        """The cells to play, in order, and who chose them."""
        if not tally.calls:
            return Chooser.SILENCE, [self._own_call(position)]
        return self._choose_among(position, tally)

    def set_aside(self, position: Position, tally: Tally, busiest: int) -> list[Call]:
        """The calls on proven mines to leave out. Where every move is played, they are blunders."""
        return []

    def _own_call(self, position: Position) -> Call:
        cell = (solver.dullest_cell if self.rules.modest_bot else solver.safest_cell)(position)
        assert cell is not None, "a board in play has a safe cell left"
        return Call(cell, ())

    @abstractmethod
    def _choose_among(self, position: Position, tally: Tally) -> tuple[Chooser, list[Call]]: ...

    @abstractmethod
    def why(self, tally: Tally, chooser: Chooser, calls: list[Call], *, for_player: bool) -> str:
        """Explain a choice among the calls, for the pages. A player is told nothing of risk."""

    @abstractmethod
    def bench(self, benched: _Bench, turn: int, players: Iterable[str]) -> dict[str, int | None]:
        """Who sits out after a turn in which these players hit a mine or were held back."""

    @abstractmethod
    def owes_result(self, player: str, play: Play | None) -> bool:
        """Whether a player with a move is always told how it went."""


class Voting(Mode):
    """The cell with the most votes is opened, and one mine ends the board."""

    name = "voting"

    def set_aside(self, position: Position, tally: Tally, busiest: int) -> list[Call]:
        """A proven mine that would not win is left in the count, where it does no harm."""
        mines = _on_proven_mines(position, tally) if self._safe_votes_stand_together else []
        return mines if self._winner(tally) in mines and mines != tally.calls else []

    @property
    def _safe_votes_stand_together(self) -> bool:
        return self.rules.safe_majority and self.rules.quorum > 0

    def _winner(self, tally: Tally) -> Call | None:
        """The leader, unless it needs the quorum and lacks it."""
        leader, quorum = tally.leader, self.rules.quorum
        if leader and (tally.voters <= quorum or len(leader.backers) >= quorum):
            return leader
        return None

    def _choose_among(self, position: Position, tally: Tally) -> tuple[Chooser, list[Call]]:
        if winner := self._winner(tally):
            if safer := self._safe_majority_against(winner, position, tally):
                return Chooser.SAFE_MAJORITY, [safer]
            return Chooser.CROWD, [winner]
        own = self._own_call(position)
        analysis = solver.analyse(position)
        for call in tally.calls:
            if analysis.risk(call.cell) <= analysis.risk(own.cell):
                return Chooser.RESCUED, [call]
        return Chooser.NO_QUORUM, [own]

    def _safe_majority_against(self, winner: Call, position: Position, tally: Tally) -> Call | None:
        """The leading sound call, if the winner is a gamble that the sound calls outnumber."""
        if not self._safe_votes_stand_together or tally.voters <= self.rules.quorum:
            return None
        risks = caution.Risks(position)
        calls = [call for call in tally.calls if caution.is_sound(risks.needless(call.cell))]
        sound = Tally.of(calls)
        return sound.leader if winner not in calls and sound.voters > len(winner.backers) else None

    def why(self, tally: Tally, chooser: Chooser, calls: list[Call], *, for_player: bool) -> str:
        winner = self._winner(tally)
        if winner and [winner] == calls:
            return self._why_the_leader(tally, len(winner.backers))
        if winner:
            return (
                f"{winner.cell} has {len(winner.backers)} of {tally.voters} votes, but it is a"
                f" gamble, and the safe votes together outnumber it. {calls[0].cell} leads those."
            )
        quorum = counted(self.rules.quorum, "vote")
        why = f"The {tally.voters} voters are split, and no cell has the quorum of {quorum}."
        if for_player:
            why += " The bot takes a called cell, if one is as safe as its own choice."
        elif calls[0].backers:
            why += f" {calls[0].cell} is the earliest call that is as safe as the bot's own choice."
        return why

    def _why_the_leader(self, tally: Tally, votes: int) -> str:
        if tally.voters == 1:
            return "It has the only vote."
        why = f"It has {votes} of {tally.voters} votes"
        if sum(len(call.backers) == votes for call in tally.calls) > 1:
            why += ", and wins the tie because it was called first"
        if votes < self.rules.quorum:
            return f"{why}. So few voters need no quorum."
        return f"{why}."

    def bench(self, benched: _Bench, turn: int, players: Iterable[str]) -> dict[str, int | None]:
        return {}

    def owes_result(self, player: str, play: Play | None) -> bool:
        return play is not None and play.caller == player


class Knockout(Mode):
    """Every move is played. A mine benches its callers and uses up a spare."""

    name = "knockout"

    def ranked(self, tally: Tally) -> list[Call]:
        return tally.calls

    def _choose_among(self, position: Position, tally: Tally) -> tuple[Chooser, list[Call]]:
        return Chooser.CROWD, tally.calls

    def set_aside(self, position: Position, tally: Tally, busiest: int) -> list[Call]:
        blunders = crowds.makes_blunders(self.rules, busiest)
        return _on_proven_mines(position, tally) if blunders else []

    def why(self, tally: Tally, chooser: Chooser, calls: list[Call], *, for_player: bool) -> str:
        moves = counted(tally.voters, "move")
        return f"{moves}. In knockout each is played, in the order called, until the board ends."

    def bench(self, benched: _Bench, turn: int, players: Iterable[str]) -> dict[str, int | None]:
        still_out = {who: last for who, last in benched.items() if last is None or last > turn}
        length = self.rules.elimination_turns
        return still_out | dict.fromkeys(players, turn + length if length else None)

    def owes_result(self, player: str, play: Play | None) -> bool:
        return True


def mode_of(rules: Rules) -> Mode:
    return Knockout(rules) if rules.knockout else Voting(rules)


def _on_proven_mines(position: Position, tally: Tally) -> list[Call]:
    analysis = solver.analyse(position)
    return [call for call in tally.calls if analysis.risk(call.cell) == 1]
