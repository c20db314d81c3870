"""Small JSON files that several processes, and several releases, share."""

from __future__ import annotations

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
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            file.write(text)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_json(kind: type[_T], path: Path) -> _T | None:
    """The file as this dataclass, less any unknown keys. None if it is missing or spoilt."""
    try:
        value: _T = _adapter(kind).validate_json(path.read_bytes())
    except (OSError, ValueError):
        return None
    return value
