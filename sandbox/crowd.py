"""Synthetic players. Like real ones, they see only the public position."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from random import Random

import solver
from position import DIGITS, HIDDEN, Cell, Position

STYLES = ("fallible", "careful", "random")
WARNING_HABITS = ("remember", "use", "ignore")
FLAG_STYLES = ("good", "random")


@dataclass(frozen=True, slots=True)
class Crowd:
    """Voters of one style.

    A fallible voter names a random proven-safe cell with probability `skill`, and otherwise a
    random frontier cell that is not a proven mine. A careful one plays as the bot would, and a
    random one names any hidden cell.
    """

    voters: int = 4
    skill: float = 0.8
    style: str = "fallible"
    warnings: str = "remember"  # reason from every warning so far, the current ones, or none
    flaggers: int = 0  # this many of the voters also flag
    flag_style: str = "good"  # proven mines, or any frontier cell

    def moves(self, position: Position, showing: frozenset[Cell], rng: Random) -> list[Cell]:
        """One for each voter. None names a cell whose warning shows: it cannot be opened."""
        if self.style == "random":
            hidden = [cell for cell in position.hidden() if cell not in showing]
            return [rng.choice(hidden) for _ in range(self.voters)]
        seen = position
        if position.warned and self.warnings != "remember":
            seen = replace(position, warned=showing if self.warnings == "use" else frozenset())
        if self.style == "careful":
            cell = solver.safest_cell(seen)
            if cell in showing:
                cell = solver.safest_cell(replace(position, warned=showing))
            return [cell] * self.voters if cell else []

        analysis = solver.analyse(seen)
        gambles: list[Cell] = []
        moves = []
        for _ in range(self.voters):
            if analysis.safe and rng.random() < self.skill:
                moves.append(rng.choice(analysis.safe))
            else:
                gambles = gambles or _worth_a_try(analysis, showing)
                moves.append(rng.choice(gambles))
        return moves

    def flags(
        self, position: Position, own: Collection[Cell], most: int, rng: Random
    ) -> list[Cell]:
        """One flagger's new flags, given the bets that they already have."""
        cells = [c for c in frontier(position) if c not in own and c not in position.warned]
        if self.flag_style == "good":
            cells = [cell for cell in cells if solver.analyse(position).risk(cell) == 1]
        return rng.sample(cells, min(most, len(cells)))


def frontier(position: Position) -> list[Cell]:
    """The hidden cells beside a number."""
    shape, symbols = position.shape, position.symbols
    numbers = position.showing(DIGITS)
    return [
        cell
        for cell, symbol, around in zip(shape.cells, symbols, shape.around, strict=True)
        if symbol == HIDDEN and around & numbers
    ]


def _worth_a_try(analysis: solver.Analysis, showing: frozenset[Cell]) -> list[Cell]:
    def playable(cells: list[Cell]) -> list[Cell]:
        return [cell for cell in cells if analysis.risk(cell) < 1 and cell not in showing]

    return playable(frontier(analysis.position)) or playable(analysis.position.hidden())
