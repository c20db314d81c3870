"""The backups folder. Invariant: the backups' names sort in the order that they were made."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path

BACKUPS_KEPT = 14

_STAMP = "%Y%m%dT%H%M%S%fZ"
_HASH_LENGTH = 8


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
    _expire_other_copies(path, moment)


def aside_path(path: Path, now: float) -> Path:
    """Where `restore` keeps the file that it replaces. All that starts with this name expires."""
    return Path(f"{path}.replaced-{datetime.fromtimestamp(now, UTC):{_STAMP}}")


def _expire_other_copies(path: Path, moment: datetime) -> None:
    """Delete what `restore` set aside, or a kill left, when a backup of its age would go."""
    backups = backups_of(path)
    oldest_kept = backups[0].stem.rpartition("-")[2] if len(backups) == BACKUPS_KEPT else ""
    name, stem = re.escape(path.name), re.escape(path.stem)
    dated = re.compile(rf"(?:{name}\.replaced|{stem}(?=.*\.partial))-(\d+T\d+Z?).*")
    for copy in [*path.parent.iterdir(), *backups[0].parent.iterdir()]:
        if not (match := dated.fullmatch(copy.name)):
            continue
        if match[1] > f"{moment:{_STAMP}}":  # a wrong clock dated it
            copy.rename(copy.with_name(copy.name.replace(match[1], f"{moment:{_STAMP}}")))
        elif match[1] < oldest_kept:
            remove = shutil.rmtree if copy.is_dir() else os.unlink
            remove(copy)


def keep_copy(file: Path, home: Path) -> Path:
    """Copy a small file into the home's backups/, once for each content, and return the copy."""
    content = file.read_bytes()
    version = sha256(content).hexdigest()[:_HASH_LENGTH]
    copy = home / "backups" / f"{file.stem}-{version}{file.suffix}"
    if not (copy.exists() and copy.read_bytes() == content):
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.touch(mode=0o600)  # a job's file may hold a password
        copy.write_bytes(content)
    return copy


def copy_whole(file: Path, copy: Path) -> None:
    """Copy a file byte for byte. The copy appears only once all of it is on the disk."""
    draft = copy.with_name(f"{copy.name}.partial")
    draft.touch(mode=0o600)
    with file.open("rb") as source, draft.open("wb") as target:
        shutil.copyfileobj(source, target)
        target.flush()
        os.fsync(target.fileno())
    draft.replace(copy)


def _dated(path: Path, moment: datetime) -> Path:
    return path.parent / "backups" / f"{path.stem}-{moment:{_STAMP}}.db"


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
