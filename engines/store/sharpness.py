"""The queries about sharp calls and gambles. Each counts only once it has been disclosed."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from engines.store.connection import Connection, to_json
from engines.store.rows import ScoreRow, Sharpness


class SharpCalls(Connection):
    def add_sharpness(self, board: int, calls: Iterable[Sequence[Any]]) -> None:
        """Each is a player, a cell and its worth. A repeat on the same board adds nothing."""
        query = "INSERT OR IGNORE INTO sharpness VALUES (?, ?, ?, ?, NULL)"
        self._sql.executemany(query, [(board, *call) for call in calls])

    def disclose_sharpness(self, board: int, still_hidden: Collection[str], now: float) -> None:
        query = """UPDATE sharpness SET at = ? WHERE board = ? AND at IS NULL
            AND cell NOT IN (SELECT value FROM json_each(?))"""
        self._run(query, now, board, to_json(list(still_hidden)))

    def sharpness(self, player: str, since: float = 0) -> Sharpness:
        query = """SELECT total(worth > 0), max(0, total(worth)) FROM sharpness
            WHERE board IN (SELECT number FROM boards) AND player = ? AND at >= ?"""
        return Sharpness(*map(int, self._rows(query, player, since)[0]))

    def sharp_calls(self) -> dict[str, int]:
        """Each player's, for all time."""
        query = "SELECT player, count(*) FROM sharpness WHERE worth > 0 AND at >= 0 GROUP BY player"
        return self._pairs(query)

    def sharp_calls_on(self, board: int) -> set[tuple[str, str]]:
        """Each player and cell, disclosed or not, for the summaries of a board that is ending."""
        query = "SELECT player, cell FROM sharpness WHERE board = ? AND worth > 0"
        return {(player, cell) for player, cell in self._rows(query, board)}

    def sharpest_between(
        self, start: float, end: float, limit: int, *, with_left_out: bool = False
    ) -> list[ScoreRow]:
        return self._all(
            ScoreRow,
            """SELECT player, sum(worth) AS score FROM sharpness JOIN players ON did = player
            WHERE at >= ? AND at < ? AND (? OR NOT left_out) GROUP BY player HAVING score > 0
            ORDER BY score DESC, max(at), players.rowid LIMIT ?""",
            start,
            end,
            with_left_out,
            limit,
        )
