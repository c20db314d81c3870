"""Run a board's mine behaviour, and take its changes only if they leave a possible board."""

import json
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import fields
from functools import partial
from inspect import signature
from random import Random
from typing import Any, NamedTuple

from engines.position import BLANK, DIGITS, HIDDEN, MINE, Cell
from game import Action, Board, Game, MineBehavior, Status, load_behavior
from play.behavior.archive_names import LentAction, LentBoard, LentGame, Player, Refused
from play.behavior.faults import cause_of
from play.behavior.memory import Unstorable, dump_memory, load_memory
from play.behavior.time_limit import call_in_time
from play.crowds import spares_for
from play.rules import Rules
from play.state import State

_HELD = "_held_warnings"  # where `LentBoard.held` is kept, among the behaviour's attributes


class Behaved(NamedTuple):
    """What came of one call of the hook. All of it but `error` is public."""

    fault: str = ""  # the behaviour and the cause, if the call's changes were discarded
    changed: frozenset[Cell] = frozenset()  # open cells whose number changed
    uncovered: tuple[Cell, ...] = ()  # safe cells that it opened, or that a new blank flooded
    news: str = ""  # its own line for the turn's post
    mines_shown: tuple[Cell, ...] = ()  # those that it spent
    spares_taken: int = 0
    error: BaseException | None = None  # behind the fault. Its message may give mines away


def let_mines_behave(state: State, rules: Rules, rng: Random, action: Action) -> Behaved:
    """Call the hook, and update `state.board` and `state.memory`. The board may end here."""
    board = state.board
    if rules.behavior == "classic":
        board.warnings = frozenset()
        return Behaved()
    lent = LentBoard.of(board, held=state.memory.get(_HELD, frozenset()))
    spares = spares_for(rules, state.busiest)
    player = Player(lent, spares)
    game = LentGame(
        state.turn, rng, rules.knockout, rules.telegraph_fraction, spares, player=player
    )
    try:
        kind = load_behavior(rules.behavior)
        call = partial(_checked_call, kind, state, lent, game, action)
        # The shipped behaviours always return, so the simulator need not pay for a thread.
        shipped = kind.__module__ == MineBehavior.__module__
        after, memory = call() if shipped else call_in_time(kind, call)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # even sys.exit() in somebody's hook must not stop the game
        board.warnings = frozenset()
        fault = f"the mine behaviour {rules.behavior} failed: {cause_of(error)}"
        return Behaved(fault=fault, error=error)
    # Nobody has yet seen the numbers that this turn's moves uncovered, so those have not changed.
    behaved = _differences(board, after, unseen=action.uncovered if state.turn else ())
    spares_taken = min(after.spares_used, spares) - min(board.spares_used, spares)
    for field in fields(board):  # in place, since the caller may be holding the board
        setattr(board, field.name, getattr(after, field.name))
    state.memory = memory
    return behaved._replace(news=game.news[-1] if game.news else "", spares_taken=spares_taken)


def _checked_call(
    kind: type[MineBehavior], state: State, lent: LentBoard, game: Game, action: Action
) -> tuple[Board, dict[str, Any]]:
    """The board and the memory that the hook leaves. `state` itself is not changed."""
    attributes = _call(kind, state.memory, lent, game, action)
    after = _checked(state.board, lent)
    if state.turn == 0 and after.status is not Status.PLAYING:
        raise Refused("it ended the board before anybody could play")
    if held := after.warnings & lent.held:
        attributes[_HELD] = held
    return after, _as_stored(attributes)


def _call(
    kind: type[MineBehavior], memory: dict[str, Any], lent: LentBoard, game: Game, action: Action
) -> dict[str, Any]:
    """Run the hook on a copy of its memory. Returns the attributes that it has to keep."""
    memory = deepcopy(memory)
    memory.pop(_HELD, None)
    behavior = _new_behavior(kind, game)
    attributes = vars(behavior)
    fraction = behavior.telegraph_fraction
    attributes.update(memory)

    behavior.on_post_action(lent, game, LentAction(action.played, action.uncovered, action.hit))

    # What every call is given afresh need not be kept.
    if attributes.get("_rng") is game.rng:
        del attributes["_rng"]
    if attributes.get("telegraph_fraction") == fraction:
        del attributes["telegraph_fraction"]
    return attributes


def _new_behavior(kind: type[MineBehavior], game: Game) -> MineBehavior:
    """Its `__init__` can use the game's randomness and fraction, and cannot replace them."""
    supplied: dict[str, object] = {"_rng": game.rng}
    if game.telegraph_fraction is not None:
        supplied["telegraph_fraction"] = game.telegraph_fraction
    own_fraction = getattr(kind, "telegraph_fraction", kind.DEFAULT_TELEGRAPH_FRACTION)
    behavior = kind.__new__(kind)
    vars(behavior).update({"telegraph_fraction": own_fraction} | supplied)
    if "seed" in signature(kind.__init__).parameters:  # the archive always gives one
        kind.__init__(behavior, seed=None)
    else:
        kind.__init__(behavior)
    vars(behavior).update(supplied)
    return behavior


