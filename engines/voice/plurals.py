"""Which plural form a number takes, by CLDR's rules for each language."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache

FORMS = ("zero", "one", "two", "few", "many", "other")
ENGLISH = "en"

_EVERYDAY_NUMBERS = (*range(1, 200), 0)
_RARE_NUMBERS = (1_000_000, 0.5)  # French and Czech have a `many` for these alone


def text_for(count: int, forms: Mapping[str, str], language: str) -> str:
    """The text of the count's form, or else `other`.

    A `one` with no {count}, such as "1 point" or "an hour", would be false of Russian's 21 or
    French's 0, so it serves only for 1.
    """
    form = "one" if count == 1 else _rule(language)(count)
    if form == "one" and count != 1 and "{count}" not in forms.get("one", ""):
        form = "other"
    return forms.get(form, forms["other"])


@cache
def numbers_by_form(language: str) -> dict[str, list[int]]:
    """The forms that everyday whole numbers take in a language, each with those numbers."""
    numbers: dict[str, list[int]] = {}
    for number in _EVERYDAY_NUMBERS:
        numbers.setdefault(_rule(language)(number), []).append(number)
    return numbers


def forms_of(language: str) -> set[str]:
    """Every form that a language has."""
    return {*numbers_by_form(language), *map(_rule(language), _RARE_NUMBERS)}


@cache
def _rule(language: str) -> Callable[[float], str]:
    """A language that CLDR lacks counts as English does."""
    general = language.partition("-")[0]
    if general != ENGLISH:
        from babel import Locale, UnknownLocaleError  # megabytes that English does without

        for code in (language, general):
            with suppress(UnknownLocaleError, ValueError):
                return Locale.parse(code, sep="-").plural_form
    return lambda count: "one" if count == 1 else "other"
