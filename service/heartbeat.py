"""The heartbeat: the one record of the bot's health. The daemon writes it, and the rest read it."""

from __future__ import annotations

import fcntl
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from config import logs_folder
from engines.network.files import read_json, write_private


def _heartbeat_path(home: Path) -> Path:
    return logs_folder(home) / "heartbeat.json"


class Progress(NamedTuple):
    """How one of the bot's duties stands. `health/duties.py` keeps it up to date."""

    worked_at: float = 0
    owed_at: float = 0  # when it was last seen to be owed; 0 after a success
    owed_for: float = 0  # seconds
    cause: str = ""


class Heartbeat(NamedTuple):
    """Written after a tick, so a hung tick stops it.

    A deploy runs as the old code and reads the new code's heartbeat: add fields, and change none.
    """

    pid: int
    commit: str
    started: float
    at: float
    trouble: str = ""
    crashed: bool = False  # the last tick met a fault in the code
    trouble_since: float = 0  # with no good tick since, in this process or an earlier one
    needs_operator: bool = False  # the trouble will not pass by itself
    mode: str = ""  # its POST_MODE
    lock: str = ""  # the lock file that the daemon holds
    duties: Mapping[str, Progress] = {}

    def with_trouble(self, trouble: str, now: float, *, needs_operator: bool) -> Heartbeat:
        """The beat at `now`. `trouble_since` stays as it is until a tick goes well."""
        since = min(self.trouble_since or now, now) if trouble else 0
        return self._replace(
            at=now, trouble=trouble, trouble_since=since, needs_operator=needs_operator
        )

    def write(self, home: Path) -> bool:
        """Write the file and return True, or delete it, so that no old beat says all is well."""
        if self.mode == "dry" and (live := self.read(home, "live")) and live.running:
            return True  # a rehearsal beside the live bot leaves that bot's beat alone
        path, text = _heartbeat_path(home), json.dumps(self._asdict())
        try:
            path.parent.mkdir(exist_ok=True)
            write_private(path, text)
        except OSError:
            with suppress(OSError):
                path.unlink()  # on a full disk, this also makes room for the next one
            return False
        return True

    @classmethod
    def read(cls, home: Path, mode: str = "") -> Heartbeat | None:
        """The last beat. Given a `mode`, one from a bot in the other mode counts as none."""
        saved = read_json(cls, _heartbeat_path(home))
        if saved is None or (mode and saved.mode and saved.mode != mode):
            return None
        return saved

    @property
    def running(self) -> bool:
        """Whether the process still holds its lock: after a reboot, another may have its pid."""
        try:
            os.kill(self.pid, 0)
            if not self.lock:
                return True
            with open(self.lock) as file:
                if file.read() in (str(self.pid), ""):  # on a full disk it stays empty
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False
