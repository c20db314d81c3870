"""The board with its hidden layout, and the hook that gives mines a behaviour."""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from random import Random

import solver
from position import DIGITS, HIDDEN, MAX_COLS, MAX_ROWS, MINE, Cell, Position, Shape, shape_of

# Limits on dealing, in deals and not seconds, so that a seed always gives the same board.
_DEALS = 1_000
NO_GUESS_DEALS = 300


class Status(StrEnum):
    PLAYING = "playing"
    WON = "won"
    LOST = "lost"
    ABANDONED = "abandoned"


@dataclass(frozen=True, slots=True)
class Size:
    rows: int
    cols: int
    mines: int

    def __post_init__(self) -> None:
        if not (2 <= self.rows <= MAX_ROWS and 2 <= self.cols <= MAX_COLS):
            raise ValueError(f"a board has 2 to {MAX_ROWS} rows and 2 to {MAX_COLS} columns")
        # The opening keeps up to nine cells free, and one more must be left to play.
        most = self.rows * self.cols - min(self.rows, 3) * min(self.cols, 3) - 1
        if most < 1:
            raise ValueError(f"{self.rows}x{self.cols} is too small to leave anything to play")
        if not 1 <= self.mines <= most:
            raise ValueError(f"a {self.rows}x{self.cols} board holds 1 to {most} mines")

    def __str__(self) -> str:
        return f"{self.rows}x{self.cols}:{self.mines}"


@dataclass(slots=True)
class Board:
    """`mines` is the secret. Everything else is public."""

    rows: int
    cols: int
    mines: frozenset[Cell]
    symbols: str = ""  # as in `Position`
    status: Status = Status.PLAYING
    spent: frozenset[Cell] = frozenset()
    warnings: frozenset[Cell] = frozenset()  # showing now
    warned: frozenset[Cell] = frozenset()  # ever shown
    pennants: set[Cell] = field(default_factory=set)
    checks: set[Cell] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.symbols = self.symbols or HIDDEN * (self.rows * self.cols)

    @property
    def shape(self) -> Shape:
        return shape_of(self.rows, self.cols)

    def copy(self) -> Board:
        return Board(
            *(self.rows, self.cols, self.mines, self.symbols, self.status),
            *(self.spent, self.warnings, self.warned, set(self.pennants), set(self.checks)),
        )

    def position(self) -> Position:
        return Position(self.rows, self.cols, len(self.mines), self.symbols, self.warned)

    def is_hidden(self, cell: Cell) -> bool:
        return self.symbols[cell.row * self.cols + cell.col] == HIDDEN

    def open(self, *cells: Cell, spares: int = 0) -> list[Cell]:
        """Open cells and return the safe ones uncovered. A mine is spent; past `spares`, fatal."""
        shape = self.shape
        symbols = list(self.symbols)
        uncovered = []
        waiting = [shape.index[cell] for cell in cells]
        while waiting:
            index = waiting.pop()
            if symbols[index] != HIDDEN:
                continue
            cell = shape.cells[index]
            self.pennants.discard(cell)
            self.checks.discard(cell)
            if cell in self.mines:
                symbols[index] = MINE
                self.spent |= {cell}
                continue
            count = len(self.mines.intersection(shape.beside(cell)))
            symbols[index] = DIGITS[count]
            uncovered.append(cell)
            if not count:
                waiting += shape.neighbours[index]
        self.symbols = "".join(symbols)
        if len(self.spent) > spares:
            self.status = Status.LOST
        elif self.symbols.count(HIDDEN) + len(self.spent) == len(self.mines):
            self.status = Status.WON
        return uncovered

    def warn(self, cells: Iterable[Cell]) -> None:
        """Show a warning on these mines, in place of the warnings showing now."""
        warnings = frozenset([*cells])  # always a new object: that is how a turn sees it was called
        if not warnings <= self.mines - self.spent:
            raise ValueError("only an unspent mine can be warned")
        self.warnings = warnings
        self.warned |= warnings


@dataclass(frozen=True, slots=True)
class Deal:
    board: Board
    opening: Cell
    no_guess: bool  # proof alone clears it


def deal(size: Size, rng: Random, no_guess: bool = False) -> Deal:
    """A new board with its free opening played."""
    for _ in range(NO_GUESS_DEALS if no_guess else 0):
        board, opening = _lay(size, rng)
        if clears_by_proof(board):
            return Deal(board, opening, no_guess=True)
    return Deal(*_lay(size, rng), no_guess=False)


def _lay(size: Size, rng: Random) -> tuple[Board, Cell]:
    shape = shape_of(size.rows, size.cols)
    for _ in range(_DEALS * len(shape.cells)):
        opening = rng.choice(shape.cells)
        free = {opening, *shape.beside(opening)}
        mines = rng.sample([cell for cell in shape.cells if cell not in free], size.mines)
        board = Board(size.rows, size.cols, frozenset(mines))
        board.open(opening)
        if board.status is Status.PLAYING:
            return board, opening
    raise ValueError(f"every {size} board is cleared by its opening; add mines")


def clears_by_proof(board: Board) -> bool:
    trial = board.copy()
    while trial.status is Status.PLAYING and (safe := solver.proven_safe(trial.position())):
        trial.open(*safe)
    return trial.status is Status.WON


@dataclass(frozen=True, slots=True)
class Game:
    """What a behaviour is told about the game, besides the board."""

    turn: int  # 0 for the opening
    rng: Random  # the only randomness to use: secret when live, seeded in a simulation
    knockout: bool = False
    telegraph_fraction: float | None = None


@dataclass(frozen=True, slots=True)
class Action:
    """What has just happened."""

    played: tuple[Cell, ...]
    uncovered: tuple[Cell, ...]


class MineBehavior:
    """Classic mines, which do nothing. Subclass it to make them do something.

    Each turn gets a fresh instance with its attributes as the last confirmed turn left them.
    """

    def on_post_action(self, board: Board, game: Game, action: Action) -> None:
        """Runs after the opening, and once after each turn that leaves the board in play."""


class TelegraphedMines(MineBehavior):
    """Each turn a few mines show a warning, for that turn alone."""

    DEFAULT_TELEGRAPH_FRACTION = 0.20

    def on_post_action(self, board: Board, game: Game, action: Action) -> None:
        unspent = board.mines - board.spent
        fraction = game.telegraph_fraction
        if fraction is None:
            fraction = self.DEFAULT_TELEGRAPH_FRACTION
        wanted = min(len(unspent), max(1, int(len(unspent) * fraction)))
        # Pennants play no part: skipping flagged mines would show which flags are right.
        others = sorted(unspent - board.warnings)
        chosen = game.rng.sample(others, min(wanted, len(others)))
        chosen += game.rng.sample(sorted(unspent & board.warnings), wanted - len(chosen))
        board.warn(chosen)


BEHAVIORS: dict[str, type[MineBehavior]] = {
    "classic": MineBehavior,
    "telegraphed": TelegraphedMines,
}


def load_behavior(name: str) -> type[MineBehavior]:
    """`classic`, `telegraphed` or `module:Class`."""
    if name in BEHAVIORS:
        return BEHAVIORS[name]
    module, colon, attribute = name.partition(":")
    if not colon:
        raise ValueError("expected classic, telegraphed or module:Class")
    try:
        found = getattr(importlib.import_module(module), attribute)
    except Exception as error:  # somebody's own module can fail in any way
        raise ValueError(f"{name} cannot be loaded ({type(error).__name__}: {error})") from error
    if not (isinstance(found, type) and issubclass(found, MineBehavior)):
        raise ValueError(f"{name} is not a subclass of game.MineBehavior")
    return found
