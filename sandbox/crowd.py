"""Synthetic players. Like real ones, they see only the public position."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

import solver
from engines.position import DIGITS, HIDDEN, Cell, Position

STYLES = ("fallible", "careful", "random")
WARNING_HABITS = ("remember", "use", "ignore")
FLAG_STYLES = ("good", "random")
SABOTAGES = ("blunt", "sly", "patient", "paced", "paced-sly", "fresh", "fresh-sly")


@dataclass(frozen=True, slots=True)
class Crowd:
    """Honest voters of one style, and any saboteurs among them.

    A fallible voter names a random proven-safe cell with probability `skill`, and otherwise a
    random frontier cell that is not a proven mine. A careful one plays as the bot would, and a
    random one names any hidden cell.

    A blunt saboteur calls a proven mine, and a sly one the riskiest cell that is not one. A patient
    one is blunt, but plays soundly for as long as they are cautioned. A paced one plays soundly but
    for one call in `pace`, and a fresh one has a new account on each board. Those can be sly too.
    """

    voters: int = 4
    skill: float = 0.8
    style: str = "fallible"
    warnings: str = "remember"  # reason from every warning so far, the current ones, or none
    flaggers: int = 0  # this many of the voters also flag
    flag_style: str = "good"  # proven mines, or any frontier cell
    skill_spread: float = 0  # skills run evenly from this far below `skill` to this far above
    turnout: float = 1  # the chance that a voter replies in a turn
    herd: float = 0  # the chance that a voter copies an earlier call of the turn
    slips: float = 0  # the chance that a voter calls a proven mine by mistake
    surge: int = 0  # the voters once `surge_turn` turns have been played; 0 is no surge
    surge_turn: int = 3
    saboteurs: int = 0  # besides the voters
    sabotage: str = "blunt"
    pace: int = 8  # the shortest at which proven mines never bring a caution
    guessers: int = 0  # this many of the voters name any hidden cell, whatever the style
    experts: int = 0  # this many, after the guessers, look for a sharp cell and never gamble

    def moves(self, position: Position, showing: frozenset[Cell], rng: Random) -> list[Cell]:
        """One for each voter who replies. None names a cell whose warning shows."""
        return list(self.calls(position, showing, rng).values())

    def calls(
        self, position: Position, showing: frozenset[Cell], rng: Random, turn: int = 0
    ) -> dict[int, Cell]:
        """The move of each voter who replies to this turn's post, by the voter's number."""
        voters = self.surge if self.surge and turn >= self.surge_turn else self.voters
        options = _Options(self._as_seen(position, showing), showing)
        calls: dict[int, Cell] = {}
        for voter in range(voters):
            if _happens(1 - self.turnout, rng):
                continue
            if voter < self.guessers:
                calls[voter] = rng.choice(options.playable)
            elif voter < self.guessers + self.experts:
                calls[voter] = rng.choice(options.sharp or [options.safest])
            elif calls and _happens(self.herd, rng):
                calls[voter] = rng.choice(list(calls.values()))
            elif _happens(self.slips, rng) and options.proven_mines:
                calls[voter] = rng.choice(options.proven_mines)
            else:
                calls[voter] = self._own_choice(options, self._skill_of(voter, voters), rng)
        return calls

    def saboteur_names(self, board: int) -> list[str]:
        suffix = f"-board{board}" if self.sabotage.startswith("fresh") else ""
        return [f"saboteur{number}{suffix}" for number in range(self.saboteurs)]

    def sabotage_calls(
        self,
        position: Position,
        showing: frozenset[Cell],
        cautioned: Sequence[bool],
        rng: Random,
        *,
        knockout: bool,
        calls_made: Sequence[int] = (),
    ) -> list[Cell]:
        """One move for each saboteur, given which are cautioned and how many calls each has made.

        They act together: all vote for one cell, but in knockout each takes a different one.
        """
        if not cautioned:
            return []
        options = _Options(position, showing)
        cells = options.unproven if self.sabotage.endswith("sly") else options.playable
        worst_first = sorted(rng.sample(cells, len(cells)), key=options.analysis.risk, reverse=True)
        calls = []
        for saboteur, is_cautioned in enumerate(cautioned):
            number = calls_made[saboteur] + 1 if calls_made else 1
            if is_cautioned and self.sabotage == "patient":
                calls.append(worst_first[-1])
            elif self.sabotage.startswith("paced") and number % self.pace:
                calls.append(rng.choice(options.analysis.safe or worst_first[-1:]))
            else:
                calls.append(worst_first[saboteur % len(cells) if knockout else 0])
        return calls

    def flags(
        self, position: Position, own: Collection[Cell], most: int, rng: Random
    ) -> list[Cell]:
        """One flagger's new flags, given the bets that they already have."""
        cells = [c for c in frontier(position) if c not in own and c not in position.warned]
        if self.flag_style == "good":
            cells = [cell for cell in cells if solver.analyse(position).risk(cell) == 1]
        return rng.sample(cells, min(most, len(cells)))

    def _as_seen(self, position: Position, showing: frozenset[Cell]) -> Position:
        """The position with only the warnings that these voters reason from."""
        if self.warnings == "remember":
            return position
        return replace(position, warned=showing if self.warnings == "use" else frozenset())

    def _skill_of(self, voter: int, voters: int) -> float:
        if voters == 1:
            return self.skill
        return self.skill + self.skill_spread * (2 * voter / (voters - 1) - 1)

    def _own_choice(self, options: _Options, skill: float, rng: Random) -> Cell:
        if self.style == "random":
            return rng.choice(options.playable)
        if self.style == "careful":
            return options.safest
        safe = options.analysis.safe
        return rng.choice(safe if safe and rng.random() < skill else options.gambles)


