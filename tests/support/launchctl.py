"""A stand-in for launchctl that really runs the plist's program, in launchd's bare environment.

As on a Mac, `bootout` returns early and a `bootstrap` soon after it is refused. Timers do not
fire by themselves: `kickstart` runs such a job once. State is under $HOME/launchd. There, a file
named `refuse` makes every `bootstrap` fail, and one named `pending` leaves each loaded job waiting
for a `kickstart`, as macOS 26 is reported to.
"""

import os
import plistlib
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

STATE = Path.home() / "launchd"
REFUSES_FOR, THROTTLE = 1.5, 1.5  # seconds


def supervise(plist):
    job = plistlib.loads(Path(plist).read_bytes())
    asked = set()
    for number in (signal.SIGTERM, signal.SIGUSR1):
        signal.signal(number, lambda number, _: asked.add(number))
    env = {"HOME": str(Path.home()), "PATH": "/usr/bin:/bin:/usr/sbin:/sbin"}
    env |= job.get("EnvironmentVariables", {})
    env["PATH"] = f"{STATE / 'bin'}:{env['PATH']}"  # where /bin/launchctl would be
    pid_file, child = STATE / f"{job['Label']}.pid", None
    running, pending = STATE / f"{job['Label']}.running", (STATE / "pending").exists()
    (STATE / f"{job['Label']}.plist").write_bytes(plistlib.dumps(job))
    pid_file.write_text(str(os.getpid()))
    while signal.SIGTERM not in asked:
        idle = not child or child.poll() is not None
        if idle:
            running.unlink(missing_ok=True)
        if idle and (signal.SIGUSR1 in asked or (job.get("KeepAlive") and not pending)):
            time.sleep(THROTTLE if child else 0)
            asked.discard(signal.SIGUSR1)
            pending = False
            with open(job["StandardOutPath"], "a") as log, suppress(FileNotFoundError):
                child = subprocess.Popen(
                    job["ProgramArguments"],
                    cwd=job["WorkingDirectory"],
                    env=env,
                    stdout=log,
                    stderr=log,
                    process_group=0,
                )
                running.touch()
        time.sleep(0.05)
    if child and child.poll() is None:
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(job.get("ExitTimeOut", 5))
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
    (STATE / f"{job['Label']}.stopped").touch()
    running.unlink(missing_ok=True)
    pid_file.unlink()


def launchctl(verb, target, plist=None):
    label = Path(plist).stem if plist else target.rpartition("/")[2]
    pid_file, stopped = STATE / f"{label}.pid", STATE / f"{label}.stopped"
    if verb == "enable":
        return 0
    if verb == "bootstrap":
        too_soon = stopped.exists() and time.time() - stopped.stat().st_mtime < REFUSES_FOR
        if (
            too_soon
            or pid_file.exists()
            or (STATE / "refuse").exists()
            or os.stat(plist).st_mode & 0o022
        ):
            print("Bootstrap failed: 5: Input/output error", file=sys.stderr)
            return 5
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.Popen(
            [sys.executable, __file__, "supervise", plist], start_new_session=True, **quiet
        )
        while not pid_file.exists():
            time.sleep(0.02)
        return 0
    try:
        pid = int(pid_file.read_text())
    except (OSError, ValueError):
        return 113
    if verb == "print":
        state = "running" if (STATE / f"{label}.running").exists() else "not running"
        print(f"{target} = {{\n\tstate = {state}\n}}")
    else:
        os.kill(pid, {"bootout": signal.SIGTERM, "kickstart": signal.SIGUSR1}[verb])
    return 0


if __name__ == "__main__":
    sys.exit(supervise(sys.argv[2]) if sys.argv[1] == "supervise" else launchctl(*sys.argv[1:]))
