"""`reset` and `restore`: the two commands that take things away. Each keeps a copy first."""

import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from tqdm import tqdm

from bot import forgetting
from bot.bot import Bot, load_board
from bot.locks import sole_use
from config import Settings
from db import Database, DatabaseError, Error, backups_of
from engines.network.network import MustWait
from engines.store.backups import aside_path
from engines.store.connection import replace_file
from play.words import counted
from service.commands import Failure, confirm

# Bluesky allows 5,000 deletions an hour. After a first burst, this pace stays under that.
_BURST = 500
_PAUSE_SECONDS = 0.85
_CHOICES = ("opted_out", "no_tags", "quiet")
_DAMAGE = (DatabaseError, Error, ValueError, KeyError, TypeError)

_T = TypeVar("_T")


def reset(
    settings: Settings,
    open_bot: Callable[[Settings], AbstractContextManager[Bot]],
    *,
    posts: bool,
    game: bool,
    dry_run: bool,
    ask: bool,
) -> int:
    """Delete the bot's posts, its game, or both. Only the posts need `open_bot`, and a login."""
    with closing(Database(settings.database, time.time(), read_only=True)) as db:
        plan = describe_reset(db, posts, game)
    if dry_run:
        print(f"Would {plan}.")
        return 0
    with sole_use(settings.database), closing(Database(settings.database, time.time())) as db:
        if ask:
            confirm(plan)
        print(f"Backed up to {db.back_up(time.time())}.", flush=True)
        if posts:
            with open_bot(settings) as bot:
                delete_posts(bot)
        if game:
            db.clear_game(time.time())
            print("Erased the boards and scores.")
    return 0


def describe_reset(db: Database, posts: bool, game: bool) -> str:
    plan = []
    if posts:
        plan.append(f"delete the {counted(len(db.logged_keys()), 'post')} in the bot's log")
    if game:
        plan.append("erase all boards and scores, keeping follower history and opt-outs")
    return f"back up {db.path}, then {' and '.join(plan)}"


def delete_posts(bot: Bot) -> None:
    """Delete each logged post. It leaves the log once it is gone, so a later run resumes."""
    bot.account()
    keys = bot.db.logged_keys()
    for done, key in enumerate(tqdm(keys, unit="post", disable=None, leave=False)):
        if done >= _BURST:
            bot.sleep(_PAUSE_SECONDS)
        while True:
            try:
                bot.network.delete(key)
                break
            except MustWait as wait:
                print(wait, file=sys.stderr)
                bot.sleep(max(1, wait.retry_at - bot.now()))
        bot.db.forget_post(key)
    for queued in bot.db.outbox():
        bot.db.dequeue(queued.key)
    print(f"Deleted {counted(len(keys), 'post')}.")


def restore(path: Path, backup: Path | None) -> int:
    backup = backup or next(reversed(backups_of(path)), None)
    if backup is None or not backup.is_file():
        raise Failure(f"there is no backup at {backup or path.parent / 'backups'}")
    aside = aside_path(path, time.time())
    with TemporaryDirectory(prefix=f"{aside.name}.draft-", dir=path.parent) as scratch:
        with closing(Database(backup, time.time(), read_only=True)) as candidate:
            candidate.verify()
            draft = candidate.copy_to(Path(scratch, path.name))  # with whatever is in its log
        with closing(Database(draft, time.time())) as restored:
            _carry_over(path, restored, backup)
            saved, paused = load_board(restored), restored.meta.paused
        replace_file(path, draft, aside)
    holds = f"board {saved.state.number}, turn {saved.state.turn}" if saved else "no board"
    print(f"Restored {backup} ({holds}).")
    if aside.exists():
        print(f"The replaced database is kept as {aside}, and expires like a backup.")
    print("If boards were posted since that backup, the bot will stop and ask for new-board.")
    if paused:
        print("The bot is paused. Use resume to go on.")
    return 0


def _carry_over(path: Path, restored: Database, backup: Path) -> None:
    """Keep the pause and the players' wishes, as far as a damaged database can still tell them."""
    owner, account = _owner_of(restored), _salvage(path, _owner_of)
    if owner and account and owner != account:
        raise Failure(
            f"{backup} belongs to {owner}, and {path} to {account}."
            f" Name another backup, or move {path.name} aside first"
        )
    for later in (*backups_of(path)[-1:], path):
        forgetting.forget_again(restored, _salvage(later, Database.forgotten) or {})
    with restored.transaction():
        for row in _salvage(path, Database.players) or ():
            choices = {choice: True for choice in _CHOICES if getattr(row, choice)}
            if choices:
                restored.update_player(row.did, **choices)
            if row.reminders_from is not None or restored.player(row.did):
                restored.update_player(row.did, reminders_from=row.reminders_from)
        if _salvage(path, lambda db: db.meta.paused):
            restored.meta.paused = True
    if restored.meta.wipe_owed:
        forgetting.wipe(restored)


def _owner_of(db: Database) -> str:
    account = db.meta.account
    return f"{account['did']} ({account['mode']})" if account else ""


def _salvage(path: Path, read: Callable[[Database], _T]) -> _T | None:
    """What `read` finds in a database, or None if that part is damaged or missing."""
    with suppress(*_DAMAGE), closing(Database(path, 0, read_only=True)) as db:
        return read(db)
    return None