class _Options:
    """The cells that a player chooses among. Each list is worked out when it is first needed."""

    def __init__(self, position: Position, showing: frozenset[Cell]) -> None:
        self._position, self._showing = position, showing

    @cached_property
    def analysis(self) -> solver.Analysis:
        return solver.analyse(self._position)

    @cached_property
    def playable(self) -> list[Cell]:
        return [cell for cell in self._position.hidden() if cell not in self._showing]

    @cached_property
    def proven_mines(self) -> list[Cell]:
        return [cell for cell in self.playable if self.analysis.risk(cell) == 1]

    @cached_property
    def sharp(self) -> list[Cell]:
        return sorted(solver.sharp_cells(self._position))

    @cached_property
    def unproven(self) -> list[Cell]:
        """The playable cells that are not proven mines."""
        return [cell for cell in self.playable if self.analysis.risk(cell) < 1]

    @cached_property
    def gambles(self) -> list[Cell]:
        """The frontier cells that are not proven mines; failing those, any other such cell."""
        beside_a_number = [
            cell
            for cell in frontier(self._position)
            if self.analysis.risk(cell) < 1 and cell not in self._showing
        ]
        return beside_a_number or self.unproven

    @cached_property
    def safest(self) -> Cell:
        cell = solver.safest_cell(self._position)
        if cell in self._showing:  # even a player who ignores a warning cannot open its cell
            cell = solver.safest_cell(replace(self._position, warned=self._showing))
        assert cell is not None, "a board in play has a safe cell left"
        return cell


def frontier(position: Position) -> list[Cell]:
    """The hidden cells beside a number."""
    shape, symbols = position.shape, position.symbols
    numbers = position.showing(DIGITS)
    return [
        cell
        for cell, symbol, around in zip(shape.cells, symbols, shape.around, strict=True)
        if symbol == HIDDEN and around & numbers
    ]


def _happens(chance: float, rng: Random) -> bool:
    """A habit that the crowd lacks draws no number, so it leaves a seed's games as they were."""
    return chance > 0 and rng.random() < chance
