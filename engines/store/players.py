"""The queries about players: their choices, scores, days played and notices."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from engines.store.connection import Connection, Row, to_json
from engines.store.reporting import CORRECTIONS
from engines.store.rows import (
    PlayerRow,
    ScoreRow,
)

_TOTALS = {"move": "move_points", "flag": "flag_points"}
# Of equal scores, the one reached first: on an earlier turn, or earlier in the same turn.
_REACHED_FIRST = """(SELECT max(at) FROM scores WHERE player = did AND kind = :kind AND at < :end),
    (SELECT place FROM scores WHERE player = did AND kind = :kind AND at < :end
        ORDER BY at DESC LIMIT 1),
    players.rowid"""


class Players(Connection):
    def player(self, did: str) -> PlayerRow | None:
        return self._first(PlayerRow, "SELECT * FROM players WHERE did = ?", did)

    def note_handles(self, by_did: Mapping[str, str]) -> None:
        self._sql.executemany(
            """INSERT INTO players (did, handle) VALUES (?, ?)
            ON CONFLICT (did) DO UPDATE SET handle = excluded.handle
            WHERE handle != excluded.handle""",
            by_did.items(),
        )

    def players(self, dids: Collection[str] | None = None) -> list[PlayerRow]:
        """These players, or all of them, in the order first seen."""
        if dids is None:
            return self._all(PlayerRow, "SELECT * FROM players ORDER BY rowid")
        query = "SELECT * FROM players WHERE did IN (SELECT value FROM json_each(?)) ORDER BY rowid"
        return self._all(PlayerRow, query, to_json(list(dids)))

    def update_player(self, did: str, **columns: Any) -> None:
        """Set these columns, adding the player if need be. Totals change only in `award`."""
        self._insert("players", {"did": did}, "INSERT OR IGNORE")
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self._run(f"UPDATE players SET {assignments} WHERE did = ?", *columns.values(), did)

    def bring_back(self, dids: Collection[str]) -> None:
        """Put those of these players who were left out back in the standings."""
        query = """UPDATE players SET left_out = 0
            WHERE left_out AND did IN (SELECT value FROM json_each(?))"""
        self._run(query, to_json(list(dids)))

    def to_remind(self, active_from: int) -> list[PlayerRow]:
        """Those who want reminders, and have asked or played on this board or a later one."""
        query = """SELECT * FROM players WHERE reminders_from IS NOT NULL AND (reminders_from >= ?1
            OR did IN (SELECT player FROM moves WHERE board >= ?1)) ORDER BY rowid"""
        return self._all(PlayerRow, query, active_from)

    def end_reminders(self, active_from: int) -> None:
        """For those who have neither asked nor played since before this board."""
        query = """UPDATE players SET reminders_from = NULL WHERE reminders_from < ?1
            AND did NOT IN (SELECT player FROM moves WHERE board >= ?1)"""
        self._run(query, active_from)

    def conduct(self, dids: Collection[str]) -> dict[str, str]:
        """The stored record of calls, for those of these players who have one."""
        query = """SELECT did, conduct FROM players
            WHERE conduct IS NOT NULL AND did IN (SELECT value FROM json_each(?))"""
        return self._pairs(query, to_json(list(dids)))

    def save_conduct(self, by_did: Mapping[str, Sequence[Any]]) -> None:
        """A player who was forgotten while their turn was being posted is under their hash."""
        for did_hash in self._pairs("SELECT hash, at FROM forgotten").keys() & by_did.keys():
            query = "UPDATE forgotten SET conduct = ? WHERE hash = ?"
            self._run(query, to_json(by_did[did_hash]), did_hash)
        self._run(
            """INSERT INTO players (did, conduct) SELECT key, value FROM json_each(?)
            WHERE key NOT IN (SELECT hash FROM forgotten)
            ON CONFLICT (did) DO UPDATE SET conduct = excluded.conduct""",
            to_json(by_did),
        )

    def award(
        self, board: int, turn: int, player: str, kind: str, points: int, at: float, place: int = 0
    ) -> None:
        """Add to a total, with the record of its cause. `place` orders one turn's awards."""
        cause = {"board": board, "turn": turn, "player": player, "kind": kind}
        self._insert("scores", {**cause, "points": points, "at": at, "place": place})
        self._insert("players", {"did": player}, "INSERT OR IGNORE")
        total = _TOTALS[kind]
        self._run(f"UPDATE players SET {total} = {total} + ? WHERE did = ?", points, player)

    def correct_points(self, player: str, kind: str, points: int, at: float) -> int:
        """Make an award that belongs to no board, and return the player's new total."""
        latest = self._value("SELECT max(turn) FROM scores WHERE board = ?", CORRECTIONS) or 0
        self.award(CORRECTIONS, latest + 1, player, kind, points, at)
        return int(self._value(f"SELECT {_TOTALS[kind]} FROM players WHERE did = ?", player))

    def leaders(self, kind: str, limit: int = 10, *, with_left_out: bool = False) -> list[ScoreRow]:
        """The highest totals of all time."""
        return self._all(
            ScoreRow,
            f"""SELECT did, {_TOTALS[kind]} AS points FROM players
            WHERE points > 0 AND (:with_left_out OR NOT left_out)
            ORDER BY points DESC, {_REACHED_FIRST} LIMIT :limit""",
            kind=kind,
            end=float("inf"),
            with_left_out=with_left_out,
            limit=limit,
        )

    def leaders_between(
        self, start: float, end: float, limit: int = 10, *, with_left_out: bool = False
    ) -> list[ScoreRow]:
        """The most move points earned from `start` until `end`."""
        return self._all(
            ScoreRow,
            f"""SELECT did, (SELECT sum(points) FROM scores
                WHERE player = did AND kind = :kind AND at >= :start AND at < :end) AS points
            FROM players WHERE points > 0 AND (:with_left_out OR NOT left_out)
            ORDER BY points DESC, {_REACHED_FIRST} LIMIT :limit""",
            kind="move",
            start=start,
            end=end,
            with_left_out=with_left_out,
            limit=limit,
        )

    def place(self, move_points: int) -> tuple[int, int]:
        """The best place that these points can hold, and of how many."""
        ahead, players = self._rows(
            """SELECT total(move_points > ?), count(*) FROM players
            WHERE (move_points > 0 OR flag_points > 0) AND NOT left_out""",
            move_points,
        )[0]
        return int(ahead) + 1, players

    def move_points(self, dids: Collection[str]) -> dict[str, int]:
        """The totals of those of these players who have any."""
        return {row.did: row.move_points for row in self.players(dids) if row.move_points}

    def add_days(self, played: Iterable[tuple[str, str, float]]) -> None:
        """Each is a player, an ISO date and a time on it. A day keeps its first time."""
        self._sql.executemany("INSERT OR IGNORE INTO days VALUES (?, ?, ?)", played)

    def days(self, dids: Collection[str] | None = None) -> list[Row]:
        """The days of these players, or of all."""
        if dids is None:
            return self._rows("SELECT * FROM days")
        query = "SELECT * FROM days WHERE player IN (SELECT value FROM json_each(?))"
        return self._rows(query, to_json(list(dids)))

    def days_before_new(self, dates: Mapping[str, str]) -> list[Row]:
        """Each player to whom their date here is new, with the number of days that they have."""
        return self._rows(
            """SELECT key, (SELECT count(*) FROM days WHERE player = key) FROM json_each(?)
            WHERE NOT EXISTS (SELECT 1 FROM days WHERE player = key AND day = value)""",
            to_json(dates),
        )

    def plays_after(self, board: int, turn: int) -> list[Row]:
        """Each player with a move or a flag in a later turn, and its time. Oldest first."""
        return self._rows(
            """SELECT player, at FROM turns JOIN moves USING (board, turn)
                WHERE (board, turn) > (?1, ?2)
            UNION SELECT player, at FROM turns JOIN flags USING (board, turn)
                WHERE (board, turn) > (?1, ?2)
            ORDER BY at""",
            board,
            turn,
        )

    def has_milestone(self, player: str, rung: int) -> bool:
        query = "SELECT 1 FROM milestones WHERE player = ? AND rung = ?"
        return bool(self._value(query, player, rung))

    def claim_milestone(self, player: str, rung: int) -> bool:
        return self._insert("milestones", {"player": player, "rung": rung}, "INSERT OR IGNORE")

    def notices(self, players: list[str], board: int) -> dict[str, list[str]]:
        """Those given on this board, and those given once ever, which are filed under board 0."""
        given: dict[str, list[str]] = {player: [] for player in players}
        for player, notice in self._rows(
            """SELECT player, notice FROM notices
            WHERE player IN (SELECT value FROM json_each(?)) AND board IN (0, ?)""",
            to_json(players),
            board,
        ):
            given[player].append(notice)
        return given

    def add_notice(self, player: str, board: int, notice: str) -> bool:
        row = {"player": player, "board": board, "notice": notice}
        return self._insert("notices", row, "INSERT OR IGNORE")
