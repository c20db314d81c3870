"""`points`, `forget` and `backup`. Each is safe beside the running bot."""

import time
from contextlib import closing
from pathlib import Path

from bot import forgetting
from bot.bot import load_player
from bot.locks import sole_step
from bot.posts.players import Player
from db import Database
from play.words import counted
from service.commands import Failure, confirm

_MOST_POINTS = 1_000_000  # in one correction; more is a slip of the hand


def points(path: Path, name: str, change: int, kind: str) -> int:
    """Correct a player's move or flag points, through the ledger that every table reads."""
    if not 0 < abs(change) <= _MOST_POINTS:
        raise Failure(f"{change} points: expected 1 to {_MOST_POINTS:,}, with or without a minus")
    player = _find(path, name)
    with closing(Database(path, time.time())) as db, db.transaction():
        total = db.correct_points(player.did, kind, change, time.time())
        if total < 0:  # raising undoes it
            has = counted(total - change, f"{kind} point")
            raise Failure(f"{player.label} has only {has}, so nothing was changed")
    print(f"{player.label} now has {counted(total, f'{kind} point')} ({change:+,}).")
    return 0


def forget(path: Path, name: str, *, ask: bool) -> int:
    player = _find(path, name)
    if ask:
        confirm(f"erase {player.label}, with their points, replies and choices, for good")
    with sole_step(path), closing(Database(path, time.time())) as db:
        forgetting.forget(db, player.did, time.time())
        is_wiped = forgetting.wipe(db)
    print(f"Forgot {player.label}. Published posts remain, and logs and backups until they expire.")
    if not is_wiped:
        print(f"Another program is reading {path.name}. The bot clears the deleted bytes after it.")
    return 0


def backup(path: Path, file: Path | None) -> int:
    """Write one whole file: `file`, or else the newest in the backups folder."""
    if file and (file.exists() or not file.parent.is_dir()):
        raise Failure(f"{file}: expected the name of a new file, in a folder that exists")
    with closing(Database(path, time.time(), read_only=True)) as db:
        db.verify()
        print(f"Backed up to {db.copy_to(file) if file else db.back_up(time.time())}.")
    return 0


def _find(path: Path, name: str) -> Player:
    """The player with this DID, or this handle in any case and with or without its @."""
    handle = name.removeprefix("@").lower()
    with closing(Database(path, time.time(), read_only=True)) as db:
        dids = [did for did in db.everybody() if did == name]
        dids += [row.did for row in db.players() if handle and row.handle.lower() == handle]
        if not dids:
            raise Failure(f"there is no player {name!r}. The players command lists them")
        if len(dids) > 1:  # a handle can pass from one account to another
            raise Failure(f"several players have had that handle. Name one: {', '.join(dids)}")
        return load_player(db, dids[0])
