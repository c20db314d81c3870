"""Load a voice, and fill in its texts. The code decides what to say, and the voice how."""

import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from engines.text_file import UnreadableFile, read_lines
from engines.voice import plurals
from engines.voice.entries import (
    LANGUAGE,
    NOUNS,
    PLACEHOLDER,
    Entry,
    Wording,
    faults_in,
    flattened,
    plural_warnings,
    templates_of,
    wordings_of,
)
from engines.voice.entries import MAX_GRAPHEMES as MAX_GRAPHEMES
from engines.voice.phrases import Phrase, Span, Words, in_step, joined, keys_of
from engines.voice.phrases import graphemes as graphemes

FILE_NAME = "voice.toml"  # the operator's, in MINESWEEPER_HOME
SHIPPED_TOML = Path(__file__).with_name("shipped.toml").read_text("utf-8")

_CURLY_OPENING_QUOTE = re.compile(r"""^[^"'#\n]*[“”„‘’«»]""", re.MULTILINE)
# Keys that no post uses, and that a file copied from an earlier voice still holds.
_RETIRED = ("lesson.proven_mine", "result.proven_mine", "refusal.misread")


@dataclass(frozen=True, eq=False)
class Voice:
    """Texts by dotted key. `faults` names whatever was left out of the operator's file."""

    entries: Mapping[str, Entry] = field(repr=False)
    faults: list[str] = field(default_factory=list)

    @cached_property
    def overrides(self) -> dict[str, Entry]:
        """The entries that differ from the shipped ones."""
        shipped = SHIPPED.entries
        return {key: entry for key, entry in self.entries.items() if entry != shipped.get(key)}

    @property
    def language(self) -> str:
        return str(self.entries[LANGUAGE])

    def say(self, key: str, /, **values: object) -> Phrase:
        """The key's wordings, filled in. They all come before any in which a value is shortened."""
        entry = self.entries[key]
        if not isinstance(entry, list):
            return self._filled(key, entry, values)
        filled = [self._filled(key, wording, values) for wording in entry]
        wordings = [words for step in in_step(filled) for words in step]
        return Phrase(wordings, keys_of(filled), filled[0].count)

    def counted(self, count: int, noun: str) -> Phrase:
        """As in "1 mine" and "1,200 mines", for a noun of the [count] table."""
        return self.say(NOUNS + noun, count=count)

    def listed(self, items: Iterable[object], last: str = "words.and") -> Phrase:
        """The items with commas between them, and the text of the key `last` before the last."""
        phrases = [self._phrase(item) for item in items]
        others = joined(phrases[:-1], self.say("words.comma"))
        return joined([others, *phrases[-1:]], self.say(last)).counting(len(phrases))

    def number(self, number: int) -> str:
        digits = f"{number:,}"
        return digits.replace(",", str(self.say("words.thousands"))) if "," in digits else digits

    def colour(self, name: str) -> str:
        """A colour of the [colours] table, as "#rrggbb"."""
        return str(self.entries[f"colours.{name}"])

    def templates(self, key: str) -> list[str]:
        """Every text that the key has, with its placeholders unfilled."""
        return templates_of(self.entries[key])

    def plural_warnings(self) -> list[str]:
        return [
            warning
            for key, entry in self.overrides.items()
            for warning in plural_warnings(key, entry, self.language)
        ]

    def to_blame(self, keys: Collection[str]) -> dict[str, Entry]:
        """The operator's entry that most likely spoils a post of these keys. Empty if none can."""

        def guilt(key: str) -> tuple[bool, int]:
            return key in keys, max(map(len, templates_of(wordings_of(self.entries[key])[-1])))

        key = max((key for key in self.overrides if key in SHIPPED.entries), key=guilt, default="")
        return {key: self.entries[key]} if key else {}

    def without(self, unfit: Mapping[str, Entry]) -> "Voice":
        """The voice with the shipped text in place of each of these entries that it still has."""
        keys = [key for key, entry in unfit.items() if self.entries.get(key) == entry]
        if not keys:
            return self
        faults = [f"{FILE_NAME}: {key} {_why_unfit(unfit[key])}" for key in keys]
        shipped = {key: SHIPPED.entries[key] for key in keys}
        return Voice({**self.entries, **shipped}, self.faults + faults)

    def _filled(self, key: str, wording: Wording, values: Mapping[str, Any]) -> Phrase:
        """A value is never searched for placeholders."""
        if isinstance(wording, dict):
            language = self.language if key in self.overrides else plurals.ENGLISH
            wording = plurals.text_for(values["count"], wording, language)
        start, fields = _split(wording)
        count = values.get("count")
        if not fields:
            return Phrase([[start] if start else []], (key,), count)
        phrases = [self._value(values[name], noun) for name, noun, _ in fields]
        wordings = []
        for step in in_step(phrases):
            words: Words = [start]
            for value, (_, _, after) in zip(step, fields, strict=True):
                words += [*value, after]
            wordings.append(list(filter(None, words)))
        return Phrase(wordings, (key, *keys_of(phrases)), count)

    def _value(self, value: object, noun: str) -> Phrase:
        """With a noun, that noun in the form for the value's number, if it has one."""
        count = _number_in(value) if noun else None
        return self._phrase(value) if count is None else self.counted(count, noun)

    def _phrase(self, value: object) -> Phrase:
        if isinstance(value, Phrase):
            return value
        if isinstance(value, int):
            return Phrase([[self.number(value)]])
        return Phrase([[value if isinstance(value, Span) else str(value)]])


