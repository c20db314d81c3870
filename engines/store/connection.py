"""The database file: opening it safely, migrating it, copying it, and running statements."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar

from engines.store.backups import backups_of, copy_whole, new_backup

Row = sqlite3.Row
Json = dict[str, Any]
Error = sqlite3.Error
Migrations = Sequence[tuple[int, str]]

_Typed = TypeVar("_Typed", bound=NamedTuple)

_LOCK_WAIT_SECONDS = 10
_IN_EVERY_FORMAT = ("migrations", "meta", "boards")
_LONGEST_FINDING = 80  # characters of what SQLite says is wrong
_PRIMARY_CODE = 0xFF  # the low byte of one of SQLite's extended error codes


class DatabaseError(Exception):
    """The file cannot be used. The message says what to do; the file is left as it is."""


class ForeignDatabase(DatabaseError):
    """Some other program wrote the file."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is some other program's database. Check DB_PATH")
        self.path = path


class NoGame(DatabaseError):
    """There is nothing to read yet."""


def is_damage(error: BaseException) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_busy(error: BaseException) -> bool:
    """Whether another process held the file for too long, which passes by itself."""
    return _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def is_bad_statement(error: BaseException) -> bool:
    """Whether SQLite rejected the statement itself, which is a fault in the code."""
    return _code(error) in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE


def to_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def insertion(verb: str, table: str, columns: Collection[str]) -> str:
    return f"{verb} INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def _connect(path: Path | str) -> sqlite3.Connection:
    # The demo's threads share one connection, under a lock of their own.
    sql = sqlite3.connect(
        path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )
    sql.row_factory = Row
    return sql


def replace_file(path: Path, new: Path, aside: Path) -> None:
    """Put the closed database `new` at `path`, having copied what was there to `aside`.

    After a kill at any step, `path` is the whole of the old database or of the new one.
    """
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    if path.exists():
        _empty_log(path)
        copy_whole(path, aside)
    if log.exists() and log.stat().st_size:  # the file is too damaged to take it in
        copy_whole(log, Path(f"{aside}-wal"))
    for stale in (log, index):  # they would corrupt the new file
        stale.unlink(missing_ok=True)
    new.replace(path)


def _empty_log(path: Path) -> None:
    """Move the write-ahead log's changes into the file, unless damage prevents it."""
    try:
        with closing(_connect(path)) as sql:
            is_held = sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()["busy"]
    except (Error, ValueError) as error:  # SQLite's message may quote bytes that are no text
        is_held = is_busy(error)
    if is_held:
        raise DatabaseError(f"another program is using {path}. Close it, and try again")


