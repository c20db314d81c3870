"""Calling for help: tell the monitor at `HEALTHCHECK_URL` how things stand.

The address is a secret, so no error of httpx's is ever quoted.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from urllib.parse import urlsplit

import httpx

from service.bot import log
from wire.deadline import Deadline

_PING_EVERY_SECONDS, _RETRY_SECONDS = 300, 20
_LONGEST_PING_SECONDS = 10


class Monitor:
    """Follows the healthchecks.io convention: the address when well, and `/fail` when not."""

    def __init__(self, url: str, clock: Callable[[], float] = time.monotonic) -> None:
        address = urlsplit(url)
        self._well_url = url
        self._fail_url = address._replace(path=f"{address.path.rstrip('/')}/fail").geturl()
        self._clock = clock
        self._told: str | None = None
        self._next_ping_at = 0.0
        self._failure = ""

    def report(self, alarm: str) -> None:
        """Say why the operator is needed, or "" if all is well. Only news is sent at once."""
        now = self._clock()
        if alarm == self._told and now < self._next_ping_at:
            return
        failure = self._ping(alarm)
        if failure and failure != self._failure:
            log.warning("the monitor at HEALTHCHECK_URL was not told (%s)", failure)
        self._told, self._failure = alarm, failure
        self._next_ping_at = now + (_RETRY_SECONDS if failure else _PING_EVERY_SECONDS)

    def _ping(self, alarm: str) -> str:
        """Make one request, and return what went wrong with it."""
        deadline = Deadline(_LONGEST_PING_SECONDS)

        def request() -> httpx.Response:
            hooks = {"request": [deadline.watch]}
            with httpx.Client(
                timeout=_LONGEST_PING_SECONDS, follow_redirects=True, event_hooks=hooks
            ) as client:
                if alarm:
                    return client.post(self._fail_url, content=alarm.encode(errors="replace"))
                return client.get(self._well_url)

        try:
            response = deadline.run(request)
        except (httpx.HTTPError, httpx.InvalidURL, ImportError, ValueError, OSError) as error:
            return type(error).__name__
        return "" if response.is_success else f"it answered {response.status_code}"
