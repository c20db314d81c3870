"""A board's state and rules as JSON values. This is a stored format: add keys, change none.

Readers skip keys that they don't know, so the previous release can take over after a rollback.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, fields
from typing import Any

from game import Board, Status
from play.rules import Rules
from play.state import Assist, Posted, State
from position import Cell, Position

Json = dict[str, Any]

_CELL_SETS = ("mines", "spent", "warnings", "warned")
_PLAIN = ("number", "turn", "crowd_turns", "no_guess", "flag_scores", "move_scores", "benched")
_CONTAINERS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}


def names(cells: Iterable[Cell]) -> list[str]:
    return [str(cell) for cell in sorted(cells)]


def cells(named: Iterable[str]) -> frozenset[Cell]:
    return frozenset(map(Cell.named, named))


def dump_rules(rules: Rules) -> Json:
    return asdict(rules)


def load_rules(saved: Json) -> Rules:
    return Rules(**{f.name: saved[f.name] for f in fields(Rules) if f.name in saved})


def dump_state(state: State) -> Json:
    board = state.board
    return {
        **{name: getattr(state, name) for name in _PLAIN},
        **{name: names(getattr(board, name)) for name in (*_CELL_SETS, "pennants", "checks")},
        "grid": board.position().grid,
        "status": board.status.value,
        "bets": {
            player: {str(cell): turn for cell, turn in bets.items()}
            for player, bets in state.bets.items()
        },
        "assists": [[who, str(opened), names(support)] for who, opened, support in state.assists],
        "earlier": [
            {
                "turn": posted.turn,
                "grid": posted.position.grid,
                "warned": names(posted.position.warned),
                "warnings": names(posted.warnings),
                "benched": sorted(posted.benched),
            }
            for posted in state.earlier
        ],
        "memory": {name: _dump_value(value) for name, value in state.memory.items()},
    }


def load_state(saved: Json) -> State:
    grid = saved["grid"]
    mines, spent, warnings, warned = (cells(saved[name]) for name in _CELL_SETS)
    board = Board(
        *(len(grid), len(grid[0]), mines, "".join(grid), Status(saved["status"])),
        *(spent, warnings, warned, set(cells(saved["pennants"])), set(cells(saved["checks"]))),
    )
    return State(
        board,
        **{name: saved[name] for name in _PLAIN},
        bets={
            player: {Cell.named(cell): turn for cell, turn in bets.items()}
            for player, bets in saved["bets"].items()
        },
        assists=[Assist(who, Cell.named(at), cells(by)) for who, at, by in saved["assists"]],
        earlier=tuple(
            Posted(
                posted["turn"],
                Position.from_grid(posted["grid"], len(mines), posted["warned"]),
                cells(posted["warnings"]),
                frozenset(posted["benched"]),
            )
            for posted in saved["earlier"]
        ),
        memory={name: _load_value(value) for name, value in saved["memory"].items()},
    )


def _dump_value(value: object) -> Any:
    """A behaviour's attribute. Containers are tagged, so that a set comes back as a set."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Cell):
        return ["cell", str(value)]
    if isinstance(value, dict):
        return ["dict", [_dump_value(pair) for pair in value.items()]]
    if isinstance(value, list | tuple | set | frozenset) and type(value).__name__ in _CONTAINERS:
        return [type(value).__name__, [_dump_value(item) for item in value]]
    raise TypeError(
        f"a mine behaviour cannot keep a {type(value).__name__} between turns:"
        " use numbers, strings, cells, lists, tuples, sets and dicts"
    )


def _load_value(saved: Any) -> Any:
    if not isinstance(saved, list):
        return saved
    tag, content = saved
    if tag == "cell":
        return Cell.named(content)
    return _CONTAINERS.get(tag, dict)(map(_load_value, content))
