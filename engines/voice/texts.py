"""Load a voice, and fill in its texts. The code decides what to say, and the voice how."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import regex

from engines.text_file import UnreadableFile, read_lines

FILE_NAME = "voice.toml"  # the operator's, in MINESWEEPER_HOME
MAX_GRAPHEMES = 300  # in a post
PLACEHOLDER = re.compile(r"\{([^\W\d]\w*)\}")
SHIPPED_TOML = Path(__file__).with_name("shipped.toml").read_text("utf-8")

_COLOUR = re.compile(r"#[0-9a-fA-F]{6}")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})*")
_GRAPHEME = regex.compile(r"\X")
_PLURAL_FORMS = {"one", "other"}
_CURLY_OPENING_QUOTE = re.compile(r"""^[^"'#\n]*[“”„‘’«»]""", re.MULTILINE)

Wording = str | dict[str, str]  # a text, or its singular and plural
Entry = Wording | list[Wording]  # a list runs from the fullest wording to the shortest


class Span(NamedTuple):
    """Words that a post marks up."""

    text: str
    feature: str  # link, mention or tag
    target: str


Words = list[str | Span]


@dataclass(frozen=True, eq=False)
class Voice:
    """Texts by dotted key. `faults` names whatever was left out of the operator's file."""

    entries: Mapping[str, Entry] = field(repr=False)
    faults: list[str] = field(default_factory=list)

    @property
    def overrides(self) -> dict[str, Entry]:
        """The entries that differ from the shipped ones."""
        return {key: entry for key, entry in self.entries.items() if entry != SHIPPED.entries[key]}

    def say(self, key: str, /, **values: object) -> str:
        """The key's fullest wording as plain text."""
        return plain(self.phrase(key, **values))

    def phrase(self, key: str, /, **values: object) -> Words:
        """The key's fullest wording, in which each `Span` among the values is kept."""
        return self._filled(_as_list(self.entries[key])[0], values)

    def wordings(self, key: str, /, **values: object) -> list[Words]:
        """Each wording of the key, from the fullest to the shortest."""
        return [self._filled(wording, values) for wording in _as_list(self.entries[key])]

    def counted(self, count: int, noun: str) -> str:
        """As in "1 mine" and "1,200 mines", for a noun of the [count] table."""
        return self.say(f"count.{noun}", count=count)

    def listed(self, items: Iterable[object], last: str = "words.and") -> Words:
        """The items with commas between them, and the text of the key `last` before the last."""
        *others, final = [self._words(item) for item in items] or [[]]
        words: Words = []
        for place, item in enumerate(others, 1):
            words += [*item, self.say(last if place == len(others) else "words.comma")]
        return words + final

    def colour(self, name: str) -> str:
        """A colour of the [colours] table, as "#rrggbb"."""
        return self.say(f"colours.{name}")

    def templates(self, key: str) -> list[str]:
        """Every text that the key has, with its placeholders unfilled."""
        return _templates(self.entries[key])

    def longest_override_in(self, text: str) -> dict[str, Entry]:
        """The operator's entry that takes up most of this text. Empty if they have none."""

        def length_if_used(template: str) -> int:
            own_words = PLACEHOLDER.split(template)[::2]
            return len(template) if all(words in text for words in own_words) else 0

        def share(key: str) -> int:
            return max(map(length_if_used, self.templates(key)))

        key = max(self.overrides, key=share, default="")
        return {key: self.entries[key]} if key else {}

    def without(self, too_long: Mapping[str, Entry]) -> "Voice":
        """The voice with the shipped text in place of each of these entries that it still has."""
        keys = [key for key, entry in too_long.items() if self.entries.get(key) == entry]
        if not keys:
            return self
        faults = [f"{FILE_NAME}: {key} cannot fit beside the rest of its post" for key in keys]
        shipped = {key: SHIPPED.entries[key] for key in keys}
        return Voice({**self.entries, **shipped}, self.faults + faults)

    def _filled(self, wording: Wording, values: Mapping[str, object]) -> Words:
        if isinstance(wording, dict):
            wording = wording.get("one" if values["count"] == 1 else "other", wording["other"])
        # Splitting leaves the names at the odd places. A value is never searched for placeholders.
        words: Words = []
        for place, piece in enumerate(PLACEHOLDER.split(wording)):
            words += self._words(values[piece]) if place % 2 else [piece]
        return [word for word in words if word]

    def _words(self, value: object) -> Words:
        if isinstance(value, list):
            return [word for item in value for word in self._words(item)]
        if isinstance(value, int):
            return [f"{value:,}".replace(",", self.say("words.thousands"))]
        return [value if isinstance(value, Span) else str(value)]


