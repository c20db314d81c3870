"""`doctor`: check what a bot left alone depends on, and name the remedy for each failure."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import config
import game
import renderer
from bot import visibility
from bot.bot import check_owner, load_board
from bot.posts import hashtags
from bot.publishing.turns import unplayable
from bot.publishing.write_budget import settings_problem
from config import ConfigError, Settings
from db import Database, DatabaseError, Error
from engines.network.network import NetworkError
from engines.store.connection import NoGame
from engines.voice import texts
from play.behavior.trials import try_out
from service import subprocesses
from service.commands import Failure
from service.earlier_bot.advice import with_advice
from service.earlier_bot.guards import left_behind
from service.health import account, checks, duties
from service.health.checks import pulse
from service.health.findings import Finding, plain, report
from service.heartbeat import Heartbeat
from service.jobs import manager

if TYPE_CHECKING:
    from bluesky import Bluesky

_GIGABYTE = 1_000_000_000  # room for a deploy's second venv, and the backups
_MOST_CLOCK_ERROR_SECONDS = 60
_OPEN_TO_OTHERS = 0o077
_TRIAL_DEALS = 3
_PROTECTED = ("Documents", "Desktop", "Downloads", "Library/Mobile Documents")


def doctor(connect: Callable[[Settings], Bluesky]) -> int:
    try:
        settings = config.load(with_behaviors=True)
    except ConfigError as error:
        return report([Finding(False, fault) for fault in with_advice(error).splitlines()])
    home, now = settings.minesweeper_home, time.time()
    found = [*_settings(settings), *_behaviors(settings), *_no_guess_deals(settings), _disk(home)]
    did = ""
    if settings.post_mode == "live":
        try:
            network = connect(settings)
            found += _login_and_clock(settings, network)
            did = network.account()
            found += _account(settings, network, now)
        except (Failure, NetworkError) as error:
            found.append(Finding(False, plain(str(error))))
    found.append(_database(settings, did))
    found += [Finding(False, fault) for fault in left_behind(settings.database, now)]
    if sys.platform == "darwin":
        found += mac(config.CODE, home)
    found += [
        Finding(False, fault)
        for fault in (manager.logout_fault(), subprocesses.git_fault())
        if fault
    ]

    beat = Heartbeat.read(home, settings.post_mode)
    found = list(dict.fromkeys([*found, *checks.gather(settings, now, beat)]))
    if (beat and beat.running) or manager.is_installed():
        return report(found)
    # This is run before the bot is first started, so its absence is no fault.
    not_running = pulse(beat, now)
    found = [finding for finding in found if finding != not_running]
    return report(found, well="ready to start; the bot is not running")


def _settings(settings: Settings) -> Iterator[Finding]:
    yield Finding(True, "The settings are valid")
    pool, complaints = hashtags.load(settings.hashtags_file, settings.hashtag_pool)
    yield Finding(True, f"{len(pool)} hashtags")
    yield from (Finding(False, complaint) for complaint in complaints)
    if problem := settings_problem(settings):
        yield Finding(False, problem)
    voice = texts.load(settings.voice_file)
    for warning in voice.plural_warnings() + renderer.voice_warnings(voice):
        yield Finding(True, f"Warning: {warning}")
    env = settings.at_home(".env")
    if env.exists() and env.stat().st_mode & _OPEN_TO_OTHERS:
        yield Finding(False, f"Other users can read the password. Run: chmod 600 '{env}'")
    if not settings.healthcheck_url.get_secret_value():
        yield Finding(True, "HEALTHCHECK_URL is not set, so nobody is alerted to trouble")


def _behaviors(settings: Settings) -> Iterator[Finding]:
    for name in dict.fromkeys([*settings.mine_behaviors, settings.big_board_behavior]):
        if fault := try_out(name):
            remedy = "Fix it, or name another in MINE_BEHAVIOR or BIG_BOARD_BEHAVIOR"
            yield Finding(False, f"The mine behaviour {name} failed a trial. {remedy}: {fault}")
        else:
            yield Finding(True, f"The mine behaviour {name} passed its trial boards")


def _no_guess_deals(settings: Settings) -> Iterator[Finding]:
    """The sizes at which `NO_GUESS` cannot be kept."""
    if not settings.no_guess:
        return
    big_boards = () if settings.big_board_day == "off" else settings.big_boards
    for name, sizes in (("TIERS", settings.tiers), ("BIG_BOARD", big_boards)):
        for size in sizes:
            deals = (game.deal(size, Random(seed), no_guess=True) for seed in range(_TRIAL_DEALS))
            if not all(deal.no_guess for deal in deals):
                yield Finding(
                    False,
                    f"NO_GUESS is on, but {size} is too dense for it: some boards will need a"
                    f" guess. Use fewer mines in {name}, or set NO_GUESS=0",
                )


def _database(settings: Settings, did: str) -> Finding:
    try:
        with closing(Database(settings.database, time.time(), read_only=True)) as db:
            db.verify()
            if did:
                check_owner(db, did, settings)
            saved = load_board(db)
    except NoGame:
        return Finding(True, "No database yet; the first turn makes one")
    except (DatabaseError, Error) as error:
        return Finding(False, with_advice(error))
    if saved and (fault := unplayable(saved)):
        return Finding(False, fault)
    return Finding(True, "The database is sound")


def _disk(home: Path) -> Finding:
    gigabytes = checks.free_bytes(home) / _GIGABYTE
    if gigabytes < 1:
        return Finding(False, f"{gigabytes:.1f} GB of disk free. Free at least 1 GB")
    return Finding(True, f"{gigabytes:.1f} GB of disk free")


def _login_and_clock(settings: Settings, network: Bluesky) -> Iterator[Finding]:
    yield Finding(True, f"Logged in as {network.check_login()}")
    password = settings.bluesky_app_password.get_secret_value()
    hosted = settings.bluesky_service == Settings.model_fields["bluesky_service"].default
    if hosted and not config.APP_PASSWORD.fullmatch(password):
        advice = "Make one under Settings > Privacy and security > App passwords"
        yield Finding(False, f"BLUESKY_APP_PASSWORD is not an app password. {advice}")
    if network.server_date:
        drift = abs(time.time() - parsedate_to_datetime(network.server_date).timestamp())
        if drift <= _MOST_CLOCK_ERROR_SECONDS:
            yield Finding(True, f"The clock is within {drift + 1:.0f} s of the server's")
        else:
            advice = "Turn on automatic date and time"
            yield Finding(False, f"The clock is {drift:.0f} s off the server's. {advice}")


def _account(settings: Settings, network: Bluesky, now: float) -> Iterator[Finding]:
    own = visibility.OwnPosts()
    with (
        suppress(DatabaseError, Error),  # `_database` reports it
        closing(Database(settings.database, now, read_only=True)) as db,
    ):
        own = visibility.own_posts(db, now)
    for duty, fault in (*account.check(network), *visibility.look(network, own)):
        said = duties.with_remedy(duty, fault) if fault else "yes"
        yield Finding(not fault, plain(f"{duty}: {said}"))


def mac(*folders: Path) -> Iterator[Finding]:
    """Whether this Mac will keep the jobs running, and can reach these folders."""
    power = subprocesses.run("pmset", "-g").output
    if re.search(r"^\s*sleep\s+0\b", power, re.MULTILINE):
        yield Finding(True, "The Mac never sleeps")
    else:
        yield Finding(False, "The Mac sleeps. Run: sudo pmset -a sleep 0")
    if re.search(r"^\s*autorestart\s+0\b", power, re.MULTILINE):  # a laptop has no such setting
        yield Finding(False, "A power cut leaves the Mac off. Run: sudo pmset -a autorestart 1")
    yield _automatic_login()
    yield from (Finding(False, fault) for fault in protected(*folders))


def _automatic_login() -> Finding:
    if "FileVault is On" in subprocesses.run("fdesetup", "status").output:
        return Finding(
            False,
            "FileVault is on, so macOS allows no automatic login and nothing runs after a reboot."
            " Either turn it off in System Settings > Privacy & Security and turn on automatic"
            " login, or keep it, set HEALTHCHECK_URL and log in by hand after each reboot",
        )
    window = "/Library/Preferences/com.apple.loginwindow"
    if subprocesses.run("defaults", "read", window, "autoLoginUser").ok:
        return Finding(True, "The Mac logs in by itself")
    advice = "Turn on automatic login in System Settings > Users & Groups"
    return Finding(False, f"After a reboot nothing runs until somebody logs in. {advice}")


def protected(*folders: Path) -> list[str]:
    return [
        f"macOS keeps background jobs out of ~/{name}. Move {folder} to your home folder"
        for folder in dict.fromkeys(folders)
        for name in _PROTECTED
        if folder.is_relative_to(Path.home() / name)
    ]
