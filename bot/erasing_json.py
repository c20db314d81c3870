"""Take a player out of stored JSON: a board's state, the intent and the queued posts."""

import json
import re
from typing import Any

from engines.network.network import Json
from engines.network.views import dig

BLANK = "…"  # in place of a name; no name is shorter, so a post still fits

_KEPT_KEYS = ("benched", "conduct", "gambles")


def without(value: Any, did: str, names: str) -> Any:
    """A JSON value less the entries that are about the player, with their name blanked."""
    if isinstance(value, list):
        return [without(item, did, names) for item in value if not _is_about(item, did)]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("text"), str):
        value = _unnamed(value, did, names)
    return {
        key: without(item, did, names)
        for key, item in value.items()
        if not (_is_theirs(key, did) or _is_theirs(item, did))
    }


def with_kept_renamed(value: Any, old: str, new: str) -> Any:
    """A JSON value with another name for a player, under the keys that outlast an erasure."""
    if isinstance(value, list):
        return [with_kept_renamed(item, old, new) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: (_renamed if key in _KEPT_KEYS else with_kept_renamed)(item, old, new)
        for key, item in value.items()
    }


def _renamed(value: Any, old: str, new: str) -> Any:
    return json.loads(json.dumps(value).replace(json.dumps(old), json.dumps(new)))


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
        blanked += unmarked.sub(BLANK.encode(), text[done:start])
        if any(_is_about(feature, did) for feature in facet["features"]):
            blanked += BLANK.encode()
        else:
            index = {"byteStart": len(blanked), "byteEnd": len(blanked) + end - start}
            kept.append({**facet, "index": index})
            blanked += text[start:end]
        done = end
    blanked += unmarked.sub(BLANK.encode(), text[done:])
    return {**record, "text": blanked.decode(), **({"facets": kept} if facets else {})}
