"""Calling for help: tell the monitor at `HEALTHCHECK_URL` how things stand.

The address is a secret, so no error of httpx's is ever quoted.
"""

import re
import time
from collections.abc import Callable
from urllib.parse import urlsplit

import httpx

from bot.bot import log
from engines.network.deadline import Deadline

_PING_EVERY_SECONDS = 300
_RETRY_SECONDS = 20
_NEW_REASON_SECONDS = 45  # a reason that keeps changing must not flood the monitor
_LONGEST_PING_SECONDS = 10
_IGNORED = re.compile(r"OK \([a-z ]+\)")  # healthchecks.io answers "OK (not found)" with a 200


class Monitor:
    """Follows the healthchecks.io convention: the address when well, and `/fail` when not."""

    def __init__(self, url: str, clock: Callable[[], float] = time.monotonic) -> None:
        address = urlsplit(url)
        self._well_url = url
        self._fail_url = address._replace(path=f"{address.path.rstrip('/')}/fail").geturl()
        self._clock = clock
        self._told: str | None = None
        self._told_at = 0.0
        self._failure = ""

    def report(self, alarm: str) -> str | None:
        """Say why the operator is needed, or "" if all is well.

        It returns None if no ping was due, "" if one was accepted, and otherwise why not.
        """
        now = self._clock()
        if not self._is_due(alarm, now):
            return None
        failure = self._ping(alarm)
        if failure and failure != self._failure:
            log.warning("the monitor at HEALTHCHECK_URL was not told: %s", failure)
        self._told, self._told_at, self._failure = alarm, now, failure
        return failure

    def _is_due(self, alarm: str, now: float) -> bool:
        if self._told is None or bool(alarm) != bool(self._told):
            return True
        waited = now - self._told_at
        if self._failure:
            return waited >= _RETRY_SECONDS
        return waited >= (_PING_EVERY_SECONDS if alarm == self._told else _NEW_REASON_SECONDS)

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
            return f"it cannot be reached ({type(error).__name__})"
        if ignored := _IGNORED.match(response.text):
            return f"it answered {ignored[0]}"
        return "" if response.is_success else f"it answered {response.status_code}"
