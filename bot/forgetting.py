"""Erase a player from the database, and keep their earlier replies from being read in again.

Only a hash of their DID stays. So that erasing wins a saboteur nothing, their bench, caution and
gambles stay under that hash for a while, and are theirs again if they come back. SQLite leaves
deleted bytes in the file until `wipe` rewrites it.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from hashlib import sha256

from bot.erasing_json import BLANK, with_kept_renamed, without
from bot.schedule import DAY
from db import Database
from engines.network.network import Post
from engines.store.rows import ForgottenRow, PlayerRow
from engines.voice.texts import SHIPPED

KEPT_DAYS = 30

_VOICE_WORDS = {
    word
    for key in SHIPPED.entries
    for word in re.findall(r"[\w-]+", " ".join(SHIPPED.templates(key)))
}
_WHOLE_NAME = r"(?<![\w.@-])(?:{})(?![\w-]|\.\w)"
_TAG = re.compile(r"@([a-z0-9-]+(?:\.[a-z0-9-]+)*)", re.IGNORECASE)


def forget(
    db: Database, did: str, now: float, *, until: float | None = None, goodbye: str | None = None
) -> None:
    """Erase the player. Whoever holds the board's state in memory must load it again.

    What they wrote up to `until` is never read again. By default that is all of it.
    """
    with db.transaction():
        welcome_back(db, [did], now)  # or a second erasure would drop what the first one kept
        player, did_hash = db.player(did) or PlayerRow(did), hash_of(did)
        names = _names_of(player)
        # The server dates their replies, and its clock may be ahead.
        until = until or max(now, db.last_heard_from(did))
        has_gambled = db.keep_gambles(did, did_hash, since=now - KEPT_DAYS * DAY)
        kept = (player.conduct, goodbye if has_gambled else None, now + KEPT_DAYS * DAY)
        db.note_forgotten(ForgottenRow(did_hash, until, *kept))
        _blank_past_turns(db, player)
        _withdraw_queued_posts(db, player)
        db.delete_rows_of(did)
        traces = [did, player.handle.partition(".")[0] or did]
        db.edit_json(partial(with_kept_renamed, old=did, new=did_hash), [did])
        db.edit_json(partial(without, did=did, names=names), traces)
        in_full = _any_of([did, f"@{player.handle}", player.handle] if player.handle else [did])
        db.edit_texts("replies.text", lambda text: re.sub(f"(?i){in_full}", BLANK, text), traces)
        db.meta.wipe_owed = True


def welcome_back(db: Database, dids: Collection[str], now: float) -> None:
    """Give those of these players who were lately forgotten what was kept under their hash."""
    kept = {row.hash: row for row in db.forgotten().values() if now < row.kept_until}
    for did in dids if kept else ():
        if row := kept.get(hash_of(did)):
            db.update_player(did, conduct=row.conduct)
            db.return_gambles(row.hash, did)
            db.edit_json(partial(with_kept_renamed, old=row.hash, new=did), [row.hash])
            db.note_forgotten(ForgottenRow(row.hash, row.at))


def drop_what_was_kept(db: Database, now: float) -> None:
    """Leave only the hash of each player whose record has been kept for its time."""
    for row in db.forgotten().values():
        if 0 < row.kept_until <= now:
            with db.transaction():
                db.delete_rows_of(row.hash)
                db.edit_json(partial(without, did=row.hash, names=row.hash), [row.hash])
                db.note_forgotten(ForgottenRow(row.hash, row.at))


def forget_again(db: Database, forgotten: Mapping[str, ForgottenRow]) -> None:
    """Erase from a restored database the players who were forgotten after it was backed up."""
    known = {did_hash: row.at for did_hash, row in db.forgotten().items()}
    since = {row.hash: row for row in forgotten.values() if row.at > known.get(row.hash, 0)}
    for did in db.everybody():
        if row := since.get(hash_of(did)):
            forget(db, did, row.at)
    for row in since.values():
        if row.kept_until or row.hash not in db.forgotten():  # else they came back, and took it
            db.note_forgotten(row)


def not_forgotten(db: Database, posts: Iterable[Post]) -> list[Post]:
    """These posts, less those from before their writer was forgotten."""
    until = {did_hash: row.at for did_hash, row in db.forgotten().items()}
    if not until:
        return list(posts)
    return [post for post in posts if post.indexed_at > until.get(hash_of(post.author), -1)]


def wipe(db: Database) -> bool:
    """Rewrite the file, unless a reader is in the way. A queued goodbye leaves it still owed."""
    if is_wiped := db.rewrite_file():
        db.meta.wipe_owed = any(row.kind == "goodbye" and not row.player for row in db.outbox())
    return is_wiped


def hash_of(did: str) -> str:
    return sha256(did.encode()).hexdigest()


def _any_of(names: Iterable[str]) -> str:
    return _WHOLE_NAME.format("|".join(map(re.escape, names)))


def _names_of(player: PlayerRow) -> str:
    """A pattern for the ways in which the bot's posts name the player."""
    if not player.handle:
        return _any_of([player.did])
    short = player.handle.partition(".")[0]
    # Untagged, a name such as "safe" or "13" can't be told from the bot's own words.
    is_a_word = short in _VOICE_WORDS or short.isdigit()
    is_tagged = is_a_word or not (player.no_tags or player.opted_out)
    return _any_of([f"@{player.handle}", player.handle, f"@{short}" if is_tagged else short])


def _blank_past_turns(db: Database, player: PlayerRow) -> None:
    """Blank their names, and any tag that is nobody else's, since handles can be changed."""
    handles = [row.handle for row in db.players() if row.did != player.did]
    others = {*handles, *(handle.partition(".")[0] for handle in handles)}
    untagged = _names_of(player._replace(no_tags=True))

    def blanked(text: str) -> str:
        text = _TAG.sub(lambda tag: tag[0] if tag[1] in others else BLANK, text)
        return re.sub(untagged, BLANK, text)

    db.edit_turns(blanked, player.did)


def _withdraw_queued_posts(db: Database, player: PlayerRow) -> None:
    """Drop what is for the player or in their thread, and any picture with their name in it."""
    for queued in db.outbox():
        if queued.player == player.did or f"at://{player.did}/" in queued.record:
            db.dequeue(queued.key)
            if queued.attempts:  # it may have been posted
                db.log_old_post(queued.key, queued.next_try)
        elif queued.picture and player.handle and player.handle in queued.record:
            db.drop_picture(queued.key)
