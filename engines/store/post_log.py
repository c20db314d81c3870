"""The queries about the bot's own posts: the log, the intent, the outbox and write points."""

from typing import Any

from engines.store.connection import Connection
from engines.store.rows import (
    IntentRow,
    OutboxRow,
    PostRow,
)


class PostLog(Connection):
    def log_post(self, **post: Any) -> None:
        self._insert("posts", post, "INSERT OR IGNORE")

    def post(self, key: str) -> PostRow | None:
        return self._first(PostRow, "SELECT * FROM posts WHERE key = ?", key)

    def board_posts(self, limit: int) -> list[PostRow]:
        """The latest board posts, newest first."""
        return self._all(
            PostRow, "SELECT * FROM posts WHERE kind = 'board' ORDER BY key DESC LIMIT ?", limit
        )

    def live_post(self) -> PostRow | None:
        """The newest board post."""
        return next(iter(self.board_posts(1)), None)

    def posts_after(self, key: str) -> list[PostRow]:
        return self._all(PostRow, "SELECT * FROM posts WHERE key > ? AND kind != 'deleted'", key)

    def logged_keys(self) -> list[str]:
        """The key of every post that the bot has made, or may have."""
        query = """SELECT key FROM posts WHERE kind != 'deleted' UNION SELECT key FROM intent
            UNION SELECT key FROM outbox WHERE attempts ORDER BY 1"""
        return [row[0] for row in self._rows(query)]

    def forget_post(self, key: str) -> None:
        """A board post keeps its row, which says what the replies to it count for."""
        with self.transaction():
            self._run("UPDATE posts SET kind = 'deleted' WHERE key = ? AND kind = 'board'", key)
            self._run("DELETE FROM posts WHERE key = ? AND kind != 'deleted'", key)
            for table in ("intent", "outbox"):
                self._run(f"DELETE FROM {table} WHERE key = ?", key)

    def latest_key(self) -> str:
        tops = (self._value(f"SELECT max(key) FROM {table}") for table in ("posts", "outbox"))
        return max(key or "" for key in tops)

    def intent(self) -> IntentRow | None:
        return self._first(IntentRow, "SELECT * FROM intent")

    def write_intent(self, **intent: Any) -> None:
        self._insert("intent", {"only": 1, **intent})

    def drop_intent(self) -> None:
        self._run("DELETE FROM intent")

    def enqueue(self, **letter: Any) -> None:
        self._insert("outbox", letter, "INSERT OR IGNORE")

    def outbox(self) -> list[OutboxRow]:
        return self._all(OutboxRow, "SELECT * FROM outbox ORDER BY rowid")

    def queued(self, key: str) -> OutboxRow | None:
        return self._first(OutboxRow, "SELECT * FROM outbox WHERE key = ?", key)

    def note_attempt(self, key: str, next_try: float) -> None:
        query = "UPDATE outbox SET attempts = attempts + 1, next_try = ? WHERE key = ?"
        self._run(query, next_try, key)

    def expire(self, purpose: str) -> None:
        self._run("UPDATE outbox SET expires_at = 0, next_try = 0 WHERE purpose = ?", purpose)

    def count_write(self, minute: int, points: int, forget_before: int) -> None:
        query = """INSERT INTO writes VALUES (?1, ?2)
            ON CONFLICT (minute) DO UPDATE SET points = points + ?2"""
        self._run(query, minute, points)
        self._run("DELETE FROM writes WHERE minute < ?", forget_before)

    def points_written(self, first_minute: int, last_minute: int) -> int:
        query = "SELECT total(points) FROM writes WHERE minute BETWEEN ? AND ?"
        return int(self._value(query, first_minute, last_minute))

    def dequeue(self, key: str) -> None:
        self._run("DELETE FROM outbox WHERE key = ?", key)
