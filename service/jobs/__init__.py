"""The background jobs that keep the bot running and deploy it, whichever manager runs them."""

from pathlib import Path

import config
from config import logs_folder

BOT = "com.minesweeper.bot"
DEPLOY = "com.minesweeper.deploy"
DASHBOARD = "com.minesweeper.dashboard"
JOBS = (BOT, DEPLOY, DASHBOARD)
KEPT_UP = (BOT, DASHBOARD)  # the watcher runs only now and then
PYTHON = config.CODE / ".venv/bin/python"
WITHIN = "MINESWEEPER_JOB"  # tells a process which job it runs under

EXIT_SECONDS = 60  # between SIGTERM and SIGKILL; launchd's default is about 5
MANAGER_SECONDS = EXIT_SECONDS + 10  # for an answer, which may have to wait for an exit
THROTTLE_SECONDS = 30  # between restarts
WATCH_EVERY_SECONDS = 300

_PATH = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"


def command(job: str, checkout: Path) -> list[str]:
    if job == DEPLOY:
        return ["/bin/bash", str(checkout / "deploy.sh"), "--if-changed"]
    script = "main.py" if job == BOT else "dashboard.py"
    return [str(checkout / PYTHON.relative_to(config.CODE)), str(checkout / script)]


def environment(job: str) -> dict[str, str]:
    return {"PATH": _PATH, "MINESWEEPER_HOME": str(config.home()), WITHIN: job}


def log_path(job: str) -> Path:
    return logs_folder(config.home()) / f"{job.rpartition('.')[2]}.log"


def last_output(job: str, since: float = 0) -> str:
    """The last line that the job printed, which says why it exited."""
    path = log_path(job)
    try:
        printed = path.read_text(errors="replace").strip() if path.stat().st_mtime >= since else ""
    except OSError:
        return ""
    return printed.rpartition("\n")[2]
