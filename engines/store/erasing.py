"""The statements that take a player out of the database. bot/forgetting.py says when."""

import json
from collections.abc import Callable
from typing import Any

from engines.store.connection import Connection, to_json

# Each table with rows that are one player's, and the column that says whose.
_OWNER_COLUMNS = {
    "players": "did",
    "replies": "author",
    **dict.fromkeys(("moves", "flags", "gambles", "scores", "days"), "player"),
    **dict.fromkeys(("notices", "milestones", "outbox"), "player"),
}
_JSON_COLUMNS = ("boards.state", "intent.record", "intent.changes", "meta.value", "outbox.record")


class Erasing(Connection):
    def forgotten(self) -> dict[str, float]:
        """When each forgotten player was forgotten, by the hash of their DID."""
        return self._pairs("SELECT hash, at FROM forgotten")

    def note_forgotten(self, did_hash: str, at: float) -> None:
        self._insert("forgotten", {"hash": did_hash, "at": at}, "REPLACE")

    def everybody(self) -> list[str]:
        """The players, and those who have only written to players."""
        query = "SELECT did FROM players UNION SELECT author FROM replies"
        return [did for (did,) in self._rows(query)]

    def last_heard_from(self, did: str) -> float:
        return self._value("SELECT max(indexed_at) FROM replies WHERE author = ?", did) or 0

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
