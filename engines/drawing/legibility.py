"""Warn the operator of whatever in a voice would make its pictures hard to read."""

from collections.abc import Callable
from functools import cache
from unicodedata import bidirectional, category, normalize

from PIL import ImageColor

from engines.drawing.ink import DRAWN_ON, font, one_line
from engines.voice.entries import PLACEHOLDER, nouns_of
from engines.voice.texts import Voice

# The texts that are drawn. The picture of a proof holds all its words.
_DRAWN_TABLES = ("picture.", "proof.")
_IN_CAPITALS = (
    "standings.week", "standings.all_time", "standings.all_time_flags", "standings.sharpest",
)  # fmt: skip
_DRAWN_KEYS = (
    *_IN_CAPITALS, "standings.picture_title", "topic.example", "count.mine",
    "why.safe", "why.mine", "why.heading", "why.rule", "why.guess", "why.safe_on_offer",
    "lesson.true_guess", "lesson.no_proof",
    "reason.number", "reason.satisfied", "reason.no_mine", "reason.nowhere_else",
    "words.somebody", "words.thousands", "words.comma", "words.and",
    "words.percent", "words.about_percent",
)  # fmt: skip
_MOST_SHOWN = 12  # characters, in one warning
_LEAST_CONTRAST = 3  # WCAG 2's ratio for large text and for graphics
_NO_CHARACTER = "\uffff"  # which no font has, so it is drawn as the empty box
_PROBE_SIZE = 24


def voice_warnings(voice: Voice) -> list[str]:
    """One line for each way in which texts are drawn badly, and each pair of colours too alike."""
    return [*_about_texts(voice), *_about_colours(voice)]


def _about_texts(voice: Voice) -> list[str]:
    flaws: dict[str, Callable[[str], bool]] = {
        "The pictures' font lacks {}, and draws a box": _is_lacking,
        "The pictures draw {} from left to right, and unjoined": _runs_right_to_left,
        "The pictures cannot fit {} to the letters around them": _needs_shaping,
    }
    drawn, warnings = _drawn_texts(voice), []
    for flaw, has_it in flaws.items():
        if keys := [key for key, text in drawn.items() if any(map(has_it, text))]:
            characters = dict.fromkeys(filter(has_it, "".join(drawn.values())))
            shown = " ".join(list(characters)[:_MOST_SHOWN])
            warnings.append(f"{flaw.format(shown)}: {', '.join(keys)}")
    return warnings


def _drawn_texts(voice: Voice) -> dict[str, str]:
    keys = [key for key in voice.entries if key in _DRAWN_KEYS or key.startswith(_DRAWN_TABLES)]
    keys += sorted({noun for key in keys for noun in nouns_of(voice.entries[key])})
    drawn = {}
    for key in keys:
        text = normalize("NFC", one_line(PLACEHOLDER.sub("", " ".join(voice.templates(key)))))
        drawn[key] = text.upper() if key in _IN_CAPITALS else text
    return drawn


def _about_colours(voice: Voice) -> list[str]:
    warnings = []
    for ground, inks in DRAWN_ON.items():
        for ink in inks:
            darker, lighter = sorted(_luminance(voice.colour(name)) for name in (ground, ink))
            if (contrast := (lighter + 0.05) / (darker + 0.05)) < _LEAST_CONTRAST:
                warnings.append(
                    f"colours.{ink} is hard to see on colours.{ground}:"
                    f" the contrast is {contrast:.2f} to 1, and should be {_LEAST_CONTRAST} or more"
                )
    return warnings


def _runs_right_to_left(character: str) -> bool:
    return bidirectional(character) in ("R", "AL")


def _needs_shaping(character: str) -> bool:
    """Whether it is a vowel sign or an accent that is written apart from its letter."""
    return category(character) in ("Mn", "Mc")


@cache
def _is_lacking(character: str) -> bool:
    drawn, box = (font(_PROBE_SIZE).getmask(each) for each in (character, _NO_CHARACTER))
    return drawn.size == box.size and bytes(drawn) == bytes(box)


def _luminance(colour: str) -> float:
    """Relative luminance, by WCAG 2's formula for sRGB."""
    shares = [channel / 255 for channel in ImageColor.getrgb(colour)]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
