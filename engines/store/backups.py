"""The backups folder. Invariant: its files' names sort in the order that they were made."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

BACKUPS_KEPT = 14


def backups_of(path: Path) -> list[Path]:
    """The backups of this database, oldest first."""
    folder = path.parent / "backups"
    found = folder.iterdir() if folder.is_dir() else ()
    ours = re.compile(rf"{re.escape(path.stem)}-\d+T\d+Z\.db")  # another database's may be there
    return sorted(file for file in found if ours.fullmatch(file.name))


@contextmanager
def new_backup(path: Path, now: float) -> Iterator[Path]:
    """Give a file to write. Once it is whole it becomes the newest backup, and the oldest go."""
    moment = datetime.fromtimestamp(now, UTC)
    target = _dated(path, moment)
    target.parent.mkdir(exist_ok=True)
    draft = target.with_suffix(".partial")
    try:
        yield draft
        _redate_later_backups(path, moment)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    for old in backups_of(path)[:-BACKUPS_KEPT]:
        old.unlink()


def _dated(path: Path, moment: datetime) -> Path:
    return path.parent / "backups" / f"{path.stem}-{moment:%Y%m%dT%H%M%S%fZ}.db"


def _redate_later_backups(path: Path, moment: datetime) -> None:
    """Date just before `moment` any backup that a wrong clock dated after it."""
    moves = []
    for backup in reversed(backups_of(path)):
        if backup < _dated(path, moment):
            break
        moment -= timedelta(microseconds=1)
        moves.append((backup, _dated(path, moment)))
    for backup, earlier in reversed(moves):  # oldest first, so that none lands on another
        backup.replace(earlier)
