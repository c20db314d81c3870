"""The board with its hidden layout, and the hook that gives mines a behaviour."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from enum import StrEnum
from pathlib import Path
from random import Random
from typing import ClassVar

import solver
from engines import behavior_files
from engines.position import (
    DIGITS,
    HIDDEN,
    MAX_COLS,
    MAX_ROWS,
    MINE,
    Cell,
    Position,
    Shape,
    shape_of,
)
from engines.voice.texts import SHIPPED

# Limits on dealing, in deals and not seconds, so that a seed always gives the same board.
_DEALS_A_CELL = 1_000  # before giving up on a board that its opening does not clear
_OPENING_SIDE = 3
NO_GUESS_DEALS = 300
_HARD_DEAL_CELLS = 40_000  # in all the boards tried
_CHANGES_A_START = 150

# Characters of a post that a behaviour's own words may take.
_RULE_LENGTH = 110
_NEWS_LENGTH = 80
_LIKENESS_OF_A_TYPO = 0.8
_END_OF_A_SENTENCE = re.compile(r"(?<=[.!?])\s+(?![a-z])|\n\s*\n")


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
        kept_free = min(self.rows, _OPENING_SIDE) * min(self.cols, _OPENING_SIDE)
        most = self.rows * self.cols - kept_free - 1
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
    spent: frozenset[Cell] = frozenset()  # the mines that are showing
    warnings: frozenset[Cell] = frozenset()  # showing now
    warned: frozenset[Cell] = frozenset()  # ever shown
    pennants: set[Cell] = field(default_factory=set)
    checks: set[Cell] = field(default_factory=set)
    shown: frozenset[Cell] = frozenset()  # of the spent mines, those that cost no spare
    spares_taken: int = 0  # by the mine behaviour

    def __post_init__(self) -> None:
        self.symbols = self.symbols or HIDDEN * (self.rows * self.cols)

    @property
    def shape(self) -> Shape:
        return shape_of(self.rows, self.cols)

    @property
    def spares_used(self) -> int:
        return len(self.spent - self.shown) + self.spares_taken

    def copy(self) -> Board:
        return replace(self, pennants=set(self.pennants), checks=set(self.checks))

    def position(self) -> Position:
        return Position(self.rows, self.cols, len(self.mines), self.symbols, self.warned)

    def is_hidden(self, cell: Cell) -> bool:
        return self.symbols[cell.row * self.cols + cell.col] == HIDDEN

    def open(self, *cells: Cell, spares: int = 0) -> list[Cell]:
        """Open cells and return the safe ones uncovered. A mine is spent; past `spares`, fatal."""
        shape = self.shape
        symbols = list(self.symbols)
        uncovered = []
        fatal = False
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
                fatal |= cell not in self.shown and self.spares_used > spares
                continue
            count = len(self.mines.intersection(shape.beside(cell)))
            symbols[index] = DIGITS[count]
            uncovered.append(cell)
            if not count:
                waiting += shape.neighbours[index]
        self.symbols = "".join(symbols)
        only_mines_left = self.symbols.count(HIDDEN) + len(self.spent) == len(self.mines)
        if fatal:
            self.status = Status.LOST
        elif only_mines_left and self.status is Status.PLAYING:
            self.status = Status.WON
        return uncovered

    def show(self, *cells: Cell) -> None:
        """Open cells. A mine among them is spent, but costs no spare and ends nothing."""
        self.shown |= self.mines.intersection(cells) - self.spent
        self.open(*cells)

    def take_spare(self, spares: int) -> None:
        """Use up one of the board's `spares`. With none left, the board is lost."""
        self.spares_taken += 1
        if self.spares_used > spares:
            self.status = Status.LOST

    def warn(self, cells: Iterable[Cell]) -> None:
        """Show a warning on these mines, in place of the warnings showing now."""
        if isinstance(cells, Cell):
            raise TypeError("warn takes several cells, so put a single one in a list")
        warnings = frozenset(cells)
        if not warnings <= self.mines - self.spent:
            raise ValueError("only an unspent mine can be warned")
        self.warnings = warnings
        self.warned |= warnings

    def move_mine(self, source: tuple[int, int], target: tuple[int, int]) -> bool:
        """Move a hidden mine to a hidden cell that has none, and say whether it moved.

        A mine that has been warned stays put: players and the solver take it for known.
        The numbers are left as they were, until `recompute_adjacency`.
        """
        start, end = Cell(*source), Cell(*target)
        free_to_go = start in self.mines - self.spent - self.warned - self.warnings
        has_room = end in self.shape.index and self.is_hidden(end) and end not in self.mines
        if free_to_go and has_room:
            self.mines = self.mines - {start} | {end}
        return free_to_go and has_room

    def recompute_adjacency(self) -> None:
        """Make every open number count the mines that are beside it now."""
        shape = self.shape
        mines = sum(1 << shape.index[cell] for cell in self.mines)
        self.symbols = "".join(
            DIGITS[(around & mines).bit_count()] if symbol in DIGITS else symbol
            for symbol, around in zip(self.symbols, shape.around, strict=True)
        )


