"""The statements that take a player out of the database. bot/forgetting.py says when."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from engines.store.connection import Connection, to_json
from engines.store.rows import ForgottenRow

# Each table with rows that are one player's, and the column that says whose.
_OWNER_COLUMNS = {
    "players": "did",
    "replies": "author",
    **dict.fromkeys(("moves", "flags", "gambles", "dropped_moves", "sharpness"), "player"),
    **dict.fromkeys(("scores", "days", "notices"), "player"),
    **dict.fromkeys(("milestones", "outbox", "questions", "open_questions"), "player"),
}
_JSON_COLUMNS = ("boards.state", "intent.record", "intent.changes", "meta.value", "outbox.record")


class Erasing(Connection):
    def forgotten(self) -> dict[str, ForgottenRow]:
        """Each forgotten player, by the hash of their DID."""
        return {row.hash: row for row in self._all(ForgottenRow, "SELECT * FROM forgotten")}

    def note_forgotten(self, row: ForgottenRow) -> None:
        self._insert("forgotten", row._asdict(), "REPLACE")

    def keep_gambles(self, did: str, did_hash: str, since: float) -> bool:
        """File the player's recent gambles under the hash. False if they have none.

        Each sound call becomes a gamble with no cell and no risk, so that their share stays true.
        """
        recent = (
            "player = :did AND (board, turn) IN (SELECT board, turn FROM turns WHERE at >= :at)"
        )
        names = {"did": did, "hash": did_hash, "at": since}
        against_sharpness = (
            "UPDATE OR REPLACE sharpness SET player = ? WHERE player = ? AND worth < 0"
        )
        self._run(against_sharpness, did_hash, did)
        query = f"UPDATE OR REPLACE gambles SET player = :hash WHERE {recent}"
        if not self._run(query, **names).rowcount:
            return False
        sound = f"SELECT board, turn, :hash, '', 0, 0 FROM moves WHERE {recent}"
        self._run(f"INSERT OR IGNORE INTO gambles {sound}", **names)
        return True

    def return_gambles(self, did_hash: str, did: str) -> None:
        for table in ("gambles", "sharpness"):
            self._run(f"UPDATE OR REPLACE {table} SET player = ? WHERE player = ?", did, did_hash)

    def everybody(self) -> list[str]:
        """The players, and those who have only written to players."""
        query = "SELECT did FROM players UNION SELECT author FROM replies"
        return [did for (did,) in self._rows(query)]

    def last_heard_from(self, did: str, but_for: Sequence[str] = ()) -> float:
        """The time of the player's latest reply, leaving out those with these URIs."""
        query = """SELECT max(indexed_at) FROM replies
            WHERE author = ? AND uri NOT IN (SELECT value FROM json_each(?))"""
        return self._value(query, did, to_json(but_for)) or 0

    def delete_rows_of(self, did: str) -> None:
        """Also unlink the post log, and other people's replies, from the player's posts."""
        for table, column in _OWNER_COLUMNS.items():
            self._run(f"DELETE FROM {table} WHERE {column} = ?", did)
        self._run("UPDATE posts SET player = NULL WHERE player = ?", did)
        theirs = f"at://{did}/"
        self._run("UPDATE replies SET parent = uri WHERE instr(parent, ?)", theirs)
        query = "UPDATE replies SET root_uri = uri, root_cid = cid WHERE instr(root_uri, ?)"
        self._run(query, theirs)

    def edit_json(self, edit: Callable[[Any], Any], containing: list[str]) -> None:
        """Rewrite each stored JSON value that holds any of these strings."""
        for column in _JSON_COLUMNS:
            self.edit_texts(column, lambda saved: to_json(edit(json.loads(saved))), containing)

    def edit_texts(self, column: str, edit: Callable[[str], str], containing: list[str]) -> None:
        """Rewrite each value of `table.column` that holds any of these strings, in any case."""
        table, name = column.split(".")
        self._sql.create_function("edit", 1, edit)
        self._run(
            f"""UPDATE {table} SET {name} = edit({name}) WHERE EXISTS (SELECT 1
                FROM json_each(?) AS part WHERE instr(lower({column}), lower(part.value)))""",
            to_json(containing),
        )

    def edit_turns(self, edit: Callable[[str], str], player: str) -> None:
        """Rewrite the text of each turn of the boards that the player took part in."""
        self._sql.create_function("edit", 1, edit)
        query = """UPDATE turns SET text = edit(text) WHERE board IN (SELECT board FROM moves
            WHERE player = ?1 UNION SELECT board FROM flags WHERE player = ?1)"""
        self._run(query, player)

    def drop_picture(self, key: str) -> None:
        query = """UPDATE outbox SET picture = NULL, record = json_remove(record, '$.embed')
            WHERE key = ?"""
        self._run(query, key)

    def rewrite_file(self) -> bool:
        """Leave no deleted bytes in the file or its log. False if a reader was in the way."""
        self._run("VACUUM")
        return not self._value("PRAGMA wal_checkpoint(TRUNCATE)")
