"""A mine behaviour's attributes as JSON values. This is a stored format: add tags, change none.

A container is stored as its tag and its contents, so that a set comes back as a set. The previous
release reads any tag that it doesn't know as a dict, so only kinds of dict can be added.
"""

from collections import Counter, OrderedDict
from typing import Any

from engines.position import Cell

Json = dict[str, Any]

_COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_MAPPINGS: dict[str, Any] = {"dict": dict, "Counter": Counter, "OrderedDict": OrderedDict}


class Unstorable(TypeError):
    """The message names a type and never a value, which could give a mine away."""


def dump_memory(memory: dict[str, Any]) -> Json:
    return {name: _dump(value) for name, value in memory.items()}


def load_memory(saved: Json) -> dict[str, Any]:
    return {name: _load(value) for name, value in saved.items()}


def _dump(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Cell):
        return ["cell", str(value)]
    kind = type(value)
    if kind in _MAPPINGS.values():
        return [kind.__name__, [_dump(pair) for pair in value.items()]]
    if kind in _COLLECTIONS.values():
        items = [_dump(item) for item in value]
        if kind in (set, frozenset):  # so that its order is the same however often it was saved
            items.sort(key=repr)
        return [kind.__name__, items]
    raise Unstorable(
        f"a mine behaviour cannot keep a {kind.__name__} between turns:"
        " use numbers, strings, cells, lists, tuples, sets, dicts and Counters"
    )


def _load(saved: Any) -> Any:
    if not isinstance(saved, list):
        return saved
    tag, content = saved
    if tag == "cell":
        return Cell.named(content)
    items = [_load(item) for item in content]
    if tag in _COLLECTIONS:
        return _COLLECTIONS[tag](items)
    return _MAPPINGS.get(tag, dict)(dict(items))
