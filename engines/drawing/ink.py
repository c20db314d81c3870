"""What every picture shares: a canvas in the voice's colours, the font, and the finished PNG."""

from collections.abc import Iterable
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from PIL import Image, ImageDraw, ImageFont

from engines.voice.phrases import Sayable, in_step, phrase_of, plain
from engines.voice.texts import Voice

ALT_TEXT_LIMIT = 2_000  # of the official app's own composer; the protocol sets none

_SMALLEST_FONT = 18  # pixels
_NUMBERS = [f"number_{number}" for number in range(1, 9)]
# The voice's colours that are drawn on each ground, and so must be told from it.
DRAWN_ON = {
    "background": ["text", "faint_text", "accent"],
    "dark": ["accent"],
    "open": [*_NUMBERS, "ring", "flag", "dark", "outline"],
    "hidden": ["hidden_name", "flag", "dark"],
    "warning": ["dark"],
    "hit_mine": ["light", "accent"],
    "changed": ["light", "accent"],
    "opened_by_mines": [*_NUMBERS, "changed"],
    "right_flag": ["dark", "flag"],
}


class Picture(NamedTuple):
    png: bytes
    width: int
    height: int
    alt: str


class Canvas:
    """An image to draw on. Each colour is given by its name in the voice's [colours] table."""

    def __init__(self, width: int, height: int, voice: Voice) -> None:
        self.colour = voice.colour
        self.image = Image.new("RGB", (width, height), self.colour("background"))
        self.draw = ImageDraw.Draw(self.image)

    def write(
        self,
        x: float,
        y: float,
        words: Sayable,
        colour: str,
        size: int,
        room: float,
        anchor: str = "lm",
    ) -> float:
        """Write one line, shrunk and then cut to fit `room` pixels. Returns its width."""
        text = normalize("NFC", line_that_fits(words, size, room))  # the font joins no accents
        while size > _SMALLEST_FONT and len(text) * font(size).getlength("0") > room:
            size -= 1
        most = max(1, int(room / font(size).getlength("0")))
        if len(text) > most:
            text = text[: most - 1] + "…"
        self.draw.text((x, y), text, self.colour(colour), font(size), anchor=anchor)
        return font(size).getlength(text)


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    """Monospaced, because its I cannot be taken for a 1. Basic layout is alike everywhere."""
    path = Path(__file__).with_name("DejaVuSansMono-Bold.ttf")
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def one_line(text: str) -> str:
    return " ".join(text.split())


def line_that_fits(words: Sayable, size: int, room: float) -> str:
    """The fullest wording that needs no shrinking, or else the shortest."""
    lines = map(one_line, phrase_of(words).texts)
    return fullest(lines, int(room / font(size).getlength("0")))


def fullest(texts: Iterable[str], most: int) -> str:
    """The first text of at most so many characters, or else the shortest."""
    too_long = []
    for text in texts:
        if len(text) <= most:
            return text
        too_long.append(text)
    return min(too_long, key=len)


def alt_texts(lines: Iterable[Sayable]) -> list[str]:
    """These lines in each of their wordings. A line stays one line, whatever the voice."""
    steps = in_step([phrase_of(line) for line in lines])
    return ["\n".join(one_line(plain(words)) for words in step) for step in steps]


def alt_text_of(lines: Iterable[Sayable]) -> str:
    return fullest(alt_texts(lines), ALT_TEXT_LIMIT)


def finish(image: Image.Image, alt: str) -> Picture:
    png = BytesIO()
    image.save(png, "PNG", compress_level=3)
    return Picture(png.getvalue(), image.width, image.height, alt)
