"""Each player's record of calls, from the database."""

from __future__ import annotations

import json
from collections.abc import Collection

from db import Database
from play.caution import Conduct


def load(db: Database, players: Collection[str]) -> dict[str, Conduct]:
    """The records of those who have one."""
    return {did: _from_json(saved) for did, saved in db.conduct(players).items()}


def _from_json(saved: str) -> Conduct:
    """Fields that a later release has added are skipped."""
    known_fields = json.loads(saved)[: len(Conduct._fields)]
    return Conduct(*known_fields)
