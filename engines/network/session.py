"""The saved login, and the ration of password logins. Every process shares one file."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from engines.network.backoff import Backoff
from engines.network.files import read_json, write_private
from engines.network.network import LoginRefused, MustWait, NotDone
from engines.network.records import timestamp

_DAY = 24 * 3600
LONGEST_LIMIT_SECONDS = _DAY  # a rate limit that ends later than this is a clock's error
# Some hosts allow only ten password logins a day. These waits spend eight on a day of failures.
_MOST_LOGINS_A_DAY = 10
_LOGIN_WAITS = Backoff(first_seconds=300, longest_seconds=6 * 3600, growth=3)


@dataclass(repr=False)
class Session:
    login: str = ""  # the service and handle that the rest belongs to
    did: str = ""
    pds: str = ""
    access: str = ""
    refresh: str = ""
    earned_by: str = ""  # a fingerprint of the password that the tokens came from
    limited_until: float = 0
    # The ration
    tried: str = ""  # a fingerprint of the password, so that a new one is tried at once
    logins: int = 0  # since the session was last known to work
    login_after: float = 0
    refusal: str = ""
    outage: bool = False  # the whole server was down, so the wait ends when it is back
    login_times: list[float] = field(default_factory=list)  # of the last day

    def respect_limit(self, now: float) -> None:
        if 0 < self.limited_until - now <= LONGEST_LIMIT_SECONDS:
            raise rate_limited(self.limited_until)

    def note_limit(self, wait: MustWait) -> None:
        """Save the server's rate limit, but not our own ration, which a new password must end."""
        if not isinstance(wait, LoginRationed):
            self.limited_until = wait.retry_at

    def offer_password(self, fingerprint: str, now: float) -> None:
        """Start the ration afresh if the password is new, or was last tried long ago."""
        if fingerprint != self.tried or now > self.login_after + _DAY:
            self.tried, self.login_times = fingerprint, []
            self.logins, self.login_after, self.refusal = 0, 0, ""
        self.login_times = [at for at in self.login_times if 0 <= now - at < _DAY]

    def login_wait(self, now: float, *, server_is_back: bool) -> NotDone | None:
        """Why no password login may be made now, if none may."""
        if len(self.login_times) >= _MOST_LOGINS_A_DAY:
            until = max(self.login_times[0] + _DAY, self.login_after)
        elif _LOGIN_WAITS.is_waiting(self.login_after, now) and not server_is_back:
            until = self.login_after
        else:
            return None
        when = timestamp(until)
        if self.refusal:
            return LoginRefused(f"{self.refusal} (this one is not tried again before {when})")
        if self.outage and not server_is_back:
            return NotDone(f"the server is down. The login waits for it, or until {when}")
        return LoginRationed(f"logins are rationed; the next is at {when}", until)

    def count_login(self, now: float) -> None:
        self.logins += 1
        self.login_times = [*self.login_times, now]
        self.login_after = now + _LOGIN_WAITS.after(self.logins)
        self.refusal, self.outage = "", False

    def note_login_refused(self, refusal: str, now: float) -> None:
        self.refusal, self.login_after = refusal, now + _LOGIN_WAITS.longest_seconds

    def note_login_granted(self, now: float) -> None:
        if self.logins == 1:  # one revoked session is replaced at once; a run of them must wait
            self.login_after = now

    def note_refreshed(self, now: float) -> None:
        if not self.refusal:
            self.logins, self.login_after = 0, now


class LoginRationed(MustWait):
    """The bot's own wait between password logins, as against the server's rate limit."""


def rate_limited(until: float) -> MustWait:
    return MustWait(f"Bluesky's rate limit is reached; waiting until {timestamp(until)}", until)


class SessionFile:
    def __init__(self, path: Path, login: str) -> None:
        self._path, self._login = path, login

    def load(self) -> Session:
        saved = read_json(Session, self._path)
        return saved if saved and saved.login == self._login else Session(self._login)

    def save(self, session: Session) -> None:
        write_private(self._path, json.dumps(asdict(session)))

    @contextmanager
    def locked(self) -> Iterator[Session]:
        """The newest session, which no other process changes until the block ends."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.with_name(f"{self._path.name}.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield self.load()
