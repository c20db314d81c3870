"""Run a board's mine behaviour, and take its changes only if they leave a possible board.

Invariant: a fault is logged and shown while the board is in play, so its text is made only of
names and of words written in source code. It never holds a value that the behaviour worked out.
"""

import json
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import fields
from functools import partial
from pathlib import Path
from random import Random
from traceback import walk_tb
from typing import Any, NamedTuple

from engines.position import BLANK, DIGITS, HIDDEN, MINE, Cell
from game import Action, Board, Game, MineBehavior, Status, load_behavior
from play.behavior.lent_board import LentBoard
from play.behavior.memory import Unstorable, dump_memory, load_memory
from play.behavior.time_limit import Overrun, call_in_time
from play.rules import Rules
from play.state import State

_HELD = "_held_warnings"  # where `LentBoard.held` is kept, among the behaviour's attributes


class Behaved(NamedTuple):
    """What came of one call of the hook. All of it is public."""

    fault: str = ""  # the behaviour and the cause, if the call's changes were discarded
    changed: frozenset[Cell] = frozenset()  # open cells whose number changed
    uncovered: tuple[Cell, ...] = ()  # safe cells that it opened, or that a new blank flooded
    news: str = ""  # its own line for the turn's post


class _Refused(Exception):
    """The call left something that cannot be posted or stored."""


def let_mines_behave(state: State, rules: Rules, rng: Random, action: Action) -> Behaved:
    """Call the hook, and update `state.board` and `state.memory`. The board may end here."""
    board = state.board
    if rules.behavior == "classic":
        board.warnings = frozenset()
        return Behaved()
    game = Game(state.turn, rng, rules.knockout, rules.telegraph_fraction)
    try:
        kind = load_behavior(rules.behavior)
        call = partial(_checked_call, kind, state, game, action)
        # The shipped behaviours always return, so the simulator need not pay for a thread.
        shipped = kind.__module__ == MineBehavior.__module__
        after, memory = call() if shipped else call_in_time(kind, call)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # even sys.exit() in somebody's hook must not stop the game
        board.warnings = frozenset()
        return Behaved(fault=f"the mine behaviour {rules.behavior} failed: {_cause(error)}")
    # Nobody has yet seen the numbers that this turn's moves uncovered, so those have not changed.
    behaved = _differences(board, after, unseen=action.uncovered if state.turn else ())
    for field in fields(board):  # in place, since the caller may be holding the board
        setattr(board, field.name, getattr(after, field.name))
    state.memory = memory
    return behaved._replace(news=game.news[-1]) if game.news else behaved


def _checked_call(
    kind: type[MineBehavior], state: State, game: Game, action: Action
) -> tuple[Board, dict[str, Any]]:
    """The board and the memory that the hook leaves. `state` itself is not changed."""
    lent, attributes = _call(kind, state, game, action)
    after = _checked(state.board, lent)
    if state.turn == 0 and after.status is not Status.PLAYING:
        raise _Refused("it ended the board before anybody could play")
    if held := after.warnings & lent.held:
        attributes[_HELD] = held
    return after, _as_stored(attributes)


def _call(
    kind: type[MineBehavior], state: State, game: Game, action: Action
) -> tuple[LentBoard, dict[str, Any]]:
    """Run the hook on copies. Returns its board, and the attributes that it has to keep."""
    memory = deepcopy(state.memory)
    lent = LentBoard.of(state.board, held=memory.pop(_HELD, frozenset()))
    behavior = _new_behavior(kind, game)
    attributes = vars(behavior)
    fraction = behavior.telegraph_fraction
    attributes.update(memory)

    behavior.on_post_action(lent, game, action)

    # What every call is given afresh need not be kept.
    if attributes.get("_rng") is game.rng:
        del attributes["_rng"]
    if attributes.get("telegraph_fraction") == fraction:
        del attributes["telegraph_fraction"]
    return lent, attributes


def _new_behavior(kind: type[MineBehavior], game: Game) -> MineBehavior:
    """Its `__init__` can use the game's randomness and fraction, and cannot replace them."""
    supplied: dict[str, object] = {"_rng": game.rng}
    if game.telegraph_fraction is not None:
        supplied["telegraph_fraction"] = game.telegraph_fraction
    own_fraction = getattr(kind, "telegraph_fraction", kind.DEFAULT_TELEGRAPH_FRACTION)
    behavior = kind.__new__(kind)
    vars(behavior).update({"telegraph_fraction": own_fraction} | supplied)
    kind.__init__(behavior)
    vars(behavior).update(supplied)
    return behavior


