"""A machine of its own: a home folder, an origin, a developer's clone and the bot's checkout."""

import json
import os
import plistlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import config
from service.heartbeat import Heartbeat

JOBS = [f"com.minesweeper.{name}" for name in ("bot", "deploy", "dashboard")]
STAND_INS = {
    "launchd": {"launchctl": "launchctl.py"},
    "systemd": {"systemctl": "systemctl.py systemctl", "loginctl": "systemctl.py loginctl"},
}
# In place of the real suite, which a deploy would otherwise run inside this one.
ONE_TEST = """import os
from pathlib import Path

def test_it():
    with open({runs!r}, "a") as runs:
        runs.write("x")
    assert not Path(".env").exists() and "BLUESKY_APP_PASSWORD" not in os.environ
    assert not Path("failing").exists()
"""


def git(folder, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, "-C", folder, *args], text=True).strip()


def copy_project(folder):
    """The working tree's source as a new repository, without the tests."""
    listed = git(config.CODE, "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    for name in listed:
        if not name.startswith("tests/") and (config.CODE / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(config.CODE / name, folder / name)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "start")


class Site:
    def __init__(self, root, manager="launchd"):
        self.home, self.developer, self.origin = (
            root / "home",
            root / "developer",
            root / "origin.git",
        )
        self.checkout, self.runs = self.home / "mine sweeper", root / "runs"
        self.manager, self.state = manager, self.home / "launchd"  # the stand-ins share it
        programs = self.state / "bin"
        programs.mkdir(parents=True)
        for name, script in STAND_INS[manager].items():
            command = f'"{sys.executable}" -I "{Path(__file__).parent}"/{script}'
            (programs / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            (programs / name).chmod(0o755)
        if manager == "launchd":
            (self.state / "pending").touch()  # so every start and rollback must use kickstart
        self.env = {name: value for name, value in os.environ.items() if name not in config.NAMES}
        self.env |= {"HOME": str(self.home), "PATH": f"{programs}:{os.environ['PATH']}"}
        self.env |= {"XDG_RUNTIME_DIR": str(self.state)}
        self.env |= {"PYTHON": str(Path(sys.executable).resolve())}

        self.runs.touch()
        copy_project(self.developer)
        git(root, "init", "-q", "--bare", "-b", "main", self.origin)
        self.push({"tests/test_one.py": ONE_TEST.format(runs=str(self.runs))})
        git(root, "clone", "-q", self.origin, self.checkout)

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

    def shown(self):
        return json.loads(self.run("run.sh", "show", "--json"))

    def verdict(self):
        with self.start("status.sh") as process:
            last = process.communicate()[0].splitlines()[-1]
        assert process.returncode == last.startswith("ATTENTION")
        return last
