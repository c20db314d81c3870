"""The bot's memory: the queries of engines/store/. Times are Unix seconds, and players DIDs."""

import json
from pathlib import Path
from typing import Any

from engines.store.backups import BACKUPS_KEPT, backups_of
from engines.store.boards import Boards
from engines.store.connection import (
    DatabaseError,
    Error,
    ForeignDatabase,
    Json,
    Row,
    is_damage,
    to_json,
)
from engines.store.erasing import Erasing
from engines.store.formats import MIGRATIONS
from engines.store.meta import Meta
from engines.store.players import Players
from engines.store.post_log import PostLog
from engines.store.questions import Questions
from engines.store.replies import Replies
from engines.store.reporting import Reporting
from engines.store.rows import FollowerCount
from engines.store.sharpness import SharpCalls

__all__ = [
    "BACKUPS_KEPT",
    "MIGRATIONS",
    "Database",
    "DatabaseError",
    "Error",
    "ForeignDatabase",
    "Json",
    "Name",
    "Row",
    "backups_of",
    "is_damage",
]

Name = str  # of a single value; `Meta` lists them

_GAME_TABLES = (
    "boards", "turns", "moves", "flags", "scores", "days", "notices", "milestones",
    "intent", "outbox", "gambles", "questions", "open_questions", "named_mines",
    "dropped_moves", "sharpness",
)  # fmt: skip


class Database(Boards, Players, PostLog, Replies, Questions, SharpCalls, Erasing, Reporting):
    def __init__(
        self, path: Path, now: float, *, read_only: bool = False, durable: bool = True
    ) -> None:
        super().__init__(path, now, MIGRATIONS, read_only=read_only, durable=durable)
        self.meta = Meta(self)

    # Single values, as JSON. `meta` has them by name and type.

    def get(self, name: Name, default: Any = None) -> Any:
        saved = self._value("SELECT value FROM meta WHERE name = ?", name)
        return default if saved is None else json.loads(saved)

    def set(self, name: Name, value: Any) -> None:
        if self.get(name) != value:
            self._run("REPLACE INTO meta VALUES (?, ?)", name, to_json(value))

    # Upkeep

    def add_follower_count(
        self, at: float, followers: int, follows: int | None, posts: int | None
    ) -> None:
        """A count that is not known is stored as "", since the columns take no NULL."""
        counts = {"at": at, "followers": followers, "follows": follows, "posts": posts}
        known = {name: "" if count is None else count for name, count in counts.items()}
        self._insert("follower_counts", known, "REPLACE")

    def follower_counts(self, since: float = 0) -> list[FollowerCount]:
        return self._all(
            FollowerCount, "SELECT * FROM follower_counts WHERE at >= ? ORDER BY at", since
        )

    def log_old_post(self, key: str, now: float) -> None:
        """One of the bot's that is no part of this game. Only `reset --posts` will want it."""
        self.log_post(key=key, uri="", cid="", kind="old", created_at=now)

    def clear_game(self, now: float) -> None:
        """Follower history and opt-outs stay, and so does the log that `reset --posts` needs."""
        with self.transaction():
            for key in self.logged_keys():
                self.log_old_post(key, now)
            self._run("DELETE FROM posts WHERE kind = 'deleted'")
            self._run("DELETE FROM meta WHERE name NOT IN ('account', 'paused', 'tutorial')")
            if not self.logged_keys():  # nothing ties it to the account any more
                self._run("DELETE FROM meta WHERE name = 'account'")
            self.meta.installed_at = now
            self._run("UPDATE posts SET kind = 'old', board = NULL, turn = NULL, anchor = NULL")
            for table in _GAME_TABLES:
                self._run(f"DELETE FROM {table}")
            self._run("UPDATE replies SET used = 1, anchor = NULL")
            self._run("UPDATE forgotten SET conduct = NULL, goodbye = NULL, kept_until = 0")
            self._run(
                "DELETE FROM players WHERE NOT (opted_out OR no_tags OR quiet)"
                " AND reminders_from IS NULL"
            )
            self._run(
                """UPDATE players
                SET move_points = 0, flag_points = 0, conduct = NULL, day_rung = 0,
                    reminders_from = min(reminders_from, 0)"""
            )
