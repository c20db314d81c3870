"""`deploy`: test origin's commit apart from the running bot, switch to it, and go back if it dies.

This module runs as the old code while the files change under it, so it imports nothing late.
It asks three things of the new code: `run.sh --build`, `run.sh test` and `main.py setup --restart`.
"""

import json
import os
import shutil
import sys
import time
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Self

import config
from bot.locks import lock
from config import CODE
from engines.network.files import read_json, write_private
from service import subprocesses
from service.commands import Failure
from service.heartbeat import Heartbeat
from service.jobs import BOT, DEPLOY, PYTHON, WITHIN, manager
from service.subprocesses import git, short

WORK = CODE / ".deploy"

_VENV = CODE / ".venv"
_VENVS = WORK / "venvs"
_TRIAL = WORK / "trial"
_STEP_SECONDS = 1800
_STEADY_SECONDS = 5  # a new bot must keep beating this long
_RETRY_SECONDS = 3600
_RESTART_SECONDS = 400
_GIT_LOCK = CODE / ".git/index.lock"
_GIT_LOCK_STALE_SECONDS = 3600
_VENV_NAME_LENGTH = 12
_LINES_SHOWN = 25  # of a failed step's output
_KILLED = "it was killed during its tests, perhaps for lack of memory"


@dataclass
class Record:
    """How the last deploy and the watcher's last run went. Only the lock's holder saves it.

    | The commit                                 | What is set        | The watcher           |
    | was deployed                               | no `failure`       | awaits the next       |
    | was in its tests when a deploy was killed  | `testing`          | records a failure     |
    | is being switched to                       | `switching_from`   | undoes the switch     |
    | had its switch undone                      | `interrupted`      | tries it at once      |
    | did not install, or could not be put there | `may_pass_later`   | tries it every hour   |
    | failed its tests, or did not start         | only `failure`     | awaits the next       |
    """

    commit: str = ""
    at: float = 0
    failure: str = ""
    # The failure may be the machine's: true until the commit's tests fail, or it is switched to.
    may_pass_later: bool = False
    # Set while the checkout is being changed, so that the next run can undo an interrupted switch.
    switching_from: str = ""
    previous_venv: str = ""
    interrupted: bool = False  # and undone since, so it is tried again at once
    testing: str = ""  # a later commit, while its tests run
    watched_at: float = 0  # when the watcher last had a good run
    watcher_fault: str = ""  # why its last run failed

    def next_for(self, commit: str) -> "Record":
        """A clean record for this commit, which keeps what is known of the watcher."""
        return Record(
            commit, time.time(), watched_at=self.watched_at, watcher_fault=self.watcher_fault
        )

    @property
    def retry_is_due(self) -> bool:
        return self.interrupted or (self.may_pass_later and time.time() - self.at > _RETRY_SECONDS)

    @classmethod
    def load(cls) -> Self:
        return read_json(cls, WORK / "record.json") or cls()

    def save(self) -> None:
        write_private(WORK / "record.json", json.dumps(asdict(self)))


def deploy_lock(*, wait: bool = False) -> AbstractContextManager[None]:
    return lock(WORK / "lock", "another deploy", wait=wait)


def stale_git_lock(now: float) -> str:
    """The cause and the remedy, if a git that was killed has left the checkout locked."""
    try:
        age = now - _GIT_LOCK.stat().st_mtime
    except OSError:
        return ""
    return _git_is_locked() if age > _GIT_LOCK_STALE_SECONDS else ""


def _git_is_locked() -> str:
    return f"git has left the checkout locked. If no git is running there: rm '{_GIT_LOCK}'"


def deploy(*, if_changed: bool, fetch_seconds: float, heartbeat_seconds: float) -> int:
    """Deploy origin's commit. With `if_changed`, only one that is new or is due another try."""
    if not (CODE / ".git").exists():
        raise Failure("deploy needs a git checkout")
    with deploy_lock():
        try:
            _fetch_and_deploy(if_changed, fetch_seconds, heartbeat_seconds)
        except (Failure, OSError) as error:
            _note_watchers_run(fault=str(error).partition("\n")[0])
            raise
        _note_watchers_run(fault="")
    return 0


