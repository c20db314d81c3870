"""What a key of the voice may hold, and what is wrong with an operator's entry."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from engines.voice import plurals
from engines.voice.phrases import graphemes

MAX_GRAPHEMES = 300  # in a post
LANGUAGE = "words.language"
NOUNS = "count."  # the table to which an operator may add keys
PLACEHOLDER = re.compile(r"\{([^\W\d]\w*(?::[\w-]+)?)\}")  # {name} or {name:noun}

_COLOUR = re.compile(r"#[0-9a-fA-F]{6}")
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})*")
_COUNTED_WORD = re.compile(r"\{count\}\s\w")
_DOUBLED = re.compile(r"\{\{[\w:-]+\}\}?|\{[\w:-]+\}\}")
_SPACED = r"\{\s*[^\W\d]\w*\s*\}"
_UNCLOSED = r"\{[^\W\d]\w*(?![^{]*\})"

Wording = str | dict[str, str]  # a text, or one for each plural form
Entry = Wording | list[Wording]  # a list runs from the fullest wording to the shortest


def flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A TOML document's entries, by dotted key."""
    for name, value in table.items():
        if isinstance(value, dict) and not (prefix and value.keys() & set(plurals.FORMS)):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def wordings_of(entry: Entry) -> list[Wording]:
    return entry if isinstance(entry, list) else [entry]


def templates_of(entry: Entry) -> list[str]:
    forms = ([each] if isinstance(each, str) else each.values() for each in wordings_of(entry))
    return [text for texts in forms for text in texts]


def plurals_of(entry: Entry) -> list[dict[str, str]]:
    return [wording for wording in wordings_of(entry) if isinstance(wording, dict)]


def placeholders_of(entry: Entry) -> set[str]:
    named = {field.partition(":")[0] for field in _fields(entry)}
    return named | {"count"} if plurals_of(entry) else named


def nouns_of(entry: Entry) -> set[str]:
    """The keys that its {name:noun} placeholders call on."""
    return {NOUNS + field.partition(":")[2] for field in _fields(entry) if ":" in field}


def faults_in(document: Mapping[str, Any], shipped: Mapping[str, Entry]) -> dict[str, str]:
    """Why each of an operator's entries that cannot be used cannot, in words to follow its key."""
    entries = {key: entry for key, entry in document.items() if _is_entry(entry)}
    used = {noun for entry in entries.values() for noun in nouns_of(entry)}
    models: dict[str, Entry] = {**dict.fromkeys(used, "{count}"), **shipped}
    language = str(document.get(LANGUAGE))
    if not _LANGUAGE_CODE.fullmatch(language):
        language = plurals.ENGLISH
    faults = {}
    for key, entry in document.items():
        if key not in models:
            faults[key] = _about_unknown(key, shipped)
        elif fault := _fault_of_kind(key, entry) or _fault_in_texts(entry, models[key], language):
            faults[key] = fault
        elif key.startswith(NOUNS) and nouns_of(entry):
            faults[key] = "is a noun, so it takes {count} and no other noun"
    known = shipped.keys() | (document.keys() - faults.keys())
    for key, entry in entries.items():
        if lacking := nouns_of(entry) - known:
            faults.setdefault(key, f"needs {min(lacking)}, which is missing or faulty")
    return faults


def plural_warnings(key: str, entry: Entry, language: str) -> Iterator[str]:
    """Name any number that would stand before a word in the form meant for other numbers."""
    numbers = plurals.numbers_by_form(language)
    for forms in plurals_of(entry):
        if not _COUNTED_WORD.search(forms["other"]):
            continue
        sharing_other = [form for form in numbers if form == "other" or form not in forms]
        if len(sharing_other) > 1:
            examples = " and ".join(f"{numbers[form][0]} (`{form}`)" for form in sharing_other)
            yield f"{key} has the same text for {examples}; write out each form, even if they agree"
        like_one = [number for number in numbers.get("one", ()) if number != 1]
        if like_one and "{count}" not in forms.get("one", "{count}"):
            yield f"{key} has no {{count}} in `one`, so {like_one[0]} takes `other`"


def _fields(entry: Entry) -> list[str]:
    return [field for text in templates_of(entry) for field in PLACEHOLDER.findall(text)]


def _is_entry(value: Any) -> bool:
    return value != [] and all(map(_is_wording, wordings_of(value)))


def _is_wording(value: object) -> bool:
    if isinstance(value, dict):
        has_forms = "other" in value and value.keys() <= set(plurals.FORMS)
        return has_forms and all(isinstance(form, str) for form in value.values())
    return isinstance(value, str)


def _about_unknown(key: str, shipped: Mapping[str, Entry]) -> str:
    fault = "is not a key of the voice"
    if key.startswith(NOUNS):
        fault += ", and no text uses it as a noun"
    close = get_close_matches(key, shipped, n=1)
    return f"{fault}; did you mean {close[0]}?" if close else fault


def _fault_of_kind(key: str, entry: Any) -> str:
    if key.startswith("colours.") and not (isinstance(entry, str) and _COLOUR.fullmatch(entry)):
        return 'must be a colour, such as "#1e2432"'
    if key == LANGUAGE and not (isinstance(entry, str) and _LANGUAGE_CODE.fullmatch(entry)):
        return 'must be a language code, such as "en" or "pt-BR"'
    if not _is_entry(entry):
        return (
            'must be a "text", { one = "...", other = "..." }, or a list of those.'
            " Plural forms are zero, one, two, few and many, and always other"
        )
    return ""


def _fault_in_texts(entry: Entry, model: Entry, language: str) -> str:
    """`model` is the shipped entry, whose placeholders are the ones that get filled."""
    given = placeholders_of(model)
    for forms in plurals_of(entry):
        if "count" not in given:
            return "has no {count}, so it takes no plural forms. Use {name:noun} for its numbers"
        if unused := forms.keys() - {"one", "other", *plurals.forms_of(language)}:
            return f'has the form `{min(unused)}`, which {LANGUAGE} = "{language}" lacks'
    if unknown := placeholders_of(entry) - given:
        known = ", ".join(f"{{{name}}}" for name in sorted(given)) or "none"
        return f"has no placeholder {{{min(unknown)}}}; it has {known}"
    for text in templates_of(entry):
        if damaged := _damaged_placeholder(text, given):
            return f'has a damaged placeholder at "{damaged}": write {{name}}, with no spaces'
    if graphemes(min(_longest_texts(entry), key=graphemes)) > MAX_GRAPHEMES:
        return f"cannot fit: a whole post holds {MAX_GRAPHEMES} characters"
    return ""


def _longest_texts(entry: Entry) -> list[str]:
    """Of each wording, its longest plural form, without the placeholders."""
    texts = (max(templates_of(wording), key=graphemes) for wording in wordings_of(entry))
    return [PLACEHOLDER.sub("", text) for text in texts]


def _damaged_placeholder(text: str, names: set[str]) -> str:
    """Braces that were meant for a placeholder and make none. Others, as in ":-}", are text."""
    damage = [_SPACED, _UNCLOSED]
    for name in sorted(names):
        damage += [rf"[{{｛]\s*{name}\b", rf"\b{name}\s*[}}｝]"]
    rest = PLACEHOLDER.sub("…", text)
    found = _DOUBLED.search(text) or re.search("|".join(damage), rest, re.IGNORECASE)
    return found[0] if found else ""
