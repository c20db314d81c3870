"""`doctor`: check what a bot left alone depends on, and name the remedy for each failure."""

from __future__ import annotations

import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TYPE_CHECKING

import config
from config import ConfigError, Settings
from db import Database, DatabaseError
from posts import hashtags
from service.bot import check_owner, load_board
from service.operator import Failure, programs
from service.operator.health import Finding, report
from service.turns import unplayable
from wire.network import NetworkError

if TYPE_CHECKING:
    from bluesky import Bluesky

_LEAST_FREE_BYTES = 1_000_000_000  # room for a deploy's second venv, and the backups
_MOST_CLOCK_ERROR = 60
_PROTECTED = ("Documents", "Desktop", "Downloads", "Library/Mobile Documents")


def doctor(connect: Callable[[Settings], Bluesky]) -> int:
    try:
        settings = config.load()
    except ConfigError as error:
        return report([Finding(False, fault) for fault in str(error).splitlines()])
    findings, did = [*_settings(settings), _disk(settings.minesweeper_home)], ""
    if settings.post_mode == "live":
        try:
            network = connect(settings)
            findings += _login_and_clock(settings, network)
            did = network.account()
        except (Failure, NetworkError) as error:
            findings.append(Finding(False, str(error)))
    findings.append(_database(settings, did))
    if sys.platform == "darwin":
        findings += mac(config.CODE, settings.minesweeper_home)
    return report(findings)


def _settings(settings: Settings) -> Iterator[Finding]:
    yield Finding(True, "The settings are valid")
    pool, complaints = hashtags.load(settings.hashtags_file, settings.hashtag_pool)
    yield Finding(True, f"{len(pool)} hashtags")
    yield from (Finding(False, complaint) for complaint in complaints)
    env = settings.at_home(".env")
    if env.exists() and env.stat().st_mode & 0o077:
        yield Finding(False, f"Other users can read the password. Run: chmod 600 '{env}'")


def _database(settings: Settings, did: str) -> Finding:
    if not settings.database.exists():
        return Finding(True, "No database yet; the first turn makes one")
    try:
        with closing(Database(settings.database, time.time(), read_only=True)) as db:
            db.verify()
            if did:
                check_owner(db, did, settings)
            saved = load_board(db)
            halted = db.get("halted") or (saved and unplayable(saved))
    except DatabaseError as error:
        return Finding(False, str(error))
    return Finding(not halted, halted or "The database is sound")


def _disk(home: Path) -> Finding:
    free = shutil.disk_usage(next(f for f in (home, *home.parents) if f.exists())).free
    enough = free >= _LEAST_FREE_BYTES
    return Finding(
        enough, f"{free / 1e9:.1f} GB of disk free" + ". Free at least 1 GB" * (not enough)
    )


def _login_and_clock(settings: Settings, network: Bluesky) -> list[Finding]:
    findings = [Finding(True, f"Logged in as {network.check_login()}")]
    password = settings.bluesky_app_password.get_secret_value()
    hosted = settings.bluesky_service == Settings.model_fields["bluesky_service"].default
    if hosted and not config.APP_PASSWORD.fullmatch(password):
        advice = "Make one under Settings > Privacy and security > App passwords"
        findings.append(Finding(False, f"BLUESKY_APP_PASSWORD is not an app password. {advice}"))
    if network.server_date:
        drift = abs(time.time() - parsedate_to_datetime(network.server_date).timestamp())
        right = drift <= _MOST_CLOCK_ERROR
        advice = "" if right else ". Turn on automatic date and time"
        findings.append(
            Finding(right, f"The clock is within {drift + 1:.0f} s of the server's{advice}")
        )
    return findings


def mac(*folders: Path) -> Iterator[Finding]:
    power = programs.run("pmset", "-g").output
    if re.search(r"^\s*sleep\s+0\b", power, re.MULTILINE):
        yield Finding(True, "The Mac never sleeps")
    else:
        yield Finding(False, "The Mac sleeps. Run: sudo pmset -a sleep 0 autorestart 1")
    window = "/Library/Preferences/com.apple.loginwindow"
    if programs.run("defaults", "read", window, "autoLoginUser").ok:
        yield Finding(True, "The Mac logs in by itself")
    else:
        advice = "Turn on automatic login in System Settings > Users & Groups"
        yield Finding(False, f"After a reboot nothing runs until somebody logs in. {advice}")
    yield from (Finding(False, fault) for fault in protected(*folders))


def protected(*folders: Path) -> list[str]:
    return [
        f"macOS keeps background jobs out of ~/{name}. Move {folder} to your home folder"
        for folder in dict.fromkeys(folders)
        for name in _PROTECTED
        if folder.is_relative_to(Path.home() / name)
    ]