def _note_watchers_run(fault: str) -> None:
    if os.environ.get(WITHIN) == DEPLOY:  # a run by hand shows nothing about the watcher
        record = Record.load()
        record.watcher_fault = fault
        if not fault:
            record.watched_at = time.time()
        record.save()


def _fetch_and_deploy(if_changed: bool, fetch_seconds: float, heartbeat_seconds: float) -> None:
    if fault := subprocesses.git_fault():
        raise Failure(fault)
    manager.check_home()
    last = Record.load()
    if last.testing:
        last = last.next_for(last.testing)
        last.failure, last.may_pass_later = _KILLED, True
        last.save()
    if last.switching_from:
        _GIT_LOCK.unlink(missing_ok=True)  # left by the git that was killed
        last.interrupted = True
        _go_back(last, "it was interrupted")
    running = _running_commit()
    target, is_new = _fetch(fetch_seconds, last, running)
    if if_changed and target == running == subprocesses.head():
        if last.failure:  # the bad commit has been taken back
            last.next_for(target).save()
    elif not if_changed or is_new or last.retry_is_due:
        _deploy(last, target, running, heartbeat_seconds)


def _deploy(last: Record, target: str, running: str, heartbeat_seconds: float) -> None:
    replace(last, testing=target).save()
    record = last.next_for(target)
    record.failure, record.may_pass_later = "it was interrupted", True
    try:
        _switch(record, running, _try_out(record), heartbeat_seconds)
        record.failure = ""
    except Failure as failure:
        record.failure = str(failure).partition("\n")[0]
        if record.switching_from:
            _go_back(record, record.failure)
        raise Failure(f"{short(target)} was not deployed: {failure}") from None
    finally:
        record.save()
        _tidy(record)


def _running_commit() -> str:
    """The commit that the bot runs, which is not the checkout's after a `git pull` by hand."""
    beat = Heartbeat.read(config.home())
    if manager.is_installed() and beat and beat.running and git("cat-file", "-e", beat.commit).ok:
        return beat.commit
    return subprocesses.head()


def _fetch(seconds: float, last: Record, running: str) -> tuple[str, bool]:
    """Origin's commit, and whether it is one that has not been dealt with."""
    branch = subprocesses.branch()
    tracking = f"refs/remotes/origin/{branch}"
    before = git("rev-parse", tracking).output
    fetched = git("fetch", "--quiet", "origin", f"+refs/heads/{branch}:{tracking}", timeout=seconds)
    if not fetched.ok:
        raise Failure(f"origin could not be fetched, so nothing was changed: {fetched.output}")
    target = git("rev-parse", tracking).output
    if last.commit:
        return target, target != last.commit
    # No deploy has been made yet, so there is no record to compare with.
    origin_moved = target != before
    already_running = git("merge-base", "--is-ancestor", target, running).ok
    return target, origin_moved or not already_running


def _try_out(record: Record) -> Path:
    """Install and test the commit in a folder of its own, and return its venv."""
    shutil.rmtree(_TRIAL, ignore_errors=True)
    _must(git("clone", "--quiet", "--shared", "--no-checkout", CODE, _TRIAL), "git failed")
    _must(git("-C", _TRIAL, "checkout", "--quiet", "--detach", record.commit), "git failed")
    wanted, installed = _read(_TRIAL / "requirements.txt"), _read(_VENV / ".requirements")
    venv = _VENV.resolve()
    if wanted != installed:
        venv = _VENVS / sha256(wanted + record.commit.encode()).hexdigest()[:_VENV_NAME_LENGTH]

    # The tests see no setting and no job, and a clone has no `.env` or `voice.toml`.
    env = {name: value for name, value in os.environ.items() if name not in (*config.NAMES, WITHIN)}
    env |= {"MINESWEEPER_VENV": str(venv), "PYTHON": str(Path(sys.executable).resolve())}

    def run(step: str) -> subprocesses.Result:
        return subprocesses.run("bash", "run.sh", step, cwd=_TRIAL, env=env, timeout=_STEP_SECONDS)

    print(f"Testing {short(record.commit)}.", flush=True)
    _must(run("--build"), "its requirements did not install")
    tested = run("test")
    record.may_pass_later = tested.ok or tested.killed
    _must(tested, "its tests failed")
    return venv


