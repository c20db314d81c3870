"""What a running bot holds and leaves on disk: its lock, its log and its heartbeat."""

from __future__ import annotations

import fcntl
import json
import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import NamedTuple

from wire.session import write_private

LOG_TIME = "%Y-%m-%dT%H:%M:%SZ"
LOGS_KEPT = 5

_LOG_BYTES = 2_000_000


class Busy(Exception):
    """Another process holds the lock."""


@contextmanager
def lock(path: Path, holder: str, *, wait: bool = False) -> Iterator[None]:
    """The kernel frees it when the process dies, so it is never stale."""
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


def start_logging(path: Path) -> None:
    """launchd keeps the process's own output in another file, so only a terminal gets an echo."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handlers: list[logging.Handler] = [
        RotatingFileHandler(path, maxBytes=_LOG_BYTES, backupCount=LOGS_KEPT, encoding="utf-8")
    ]
    if sys.stdout.isatty():
        handlers.append(logging.StreamHandler(sys.stdout))
    formatter = logging.Formatter("%(asctime)s %(levelname)s %(message)s", LOG_TIME)
    formatter.converter = time.gmtime
    for handler in handlers:
        handler.setFormatter(formatter)
    logging.basicConfig(handlers=handlers, level=logging.WARNING, force=True)
    logging.raiseExceptions = False  # a full disk must not turn each line into a traceback
    logging.getLogger("minesweeper").setLevel(logging.INFO)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # it warns of every long tick


def logs_folder(home: Path) -> Path:
    return home / "logs"


def trim_job_logs(home: Path) -> None:
    """launchd never rotates, and follows a renamed file, so these are cut down in place."""
    for path in logs_folder(home).glob("*.log"):
        if path.stat().st_size > _LOG_BYTES:
            path.write_bytes(path.read_bytes()[-_LOG_BYTES // 4 :])


class Heartbeat(NamedTuple):
    """Written after a tick, so a hung tick stops it. Each release reads the next one's."""

    pid: int
    commit: str
    started: float
    at: float
    trouble: str = ""
    crashed: bool = False  # the last tick met a fault in the code

    def write(self, home: Path) -> None:
        with suppress(OSError):
            logs_folder(home).mkdir(exist_ok=True)
            write_private(logs_folder(home) / "heartbeat.json", json.dumps(self._asdict()))

    @classmethod
    def read(cls, home: Path) -> Heartbeat | None:
        try:
            saved = json.loads((logs_folder(home) / "heartbeat.json").read_text())
            return cls(**{name: saved[name] for name in cls._fields if name in saved})
        except (OSError, ValueError, TypeError):
            return None

    @property
    def running(self) -> bool:
        try:
            os.kill(self.pid, 0)
        except OSError:
            return False
        return True
