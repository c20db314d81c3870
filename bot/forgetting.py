"""Erase a player from the database, and keep their earlier replies from being read in again.

Only a hash of their DID stays. SQLite leaves deleted bytes in the file until `wipe` rewrites it.
"""

import re
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any

from db import Database
from engines.network.network import Json, Post
from engines.network.views import dig
from engines.store.rows import PlayerRow

_BLANK = "…"  # in place of a name; no name is shorter, so a post still fits
_WHOLE_NAME = r"(?<![\w.@-])(?:{})(?![\w-]|\.\w)"
_TAG = re.compile(r"@([a-z0-9-]+(?:\.[a-z0-9-]+)*)", re.IGNORECASE)


def forget(db: Database, did: str, now: float) -> None:
    """Erase the player. Whoever holds the board's state in memory must load it again."""
    with db.transaction():
        player = db.player(did) or PlayerRow(did)
        names = _names_of(player)
        # The server dates their replies, and its clock may be ahead.
        db.note_forgotten(_hash(did), max(now, db.last_heard_from(did)))
        _blank_past_turns(db, player)
        _withdraw_queued_posts(db, player)
        db.delete_rows_of(did)
        traces = [did, player.handle.partition(".")[0] or did]
        db.edit_json(lambda saved: _without(saved, did, names), traces)
        in_full = _any_of([did, f"@{player.handle}", player.handle] if player.handle else [did])
        db.edit_texts("replies.text", lambda text: re.sub(f"(?i){in_full}", _BLANK, text), traces)
        db.meta.wipe_owed = True


def forget_again(db: Database, forgotten: Mapping[str, float]) -> None:
    """Erase from a restored database the players who were forgotten after it was backed up."""
    known = db.forgotten()
    since = {did_hash: at for did_hash, at in forgotten.items() if at > known.get(did_hash, 0)}
    for did in db.everybody():
        if _hash(did) in since:
            forget(db, did, since[_hash(did)])
    for did_hash, at in since.items():
        db.note_forgotten(did_hash, at)


def not_forgotten(db: Database, posts: Iterable[Post]) -> list[Post]:
    """These posts, less those from before their writer was forgotten."""
    forgotten = db.forgotten()
    return [post for post in posts if post.indexed_at > forgotten.get(_hash(post.author), -1)]


def wipe(db: Database) -> bool:
    """Rewrite the file, unless a reader is in the way. A queued goodbye leaves it still owed."""
    if is_wiped := db.rewrite_file():
        db.meta.wipe_owed = any(row.kind == "goodbye" and not row.player for row in db.outbox())
    return is_wiped


def _hash(did: str) -> str:
    return sha256(did.encode()).hexdigest()


def _any_of(names: Iterable[str]) -> str:
    return _WHOLE_NAME.format("|".join(map(re.escape, names)))


def _names_of(player: PlayerRow) -> str:
    """A pattern for the ways in which the bot's posts name the player."""
    if not player.handle:
        return _any_of([player.did])
    short = player.handle.partition(".")[0]
    is_tagged = not (player.no_tags or player.opted_out)
    return _any_of([f"@{player.handle}", player.handle, f"@{short}" if is_tagged else short])


def _blank_past_turns(db: Database, player: PlayerRow) -> None:
    """Blank their names, and any tag that is nobody else's, since handles can be changed."""
    handles = [row.handle for row in db.players() if row.did != player.did]
    others = {*handles, *(handle.partition(".")[0] for handle in handles)}
    untagged = _names_of(player._replace(no_tags=True))

    def blanked(text: str) -> str:
        text = _TAG.sub(lambda tag: tag[0] if tag[1] in others else _BLANK, text)
        return re.sub(untagged, _BLANK, text)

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


def _without(value: Any, did: str, names: str) -> Any:
    """A JSON value less the entries that are about the player, with their name blanked."""
    if isinstance(value, list):
        return [_without(item, did, names) for item in value if not _is_about(item, did)]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("text"), str):
        value = _unnamed(value, did, names)
    return {
        key: _without(item, did, names)
        for key, item in value.items()
        if not (_is_theirs(key, did) or _is_theirs(item, did))
    }


def _is_theirs(value: Any, did: str) -> bool:
    """Whether it is their DID, or the address of their profile or of a post of theirs."""
    return isinstance(value, str) and did in value.split("/")


def _is_about(item: Any, did: str) -> bool:
    """Whether a list's item is theirs, is a row with their DID, or is a reply in their thread."""
    if isinstance(item, dict):
        return _is_about([*item.values(), dig(item, "record", "reply", "root", "uri")], did)
    return any(_is_theirs(field, did) for field in (item if isinstance(item, list) else [item]))


def _unnamed(record: Json, did: str, names: str) -> Json:
    """A post with the player's name blanked, and its other facets moved to match."""
    text, facets = record["text"].encode(), record.get("facets", [])
    unmarked = re.compile(names.encode())
    kept, blanked, done = [], b"", 0
    for facet in sorted(facets, key=lambda facet: facet["index"]["byteStart"]):
        start, end = facet["index"]["byteStart"], facet["index"]["byteEnd"]
        blanked += unmarked.sub(_BLANK.encode(), text[done:start])
        if any(_is_about(feature, did) for feature in facet["features"]):
            blanked += _BLANK.encode()
        else:
            index = {"byteStart": len(blanked), "byteEnd": len(blanked) + end - start}
            kept.append({**facet, "index": index})
            blanked += text[start:end]
        done = end
    blanked += unmarked.sub(_BLANK.encode(), text[done:])
    return {**record, "text": blanked.decode(), **({"facets": kept} if facets else {})}