def load(path: Path) -> Voice:
    """The shipped voice under the file's texts, if there is a file. A fault never raises."""
    try:
        document = {key: entry for key, entry in _parse(path).items() if key not in _RETIRED}
    except UnreadableFile as error:
        return Voice(SHIPPED.entries, [str(error)])
    if not document:
        return SHIPPED
    faults = faults_in(document, SHIPPED.entries)
    sound = {key: entry for key, entry in document.items() if key not in faults}
    named = [f"{path}: {key} {fault}" for key, fault in faults.items()]
    return Voice({**SHIPPED.entries, **sound}, named)


def current(path: Path) -> Voice:
    """What `load` would give. The file is read again only when it has changed."""
    try:
        stat = path.stat()
    except OSError:
        return SHIPPED
    return _loaded(path, stat.st_mtime_ns, stat.st_size)


@lru_cache(maxsize=1)
def _loaded(path: Path, modified: int, size: int) -> Voice:
    return load(path)


def _parse(path: Path) -> dict[str, Any]:
    """The file's entries, by dotted key."""
    try:
        # Verbatim, because curly quotes and wide punctuation inside a text are the writer's own.
        text = "\n".join(read_lines(path, verbatim=True))
    except UnreadableFile as error:
        if isinstance(error.__cause__, FileNotFoundError):
            return {}
        raise
    try:
        return dict(flattened(tomllib.loads(text)))
    except RecursionError as error:
        raise UnreadableFile(f"{path} is nested too deeply to be read") from error
    except ValueError as error:  # tomllib's own, or Python's for a number of thousands of digits
        cause = f"{path} is not valid TOML: {error}"
        if _CURLY_OPENING_QUOTE.search(text):
            cause += '. It has curly quotes around a text: use straight ones (")'
        elif "\N{NO-BREAK SPACE}" in text:
            cause += ". It has no-break spaces, as pasted text often does: type ordinary ones"
        raise UnreadableFile(cause) from error


@lru_cache(maxsize=2048)
def _split(template: str) -> tuple[str, list[tuple[str, str, str]]]:
    """The words before any placeholder; then each one's name and noun, and the words after it."""
    start, *rest = PLACEHOLDER.split(template)
    fields = []
    for placeholder, after in zip(rest[::2], rest[1::2], strict=True):
        name, _, noun = placeholder.partition(":")
        fields.append((name, noun, after))
    return start, fields


def _number_in(value: object) -> int | None:
    if isinstance(value, Phrase):
        return value.count
    if isinstance(value, int) or (isinstance(value, str) and value.isdecimal()):
        return int(value)
    return None


def _why_unfit(entry: Entry) -> str:
    if all(text.strip() for text in templates_of(entry)):
        return "cannot fit beside the rest of its post"
    return "is empty, and leaves its post with nothing to say"


SHIPPED = Voice(dict(flattened(tomllib.loads(SHIPPED_TOML))))