class Connection:
    """An open file in the newest format. Unless `durable`, writes do not wait for the disk."""

    def __init__(
        self, path: Path, now: float, migrations: Migrations, *, read_only: bool, durable: bool
    ) -> None:
        self.path = path
        self._durable = durable
        if read_only and not path.exists():
            raise NoGame(f"there is no game yet in {path}; the first turn starts one")
        if path.exists() and not path.stat().st_size and backups_of(path):
            self.refuse_as_damaged("it is empty")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._sql = _connect(path)
        except (OSError, Error) as error:
            raise DatabaseError(f"{path} cannot be opened ({error}). Check DB_PATH") from error
        try:
            if read_only:
                self._open_to_read(now, migrations)
            else:
                self._open_to_write(now, migrations)
        except BaseException as error:
            self.close()
            if is_damage(error):
                self.refuse_as_damaged(str(error))
            raise

    def _open_to_read(self, now: float, migrations: Migrations) -> None:
        self._run("PRAGMA query_only = ON")  # not mode=ro, which Apple's SQLite fails on WAL
        version = self._usable_format(migrations)
        if not version:
            raise NoGame(f"there is no game yet in {self.path}")
        if version < len(migrations):  # only the bot migrates the file; a reader migrates a copy
            with closing(self._sql) as file:
                self._sql = _connect(":memory:")
                file.backup(self._sql)
            self._migrate(version, now, migrations)
            self._run("PRAGMA query_only = ON")

    def _open_to_write(self, now: float, migrations: Migrations) -> None:
        self.verify()
        version = self._usable_format(migrations)
        self._set_durability(self._sql)
        self._run("PRAGMA journal_mode = WAL")
        if 0 < version < len(migrations):
            self.back_up(now)
        self._migrate(version, now, migrations)

    def _set_durability(self, sql: sqlite3.Connection) -> None:
        # An intent must survive a power cut, and on macOS only fullfsync reaches the disk.
        sql.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'OFF'}")
        sql.execute("PRAGMA fullfsync = ON")

    def _usable_format(self, migrations: Migrations) -> int:
        """The file's format, or 0 for a new file. One that this code cannot use is refused."""
        version: int = self._value("PRAGMA user_version")
        tables = {row["name"] for row in self._rows("SELECT name FROM sqlite_master")}
        is_new = not tables and not version
        if not is_new and not (version and tables.issuperset(_IN_EVERY_FORMAT)):
            raise ForeignDatabase(self.path)
        if version > len(migrations):
            oldest = self._value("SELECT readable_by FROM migrations WHERE version = ?", version)
            if oldest is None or oldest > len(migrations):
                raise DatabaseError(
                    f"{self.path} is from a newer release (format {version}; this one knows"
                    f" {len(migrations)}). Deploy the newer code again"
                )
        return version

    def _migrate(self, version: int, now: float, migrations: Migrations) -> None:
        for number, (readable_by, script) in enumerate(migrations[version:], version + 1):
            with self.transaction():
                if self._value("PRAGMA user_version") < number:  # another process may be first
                    for statement in _statements_in(script):
                        self._run(statement)
                    self._run("INSERT INTO migrations VALUES (?, ?, ?)", number, readable_by, now)
                    self._run(f"PRAGMA user_version = {number}")

    def back_up(self, now: float) -> Path:
        """Copy the database into the backups folder, and return the copy's path."""
        with new_backup(self.path, now) as draft:
            self.copy_to(draft)
        return backups_of(self.path)[-1]

    def copy_to(self, file: Path) -> Path:
        """Write the database as one file, with no log beside it. It appears only once whole."""
        draft = file.with_name(f"{file.name}.partial")
        try:
            draft.touch(mode=0o600)  # it holds the live layout
            with closing(sqlite3.connect(draft)) as copy:
                self._set_durability(copy)
                self._sql.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
            return draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)

    def verify(self) -> None:
        if (finding := self._value("PRAGMA quick_check(1)")) != "ok":
            self.refuse_as_damaged(" ".join(finding.split())[:_LONGEST_FINDING])

    def refuse_as_damaged(self, why: str) -> NoReturn:
        backups = backups_of(self.path)
        remedy = "There is no backup; move it aside to start afresh"
        if backups:
            remedy = f"The newest backup is {backups[-1]}; `restore` puts it in place"
        raise DatabaseError(f"{self.path} is damaged ({why}) and was left as it is. {remedy}")

    def close(self) -> None:
        self._sql.close()

    def _run(self, statement: str, *values: Any, **named: Any) -> sqlite3.Cursor:
        return self._sql.execute(statement, named or values)

    def _rows(self, statement: str, *values: Any, **named: Any) -> list[Row]:
        try:
            return self._run(statement, *values, **named).fetchall()
        except Error as error:
            if is_damage(error):
                self.refuse_as_damaged(str(error))
            raise

    def _row(self, statement: str, *values: Any) -> Row | None:
        return next(iter(self._rows(statement, *values)), None)

    def _all(
        self, kind: type[_Typed], statement: str, /, *values: Any, **named: Any
    ) -> list[_Typed]:
        """The rows as this type, less any columns that a later format has added."""
        known = len(kind._fields)
        return [kind._make(row[:known]) for row in self._rows(statement, *values, **named)]

    def _first(self, kind: type[_Typed], statement: str, *values: Any) -> _Typed | None:
        return next(iter(self._all(kind, statement, *values)), None)

    def _pairs(self, statement: str, *values: Any) -> dict[Any, Any]:
        """The second column of each row, by its first."""
        return {row[0]: row[1] for row in self._rows(statement, *values)}

    def _value(self, statement: str, *values: Any) -> Any:
        row = self._row(statement, *values)
        return None if row is None else row[0]

    def _insert(self, table: str, row: Json, verb: str = "INSERT") -> bool:
        values = [to_json(value) if isinstance(value, dict) else value for value in row.values()]
        return self._run(insertion(verb, table, row), *values).rowcount > 0

    def _insert_all(self, table: str, rows: Sequence[Json], verb: str = "INSERT") -> None:
        """The rows all have the same columns, and plain values."""
        if rows:
            columns = rows[0].keys()
            self._sql.executemany(insertion(verb, table, columns), map(itemgetter(*columns), rows))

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


def _statements_in(script: str) -> Iterator[str]:
    """One at a time, since `executescript` would end the transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):  # a trigger has semicolons inside it
            yield statement
            statement = ""
