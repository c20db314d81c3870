"""Bytes to lines: encodings, line ends, and the characters that editors slip in."""

from __future__ import annotations

import codecs
import re
from pathlib import Path

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_PLAIN = str.maketrans(
    {
        **dict.fromkeys("“”„«»", '"'),
        **dict.fromkeys("‘’", "'"),
        **dict.fromkeys("\u00a0\u2007\u202f\u3000", " "),
        **dict.fromkeys("\ufeff\u200b\u2060\x1a"),
        **{chr(0xFF01 + offset): chr(0x21 + offset) for offset in range(94)},  # full-width
    }
)


class UnreadableFile(ValueError):
    """The message names the file and the remedy."""


def read_lines(path: Path, *, verbatim: bool = False) -> list[str]:
    """Unless `verbatim`, curly quotes and odd spaces become plain ones."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableFile(f"{path} cannot be read: {error.strerror}") from error
    lines = decode_lines(data)
    if lines[0].startswith("{\\rtf"):
        raise UnreadableFile(f"{path} is rich text. In TextEdit, choose Format > Make Plain Text")
    if any("\x00" in line for line in lines):
        raise UnreadableFile(f"{path} is not a text file. Save it as plain text, in UTF-8")
    if verbatim:
        return lines
    return [part for line in lines for part in line.translate(_PLAIN).split("\u2028")]


def decode_lines(data: bytes) -> list[str]:
    return re.split("\r\n|[\r\n]", _decode(data))


def _decode(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    if data.count(0) * 3 > len(data):  # UTF-16 without its mark: every other byte is zero
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")
