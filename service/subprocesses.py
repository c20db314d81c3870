"""Run other programs, git above all, with a time limit that holds."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from config import CODE

_SHORT_COMMIT = 8  # characters
_LONGEST_COMPLAINT = 300  # characters of git's
_LOOK_EVERY_SECONDS = 0.5


class Result(NamedTuple):
    ok: bool
    output: str
    killed: bool = False  # by the time limit or by a signal

    @property
    def last_line(self) -> str:
        return self.output.rpartition("\n")[2]


def run(
    *command: str | Path,
    cwd: Path = CODE,
    env: Mapping[str, str] | None = None,
    timeout: float = 60,
    quiet: bool = False,
) -> Result:
    """Run a program in a process group of its own, so that a hung ssh under git ends with it.

    With `quiet`, what it writes to stderr is kept only if it fails.
    """
    try:
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if quiet else subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        return Result(False, f"{command[0]}: {error.strerror}")
    with child:
        try:
            output, errors = child.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            complaint = f"{Path(command[0]).name} gave no answer in {timeout:g} s"
            return Result(False, complaint, killed=True)
        finally:
            if child.returncode is None:
                with suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)
    ok = child.returncode == 0
    return Result(
        ok, (output if ok else output + (errors or "")).strip(), killed=child.returncode < 0
    )


def polling(seconds: float) -> Iterator[None]:
    """Pace a loop that waits for another process: it runs at once, then until the time is up."""
    give_up_at = time.monotonic() + seconds
    yield
    while time.monotonic() < give_up_at:
        time.sleep(_LOOK_EVERY_SECONDS)
        yield


def git(*args: str | Path, timeout: float = 60) -> Result:
    env = {**os.environ, "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
    result = run("git", *args, env=env, timeout=timeout, quiet=True)
    return (
        result if result.ok else Result(False, " ".join(result.output.split())[:_LONGEST_COMPLAINT])
    )


def head() -> str:
    """The checkout's commit; empty for an installed copy, or if git does not work."""
    result = git("rev-parse", "HEAD") if (CODE / ".git").exists() else Result(False, "")
    return result.output if result.ok else ""


def git_fault() -> str:
    """The cause and the remedy, if this is a checkout and yet has no `head`."""
    if not (CODE / ".git").exists() or head():
        return ""
    said = git("rev-parse", "HEAD").output
    return f"git does not work here ({said}). Mend it; on a Mac, run: xcode-select --install"


def short(commit: str) -> str:
    """A commit's name as it is shown."""
    return commit[:_SHORT_COMMIT]


def branch() -> str:
    result = git("symbolic-ref", "--short", "HEAD")
    return result.output if result.ok else "main"
