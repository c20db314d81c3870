"""A player's say over how the bot treats them: `stop` and `start`, `no tags` and `tag me`."""

from __future__ import annotations

from db import Database
from votes import Command, Reading


def apply(db: Database, player: str, reading: Reading) -> Command | None:
    """Do what the reply asks. Returns the change that it made, if it made one."""
    if not (reading.opts_out or reading.opts_in or reading.tags is not None):
        return None
    row = db.player(player)
    stopped, untagged = (bool(row["opted_out"]), bool(row["no_tags"])) if row else (False, False)
    if reading.opts_out:
        db.update_player(player, opted_out=True)
        return None if stopped else Command.STOP
    if reading.tags is False:
        db.update_player(player, no_tags=True)
        return None if untagged or stopped else Command.NO_TAGS
    if reading.command is Command.START:  # it undoes `stop`; failing that, `no tags`
        if stopped:
            db.update_player(player, opted_out=False)
            return Command.START
        if untagged:
            db.update_player(player, no_tags=False)
            return Command.TAG_ME
        return None
    # "tag me" undoes both, since nobody is tagged while stopped.
    db.update_player(player, opted_out=False, no_tags=False)
    if stopped:
        return Command.START
    return Command.TAG_ME if untagged else None
