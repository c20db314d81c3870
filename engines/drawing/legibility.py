"""Warn the operator of whatever in a voice would make its pictures hard to read."""

from PIL import ImageColor

from engines.drawing.ink import DRAWN_ON, font, one_line
from engines.voice.texts import PLACEHOLDER, Voice

# The keys whose texts are drawn.
_DRAWN = (
    "picture.",
    "standings.week",
    "standings.all_time",
    "standings.picture_title",
    "words.somebody",
    "words.thousands",
)
_LEAST_CONTRAST = 3  # WCAG 2's ratio for large text and for graphics
_NO_CHARACTER = "\uffff"  # which no font has, so it is drawn as the empty box
_PROBE_SIZE = 24


def voice_warnings(voice: Voice) -> list[str]:
    """One line for each text that the font cannot draw, and each pair of colours too alike."""
    warnings = []
    for key in voice.entries:
        if key.startswith(_DRAWN):
            text = PLACEHOLDER.sub("", one_line(" ".join(voice.templates(key))))
            if lacking := " ".join(filter(_is_lacking, dict.fromkeys(text))):
                warnings.append(f"{key}: the pictures' font lacks {lacking}, and draws a box")
    for ground, inks in DRAWN_ON.items():
        for ink in inks:
            darker, lighter = sorted(_luminance(voice.colour(name)) for name in (ground, ink))
            if (contrast := (lighter + 0.05) / (darker + 0.05)) < _LEAST_CONTRAST:
                warnings.append(
                    f"colours.{ink} is hard to see on colours.{ground}:"
                    f" the contrast is {contrast:.2f} to 1, and should be {_LEAST_CONTRAST} or more"
                )
    return warnings


def _is_lacking(character: str) -> bool:
    drawn, box = (font(_PROBE_SIZE).getmask(each) for each in (character, _NO_CHARACTER))
    return drawn.size == box.size and bytes(drawn) == bytes(box)


def _luminance(colour: str) -> float:
    """Relative luminance, by WCAG 2's formula for sRGB."""
    shares = [channel / 255 for channel in ImageColor.getrgb(colour)]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
