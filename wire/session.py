"""The saved login, and the waits that must outlive a restart. Every process shares one file."""

from __future__ import annotations

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path


@dataclass(repr=False)
class Session:
    login: str = ""  # the service and handle that the rest belongs to
    did: str = ""
    pds: str = ""
    access: str = ""
    refresh: str = ""
    limited_until: float = 0
    # Password logins since the session was last known to work.
    tried: str = ""  # a fingerprint of the password, so that a new one is tried at once
    logins: int = 0
    login_after: float = 0
    refusal: str = ""
    outage: bool = False  # the whole server was down, so the wait ends when it is back


def write_private(path: Path, text: str) -> None:
    """Atomic, and never readable by others, even for a moment."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.new")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            file.write(text)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class SessionFile:
    def __init__(self, path: Path, login: str) -> None:
        self._path, self._login = path, login

    def load(self) -> Session:
        try:
            saved = json.loads(self._path.read_text())
            session = Session(**{f.name: saved[f.name] for f in fields(Session) if f.name in saved})
        except (OSError, ValueError, TypeError):
            return Session(self._login)
        return session if session.login == self._login else Session(self._login)

    def save(self, session: Session) -> None:
        write_private(self._path, json.dumps(asdict(session)))

    @contextmanager
    def locked(self) -> Iterator[Session]:
        """The newest session, which no other process changes until the block ends."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.with_name(f"{self._path.name}.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield self.load()
