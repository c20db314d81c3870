"""The settings in a `.env` file, read a line at a time so that one slip cannot swallow the next."""

import re
from collections.abc import Collection
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from dotenv.parser import parse_stream

from engines.text_file import read_lines

_ASSIGNMENT = re.compile(r"(?:(?:export|set)\s+)?([A-Za-z_][\w-]*)\s*[=:]\s*(.*)")
_QUOTED_ITEMS = re.compile(r"""(["'])[^"']*\1(?:[\s,;]+\1[^"']*\1)+""")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_COMMENT_AMONG_TAGS = re.compile(r"(?:^|\s)#(?:[\s#].*|$)")


class Entry(NamedTuple):
    value: str
    where: str


def read_env(
    path: Path, names: Collection[str], tag_settings: Collection[str]
) -> tuple[dict[str, Entry], list[str]]:
    """The entries, and the faults. In `tag_settings`, `#word` is a value and not a comment.

    A fault never quotes its line, which may hold the password.
    """
    entries: dict[str, Entry] = {}
    faults = []
    another = re.compile(rf"({'|'.join(names)})\s*=")  # as after `>> .env` with no final newline
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        if not line or line.startswith("#"):
            continue
        where = f"{path}, line {number}"
        match = _ASSIGNMENT.fullmatch(line)
        if not match:
            faults.append(f"{where}: expected NAME=value. Start a comment with #")
            continue
        name, raw = match[1].upper().replace("-", "_"), match[2]
        if _QUOTED_ITEMS.fullmatch(uncommented := _COMMENT_AMONG_TAGS.sub("", raw).strip()):
            value: str | None = re.sub("[\"']", "", uncommented)
        elif raw.startswith(("'", '"')):
            value = _unquote(raw)
        else:
            value = (_COMMENT_AMONG_TAGS if name in tag_settings else _COMMENT).sub("", raw)
        if second := another.search(raw if value is None else value):
            faults.append(f"{where}: {name} runs into {second[1]}. Put each on its own line")
        elif value is None:
            faults.append(f"{where}: {name} has an unmatched quote. Close it or remove it")
        elif value.strip() or name not in entries:  # a blank left from the example unsets nothing
            entries[name] = Entry(value.strip(), where)
    return entries, faults


def _unquote(raw: str) -> str | None:
    """The value inside the quotes. Unlike python-dotenv's loader, its parser leaves `${...}`."""
    binding = next(parse_stream(StringIO(f"NAME={raw}")))
    return None if binding.error else binding.value
