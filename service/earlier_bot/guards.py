"""Keep the two bots out of each other's way."""

import os
import plistlib
from contextlib import closing, suppress
from pathlib import Path
from xml.parsers.expat import ExpatError

import psutil

import config
from db import Database, DatabaseError
from engines.store import foreign
from engines.store.connection import NoGame
from service.commands import Failure
from service.earlier_bot import advice
from service.jobs import BOT, WITHIN, launchd, manager

DATABASE_NAME = "minesweeper.db"


def refuse_if_running(database: Path) -> None:
    """Refuse to import while the earlier bot runs: its later turns would be lost."""
    if launchd.available() and launchd.is_loaded(BOT) and not manager.is_current(BOT):
        raise Failure(
            f"the earlier bot is still running, as {BOT}. Nothing was changed."
            " Stop its jobs with ./setup.sh --stop, then import again"
        )
    for process in psutil.process_iter():
        # Another user's, or one that has just ended. On a Mac, that can be a SystemError.
        with suppress(psutil.Error, OSError, SystemError):
            if process.pid != os.getpid() and _uses(process, database.resolve()):
                raise Failure(
                    f"the earlier bot is still running, or its database is open (process"
                    f" {process.pid}). Nothing was changed. Stop that, then import again"
                )


def _uses(process: psutil.Process, database: Path) -> bool:
    """Whether the process has the database open, or runs the main.py beside it."""
    program, *arguments = process.cmdline() or [""]
    if "python" in Path(program).name.lower() and arguments:
        if Path(process.cwd(), arguments[-1]).resolve() == database.with_name("main.py"):
            return True
    return any(file.path == str(database) for file in process.open_files())


def has_game(database: Path, now: float) -> bool:
    """Whether this is a database of ours with boards or points in it."""
    try:
        with closing(Database(database, now, read_only=True)) as db:
            return bool(db.latest_board() or db.leaders("move", 1, with_left_out=True))
    except NoGame:
        return False


def left_behind(database: Path, now: float) -> list[str]:
    """A warning, if setting up would replace the earlier bot's jobs and leave its players."""
    plists = [launchd.path(BOT)]
    if not database.exists():  # `setup --stop` moves its plist to backups/
        plists += sorted(config.home().glob(f"backups/{BOT}-*.plist"))
    for plist in plists:
        # There may be no such job, and any other fault here is reported elsewhere.
        with suppress(OSError, ValueError, KeyError, ExpatError, DatabaseError):
            job = plistlib.loads(plist.read_bytes())
            is_ours = WITHIN in job.get("EnvironmentVariables", {})
            if is_ours or has_game(database, now):
                return []
            its_database = Path(job["WorkingDirectory"], DATABASE_NAME)
            if advice.is_its_database(foreign.table_names(its_database)):
                return [f"{advice.about_database(its_database)}. To start afresh, delete {plist}"]
    return []