def _check_checkout_can_take(commit: str) -> None:
    git("update-index", "-q", "--refresh")  # a file that was only touched is no edit
    trial = git("read-tree", "--dry-run", "-m", "-u", "HEAD", commit)
    if trial.ok:
        return
    if _GIT_LOCK.exists():
        raise Failure(_git_is_locked())
    edits = git("status", "--porcelain")
    if edits.ok and edits.output:
        raise Failure(f"it would overwrite edits made here. Undo or stash them\n{trial.output}")
    raise Failure(f"git cannot switch the checkout ({trial.output})")


def _switch(record: Record, previous: str, venv: Path, heartbeat_seconds: float) -> None:
    """Go from the `previous` commit to the record's, having saved what it takes to go back."""
    _check_checkout_can_take(record.commit)
    if not git("merge-base", "--is-ancestor", "HEAD", record.commit).ok:
        git("branch", f"before-deploy-{short(subprocesses.head())}")

    record.switching_from, record.previous_venv = previous, str(_VENV.resolve())
    if venv != _VENV.resolve() and not _VENV.is_symlink():
        record.previous_venv = str(_VENVS / f"built-at-{short(previous)}")
    record.save()
    started = time.time()
    record.may_pass_later = False  # not saved yet: a kill in mid-switch is no fault of the commit
    _put_in_place(record.commit, venv=venv, keep_own_venv_as=Path(record.previous_venv))
    if manager.is_installed():
        _await_heartbeat(record.commit, started, heartbeat_seconds)
    record.switching_from = ""
    print(f"Deployed {short(record.commit)}.")
    if not manager.is_installed():
        print("Restart the bot to run it.")


def _go_back(record: Record, why: str) -> None:
    """Put the previous code and packages back. The database stays: migrations only add."""
    previous = Path(record.previous_venv)
    usable = previous if previous.exists() else _VENV.resolve()  # it may not have been moved yet
    _put_in_place(record.switching_from, venv=usable, keep_own_venv_as=previous)
    record.failure = f"{why}; rolled back to {short(record.switching_from)}"
    record.switching_from = ""
    record.save()


def _put_in_place(commit: str, *, venv: Path, keep_own_venv_as: Path) -> None:
    """Check out the commit, link `.venv` to `venv`, and restart. A real `.venv` is moved aside."""
    if manager.is_installed():
        manager.chosen().stop(BOT)  # a running Python would import a mix of old and new files
    switched = git("reset", "--quiet", "--keep", commit)
    if switched.ok and venv != _VENV.resolve():
        link = WORK / "venv-link"
        link.unlink(missing_ok=True)
        link.symlink_to(venv)
        if _VENV.exists() and not _VENV.is_symlink():
            _VENV.rename(keep_own_venv_as)
        link.replace(_VENV)
    if manager.is_installed():
        restart = (PYTHON, "main.py", "setup", "--restart")
        _must(subprocesses.run(*restart, timeout=_RESTART_SECONDS), "its jobs did not start")
    _must(switched, "the checkout could not be switched")  # but the bot has been started again


def _await_heartbeat(commit: str, since: float, seconds: float) -> None:
    first: Heartbeat | None = None
    for _ in subprocesses.polling(seconds):
        beat = Heartbeat.read(config.home())
        if beat and beat.commit == commit and beat.started >= since:
            if beat.crashed or not beat.running:
                raise Failure(f"the new bot failed as it started ({beat.trouble or 'it exited'})")
            if first is None or first.pid != beat.pid:
                first = beat
            if beat.at - first.at >= _STEADY_SECONDS:
                return
    raise Failure(f"the new bot showed no heartbeat in {seconds:g} s (see logs/bot.log)")


def _tidy(record: Record) -> None:
    shutil.rmtree(_TRIAL, ignore_errors=True)
    for venv in _VENVS.glob("*"):
        if venv.resolve() not in (_VENV.resolve(), Path(record.previous_venv).resolve()):
            shutil.rmtree(venv, ignore_errors=True)


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _must(result: subprocesses.Result, otherwise: str) -> None:
    if not result.ok:
        raise Failure("\n".join([otherwise, *result.output.splitlines()[-_LINES_SHOWN:]]))
