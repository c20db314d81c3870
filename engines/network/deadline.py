"""A limit on a whole request. httpx limits each wait for bytes, so a slow drip never times out."""

import socket
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread
from typing import Any, TypeVar
from weakref import WeakSet

import httpx

_T = TypeVar("_T")
_LONGEST_REQUEST_SECONDS = 55
_CONNECTED = (".connect_tcp.complete", ".start_tls.complete")


class Deadline:
    """Serves one httpx client, which must have `watch` as a request hook."""

    def __init__(
        self,
        seconds: float = _LONGEST_REQUEST_SECONDS,
        clock: Callable[[], float] = time.monotonic,
        look_every_seconds: float = 0.2,
    ) -> None:
        self._seconds, self._clock, self._look_every_seconds = seconds, clock, look_every_seconds
        self._sockets: WeakSet[socket.socket] = WeakSet()

    def watch(self, request: httpx.Request) -> None:
        """Learn of the sockets that this request opens, so that they can be cut."""
        request.extensions["trace"] = self._note_socket

    def run(self, request: Callable[[], _T]) -> _T:
        """Make the request, or raise `httpx.ReadTimeout` once its time is up.

        It has a thread of its own, because nothing can interrupt a name lookup.
        """
        outcome: Future[_T] = Future()

        def work() -> None:
            try:
                outcome.set_result(request())
            except BaseException as error:
                outcome.set_exception(error)

        give_up_at = self._clock() + self._seconds
        worker = Thread(target=work, daemon=True)
        worker.start()
        while True:
            worker.join(self._look_every_seconds)
            if outcome.done():
                return outcome.result()
            if self._clock() >= give_up_at:
                self._cut_connections()
                raise httpx.ReadTimeout(f"not finished in {self._seconds:g} s")

    def _note_socket(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(_CONNECTED):
            self._sockets.add(details["return_value"].get_extra_info("socket"))

    def _cut_connections(self) -> None:
        # Shut down and not closed: the worker still holds the descriptor, and closes it itself.
        for connection in list(self._sockets):
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)
