"""`import`: take over the earlier bot's players, history and board. It is all or nothing."""

import os
import time
from contextlib import closing
from os.path import expanduser  # unlike Path's, it leaves an unknown ~name as it is
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import config
from bot.bot import check_owner, load_board
from bot.locks import lock
from config import Settings
from db import Database
from engines.env_file import Entry
from engines.store import foreign
from play.modes import mode_of
from play.words import counted
from service.commands import Failure
from service.earlier_bot import advice, guards, tables
from service.earlier_bot import settings as old_settings
from service.earlier_bot.copy_history import account_of, carry_over
from service.earlier_bot.tables import Earlier

_SECRETS = ("BLUESKY_APP_PASSWORD", "HEALTHCHECK_URL")
# Where and how this install runs, which the earlier bot's settings have no say in.
_OF_THIS_INSTALL = ("MINESWEEPER_HOME", "DB_PATH", "LOG_PATH", "DRY_DIR", "POST_MODE")


def take_over(folder: Path, *, dry_run: bool) -> int:
    folder, now = Path(expanduser(folder)).absolute(), time.time()
    named_file = folder if folder.is_file() else None  # its database will do for its folder
    folder = folder.parent if named_file else folder
    old = old_settings.read(folder)
    values, notes = old_settings.translate({name: entry.value for name, entry in old.items()})
    settings = _settings_for(values, f"{folder / '.env'}")
    source, target = named_file or _source_in(folder, old), settings.database
    in_place = _is_in_our_place(source, target)
    if not in_place and guards.has_game(target, now):
        raise Failure(
            f"{target} already has a game, so nothing was changed. If it was imported, start the"
            " bot; to import afresh, move that file aside first"
        )
    if not dry_run:
        guards.refuse_if_running(source)
    earlier = tables.read(source)

    if dry_run:
        with TemporaryDirectory() as scratch:
            summary = _fill(Path(scratch, "trial.db"), earlier, settings, now)
        print(f"Would import {summary} into {target}. Nothing was changed.")
    else:
        with lock(Path(f"{target}.lock"), "the bot, or another import,"):
            fill = _replace if in_place else _fill
            print(f"Imported {fill(target, earlier, settings, now)} into {target}.")
    _print_settings(values, notes, settings)
    if not settings.knockout and earlier.shows_knockout:
        print("\nIts boards were knockouts. To go on with those, set KNOCKOUT=1.")
    return 0


def _settings_for(translated: dict[str, str], where: str) -> Settings:
    """Our settings, overridden by the earlier bot's. Its names are let pass in a shared `.env`."""
    home = config.home()
    entries = {n: entry for n, entry in old_settings.read(home).items() if n in config.NAMES}
    entries.update(config.from_environment(os.environ))
    for name, value in translated.items():
        if name not in _OF_THIS_INSTALL:
            entries[name] = Entry(value, where)
    return config.from_entries(home, entries)


def _source_in(folder: Path, old: dict[str, Entry]) -> Path:
    """The database that its `.env` names; or, as in a folder that has been moved, the usual one."""
    usual = folder / guards.DATABASE_NAME
    named = folder / expanduser(old["DB_PATH"].value) if "DB_PATH" in old else usual
    if not named.is_file():
        named = usual
    if not named.is_file():
        raise Failure(f"there is no {usual.name} in {folder}. Name the earlier bot's folder")
    if usual.is_file() and not named.resolve().is_relative_to(folder.resolve()):
        if not usual.samefile(named):
            raise Failure(
                f"{folder} has {usual.name}, but its .env names {named}. Nothing was changed."
                " Set DB_PATH there to the one that you want"
            )
    return named


def _is_in_our_place(source: Path, target: Path) -> bool:
    """Whether the earlier bot's database is at the very path that ours will have."""
    same_file = target.exists() and target.samefile(source)
    return same_file and advice.is_its_database(foreign.table_names(source))


def _fill(path: Path, earlier: Earlier, settings: Settings, now: float) -> str:
    """Import into the database at `path`, and say what it then holds."""
    with closing(Database(path, now)) as db:
        if (did := account_of(earlier)) and settings.post_mode == "live":
            check_owner(db, did, settings)
        carry_over(earlier, db, settings, now)
        saved = load_board(db)
        held = [
            counted(len(db.players()), "player"),
            counted(len(earlier.game_history), "finished board"),
            counted(len(db.follower_counts()), "follower count"),
            counted(len(db.logged_keys()), "logged post"),
        ]
    if saved and saved.state.playing:
        mode = mode_of(saved.rules).name
        held.append(f"board {saved.state.number} in play ({mode}, turn {saved.state.turn})")
    return f"{', '.join(held[:-1])} and {held[-1]}"


def _replace(path: Path, earlier: Earlier, settings: Settings, now: float) -> str:
    """Put our database in place of its own. Until the last step, its own is there and whole."""
    with TemporaryDirectory(prefix=f"{path.name}.importing-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        summary = _fill(draft, earlier, settings, now)
        (path.parent / "backups").mkdir(exist_ok=True)
        kept = Path(mkdtemp(prefix="earlier-bot-", dir=path.parent / "backups"))
        copy = foreign.copy_with_log(path, kept)
        os.sync()
        foreign.fold_log_in(path)
        draft.replace(path)
    print(f"The earlier bot's database is kept as {copy}.")
    return summary


def _print_settings(values: dict[str, str], notes: list[str], settings: Settings) -> None:
    if not values:
        print("It had no .env, so its mode and tiers were taken from the settings here.")
        return
    env = settings.at_home(".env")
    print(f"\nTo play as it did, have these lines in {env}, beside your app password:\n")
    for name, value in values.items():
        if name not in _SECRETS and name not in _OF_THIS_INSTALL:
            print(f"{name}={config.APP_PASSWORD.sub('****', value)}")
    if notes:
        print("\nThese have no line:", *notes, sep="\n  ")
    if stale := [name for name in old_settings.read(env.parent) if name in advice.OLD_SETTINGS]:
        print(f"\nRemove these from {env}: {', '.join(stale)}")
