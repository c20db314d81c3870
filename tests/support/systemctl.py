"""A stand-in for `systemctl --user` and `loginctl`. It really runs each unit's program.

As under systemd, a unit's file counts only after `daemon-reload`, `stop` waits for the exit, and
restarting a timer leaves its service alone. Timers do not fire by themselves: `start` runs the
service once. State is that of launchctl.py, whose file `refuse` here makes every start fail.
"""

import os
import plistlib
import re
import runpy
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

LAUNCHCTL = Path(__file__).with_name("launchctl.py")
STATE = runpy.run_path(LAUNCHCTL)["STATE"]
UNITS = STATE / "units"


def job_of(unit):
    """The service, in the terms of launchctl.py's supervisor."""
    text = (UNITS / unit).read_text()
    assert "%" not in text.replace("%%", ""), "systemd would expand it"
    said = dict(re.findall(r"(?m)^(\w+)=(.*)", text.replace("%%", "%")))
    return {
        "Label": Path(unit).stem,
        "ProgramArguments": shlex.split(said["ExecStart"]),
        "WorkingDirectory": said["WorkingDirectory"],
        "EnvironmentVariables": dict(x.split("=", 1) for x in shlex.split(said["Environment"])),
        "StandardOutPath": said["StandardOutput"].removeprefix("append:"),
        "ExitTimeOut": int(said["TimeoutStopSec"]),
        "KeepAlive": said.get("Restart") == "always",
    }


def pid_file(unit):
    return STATE / f"{Path(unit).stem}.pid"


def stop(unit):
    if unit.endswith(".timer"):
        (STATE / unit).unlink(missing_ok=True)
    elif pid_file(unit).exists():
        os.kill(int(pid_file(unit).read_text()), signal.SIGTERM)
        while pid_file(unit).exists():
            time.sleep(0.02)


def start(unit):
    if unit.endswith(".timer"):
        shutil.copy(UNITS / unit, STATE)
    elif state_of(unit) == "inactive":
        stop(unit)
        job = STATE / f"{unit}.job"
        job.write_bytes(plistlib.dumps(job_of(unit)))
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        command = [sys.executable, LAUNCHCTL, "supervise", job]
        supervisor = subprocess.Popen(command, start_new_session=True, **quiet)
        while not pid_file(unit).exists():
            time.sleep(0.02)
        if not job_of(unit)["KeepAlive"]:
            supervisor.send_signal(signal.SIGUSR1)


def state_of(unit):
    if unit.endswith(".timer"):
        return "active" if (STATE / unit).exists() else "inactive"
    if pid_file(unit).with_suffix(".running").exists():
        return "active"
    return "activating" if pid_file(unit).exists() and job_of(unit)["KeepAlive"] else "inactive"


def systemctl(user, verb, *units):
    assert user == "--user" and os.environ["XDG_RUNTIME_DIR"]
    if verb == "daemon-reload":
        shutil.copytree(Path.home() / ".config/systemd/user", UNITS, dirs_exist_ok=True)
    elif verb == "is-active":
        print(state := state_of(*units))
        return 0 if state == "active" else 3
    elif verb == "is-enabled":
        return 0 if (STATE / f"{units[0]}.enabled").exists() else 1
    elif verb != "show-environment":
        if verb.endswith("start") and (STATE / "refuse").exists():
            return "Failed to connect to bus: No medium found"
        steps = {"stop": [stop], "start": [start], "restart": [stop, start]}
        steps |= {"enable": [enable], "disable": [disable]}
        for unit in units:
            for step in steps[verb]:
                step(unit)
    return 0


def enable(unit):
    assert "WantedBy=" in (UNITS / unit).read_text()
    (STATE / f"{unit}.enabled").touch()


def disable(unit):
    (STATE / f"{unit}.enabled").unlink(missing_ok=True)


def loginctl(*args):
    """A file named `no-linger` stands for a machine where only root may allow lingering."""
    if "enable-linger" not in args:
        print(f"Linger={'yes' if (STATE / 'linger').exists() else 'no'}")
    elif (STATE / "no-linger").exists():
        return "Could not enable linger: Access denied"
    else:
        (STATE / "linger").touch()
    return 0


if __name__ == "__main__":
    sys.exit({"systemctl": systemctl, "loginctl": loginctl}[sys.argv[1]](*sys.argv[2:]))