def _checked(before: Board, lent: LentBoard) -> Board:
    """The board that the call left, built afresh from what it may change."""
    if (lent.rows, lent.cols, len(lent.symbols)) != (before.rows, before.cols, len(before.symbols)):
        raise _Refused("it changed the board's shape")
    after = before.copy()
    after.mines = _cells(before, lent.mines, "a mine")
    if len(after.mines) != len(before.mines):
        raise _Refused(f"it left {len(after.mines)} mines on a board of {len(before.mines)}")
    if not after.mines.issuperset(before.spent | before.warned):
        raise _Refused("it moved a mine that was spent or had been warned")
    if after.mines != before.mines or lent.symbols != before.symbols:
        _follow_grid(after, lent)
    if lent.spent != after.spent:
        raise _Refused("it changed which mines are spent")
    _check_marks(before, lent)
    _follow_status(after, Status(lent.status))

    warnings = _cells(before, lent.warnings, "a warning") - lent.expiring
    if not warnings <= after.mines - after.spent:
        raise _Refused("it gave a false warning, on a cell with no unspent mine")
    after.warn(warnings if after.status is Status.PLAYING else ())
    return after


def _cells(board: Board, pairs: Iterable[Cell], what: str) -> frozenset[Cell]:
    """As cells, though the behaviour may have used plain pairs."""
    shape = board.shape
    try:
        return frozenset([shape.cells[shape.index[pair]] for pair in pairs])
    except (KeyError, TypeError):
        raise _Refused(f"it put {what} off the board") from None


def _follow_grid(after: Board, lent: LentBoard) -> None:
    """Open on `after` what is open on `lent`, if all that shows there is true."""
    shown = dict(zip(after.shape.cells, lent.symbols, strict=True))
    opened = [cell for cell, symbol in shown.items() if symbol != HIDDEN]
    if any(symbol == HIDDEN and not after.is_hidden(cell) for cell, symbol in shown.items()):
        raise _Refused("it hid a cell that was open")
    earlier = after.position()
    if any(shown[mine] not in (HIDDEN, MINE) or earlier[mine] in DIGITS for mine in after.mines):
        raise _Refused("it left a mine under an open cell")

    after.recompute_adjacency()
    # A number that has dropped to a blank floods, as any blank does.
    blanks = [cell for cell in opened if shown[cell] == BLANK]
    flooded = [cell for blank in blanks for cell in after.shape.beside(blank)]
    # Whether a mine that it opened loses the board is for `lent.status` to say.
    after.open(*opened, *flooded, spares=len(after.mines))
    true = after.position()
    if any(shown[cell] != true[cell] for cell in opened):
        raise _Refused("it left a wrong number (after moving mines, call recompute_adjacency)")


def _check_marks(before: Board, lent: LentBoard) -> None:
    """A player's mark goes only when its cell opens."""
    for marks, left in ((before.pennants, lent.pennants), (before.checks, lent.checks)):
        if set(left) != {cell for cell in marks if lent.is_hidden(cell)}:
            raise _Refused("it changed the players' flags or checks")


def _follow_status(after: Board, status: Status) -> None:
    """A behaviour may declare the board lost, or won, which opens the safe cells that are left."""
    if status is Status.ABANDONED:
        raise _Refused("it abandoned the board, which only the operator may do")
    if status is Status.WON:
        after.open(*(cell for cell in after.position().hidden() if cell not in after.mines))
    elif status is Status.LOST:
        after.status = Status.LOST


def _as_stored(attributes: dict[str, Any]) -> dict[str, Any]:
    """The attributes as they would come back from the database."""
    try:
        return load_memory(json.loads(json.dumps(dump_memory(attributes))))
    except Unstorable as error:
        raise _Refused(f"its state cannot be stored ({error})") from None
    except (TypeError, ValueError, RecursionError):
        causes = "a Cell off the board, a container inside itself, or an enormous number"
        raise _Refused(f"its state cannot be stored (it may hold {causes})") from None


def _differences(before: Board, after: Board, unseen: Iterable[Cell]) -> Behaved:
    if before.symbols == after.symbols:
        return Behaved()
    changed, uncovered = [], []
    for cell, old, new in zip(before.shape.cells, before.symbols, after.symbols, strict=True):
        if old in DIGITS and new != old:
            changed.append(cell)
        elif old == HIDDEN and new in DIGITS:
            uncovered.append(cell)
    return Behaved(changed=frozenset(changed).difference(unseen), uncovered=tuple(uncovered))


def _cause(error: BaseException) -> str:
    """What went wrong and on which line. A message is repeated only if it is fixed text."""
    if isinstance(error, _Refused):
        return str(error)
    frames = list(walk_tb(error.__traceback__))
    code = frames[-1][0].f_code
    cause = f"it raised {type(error).__name__}"
    message = error.args[0] if error.args else None
    if isinstance(error, Overrun):
        cause = str(error)
    elif isinstance(error, AttributeError | NameError) and error.name in code.co_names:
        cause += f" (there is no {error.name})"
    elif isinstance(message, str) and message in code.co_consts:
        cause += f" ({' '.join(message.split())})"
    places = [(Path(frame.f_code.co_filename), line) for frame, line in frames]
    theirs = [(file, line) for file, line in places if file.parent != Path(__file__).parent]
    if theirs:
        home = theirs[0][0]
        line = [line for file, line in theirs if file == home][-1]
        cause += f" at line {line} of {home.name}"
    return cause
