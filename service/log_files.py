"""The bot's own log, and the logs that the job manager keeps of each job."""

import logging
import sys
import time
from logging.handlers import RotatingFileHandler
from pathlib import Path

from config import logs_folder

LOG_TIME = "%Y-%m-%dT%H:%M:%SZ"
LOGS_KEPT = 5
_LOG_BYTES = 2_000_000
_TRIMMED_BYTES = 500_000


def start_logging(path: Path) -> None:
    """Log to a rotating file. Only a terminal gets an echo, since launchd would file it again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handlers: list[logging.Handler] = [
        RotatingFileHandler(path, maxBytes=_LOG_BYTES, backupCount=LOGS_KEPT, encoding="utf-8")
    ]
    if sys.stdout.isatty():
        handlers.append(logging.StreamHandler(sys.stdout))
    formatter = logging.Formatter("%(asctime)s %(levelname)s %(message)s", LOG_TIME)
    formatter.converter = time.gmtime
    for handler in handlers:
        handler.setFormatter(formatter)
    logging.basicConfig(handlers=handlers, level=logging.WARNING, force=True)
    logging.raiseExceptions = False  # a full disk must not turn each line into a traceback
    logging.getLogger("minesweeper").setLevel(logging.INFO)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # it warns of every long tick


def trim_job_logs(home: Path) -> None:
    """Cut the jobs' logs down in place: launchd never rotates, and follows a renamed file."""
    for path in logs_folder(home).glob("*.log"):
        if path.stat().st_size > _LOG_BYTES:
            path.write_bytes(path.read_bytes()[-_TRIMMED_BYTES:])
