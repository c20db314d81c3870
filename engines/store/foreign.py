"""Read another program's SQLite file without touching it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from engines.store.connection import DatabaseError, Error, Json, Row


def copy_with_log(path: Path, folder: Path) -> Path:
    """Copy the file and its write-ahead log, which may hold its newest rows."""
    for source in (path, Path(f"{path}-wal")):
        if source.exists():
            shutil.copyfile(source, folder / source.name)
    return folder / path.name


def table_names(path: Path) -> list[str]:
    with _open_a_copy(path) as sql:
        return _names(sql)


def read_tables(path: Path) -> dict[str, list[Json]]:
    """Every row of every table, in the order stored."""
    with _open_a_copy(path) as sql:
        if (finding := sql.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(" ".join(finding.split()))
        return {name: _rows_of(sql, name) for name in _names(sql)}


@contextmanager
def _open_a_copy(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a scratch copy, since SQLite may fold the log in even to read a file."""
    with TemporaryDirectory() as scratch:
        copy = copy_with_log(path, Path(scratch))
        try:
            with closing(sqlite3.connect(copy)) as sql:
                sql.row_factory = Row
                yield sql
        except Error as error:
            raise DatabaseError(
                f"{path} is damaged, or no database ({error}). It was left as it is:"
                " put a sound copy in its place"
            ) from None


def _names(sql: sqlite3.Connection) -> list[str]:
    return [name for (name,) in sql.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]


def _rows_of(sql: sqlite3.Connection, table: str) -> list[Json]:
    quoted = table.replace('"', '""')
    return [dict(row) for row in sql.execute(f'SELECT * FROM "{quoted}"')]


def fold_log_in(path: Path) -> None:
    """Move the write-ahead log's rows into the file, so that the file alone can be replaced."""
    with closing(sqlite3.connect(path)) as sql:
        sql.execute("PRAGMA wal_checkpoint(TRUNCATE)")
