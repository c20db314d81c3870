"""The queries about the replies that the bot has filed."""

from collections.abc import Mapping, Sequence

from engines.store.connection import Connection, insertion, to_json
from engines.store.rows import (
    ReplyRow,
)


class Replies(Connection):
    def reply(self, uri: str) -> ReplyRow | None:
        return self._first(ReplyRow, "SELECT * FROM replies WHERE uri = ?", uri)

    def replies_after(self, author: str, indexed_at: float) -> list[ReplyRow]:
        query = "SELECT * FROM replies WHERE author = ? AND indexed_at > ?"
        return self._all(ReplyRow, query, author, indexed_at)

    def reply_answered_by(self, key: str) -> ReplyRow | None:
        """The reply to which this post of the bot's was the immediate answer."""
        return self._first(ReplyRow, "SELECT * FROM replies WHERE answer = ?", key)

    def note_answer(self, uri: str, key: str | None, asked: str = "") -> None:
        self._run("UPDATE replies SET answer = ?, asked = ? WHERE uri = ?", key, asked, uri)

    def note_misreadings(self, by_uri: Mapping[str, str]) -> None:
        self._sql.executemany("UPDATE replies SET misread = ?2 WHERE uri = ?1", by_uri.items())

    def latest_replies(self, board: int) -> dict[str, str]:
        """The URI of each player's latest reply on this board that is still there."""
        query = """SELECT author, uri FROM replies WHERE absence = ''
            AND anchor IN (SELECT key FROM posts WHERE kind = 'board' AND board = ?)
            ORDER BY poll, indexed_at"""
        return self._pairs(query, board)

    def filed_versions(self, uris: list[str]) -> dict[str, str]:
        """The CID of each of these replies that is filed. An edit changes it."""
        query = "SELECT uri, cid FROM replies WHERE uri IN (SELECT value FROM json_each(?))"
        return self._pairs(query, to_json(uris))

    def replace_replies(self, replies: Sequence[ReplyRow]) -> None:
        columns = [name.replace("board_post", "anchor") for name in ReplyRow._fields]
        self._sql.executemany(insertion("REPLACE", "replies", columns), replies)

    def note_absences(self, by_uri: Mapping[str, str]) -> None:
        """Why each reply does not count, or "" if it does."""
        self._sql.executemany("UPDATE replies SET absence = ?2 WHERE uri = ?1", by_uri.items())

    def unfiled(self, uris: list[str]) -> list[str]:
        query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT uri FROM replies)"
        return [row[0] for row in self._rows(query, to_json(uris))]

    def count_replies(self, parent: str) -> int:
        return int(self._value("SELECT count(*) FROM replies WHERE parent = ?", parent))

    def unused_replies(self) -> list[ReplyRow]:
        """The replies that no turn has used up, in the order seen."""
        query = "SELECT * FROM replies WHERE NOT used ORDER BY poll, indexed_at, uri"
        return self._all(ReplyRow, query)

    def absences(self) -> dict[str, str]:
        """Each unused reply's URI, with why it does not count, or "" if it does."""
        return self._pairs("SELECT uri, absence FROM replies WHERE NOT used")

    def use_replies(self, uris: Sequence[str]) -> None:
        query = "UPDATE replies SET used = 1 WHERE uri IN (SELECT value FROM json_each(?))"
        self._run(query, to_json(list(uris)))

    def forget_replies(self, seen_before: float) -> None:
        self._run("DELETE FROM replies WHERE seen_at < ?", seen_before)
        for table in ("questions", "open_questions"):
            self._run(f"DELETE FROM {table} WHERE reply NOT IN (SELECT uri FROM replies)")