@dataclass(frozen=True, slots=True)
class Deal:
    board: Board
    opening: Cell
    no_guess: bool  # proof alone clears it
    hard_steps: int = 0


def deal(size: Size, rng: Random, no_guess: bool = False, hard_steps: int = 0) -> Deal:
    """A new board with its free opening played. `hard_steps` implies `no_guess`."""
    if hard_steps and (hard := _deal_hard(size, rng, hard_steps)):
        return hard
    for _ in range(NO_GUESS_DEALS if no_guess else 0):
        board, opening = _lay(size, rng)
        if clears_by_proof(board):
            return Deal(board, opening, no_guess=True)
    return Deal(*_lay(size, rng), no_guess=False)


def _deal_hard(size: Size, rng: Random, wanted: int) -> Deal | None:
    """A no-guess board with so many hard steps, or else the hardest seen. None if none was.

    Hard boards are rare, so it keeps moving one mine of the hardest so far. It starts afresh now
    and then, in case that board leads nowhere.
    """
    hardest, current = None, None
    for attempt in range(_HARD_DEAL_CELLS // (size.rows * size.cols)):
        if current is None or attempt % _CHANGES_A_START == 0:
            current, (board, opening) = None, _lay(size, rng)
        else:
            board, opening = _with_a_mine_moved(current, rng), current.opening
        steps = hard_steps_in(board)
        if steps is not None and (current is None or steps >= current.hard_steps):
            current = Deal(board, opening, no_guess=True, hard_steps=steps)
            if hardest is None or steps > hardest.hard_steps:
                hardest = current
            if steps >= wanted:
                break
    return hardest


def _with_a_mine_moved(dealt: Deal, rng: Random) -> Board:
    old, shape = dealt.board, dealt.board.shape
    taken = {dealt.opening, *shape.beside(dealt.opening), *old.mines}
    source = rng.choice(sorted(old.mines))
    target = rng.choice([cell for cell in shape.cells if cell not in taken])
    board = Board(old.rows, old.cols, old.mines - {source} | {target})
    board.open(dealt.opening)
    return board


def hard_steps_in(board: Board) -> int | None:
    """Open all that can be proven, round after round, and count the rounds that are hard.

    In those the single-cell rule gives nothing. None if the board needs a guess, or no move.
    """
    if board.status is not Status.PLAYING:
        return None
    trial, steps = board.copy(), 0
    while trial.status is Status.PLAYING:
        analysis = solver.analyse(trial.position())
        if not analysis.safe:
            return None
        steps += analysis.level is not solver.Level.SINGLE
        trial.open(*analysis.safe)
    return steps


def _lay(size: Size, rng: Random) -> tuple[Board, Cell]:
    shape = shape_of(size.rows, size.cols)
    for _ in range(_DEALS_A_CELL * len(shape.cells)):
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
    spares: int = 0  # the board's whole allowance
    news: list[str] = field(default_factory=list, compare=False)  # the last is the one posted

    def announce(self, text: str) -> None:
        """Give a line of news for this turn's post, in place of any given earlier in the turn."""
        self.news.append(_one_line(str(text), _NEWS_LENGTH))


@dataclass(frozen=True, slots=True)
class Action:
    """What has just happened."""

    played: tuple[Cell, ...]
    uncovered: tuple[Cell, ...]
    hit: tuple[Cell, ...] = ()  # the mines among those played


class MineBehavior:
    """Classic mines, which do nothing. Subclass it to make them do something.

    Each turn gets a fresh instance with its attributes as the last confirmed turn left them.
    """

    DEFAULT_TELEGRAPH_FRACTION = 0.20

    rule: ClassVar[str] = ""  # one sentence for players, by default the docstring's first
    moves_mines: ClassVar[bool] = False  # if so, a reply to an older post does not count

    # The archive's names for what `game` also holds. Both are set before `__init__` runs.
    _rng: Random
    telegraph_fraction: float

    def __init__(self, seed: int | None = None) -> None:
        """The archive's classes pass a seed. It is ignored: all randomness is the game's."""

    def on_post_action(self, board: Board, game: Game, action: Action) -> None:
        """Runs after the opening, and once after each turn that leaves the board in play."""


class TelegraphedMines(MineBehavior):
    """Each turn a few mines show a warning, for that turn alone."""

    rule = str(SHIPPED.say("behavior.telegraphed"))

    def on_post_action(self, board: Board, game: Game, action: Action) -> None:
        unspent = board.mines - board.spent
        fraction = game.telegraph_fraction
        if fraction is None:
            fraction = self.DEFAULT_TELEGRAPH_FRACTION
        wanted = min(len(unspent), max(1, int(len(unspent) * fraction)))
        others = sorted(unspent - board.warnings)
        chosen = game.rng.sample(others, min(wanted, len(others)))
        chosen += game.rng.sample(sorted(unspent & board.warnings), wanted - len(chosen))
        board.warn(chosen)


class DriftingMines(MineBehavior):
    """After each turn a few mines step into a hidden neighbour, and the numbers follow."""

    DRIFT = 2  # mines that step each turn

    rule = str(SHIPPED.say("behavior.drifting"))
    moves_mines = True

    def on_post_action(self, board: Board, game: Game, action: Action) -> None:
        if game.turn == 0:
            return
        mines = sorted(board.mines - board.spent)
        game.rng.shuffle(mines)
        stepped = 0
        for mine in mines:
            beside = board.shape.beside(mine)
            room = [cell for cell in beside if board.is_hidden(cell) and cell not in board.mines]
            if room and board.move_mine(mine, game.rng.choice(room)):
                stepped += 1
            if stepped == self.DRIFT:
                break
        board.recompute_adjacency()


class ChainReactionMines(MineBehavior):
    """A mine that is hit sets off the hidden mines that touch it, and so on."""

    # A turn that sets off so many costs one more spare. docs/behaviours.md compares the costs.
    COSTLY_FROM = 3

    rule = str(SHIPPED.say("behavior.chain"))

    def on_post_action(self, board: Board, game: Game, action: Action) -> None:
        spent_before, blasts = board.spent, list(action.hit)
        while blasts:
            touching = board.mines.intersection(board.shape.beside(blasts.pop())) - board.spent
            board.show(*touching)
            blasts += touching
        if len(board.spent - spent_before) >= self.COSTLY_FROM:
            board.take_spare(game.spares)


BEHAVIORS: dict[str, type[MineBehavior]] = {
    "classic": MineBehavior,
    "telegraphed": TelegraphedMines,
    "drifting": DriftingMines,
    "chain": ChainReactionMines,
}


def add_behavior_folder(folder: Path) -> None:
    """Let `module:Class` name a file in this folder, here and in worker processes."""
    behavior_files.add_folder(folder)


def load_behavior(name: str) -> type[MineBehavior]:
    """The class for a name in `BEHAVIORS`, or for `module:Class`."""
    if name in BEHAVIORS:
        return BEHAVIORS[name]
    module, colon, attribute = name.partition(":")
    if not colon:
        raise ValueError(f"expected {', '.join(BEHAVIORS)} or module:Class")
    try:
        found = getattr(behavior_files.load(module), attribute)
    except (Exception, SystemExit) as error:  # somebody's own module can fail in any way
        raise ValueError(f"{name} cannot be loaded ({type(error).__name__}: {error})") from error
    if not (isinstance(found, type) and issubclass(found, MineBehavior)):
        raise ValueError(f"{name} is not a subclass of game.MineBehavior")
    has_no_hook = found.on_post_action is MineBehavior.on_post_action
    misspelt = get_close_matches("on_post_action", vars(found), n=1, cutoff=_LIKENESS_OF_A_TYPO)
    if has_no_hook and misspelt:
        raise ValueError(f"{name} cannot be loaded: did you mean on_post_action for {misspelt[0]}?")
    return found


def rule_of(name: str) -> str:
    """A behaviour's `rule`, or else its docstring's first sentence, cut to fit a post."""
    try:
        kind = load_behavior(name)
    except ValueError:
        return ""
    rule: object = kind.rule
    if not rule and kind is not MineBehavior:
        rule = _END_OF_A_SENTENCE.split((kind.__doc__ or "").strip())[0]
    return _one_line(rule, _RULE_LENGTH) if isinstance(rule, str) else ""


def _one_line(text: str, length: int) -> str:
    line = " ".join(text.encode(errors="ignore").decode().split())
    if len(line) <= length:
        return line
    whole_words = line[:length].rsplit(" ", 1)[0]
    return whole_words[: length - 1] + "…"  # one endless word is cut too
