"""The earlier bot's database, as typed rows. A column that older files lack has a default."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Json,
    PlainValidator,
    ValidationError,
    model_validator,
)

from db import DatabaseError
from engines.position import Cell
from engines.store import foreign
from service.earlier_bot import advice

_YEARS = range(1970, 3000)


def _seconds(text: Any) -> float:
    """Its times are text, in UTC."""
    moment = datetime.fromisoformat(str(text))
    if moment.year not in _YEARS:
        raise ValueError(f"no game was played in the year {moment.year}")
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


_Time = Annotated[float, PlainValidator(_seconds)]
_Coord = Annotated[Cell, PlainValidator(Cell.named)]
_Coords = Annotated[frozenset[_Coord], BeforeValidator(lambda text: str(text).split())]
_Ended = Literal["cleared", "exploded"]


class _Row(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, row: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in row.items() if value not in (None, "")}


class GameState(_Row):
    game_id: int
    rows: int
    cols: int
    mine_count: int
    mine_cells: Json[frozenset[Cell]]
    revealed: Json[list[tuple[int, int, int]]]  # row, column and number
    turn_number: int
    status: Literal["active"] | _Ended
    updated_at: _Time
    last_post_uri: str = ""
    mine_budget: int | None = None
    spent_mines: Json[frozenset[Cell]] = frozenset()


class Ending(_Row):
    status: str
    completed_at: _Time


class OnBoard(_Row):
    """A row that belongs to one board. An empty `did` is nobody."""

    game_id: int
    did: str = ""
    created_at: _Time = float("inf")  # where the time is not kept, the row counts as recent


class Move(OnBoard):
    turn_number: int
    coord: str = ""
    caller: str = ""
    source: str = ""
    points: int = 0
    created_at: _Time


class Flag(OnBoard):
    coord: _Coord
    turn_number: int  # of the post answered
    handle: str = ""
    correct: bool | None = None
    withdrawn_turn: int | None = None
    shown: bool = True
    created_at: _Time


class Assist(OnBoard):
    coord: _Coord
    flag_coords: _Coords


class Check(OnBoard):
    coord: _Coord


class Elimination(OnBoard):
    turn_number: int


class Person(_Row):
    did: str = ""


class Rung(Person):
    threshold: int


class Setting(_Row):
    key: str
    value: Annotated[str, BeforeValidator(str)] = ""


class FollowerCount(_Row):
    followers: int | None = None
    follows: int | None = None
    posts: int | None = None
    created_at: _Time


class Posted(_Row):
    uri: str = ""
    kind: str = ""
    created_at: _Time


class Earlier(BaseModel):
    """Each field is the table of the same name."""

    model_config = ConfigDict(defer_build=True)

    game_state: list[GameState]
    moves: list[Move]
    game_history: list[Ending] = []
    flags: list[Flag] = []
    assists: list[Assist] = []
    checks: list[Check] = []
    eliminations: list[Elimination] = []
    milestones: list[Rung] = []
    day_milestones: list[Rung] = []
    untagged: list[Person] = []
    flag_tutorials: list[Person] = []
    check_tutorials: list[Person] = []
    settings: list[Setting] = []
    follower_counts: list[FollowerCount] = []
    posts: list[Posted] = []

    @property
    def latest(self) -> GameState | None:
        """The board in play, or else the last one played."""
        return self.game_state[-1] if self.game_state else None

    @property
    def shows_knockout(self) -> bool:
        """Whether its latest board benched somebody or outlived a mine. Its mode is not stored."""
        last = self.latest
        if last is None:
            return False
        outlived_a_mine = last.status != "exploded" and bool(last.spent_mines)
        return outlived_a_mine or any(out.game_id == last.game_id for out in self.eliminations)

    def setting(self, key: str) -> str:
        return next((row.value for row in self.settings if row.key == key), "")


def read(path: Path) -> Earlier:
    tables = foreign.read_tables(path)
    if not advice.is_its_database(tables):
        raise DatabaseError(
            f"{path} is not the earlier bot's database: it lacks the tables game_state and moves."
            " Name the folder that the earlier bot ran in"
        )
    try:
        return Earlier.model_validate(tables)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        table, row, column, *_ = error["loc"]
        where = f"table {table}, row {int(row) + 1}, column {column}"
        raise not_understood(f"{where}: {error['msg']}") from None


def not_understood(what: str) -> DatabaseError:
    return DatabaseError(
        f"the earlier bot's database holds something that is not understood ({what})."
        " Nothing was changed. Mend that in a copy, and import the copy's folder"
    )
