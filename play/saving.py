"""A board's state and rules as JSON values. This is a stored format: add keys, change none.

Readers skip keys that they don't know, so the previous release can take over after a rollback.
"""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
)

from engines.position import Cell, Position
from game import Board, Status
from play.behavior.memory import dump_memory, load_memory
from play.crowds import SMALL_CROWD
from play.rules import Blunders, Rules
from play.state import Assist, Posted, Shift, State

Json = dict[str, Any]


def names(cells: Iterable[Cell]) -> list[str]:
    return [str(cell) for cell in sorted(cells)]


def cells(named: Iterable[str]) -> frozenset[Cell]:
    return frozenset(map(Cell.named, named))


def _cell(value: Cell | str) -> Cell:
    return value if isinstance(value, Cell) else Cell.named(value)


_Cell = Annotated[Cell, PlainValidator(_cell), PlainSerializer(str)]
_Cells = Annotated[frozenset[_Cell], PlainSerializer(names)]
_Marks = Annotated[set[_Cell], PlainSerializer(names)]
_RULES = TypeAdapter(Rules)
# A board that was stored before a rule existed plays on without it.
_BEFORE_THE_RULE = {
    "caution": False,
    "learner_moves": 0,
    "modest_bot": False,
    "safe_majority": False,
    "pay_safe_votes": False,
    "telegraph_fraction": None,
}
# Stored as `blunders_past`: the most players in a turn who make no blunders.
_BLUNDERS_PAST = {Blunders.NEVER: None, Blunders.IN_A_LARGE_CROWD: SMALL_CROWD, Blunders.ALWAYS: 0}


class _Stored(BaseModel):
    """Some of an object's attributes, under their own names."""

    model_config = ConfigDict(from_attributes=True)

    @classmethod
    def dump(cls, thing: object) -> Json:
        return cls.model_validate(thing).model_dump(mode="json")

    @classmethod
    def load(cls, saved: Json) -> dict[str, Any]:
        return dict(cls.model_validate(saved))


class _StoredBoard(_Stored):
    status: Status
    mines: _Cells
    spent: _Cells
    warnings: _Cells
    warned: _Cells
    pennants: _Marks
    checks: _Marks
    shown: _Cells = frozenset()
    spares_taken: int = 0


class _StoredState(_Stored):
    number: int
    turn: int
    crowd_turns: int
    no_guess: bool
    bets: dict[str, dict[_Cell, int]]
    assists: list[Annotated[tuple[str, _Cell, _Cells], AfterValidator(Assist._make)]]
    flag_scores: dict[str, int]
    move_scores: dict[str, int]
    benched: dict[str, int | None]
    busiest: int = 0
    settled: dict[str, dict[_Cell, bool]] = {}
    shifts: tuple[Annotated[tuple[int, _Cells], AfterValidator(Shift._make)], ...] = ()
    safe_votes: dict[str, _Cells] = {}
    paid_votes: dict[str, tuple[_Cell, ...]] = {}


def dump_rules(rules: Rules) -> Json:
    """Spares that grow are stored as `small_crowd_spares`: those that no crowd has earned."""
    saved = asdict(rules)
    unearned = rules.spares - saved.pop("spares_advanced")
    saved["small_crowd_spares"] = unearned if saved.pop("spares_grow") else None
    saved["blunders_past"] = _BLUNDERS_PAST[saved.pop("blunders")]
    return saved


def load_rules(saved: Json) -> Rules:
    values = _BEFORE_THE_RULE | saved
    if (unearned := saved.get("small_crowd_spares")) is not None:
        values.update(spares_grow=True, spares_advanced=saved["spares"] - unearned)
    past = saved.get("blunders_past")
    values["blunders"] = next(when for when, stored in _BLUNDERS_PAST.items() if stored == past)
    return _RULES.validate_python(values)


def dump_state(state: State) -> Json:
    return {
        **_StoredState.dump(state),
        **_StoredBoard.dump(state.board),
        "grid": state.board.position().grid,
        "earlier": [_dump_posted(posted) for posted in state.earlier],
        "memory": dump_memory(state.memory),
    }


def load_state(saved: Json) -> State:
    grid = saved["grid"]
    board = Board(len(grid), len(grid[0]), symbols="".join(grid), **_StoredBoard.load(saved))
    return State(
        board,
        earlier=tuple(_load_posted(posted, len(board.mines)) for posted in saved["earlier"]),
        memory=load_memory(saved["memory"]),
        **_StoredState.load(saved),
    )


def _dump_posted(posted: Posted) -> Json:
    return {
        "turn": posted.turn,
        "grid": posted.position.grid,
        "warned": names(posted.position.warned),
        "warnings": names(posted.warnings),
        "benched": sorted(posted.benched),
    }


def _load_posted(saved: Json, mines: int) -> Posted:
    position = Position.from_grid(saved["grid"], mines, saved["warned"])
    return Posted(saved["turn"], position, cells(saved["warnings"]), frozenset(saved["benched"]))
