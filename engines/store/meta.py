"""The database's single values, each with its type and default. They are stored as JSON."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypedDict, TypeVar

_T = TypeVar("_T")


class Owner(TypedDict):
    did: str
    mode: str


class ShortReadWait(NamedTuple):
    """How long a closing turn has waited for replies that were promised and not shown."""

    lacking: str = ""  # the post whose read was short
    since: float = 0
    due: float = 0  # when to read again; 0 once patience has run out


class CrowdRecord(NamedTuple):
    won: int = 0
    lost: int = 0


class _Store(Protocol):
    def get(self, name: str, default: Any = None) -> Any: ...

    def set(self, name: str, value: Any) -> None: ...


class _Value(Generic[_T]):
    """An attribute of `Meta` that is read from and written to the row of the same name."""

    def __init__(self, default: _T, load: Callable[[Any], _T] = lambda saved: saved) -> None:
        self._default, self._load = default, load

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, meta: Meta, owner: type) -> _T:
        saved = meta._store.get(self._name)
        return self._default if saved is None else self._load(saved)

    def __set__(self, meta: Meta, value: _T) -> None:
        meta._store.set(self._name, value)


class Meta:
    __slots__ = ("_store",)  # so that a misspelt name is an error

    def __init__(self, store: _Store) -> None:
        self._store = store

    # Whose database this is, and since when
    account = _Value[Owner | None](None)
    installed_at = _Value[float | None](None)
    label_owed = _Value(False)  # the account has yet to get its `bot` label

    # The operator's switches, and what needs the operator
    paused = _Value(False)
    pause_untold = _Value(False)  # the next board post is to say that there was one
    new_board = _Value(False)
    halted = _Value[str | None](None)  # why posting has stopped
    behavior_fault = _Value("")  # how this board's mine behaviour last failed

    # What is due when
    wait = _Value[float](0)  # seconds from the last board post to the next
    next_board = _Value[tuple[int, bool]]((1, False), tuple)  # its tier, and whether it is big
    waiting = _Value("")  # why the deadline was put off: "a human", or "quiet hours"
    human_wanted = _Value[tuple[int, int, float]]((0, 0, 0), tuple)  # board, turn, and since when
    finish_offered = _Value[tuple[int, int]]((0, 0), tuple)  # the board and turn of that wait
    texts_too_long = _Value[Mapping[str, Any]]({})  # the operator's, by key: no post had room
    handle = _Value("")  # the account's own, for the pictures
    post_position_again = _Value(False)  # before the next turn is played
    big_board_at = _Value[float | None](None)
    standings_checked = _Value[tuple[float, list[Any] | None]]((0, None), tuple)  # and the slot
    backed_up_at = _Value[float](0)
    wipe_owed = _Value(False)  # the file may still hold bytes of a forgotten player

    # Reading replies
    polls = _Value(0)
    notified_at = _Value[float](0)
    long_look = _Value[tuple[float, float]]((0, 0), tuple)  # when one is due, and back to when
    notifications_failing_since = _Value[float | None](None)  # meanwhile, threads alone are read
    short_read = _Value(ShortReadWait(), ShortReadWait._make)
    muted = _Value[Sequence[str]](())

    # This turn's immediate answers and confirmed opt-outs, each as the hash of its player
    commands_answered = _Value[Sequence[str]](())
    commands_share = _Value(0)  # how many of those answers were to commands
    changes_confirmed = _Value[Sequence[str]](())
    unlogged_questions = _Value[Mapping[str, str]]({})  # what each asked, by its key
    unlogged_counted = _Value("")  # the key of the last answer counted after a restore

    diagrams = _Value[tuple[int, int]](
        (0, 0), tuple
    )  # a day's number, and the pictures queued in it

    # History
    days_through = _Value[tuple[int, int]]((0, 0), tuple)  # the last board and turn in `days`
    record_before = _Value(CrowdRecord(), CrowdRecord._make)  # of boards with no row here

    # Waiting out a fault
    failures = _Value(0)
    retry_at = _Value[float](0)

    tutorial = _Value[str | None](None)  # the key of the pinned post
