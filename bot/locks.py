"""Lock files, which keep two processes from working on one database at once."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path


class Busy(Exception):
    """Another process holds the lock."""


@contextmanager
def lock(path: Path, holder: str, *, wait: bool = False) -> Iterator[None]:
    """Hold a lock file. The kernel frees it when the process dies, so it is never stale."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            file.seek(0)
            raise Busy(f"{holder} is already running (process {file.read() or '?'})") from None
        with suppress(OSError):
            file.truncate(0)
            os.write(file.fileno(), str(os.getpid()).encode())
        yield


def lock_path(database: Path) -> Path:
    return Path(f"{database}.lock")


def sole_use(database: Path) -> AbstractContextManager[None]:
    """Keep out any other process that would play on this database, or replace it."""
    return lock(lock_path(database), "the bot, or another turn or reset,")


def sole_step(database: Path) -> AbstractContextManager[None]:
    """A lock that stops a running tick from saving an erased player again."""
    return lock(Path(f"{database}.step.lock"), "a step", wait=True)
