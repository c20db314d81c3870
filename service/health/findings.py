"""A finding is one line about the bot's health. `checks.py` makes them."""

import re
import time
from collections.abc import Iterable
from typing import NamedTuple

from engines.network.views import seconds

_UTC_STAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
_ERROR_NUMBER = re.compile(r"\[Errno -?\d+\] ")


class Finding(NamedTuple):
    ok: bool
    text: str  # with the remedy, unless it is `ok`
    can_wait: bool = False  # it is not ok, and yet no reason to call the operator


def local(at: float) -> str:
    return time.strftime("%a %d %b %H:%M", time.localtime(at))


def plain(text: str) -> str:
    """An error or a line of the log as one line for a person: local times, and no error numbers."""
    text = _UTC_STAMP.sub(lambda stamp: local(seconds(stamp[0])), _ERROR_NUMBER.sub("", text))
    return " ".join(text.split())


def report(findings: Iterable[Finding], well: str = "all is well") -> int:
    """Print each finding, then a last line that starts with OK or ATTENTION."""
    problems = []
    for finding in findings:
        print(f"{'  ' if finding.ok else '! '}{finding.text}")
        if not finding.ok:
            problems.append(finding)
    if not problems:
        print(f"OK: {well}")
        return 0
    more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
    print(f"ATTENTION: {problems[0].text}{more}")
    return 1


def alarm(findings: Iterable[Finding]) -> str:
    """The findings that need the operator, a line each. It is empty if none does."""
    return "\n".join(found.text for found in findings if not (found.ok or found.can_wait))
