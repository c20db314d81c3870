"""Small JSON files that several processes, and several releases, share."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

_T = TypeVar("_T")
_adapter: Any = cache(TypeAdapter)


def write_private(path: Path, text: str) -> None:
    """Write a file atomically. It is never readable by others, even for a moment."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.new")
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_json(kind: type[_T], path: Path) -> _T | None:
    """The file as this dataclass or named tuple. None if it is missing or spoilt."""
    try:
        saved = json.loads(path.read_bytes())
        known = {name: saved[name] for name in kind.__annotations__ if name in saved}
        value: _T = _adapter(kind).validate_python(known)  # a later release may have added keys
    except (OSError, ValueError, TypeError):
        return None
    return value
