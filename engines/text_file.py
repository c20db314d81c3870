"""Bytes to lines: encodings, line ends, and the characters that editors slip in."""

import re
from math import inf
from pathlib import Path
from typing import Any
from unicodedata import normalize

from charset_normalizer import from_bytes

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# A grid, a password or a lone emoji looks nothing like prose, so the library is not to judge that.
_ANY_TEXT: dict[str, Any] = {"threshold": inf, "steps": 1, "chunk_size": 1}
_FULL_WIDTH = {wide: normalize("NFKC", wide) for wide in map(chr, range(ord("！"), ord("～") + 1))}
_PLAIN = str.maketrans(
    {
        **dict.fromkeys("“”„«»", '"'),
        **dict.fromkeys("‘’", "'"),
        **dict.fromkeys("\u00a0\u2007\u202f\u3000", " "),
        **dict.fromkeys("\ufeff\u200b\u2060\x1a"),
        **_FULL_WIDTH,
    }
)


class UnreadableFile(ValueError):
    """The message names the file and the remedy."""


def read_lines(path: Path, *, verbatim: bool = False) -> list[str]:
    """The file's lines. Unless `verbatim`, curly quotes and odd spaces become plain ones."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableFile(f"{path} cannot be read: {error.strerror}") from error
    lines = lines_in(data, str(path))
    if lines[0].startswith("{\\rtf"):
        raise UnreadableFile(f"{path} is rich text. In TextEdit, choose Format > Make Plain Text")
    if verbatim:
        return lines
    return [part for line in lines for part in line.translate(_PLAIN).split("\u2028")]


def lines_in(data: bytes, source: str) -> list[str]:
    """The lines of a file or a stream, which `source` names."""
    text = from_bytes(data, cp_isolation=_ENCODINGS, **_ANY_TEXT).best()
    if text is None or "\0" in str(text):
        raise UnreadableFile(f"{source} is not a text file. Save it as plain text, in UTF-8")
    return re.split("\r\n|[\r\n]", str(text))
