"""The earlier bot's formulas for flag points, and which rows belong to its board in play."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from service.earlier_bot.tables import Earlier, Flag, OnBoard, not_understood

_Row = TypeVar("_Row", bound=OnBoard)


class Earned(NamedTuple):
    player: str
    points: int
    at: float


def live_rows(earlier: Earlier, rows: Iterable[_Row]) -> list[_Row]:
    """The rows that belong to the board in play."""
    is_live = _live_test(earlier)
    return [row for row in rows if is_live(row)]


def finished_rows(earlier: Earlier, rows: Iterable[_Row]) -> list[_Row]:
    """The rows that belong to any other board."""
    is_live = _live_test(earlier)
    return [row for row in rows if not is_live(row)]


def _live_test(earlier: Earlier) -> Callable[[OnBoard], bool]:
    """A reset starts the numbers again, so a row from before the last ending is never live."""
    latest = earlier.latest
    live_number = latest.game_id if latest and latest.status == "active" else None
    last_ending = max((ending.completed_at for ending in earlier.game_history), default=0)
    return lambda row: row.game_id == live_number and row.created_at >= last_ending


def bet_points(flag: Flag) -> int:
    """What one flag has won or lost so far."""
    if flag.correct is not None:
        return 1 if flag.correct else -1
    withdrawn_later = flag.withdrawn_turn is not None and flag.withdrawn_turn > flag.turn_number
    return -1 if withdrawn_later else 0


def finished_flag_points(earlier: Earlier) -> Iterator[Earned]:
    """Each player's flag score on each finished board, where it is above zero."""
    first_scored = whole_number(earlier, "flag_scoring_from")
    flags = finished_rows(earlier, earlier.flags)
    assists = finished_rows(earlier, earlier.assists)
    scores: Counter[tuple[int, str]] = Counter()
    last_flagged = {}
    for flag in flags:
        scores[flag.game_id, flag.did] += bet_points(flag)
        last_flagged[flag.game_id, flag.did] = flag.created_at
    right = {(flag.game_id, flag.did, flag.coord) for flag in flags if flag.correct}
    for assist in assists:
        if all((assist.game_id, assist.did, cell) in right for cell in assist.flag_coords):
            scores[assist.game_id, assist.did] += 1
    for (board, player), score in scores.items():
        if player and board >= first_scored and score > 0:
            yield Earned(player, score, last_flagged.get((board, player), 0))


def whole_number(earlier: Earlier, key: str) -> int:
    """A value from its settings table; 0 if it is absent."""
    try:
        return int(earlier.setting(key) or 0)
    except ValueError:
        raise not_understood(f"table settings: {key} is not a whole number") from None
