"""Install, start and judge the jobs, under whichever manager this machine has."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import config
from engines.store.backups import keep_copy
from service import subprocesses
from service.commands import Failure
from service.health.findings import Finding
from service.jobs import BOT, DEPLOY, JOBS, KEPT_UP, last_output, launchd, log_path, systemd

_SPAWN_SECONDS = 10


class Manager(Protocol):
    """What launchd.py and systemd.py each offer. A job that is loaded runs, or is waiting to."""

    def available(self) -> bool: ...
    def path(self, job: str) -> Path: ...  # of the chief of its files
    def files(self, job: str) -> dict[Path, bytes]: ...  # as they should be
    def installed_environment(self, job: str) -> dict[str, str]: ...
    def is_loaded(self, job: str) -> bool: ...
    def is_running(self, job: str) -> bool: ...
    def load(self, job: str) -> None: ...  # afresh, from its files
    def wake(self, job: str) -> None: ...
    def stop(self, job: str) -> None: ...  # until the next boot
    def disable(self, job: str) -> None: ...  # called before its files are removed


def chosen() -> Manager:
    return launchd if launchd.available() else systemd


def is_installed() -> bool:
    return chosen().path(BOT).exists()


def check_home() -> None:
    """Refuse to let a deploy or a restart point the jobs at another folder's settings."""
    if is_installed():
        home = chosen().installed_environment(BOT).get("MINESWEEPER_HOME")
        if home != str(config.home()):
            raise Failure(
                f"the jobs use MINESWEEPER_HOME={home}. Set that here too, or run setup.sh"
            )


def is_current(job: str) -> bool:
    files = chosen().files(job)
    return all(path.exists() and path.read_bytes() == files[path] for path in files)


def finding(job: str) -> Finding:
    if not chosen().is_loaded(job):
        return Finding(False, f"{job} is not loaded. Run ./setup.sh")
    if job in KEPT_UP and not chosen().is_running(job):
        said = f"It last printed: {last_output(job) or 'nothing'}"
        return Finding(False, f"{job} is loaded but not running. Run ./setup.sh. {said}")
    if not is_current(job):
        return Finding(False, f"{chosen().path(job)} is missing or old. Run ./setup.sh")
    return Finding(True, f"{job} is loaded")


def findings() -> Iterator[Finding]:
    if not chosen().available():
        yield Finding(True, "There is no launchd or systemd here, so no jobs")
        return
    yield from map(finding, JOBS)
    if fault := logout_fault():
        yield Finding(False, fault)


def logout_fault() -> str:
    """The cause and the remedy, if logging out would stop the jobs. A Mac has no remedy."""
    return systemd.logout_fault() if chosen() is systemd and is_installed() else ""


def start(job: str) -> None:
    """Write the job's files, and load it afresh."""
    log_path(job).parent.mkdir(parents=True, exist_ok=True)
    for path, content in chosen().files(job).items():
        _keep_if_different(path, content)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o644)  # launchd refuses a plist that others can write
    chosen().load(job)
    if job in KEPT_UP:
        kickstart(job)


def kickstart(job: str) -> None:
    """See that a loaded job runs."""
    chosen().wake(job)
    if not any(chosen().is_running(job) for _ in subprocesses.polling(_SPAWN_SECONDS)):
        raise Failure(finding(job).text)


def remove_all() -> None:
    """Stop the jobs and delete their files, so that no reboot or deploy starts them again.

    `launchctl disable` would also bar another bot that uses the same labels.
    """
    for job in (DEPLOY, *KEPT_UP):  # the watcher first, or its deploy could start the others
        chosen().disable(job)
        chosen().stop(job)
        for path, content in chosen().files(job).items():
            _keep_if_different(path, content)
            path.unlink(missing_ok=True)


def _keep_if_different(path: Path, ours: bytes) -> None:
    """Copy a job's file into backups/ if it is not as we write it: it may be another bot's."""
    if path.exists() and path.read_bytes() != ours:
        print(f"Kept the old {path.name} as {keep_copy(path, config.home())}.")
