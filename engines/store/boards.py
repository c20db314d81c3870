"""The queries about boards, and the turns played on them."""

from collections.abc import Iterable, Sequence
from typing import Any

from engines.store.connection import Connection, Json, Row, to_json
from engines.store.rows import (
    BoardRow,
    BoardSummary,
    TurnRow,
)


class Boards(Connection):
    def latest_board(self) -> BoardRow | None:
        return self._first(BoardRow, "SELECT * FROM boards ORDER BY number DESC LIMIT 1")

    def boards(self, since: float = 0, limit: int = -1) -> list[BoardSummary]:
        """Newest first, and without their state, which holds the layout."""
        return self._all(
            BoardSummary,
            """SELECT number, status, rules, started_at, deadline,
                (SELECT max(turn) FROM turns WHERE board = number) AS turns,
                (SELECT sum(by_crowd) FROM turns WHERE board = number) AS crowd_turns
            FROM boards WHERE started_at >= ? ORDER BY number DESC LIMIT ?""",
            since,
            limit,
        )

    def save_board(self, state: Json, rules: Json, now: float, deadline: float) -> None:
        self._run(
            """INSERT INTO boards (number, status, rules, state, started_at, deadline)
            VALUES (?, ?, ?, ?, ?, ?)
            ON CONFLICT (number) DO UPDATE SET
                status = excluded.status, state = excluded.state, deadline = excluded.deadline""",
            state["number"],
            state["status"],
            to_json(rules),
            to_json(state),
            now,
            deadline,
        )

    def count_boards(self, status: str) -> int:
        return int(self._value("SELECT count(*) FROM boards WHERE status = ?", status))

    def set_deadline(self, board: int, deadline: float) -> None:
        self._run("UPDATE boards SET deadline = ? WHERE number = ?", deadline, board)

    def add_turn(self, turn: Json, moves: Iterable[Json], flags: Iterable[Json]) -> None:
        self._insert("turns", turn)
        when = {"board": turn["board"], "turn": turn["turn"]}
        self._insert_all("moves", [when | move for move in moves])
        self._insert_all("flags", [when | flag for flag in flags], "INSERT OR IGNORE")

    def add_gambles(self, board: int, turn: int, gambles: Iterable[Sequence[Any]]) -> None:
        """Each is a player, the cell that they called, its risk, and its needless risk."""
        rows = [(board, turn, *gamble) for gamble in gambles]
        self._sql.executemany("INSERT INTO gambles VALUES (?, ?, ?, ?, ?, ?)", rows)

    def calls_by(self, board: int, player: str) -> list[tuple[str, bool]]:
        """Each cell that the player has called, turn by turn, and whether that was sound."""
        query = """SELECT cell, min(sound) FROM (
            SELECT turn, cell, 1 AS sound FROM moves WHERE board = ?1 AND player = ?2 UNION ALL
            SELECT turn, cell, 0 FROM gambles WHERE board = ?1 AND player = ?2) GROUP BY turn"""
        return [(cell, bool(sound)) for cell, sound in self._rows(query, board, player)]

    def add_named_mines(self, named: Iterable[Sequence[Any]]) -> None:
        """Each is a board, a cell that the bot has called a mine, and the turn that proves it."""
        self._sql.executemany("REPLACE INTO named_mines VALUES (?, ?, ?)", named)

    def named_mines(self, board: int) -> dict[str, int]:
        return self._pairs("SELECT cell, turn FROM named_mines WHERE board = ?", board)

    def add_dropped_moves(self, board: int, turn: int, moves: Iterable[Sequence[str]]) -> None:
        """Each is a player, a cell and the cause. Only a player's latest on a board is kept."""
        rows = [(board, player, turn, cell, cause) for player, cell, cause in moves]
        self._sql.executemany("REPLACE INTO dropped_moves VALUES (?, ?, ?, ?, ?)", rows)

    def calls_on(self, board: int) -> list[Row]:
        """Each player, their calls and how many were proven safe, of those that were judged."""
        query = "SELECT player, count(safe), total(safe) FROM moves WHERE board = ? GROUP BY player"
        return self._rows(query, board)

    def moves_of(self, board: int, player: str) -> list[Row]:
        """The turn, cell and cause of each, newest first. One that counted has no cause."""
        query = """SELECT turn, cell, cause FROM dropped_moves WHERE board = ?1 AND player = ?2
            UNION ALL SELECT turn, cell, '' FROM moves WHERE board = ?1 AND player = ?2
            ORDER BY turn DESC, cause DESC"""
        return self._rows(query, board, player)

    def turns(self, board: int) -> list[TurnRow]:
        return self._all(TurnRow, "SELECT * FROM turns WHERE board = ? ORDER BY turn", board)

    def latest_turn(self) -> tuple[int, int]:
        """The board and the number of the latest turn, or (0, 0)."""
        row = self._row("SELECT board, turn FROM turns ORDER BY board DESC, turn DESC LIMIT 1")
        return (row[0], row[1]) if row else (0, 0)

    def players_of(self, board: int) -> list[str]:
        """Everybody who has moved or flagged on this board, the most active first."""
        query = """SELECT player FROM (SELECT player FROM moves WHERE board = ?1
            UNION ALL SELECT player FROM flags WHERE board = ?1)
            GROUP BY player ORDER BY count(*) DESC, player"""
        return [player for (player,) in self._rows(query, board)]
