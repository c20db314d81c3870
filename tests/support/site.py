"""A machine of its own: a home folder, an origin, a developer's clone and the bot's checkout."""

import json
import os
import plistlib
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import config
from service.heartbeat import Heartbeat
from support import fence
from support.servers import Servers, eventually

PREVIOUS_RELEASE = "10ed892"
JOBS = [f"com.minesweeper.{name}" for name in ("bot", "deploy", "dashboard")]
STAND_INS = {
    "launchctl": "launchctl.py",
    "systemctl": "systemctl.py systemctl",
    "loginctl": "systemctl.py loginctl",
}
DEPLOY_SECONDS = 1800
# In place of the real suite, which a deploy would otherwise run inside this one.
ONE_TEST = """import os
from pathlib import Path

import psutil

def test_it():
    with open({runs!r}, "a") as runs:
        runs.write("x")
    assert not Path(".env").exists() and "BLUESKY_APP_PASSWORD" not in os.environ
    assert not Path("failing").exists()
    if Path("out of memory").exists():  # the kernel ends the whole job
        deploy = next(p for p in psutil.Process().parents() if "deploy" in p.cmdline())
        deploy.kill()
"""


def git(folder, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, "-C", folder, *args], text=True).strip()


def path_without_the_fence():
    folders = os.environ["PATH"].split(os.pathsep)
    return os.pathsep.join(folder for folder in folders if folder != str(fence.REFUSING))


def copy_files(folder, *, with_tests=False):
    """Copy the working tree's files."""
    listed = git(config.CODE, "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    for name in listed:
        if (with_tests or not name.startswith("tests/")) and (config.CODE / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(config.CODE / name, folder / name)


def copy_previous_release(folder):
    folder.mkdir(exist_ok=True)
    archive = subprocess.check_output(["git", "archive", PREVIOUS_RELEASE], cwd=config.CODE)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)


def copy_project(folder, copy=copy_files):
    """The source as a new repository."""
    copy(folder)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "start")