def plain(words: Iterable[str | Span]) -> str:
    return "".join([word if isinstance(word, str) else word.text for word in words])


def graphemes(text: str) -> int:
    return len(text) if text.isascii() else len(_GRAPHEME.findall(text))


def load(path: Path) -> Voice:
    """The shipped voice under the file's texts, if there is a file. A fault never raises."""
    try:
        document = _parse(path)
    except UnreadableFile as error:
        return Voice(SHIPPED.entries, [str(error)])
    entries, faults = dict(SHIPPED.entries), []
    for key, entry in document.items():
        if fault := _fault_in(key, entry):
            faults.append(f"{path}: {key} {fault}")
        else:
            entries[key] = entry
    return Voice(entries, faults) if document else SHIPPED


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
        return dict(_flattened(tomllib.loads(text)))
    except RecursionError as error:
        raise UnreadableFile(f"{path} is nested too deeply to be read") from error
    except ValueError as error:  # tomllib's own, or Python's for a number of thousands of digits
        cause = f"{path} is not valid TOML: {error}"
        if _CURLY_OPENING_QUOTE.search(text):
            cause += '. It has curly quotes around a text: use straight ones (")'
        elif "\N{NO-BREAK SPACE}" in text:
            cause += ". It has no-break spaces, as pasted text often does: type ordinary ones"
        raise UnreadableFile(cause) from error


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict) and not (value and value.keys() <= _PLURAL_FORMS):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _fault_in(key: str, entry: Any) -> str:
    """Why the operator's entry cannot be used, to follow its key. Empty if it can."""
    if key not in SHIPPED.entries:
        close = get_close_matches(key, SHIPPED.entries, n=1)
        return f"is not a key of the voice{f'; did you mean {close[0]}?' if close else ''}"
    if key.startswith("colours."):
        is_colour = isinstance(entry, str) and _COLOUR.fullmatch(entry)
        return "" if is_colour else 'must be a colour, such as "#1e2432"'
    if key == "words.language" and not (isinstance(entry, str) and _LANGUAGE.fullmatch(entry)):
        return 'must be a language code, such as "en" or "pt-BR"'
    if entry == [] or not all(map(_is_wording, _as_list(entry))):
        return 'must be a "text", { one = "...", other = "..." }, or a list of those'
    given = _placeholders(SHIPPED.entries[key])
    if "count" not in given and _has_plural(entry):
        return "has no {count}, so it takes one text and not `one` and `other`"
    if unknown := _placeholders(entry) - given:
        known = ", ".join(f"{{{name}}}" for name in sorted(given)) or "none"
        return f"has no placeholder {{{min(unknown)}}}; it has {known}"
    if max(map(graphemes, _templates(entry))) > MAX_GRAPHEMES:
        return f"cannot fit: a whole post holds {MAX_GRAPHEMES} characters"
    return ""


def _is_wording(value: object) -> bool:
    if isinstance(value, dict):
        has_forms = "other" in value and value.keys() <= _PLURAL_FORMS
        return has_forms and all(isinstance(form, str) for form in value.values())
    return isinstance(value, str)


def _as_list(entry: Entry) -> list[Wording]:
    return entry if isinstance(entry, list) else [entry]


def _has_plural(entry: Entry) -> bool:
    return any(isinstance(wording, dict) for wording in _as_list(entry))


def _templates(entry: Entry) -> list[str]:
    forms = ([each] if isinstance(each, str) else each.values() for each in _as_list(entry))
    return [text for texts in forms for text in texts]


def _placeholders(entry: Entry) -> set[str]:
    named = {name for text in _templates(entry) for name in PLACEHOLDER.findall(text)}
    return named | {"count"} if _has_plural(entry) else named


SHIPPED = Voice(dict(_flattened(tomllib.loads(SHIPPED_TOML))))
