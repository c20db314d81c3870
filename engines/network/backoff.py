"""Waits that grow with each failure. Ticks, queued posts and logins all use them."""

from typing import NamedTuple

_MOST_STEPS = 32  # every wait has reached its longest by then


class Backoff(NamedTuple):
    first_seconds: float
    longest_seconds: float
    growth: float = 2

    def after(self, failures: int) -> float:
        """The seconds to wait after this many failures in a row."""
        steps = min(failures - 1, _MOST_STEPS)
        return min(self.first_seconds * self.growth**steps, self.longest_seconds)

    def is_waiting(self, until: float, now: float) -> bool:
        """Whether a wait still runs. One longer than any set means that the clock has gone back."""
        return 0 < until - now <= self.longest_seconds