class Site:
    """Only `manager` runs jobs here, but every call to any manager is logged."""

    def __init__(self, root, manager="launchd", copy=copy_files):
        self.home, self.developer, self.origin = (
            root / "home",
            root / "developer",
            root / "origin.git",
        )
        self.checkout, self.runs = self.home / "mine sweeper", root / "runs"
        self.manager, self.state = manager, self.home / "launchd"  # the stand-ins share it
        self.call_log = root / "calls"
        programs = self.state / "bin"
        programs.mkdir(parents=True)
        for name, script in STAND_INS.items():
            if name != "launchctl" or manager == "launchd":  # or launchd would be chosen
                (programs / name).write_text(
                    f'#!/bin/sh\necho "$(pwd -P)|{name} $*" >> "{self.call_log}"\n'
                    f'exec "{sys.executable}" -I "{Path(__file__).parent}"/{script} "$@"\n'
                )
                (programs / name).chmod(0o755)
        if manager == "launchd":
            (self.state / "pending").touch()  # so every start and rollback must use kickstart
        self.env = {name: value for name, value in os.environ.items() if name not in config.NAMES}
        self.env |= {"HOME": str(self.home), "PATH": f"{programs}:{path_without_the_fence()}"}
        self.env |= {"XDG_RUNTIME_DIR": str(self.state)}
        self.env |= {"PYTHON": str(Path(sys.executable).resolve())}

        self.runs.touch()
        copy_project(self.developer, copy)
        git(root, "init", "-q", "--bare", "-b", "main", self.origin)
        self.push(self.one_test())
        git(root, "clone", "-q", self.origin, self.checkout)

    def one_test(self):
        return {"tests/test_one.py": ONE_TEST.format(runs=str(self.runs))}

    def fill_in_env(self, testnet, **settings):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.account = Servers(testnet["pds"], testnet["appview"]).person("bot")
        self.password = self.account.app_password()
        settings |= {
            "BLUESKY_HANDLE": self.account.handle,
            "BLUESKY_APP_PASSWORD": self.password,
            "BLUESKY_SERVICE": testnet["pds"],
            "BLUESKY_APPVIEW": testnet["appview"],
            "DASHBOARD_PORT": self.port,
        }
        with (self.checkout / ".env").open("a") as file:
            file.writelines(f"{name}={value}\n" for name, value in settings.items())

    @contextmanager
    def running(self):
        try:
            self.run("setup.sh")
            assert self.beat()
            yield
        finally:
            for job in JOBS:
                self.ask("bootout", "stop", job)
            eventually(lambda: not self.supervisors(), 90)

    def push_working_tree(self, edits=(), *, with_tests):
        """Replace the developer's files with this project's, and push."""
        git(self.developer, "rm", "-rq", ".")
        copy_files(self.developer, with_tests=with_tests)
        return self.push({**({} if with_tests else self.one_test()), **dict(edits)})

    def let_the_watcher_try(self, commit):
        """Have the manager run the watcher. Returns each call made meanwhile, with its folder."""
        eventually(lambda: self.ask("kickstart", "start", JOBS[1]))
        self.call_log.write_text("")

        def is_over():
            is_running = (self.state / f"{JOBS[1]}.running").exists()
            return self.record().get("commit") == commit and not is_running

        eventually(is_over, DEPLOY_SECONDS)
        return [tuple(line.split("|", 1)) for line in self.call_log.read_text().splitlines()]

    def push(self, edits, *options):
        """Each edit is a file's new text, a function of its old text, or None to delete it."""
        for name, edit in edits.items():
            file = self.developer / name
            file.parent.mkdir(exist_ok=True)
            if edit is None:
                file.unlink()
            elif callable(edit):
                old = file.read_text()
                assert edit(old) != old, f"the edit no longer fits {name}"
                file.write_text(edit(old))
            else:
                file.write_text(edit)
        git(self.developer, "add", "-A")
        git(self.developer, "commit", "-qm", "change", "--allow-empty", *options)
        git(self.developer, "push", "-qf", self.origin, "main")
        return git(self.developer, "rev-parse", "HEAD")

    def start(self, script, *args, **env):
        shell = os.environ.get("TEST_BASH", "bash")
        return subprocess.Popen(
            [shell, self.checkout / script, *args],
            env=self.env | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, script, *args, status=0, **env):
        with self.start(script, *args, **env) as process:
            output = process.communicate(timeout=900)[0]
        assert process.returncode == status, output
        assert status or "Traceback" not in output, output
        return output

    def ask(self, to_launchd, to_systemd, job):
        """Give the manager its own verb about a job, and say whether that worked."""
        command = ["systemctl", "--user", to_systemd, f"{job}.service"]
        if self.manager == "launchd":
            command = ["launchctl", to_launchd, f"gui/{os.getuid()}/{job}"]
        return subprocess.call(command, env=self.env) == 0

    def job_files(self):
        folders = (self.home / "Library/LaunchAgents", self.home / ".config/systemd/user")
        return sorted(file for folder in folders for file in folder.glob("*"))

    def watches_every(self):
        """The seconds between the watcher's runs, as the manager has loaded them."""
        if self.manager == "launchd":
            return plistlib.loads((self.state / f"{JOBS[1]}.plist").read_bytes())["StartInterval"]
        return int(
            re.search(r"InactiveSec=(\d+)", (self.state / f"{JOBS[1]}.timer").read_text())[1]
        )

    def load_without_starting(self, job):
        plist = self.home / f"Library/LaunchAgents/{job}.plist"
        command = ["launchctl", "bootstrap", f"gui/{os.getuid()}", plist]
        return subprocess.call(command, env=self.env) == 0

    def files(self):
        found = (f for f in self.home.rglob("*") if f.is_file())
        return {file: file.stat().st_mtime_ns for file in found}

    def supervisors(self):
        return {file.stem for file in self.state.glob("*.pid")}

    def beat(self):
        beat = Heartbeat.read(self.checkout)
        return beat if beat and beat.running else None

    def record(self):
        file = self.checkout / ".deploy/record.json"
        return json.loads(file.read_text()) if file.exists() else {}

    def board_and_deadline(self):
        with closing(sqlite3.connect(self.checkout / "minesweeper.db")) as sql:
            return self.shown(), sql.execute("SELECT number, deadline FROM boards").fetchall()

    def shown(self):
        return json.loads(self.run("run.sh", "show", "--json"))

    def verdict(self):
        with self.start("status.sh") as process:
            last = process.communicate()[0].splitlines()[-1]
        assert process.returncode == last.startswith("ATTENTION")
        return last