def _checked(before: Board, lent: LentBoard) -> Board:
    """The board that the call left, built afresh from what it may change."""
    if (lent.rows, lent.cols, len(lent.symbols)) != (before.rows, before.cols, len(before.symbols)):
        raise Refused("it changed the board's shape")
    after = before.copy()
    after.mines = _cells(before, lent.mines, "a mine")
    if len(after.mines) != len(before.mines):
        raise Refused(f"it left {len(after.mines)} mines on a board of {len(before.mines)}")
    if not after.mines.issuperset(before.spent | before.warned):
        raise Refused("it moved a mine that was spent or had been warned")
    if after.mines != before.mines or lent.symbols != before.symbols:
        _follow_grid(after, lent)
    if lent.spent != after.spent:
        raise Refused("it changed which mines are spent")
    _follow_spares(after, before, lent)
    if lent.pennants or lent.checks:
        raise Refused("it changed the players' flags or checks")
    _follow_status(after, Status(lent.status))

    # A warning on a mine that has since been spent has come true, and just goes.
    warnings = _cells(before, lent.warnings, "a warning") - lent.expiring - after.spent
    if not warnings <= after.mines:
        raise Refused("it gave a false warning, on a cell with no mine")
    after.warn(warnings if after.status is Status.PLAYING else ())
    return after


def _cells(board: Board, pairs: Iterable[Cell], what: str) -> frozenset[Cell]:
    """As cells, though the behaviour may have used plain pairs."""
    shape = board.shape
    try:
        return frozenset([shape.cells[shape.index[pair]] for pair in pairs])
    except (KeyError, TypeError):
        raise Refused(f"it put {what} off the board") from None


def _follow_grid(after: Board, lent: LentBoard) -> None:
    """Open on `after` what is open on `lent`, if all that shows there is true."""
    shown = dict(zip(after.shape.cells, lent.symbols, strict=True))
    opened = [cell for cell, symbol in shown.items() if symbol != HIDDEN]
    if any(symbol == HIDDEN and not after.is_hidden(cell) for cell, symbol in shown.items()):
        raise Refused("it hid a cell that was open")
    earlier = after.position()
    if any(shown[mine] not in (HIDDEN, MINE) or earlier[mine] in DIGITS for mine in after.mines):
        raise Refused("it left a mine under an open cell")

    after.recompute_adjacency()
    # A number that has dropped to a blank floods, as any blank does.
    blanks = [cell for cell in opened if shown[cell] == BLANK]
    flooded = [cell for blank in blanks for cell in after.shape.beside(blank)]
    # Whether a mine that it opened loses the board is for `lent.status` to say.
    after.open(*opened, *flooded, spares=len(after.mines))
    true = after.position()
    if any(shown[cell] != true[cell] for cell in opened):
        raise Refused("it left a wrong number (after moving mines, call recompute_adjacency)")


def _follow_spares(after: Board, before: Board, lent: LentBoard) -> None:
    """Only a mine that this call spent can be free, and no spare comes back."""
    newly_shown = _cells(before, lent.shown, "a mine") - before.shown
    if not newly_shown <= after.spent - before.spent or lent.spares_taken < before.spares_taken:
        raise Refused("it gave back spares")
    after.shown |= newly_shown
    after.spares_taken = int(lent.spares_taken)


def _follow_status(after: Board, status: Status) -> None:
    """A behaviour may declare the board lost, or won, which opens the safe cells that are left."""
    if status is Status.ABANDONED:
        raise Refused("it abandoned the board, which only the operator may do")
    if status is Status.WON:
        after.open(*(cell for cell in after.position().hidden() if cell not in after.mines))
    elif status is Status.LOST:
        after.status = Status.LOST


def _as_stored(attributes: dict[str, Any]) -> dict[str, Any]:
    """The attributes as they would come back from the database."""
    try:
        return load_memory(json.loads(json.dumps(dump_memory(attributes))))
    except Unstorable as error:
        raise Refused(f"its state cannot be stored ({error})") from None
    except (TypeError, ValueError, RecursionError):
        causes = "a Cell off the board, a container inside itself, or an enormous number"
        raise Refused(f"its state cannot be stored (it may hold {causes})") from None


def _differences(before: Board, after: Board, unseen: Iterable[Cell]) -> Behaved:
    if before.symbols == after.symbols:
        return Behaved()
    changed, uncovered = [], []
    for cell, old, new in zip(before.shape.cells, before.symbols, after.symbols, strict=True):
        if old in DIGITS and new != old:
            changed.append(cell)
        elif old == HIDDEN and new in DIGITS:
            uncovered.append(cell)
    return Behaved(
        changed=frozenset(changed).difference(unseen),
        uncovered=tuple(uncovered),
        mines_shown=tuple(sorted(after.spent - before.spent)),
    )
