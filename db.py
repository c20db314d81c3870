"""The bot's memory, and the only place with SQL. Times are Unix seconds; players are DIDs."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, NoReturn

Row = sqlite3.Row
Json = dict[str, Any]
Error = sqlite3.Error

# The single values in the meta table.
Name = Literal[
    "account", "installed_at",  # whose database this is, and since when
    "paused", "new_board", "halted",  # the operator's switches, and why posting stopped
    "wait", "next_board", "big_board_at", "standings_checked",  # what is due when
    "polls", "notified_at", "short_read", "commands_answered", "muted",  # reading replies
    "failures", "retry_at", "backed_up_at", "tutorial",
]  # fmt: skip

BACKUPS_KEPT = 14

# Each entry is one format version: the oldest version whose code can still use the result, and
# the statements. Only add tables, indexes and columns with defaults, so that a rolled-back
# release keeps working. Never edit a released entry.
MIGRATIONS: list[tuple[int, str]] = [
    (
        1,
        """
        CREATE TABLE migrations (version INTEGER PRIMARY KEY, readable_by INTEGER NOT NULL,
            applied_at REAL NOT NULL);
        CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
        CREATE TABLE boards (number INTEGER PRIMARY KEY, status TEXT NOT NULL, rules TEXT NOT NULL,
            state TEXT NOT NULL, started_at REAL NOT NULL, deadline REAL NOT NULL);
        CREATE TABLE turns (board INTEGER, turn INTEGER, at REAL NOT NULL, chooser TEXT NOT NULL,
            by_crowd INTEGER NOT NULL, voters INTEGER NOT NULL, text TEXT NOT NULL,
            view TEXT NOT NULL, PRIMARY KEY (board, turn));
        CREATE TABLE moves (board INTEGER, turn INTEGER, player TEXT, cell TEXT NOT NULL,
            points INTEGER NOT NULL, PRIMARY KEY (board, turn, player)) WITHOUT ROWID;
        CREATE TABLE flags (board INTEGER, turn INTEGER, player TEXT, cell TEXT,
            PRIMARY KEY (board, turn, player, cell)) WITHOUT ROWID;
        CREATE TABLE scores (board INTEGER, turn INTEGER, player TEXT, kind TEXT,
            points INTEGER NOT NULL, at REAL NOT NULL,
            PRIMARY KEY (board, turn, player, kind)) WITHOUT ROWID;
        CREATE TABLE players (did TEXT PRIMARY KEY, handle TEXT NOT NULL DEFAULT '',
            opted_out INTEGER NOT NULL DEFAULT 0, move_points INTEGER NOT NULL DEFAULT 0,
            flag_points INTEGER NOT NULL DEFAULT 0);
        CREATE TABLE notices (player TEXT, board INTEGER, notice TEXT,
            PRIMARY KEY (player, board, notice)) WITHOUT ROWID;
        CREATE TABLE milestones (player TEXT, rung INTEGER, PRIMARY KEY (player, rung));
        CREATE TABLE posts (key TEXT PRIMARY KEY, uri TEXT NOT NULL, cid TEXT NOT NULL,
            kind TEXT NOT NULL, board INTEGER, turn INTEGER, player TEXT, anchor TEXT,
            created_at REAL NOT NULL) WITHOUT ROWID;
        CREATE INDEX board_posts ON posts (key) WHERE kind = 'board';
        CREATE TABLE intent (only INTEGER PRIMARY KEY CHECK (only = 1), key TEXT NOT NULL,
            record TEXT NOT NULL, picture BLOB NOT NULL, changes TEXT NOT NULL);
        CREATE TABLE outbox (key TEXT PRIMARY KEY, kind TEXT NOT NULL, record TEXT NOT NULL,
            expires_at REAL NOT NULL, picture BLOB, player TEXT, anchor TEXT, follows TEXT,
            attempts INTEGER NOT NULL DEFAULT 0, next_try REAL NOT NULL DEFAULT 0);
        CREATE TABLE replies (uri TEXT PRIMARY KEY, cid TEXT NOT NULL, author TEXT NOT NULL,
            text TEXT NOT NULL, parent TEXT NOT NULL, root_uri TEXT NOT NULL,
            root_cid TEXT NOT NULL, anchor TEXT, backdated INTEGER NOT NULL, poll INTEGER NOT NULL,
            indexed_at REAL NOT NULL, seen_at REAL NOT NULL, used INTEGER NOT NULL);
        CREATE INDEX unused_replies ON replies (poll, indexed_at, uri) WHERE NOT used;
        CREATE INDEX replies_by_parent ON replies (parent);
        CREATE TABLE follower_counts (at REAL PRIMARY KEY, followers INTEGER NOT NULL,
            follows INTEGER NOT NULL, posts INTEGER NOT NULL)
        """,
    ),
]


class DatabaseError(Exception):
    """The file cannot be used. The message says what to do; the file is left as it is."""


def backups_of(path: Path) -> list[Path]:
    """Oldest first."""
    folder = path.parent / "backups"
    found = folder.iterdir() if folder.is_dir() else ()
    ours = re.compile(rf"{re.escape(path.stem)}-\d+T\d+Z\.db")  # another database's may be there
    return sorted(file for file in found if ours.fullmatch(file.name))


def _insertion(verb: str, table: str, columns: Collection[str]) -> str:
    return f"{verb} INTO {table} ({', '.join(columns)}) VALUES (?{', ?' * (len(columns) - 1)})"


def _dump(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


class Database:
    def __init__(self, path: Path, now: float, *, read_only: bool = False) -> None:
        self.path = path
        if read_only and not path.exists():
            raise DatabaseError(f"there is no game yet in {path}; the first turn starts one")
        if path.exists() and not path.stat().st_size and backups_of(path):
            self.refuse_as_damaged("it is empty")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # The demo's threads share one connection, under a lock of their own.
            self._sql = sqlite3.connect(
                path, timeout=10, isolation_level=None, check_same_thread=False
            )
        except (OSError, Error) as error:
            raise DatabaseError(f"{path} cannot be opened ({error}). Check DB_PATH") from error
        self._sql.row_factory = Row
        try:
            self._open(now, read_only)
        except BaseException as error:
            self.close()
            if is_damage(error):
                self.refuse_as_damaged(str(error))
            raise

    def _open(self, now: float, read_only: bool) -> None:
        if read_only:
            self._run("PRAGMA query_only = ON")  # not mode=ro, which Apple's SQLite fails on WAL
        else:
            self.verify()
        version = self._value("PRAGMA user_version")
        if version > len(MIGRATIONS):
            oldest = self._value("SELECT readable_by FROM migrations WHERE version = ?", version)
            if oldest is None or oldest > len(MIGRATIONS):
                raise DatabaseError(
                    f"{self.path} is from a newer release (format {version}; this one knows"
                    f" {len(MIGRATIONS)}). Deploy the newer code again"
                )
        if not version and self._value("SELECT count(*) FROM sqlite_master"):
            raise DatabaseError(f"{self.path} is some other program's database. Check DB_PATH")
        if read_only:
            if not version:
                raise DatabaseError(f"there is no game yet in {self.path}")
            return
        self._run("PRAGMA journal_mode = WAL")
        # An intent must survive a power cut, and on macOS only fullfsync reaches the disk.
        self._run("PRAGMA synchronous = FULL")
        self._run("PRAGMA fullfsync = ON")
        if 0 < version < len(MIGRATIONS):
            self.back_up(now)
        for number, (readable_by, script) in enumerate(MIGRATIONS[version:], version + 1):
            with self.transaction():
                if self._value("PRAGMA user_version") < number:  # another process may be first
                    for statement in script.split(";"):
                        self._run(statement)
                    self._run("INSERT INTO migrations VALUES (?, ?, ?)", number, readable_by, now)
                    self._run(f"PRAGMA user_version = {number}")

    def verify(self) -> None:
        if (finding := self._value("PRAGMA quick_check(1)")) != "ok":
            self.refuse_as_damaged(" ".join(finding.split())[:80])

    def refuse_as_damaged(self, why: str) -> NoReturn:
        backups = backups_of(self.path)
        remedy = "There is no backup; move it aside to start afresh"
        if backups:
            remedy = f"The newest backup is {backups[-1]}; `restore` puts it in place"
        raise DatabaseError(f"{self.path} is damaged ({why}) and was left as it is. {remedy}")

    def close(self) -> None:
        self._sql.close()

    def _run(self, statement: str, *values: Any) -> sqlite3.Cursor:
        return self._sql.execute(statement, values)

    def _rows(self, statement: str, *values: Any) -> list[Row]:
        try:
            return self._run(statement, *values).fetchall()
        except Error as error:
            if is_damage(error):
                self.refuse_as_damaged(str(error))
            raise

    def _row(self, statement: str, *values: Any) -> Row | None:
        return next(iter(self._rows(statement, *values)), None)

    def _value(self, statement: str, *values: Any) -> Any:
        row = self._row(statement, *values)
        return None if row is None else row[0]

    def _insert(self, table: str, row: Json, verb: str = "INSERT") -> bool:
        values = [_dump(value) if isinstance(value, dict) else value for value in row.values()]
        return self._run(_insertion(verb, table, row), *values).rowcount > 0

    def _insert_all(self, table: str, rows: Sequence[Json], verb: str = "INSERT") -> None:
        """The rows have the same columns, and plain values."""
        if rows:
            values = map(itemgetter(*rows[0]), rows)
            self._sql.executemany(_insertion(verb, table, rows[0]), values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._sql.in_transaction:
            yield
            return
        self._run("BEGIN IMMEDIATE")
        try:
            yield
            self._run("COMMIT")
        finally:
            self._sql.rollback()

    # Single values

    def get(self, name: Name, default: Any = None) -> Any:
        saved = self._value("SELECT value FROM meta WHERE name = ?", name)
        return default if saved is None else json.loads(saved)

    def set(self, name: Name, value: Any) -> None:
        if self.get(name) != value:
            self._run("REPLACE INTO meta VALUES (?, ?)", name, _dump(value))

    # Boards

    def latest_board(self) -> Row | None:
        return self._row("SELECT * FROM boards ORDER BY number DESC LIMIT 1")

    def boards(self, since: float = 0, limit: int = -1) -> list[Row]:
        """Newest first, and without their state, which holds the layout."""
        return self._rows(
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
            VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                status = excluded.status, state = excluded.state, deadline = excluded.deadline""",
            *(state["number"], state["status"], _dump(rules), _dump(state), now, deadline),
        )

    def set_deadline(self, board: int, deadline: float) -> None:
        self._run("UPDATE boards SET deadline = ? WHERE number = ?", deadline, board)

    def add_turn(self, turn: Json, moves: Iterable[Json], flags: Iterable[Json]) -> None:
        self._insert("turns", turn)
        when = {"board": turn["board"], "turn": turn["turn"]}
        self._insert_all("moves", [when | move for move in moves])
        self._insert_all("flags", [when | flag for flag in flags], "INSERT OR IGNORE")

    def turns(self, board: int) -> list[Row]:
        return self._rows("SELECT * FROM turns WHERE board = ? ORDER BY turn", board)

    # Players and scores

    def player(self, did: str) -> Row | None:
        return self._row("SELECT * FROM players WHERE did = ?", did)

    def note_handles(self, by_did: Mapping[str, str]) -> None:
        self._sql.executemany(
            """INSERT INTO players (did, handle) VALUES (?, ?)
            ON CONFLICT DO UPDATE SET handle = excluded.handle WHERE handle != excluded.handle""",
            by_did.items(),
        )

    def set_opted_out(self, did: str, opted_out: bool) -> None:
        self._insert("players", {"did": did}, "INSERT OR IGNORE")
        self._run("UPDATE players SET opted_out = ? WHERE did = ?", opted_out, did)

    def award(self, board: int, turn: int, player: str, kind: str, points: int, at: float) -> None:
        """A total only ever changes here, together with the record of its cause."""
        cause = {"board": board, "turn": turn, "player": player, "kind": kind}
        self._insert("scores", {**cause, "points": points, "at": at})
        self._insert("players", {"did": player}, "INSERT OR IGNORE")
        total = _total(kind)
        self._run(f"UPDATE players SET {total} = {total} + ? WHERE did = ?", points, player)

    def leaders(self, kind: str, limit: int = 10) -> list[Row]:
        return self._rows(
            f"""SELECT did, {_total(kind)} AS points FROM players WHERE points > 0
            ORDER BY points DESC, rowid LIMIT ?""",
            limit,
        )

    def leaders_between(self, start: float, end: float, limit: int = 10) -> list[Row]:
        """By move points; of equals, whoever got there first, and then as in `leaders`."""
        return self._rows(
            """SELECT player AS did, sum(points) AS points FROM scores
            WHERE kind = 'move' AND at >= ? AND at < ?
            GROUP BY player ORDER BY 2 DESC, max(at),
                (SELECT rowid FROM players WHERE did = player) LIMIT ?""",
            *(start, end, limit),
        )

    def place(self, move_points: int) -> tuple[int, int]:
        """The place that these points hold, and of how many."""
        ahead, players = self._rows(
            """SELECT total(move_points > ?), count(*) FROM players
            WHERE move_points > 0 OR flag_points > 0""",
            move_points,
        )[0]
        return int(ahead) + 1, players

    def claim_milestone(self, player: str, rung: int) -> bool:
        return self._insert("milestones", {"player": player, "rung": rung}, "INSERT OR IGNORE")

    def notices(self, players: list[str], board: int) -> dict[str, list[str]]:
        """Those given on this board, and those given once ever, which are filed under board 0."""
        given: dict[str, list[str]] = {player: [] for player in players}
        for player, notice in self._rows(
            """SELECT player, notice FROM notices
            WHERE player IN (SELECT value FROM json_each(?)) AND board IN (0, ?)""",
            *(_dump(players), board),
        ):
            given[player].append(notice)
        return given

    def opted_out(self) -> frozenset[str]:
        return frozenset(row[0] for row in self._rows("SELECT did FROM players WHERE opted_out"))

    def add_notice(self, player: str, board: int, notice: str) -> bool:
        row = {"player": player, "board": board, "notice": notice}
        return self._insert("notices", row, "INSERT OR IGNORE")

    # The post log, the intent and the outbox

    def log_post(self, **post: Any) -> None:
        self._insert("posts", post, "INSERT OR IGNORE")

    def post(self, key: str) -> Row | None:
        return self._row("SELECT * FROM posts WHERE key = ?", key)

    def board_posts(self, limit: int) -> list[Row]:
        """Newest first."""
        return self._rows(
            "SELECT * FROM posts WHERE kind = 'board' ORDER BY key DESC LIMIT ?", limit
        )

    def logged_keys(self) -> list[str]:
        """Of every post that the bot has made, or may have."""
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

    def intent(self) -> Row | None:
        return self._row("SELECT * FROM intent")

    def write_intent(self, **intent: Any) -> None:
        self._insert("intent", {"only": 1, **intent})

    def drop_intent(self) -> None:
        self._run("DELETE FROM intent")

    def enqueue(self, **letter: Any) -> None:
        self._insert("outbox", letter, "INSERT OR IGNORE")

    def outbox(self) -> list[Row]:
        return self._rows("SELECT * FROM outbox ORDER BY rowid")

    def note_attempt(self, key: str, next_try: float) -> None:
        query = "UPDATE outbox SET attempts = attempts + 1, next_try = ? WHERE key = ?"
        self._run(query, next_try, key)

    def dequeue(self, key: str) -> None:
        self._run("DELETE FROM outbox WHERE key = ?", key)

    # Replies

    def reply(self, uri: str) -> Row | None:
        return self._row("SELECT * FROM replies WHERE uri = ?", uri)

    def unfiled(self, uris: list[str]) -> list[str]:
        query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT uri FROM replies)"
        return [row[0] for row in self._rows(query, _dump(uris))]

    def add_replies(self, replies: Sequence[Json]) -> None:
        self._insert_all("replies", replies, "INSERT OR IGNORE")

    def count_replies(self, parent: str) -> int:
        return int(self._value("SELECT count(*) FROM replies WHERE parent = ?", parent))

    def unused_replies(self) -> list[Row]:
        """In the order seen."""
        query = "SELECT * FROM replies WHERE NOT used ORDER BY poll, indexed_at, uri"
        return self._rows(query)

    def use_replies(self, uris: Sequence[str]) -> None:
        self._sql.executemany("UPDATE replies SET used = 1 WHERE uri = ?", zip(uris, strict=True))

    def forget_replies(self, seen_before: float) -> None:
        self._run("DELETE FROM replies WHERE seen_at < ?", seen_before)

    # Upkeep

    def add_follower_count(self, at: float, followers: int, follows: int, posts: int) -> None:
        counts = {"at": at, "followers": followers, "follows": follows, "posts": posts}
        self._insert("follower_counts", counts, "REPLACE")

    def follower_counts(self, since: float = 0) -> list[Row]:
        return self._rows("SELECT * FROM follower_counts WHERE at >= ? ORDER BY at", since)

    def back_up(self, now: float) -> Path:
        stamp = datetime.fromtimestamp(now, UTC).strftime("%Y%m%dT%H%M%S%fZ")
        target = self.path.parent / "backups" / f"{self.path.stem}-{stamp}.db"
        target.parent.mkdir(exist_ok=True)
        draft = target.with_suffix(".partial")
        try:
            with closing(sqlite3.connect(draft)) as copy:
                self._sql.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")  # one whole file, safe to copy
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        for old in [other for other in backups_of(self.path) if other != target][
            : 1 - BACKUPS_KEPT
        ]:
            old.unlink()
        return target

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
            self.set("installed_at", now)
            self._run("UPDATE posts SET kind = 'old', board = NULL, turn = NULL, anchor = NULL")
            for table in ("boards", "turns", "moves", "flags", "scores", "notices", "milestones"):
                self._run(f"DELETE FROM {table}")
            for table in ("intent", "outbox"):
                self._run(f"DELETE FROM {table}")
            self._run("UPDATE replies SET used = 1, anchor = NULL")
            self._run("DELETE FROM players WHERE NOT opted_out")
            self._run("UPDATE players SET move_points = 0, flag_points = 0")


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _total(kind: str) -> str:
    return {"move": "move_points", "flag": "flag_points"}[kind]
