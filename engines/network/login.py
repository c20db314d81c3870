"""Keep one account logged in: refresh its session, follow it to a new host, or use the password."""

import math
from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path

from engines.network.network import (
    Json,
    LoginRefused,
    MustWait,
    NetworkError,
    NotDone,
    Refused,
    Unreachable,
)
from engines.network.session import Session, SessionFile
from engines.network.views import dig

_ASK_FOR_HOST_SECONDS = 600
_TOKEN_TRUSTED_SECONDS = 900
_FINGERPRINT_LENGTH = 4


class Login:
    """The account's session. `send` makes one request, given the host, token and method."""

    def __init__(
        self,
        service: str,
        handle: str,
        password: str,
        session_path: Path,
        now: Callable[[], float],
        send: Callable[..., Json],
    ) -> None:
        self._url, self._handle, self._password = service, handle, password
        self._now, self._send = now, send
        self._file = SessionFile(session_path, f"{handle} at {service}")
        self._asked_for_host_at = self._granted_at = -math.inf
        self.session = self._file.load()

    def use_password(self, password: str) -> bool:
        is_new, self._password = password != self._password, password
        return is_new

    def check_password(self) -> None:
        """Raise `LoginRefused` if the password does not log in.

        Revoking a password ends its refresh tokens, so a refresh tests it and spends no login.
        """
        now = self._now()
        with self._file.locked() as saved:
            is_its_session = saved.earned_by == self._fingerprint
            if is_its_session and 0 <= now - self._granted_at < _TOKEN_TRUSTED_SECONDS:
                return
            saved.respect_limit(now)
            if is_its_session and (granted := self._refresh(saved, saved.pds)):
                self._adopt(saved, granted, saved.pds)
            else:
                self._adopt(saved, self._log_in(saved), self._url)

    def found_new_host(self) -> bool:
        """Ask the login service, now and then, whether the account has left its failing host."""
        old_host, now = self.session.pds, self._now()
        if old_host == self._url or 0 <= now - self._asked_for_host_at < _ASK_FOR_HOST_SECONDS:
            return False
        self._asked_for_host_at = now
        try:
            self.renew(self._url)
        except LoginRefused:
            raise
        except NetworkError:
            return False  # the host's own failure is the one to report
        return self.session.pds != old_host

    def respect_limit(self) -> None:
        """Raise `MustWait` while the server's rate limit is known to be in force."""
        self.session.respect_limit(self._now())

    def note_limit(self, wait: MustWait) -> None:
        """Remember a rate limit, for this process and any other."""
        self.session.note_limit(wait)
        with self._file.locked() as saved:
            saved.note_limit(wait)
            self._file.save(saved)

    def renew(self, host: str = "") -> None:
        """Take another process's newer token, else refresh, else log in with the password.

        The refresh is asked of `host`: by default, the account's own.
        """
        stale = self.session.access
        with self._file.locked() as saved:
            if saved.access not in ("", stale):
                self.session = saved
                return
            saved.respect_limit(self._now())
            host = host or saved.pds
            try:
                granted = self._refresh(saved, host)
                if granted is None:
                    granted, host = self._log_in(saved), self._url
            except MustWait as wait:
                saved.note_limit(wait)
                self._file.save(saved)
                raise
            self._adopt(saved, granted, host)

    def _adopt(self, saved: Session, granted: Json, host: str) -> None:
        """Use and save the tokens that `host` has granted."""
        # A plain-HTTP service is a test network or a local proxy, and is never left.
        named_host = _pds_in(granted) if self._url.startswith("https:") else ""
        saved.did, saved.pds = granted["did"], named_host or host
        saved.access, saved.refresh = granted["accessJwt"], granted["refreshJwt"]
        self.session = saved  # first, so that a full disk does not cost the login
        self._granted_at = self._now()
        self._file.save(saved)

    def _refresh(self, saved: Session, host: str) -> Json | None:
        """New tokens, or None if the session is over."""
        if not saved.refresh:
            return None
        try:
            granted = self._send(host, saved.refresh, "com.atproto.server.refreshSession", "did")
        except Refused as refusal:
            if refusal.code:
                saved.earned_by = ""
                return None
            raise NotDone(str(refusal)) from None  # a proxy's page, and no verdict on the token
        saved.note_refreshed(self._now())
        return granted

    def _log_in(self, saved: Session) -> Json:
        """Log in with the password, if the ration allows it."""
        now = self._now()
        saved.offer_password(self._fingerprint, now)
        if wait := saved.login_wait(now, server_is_back=saved.outage and self._is_up()):
            raise wait

        untried = replace(saved)
        saved.count_login(now)  # before it is made, so that a crash loop cannot repeat it
        self._file.save(saved)
        body = {"identifier": self._handle, "password": self._password}
        try:
            granted = self._send(
                self._url, "", "com.atproto.server.createSession", "did", body=body
            )
        except Unreachable:
            self._file.save(untried)
            raise
        except Refused as refusal:
            if not refusal.code and refusal.status != HTTPStatus.UNAUTHORIZED:
                raise NotDone(f"{refusal}. Is BLUESKY_SERVICE right?") from None
            why = refusal.code or refusal.status
            message = (
                f"{self._url} refused the login for {self._handle} ({why})."
                " Check BLUESKY_HANDLE, and that BLUESKY_APP_PASSWORD is a current app password"
            )
            saved.note_login_refused(message, now)
            self._file.save(saved)
            raise LoginRefused(message) from None
        except MustWait:
            raise
        except NetworkError:
            saved.outage = not self._is_up()
            self._file.save(saved)
            raise
        saved.note_login_granted(now)
        saved.earned_by = self._fingerprint
        return granted

    def _is_up(self) -> bool:
        """Whether the login service answers a call that costs no login."""
        try:
            self._send(self._url, "", "com.atproto.server.describeServer", params={})
        except NetworkError:
            return False
        return True

    @property
    def _fingerprint(self) -> str:
        """Enough to notice a changed password, and far too short to find one from."""
        return sha256(self._password.encode()).hexdigest()[:_FINGERPRINT_LENGTH]


def _pds_in(granted: Json) -> str:
    """bsky.social only signs people in; the account's own server is in its DID document."""
    for service in dig(granted, "didDoc", "service", default=[]):
        if dig(service, "id").endswith("#atproto_pds"):
            return str(dig(service, "serviceEndpoint"))
    return ""
