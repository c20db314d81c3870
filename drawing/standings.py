"""Draw the standings tables, one under another so that they can be read on a phone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PIL import Image, ImageDraw

from drawing import ink
from drawing.ink import Picture, finish, font

_WIDTH, _MARGIN, _LINE = 1000, 50, 46
_LONGEST_NAME = 32


def standings_picture(title: str, tables: Mapping[str, Sequence[tuple[str, int]]]) -> Picture:
    """`tables` maps each heading to its rows of name and points, best first."""
    tables = {heading: rows for heading, rows in tables.items() if rows}
    lines = sum(len(rows) + 2 for rows in tables.values())
    image = Image.new("RGB", (_WIDTH, 120 + lines * _LINE), ink.FRAME)
    pen = ImageDraw.Draw(image)
    pen.text((_WIDTH // 2, 62), title, ink.WHITE, font(44), "mm")
    y = 145
    alt = [f"{title}."]
    for heading, rows in tables.items():
        pen.text((_MARGIN, y), heading.upper(), ink.AMBER, font(36), "lm")
        pen.line((_MARGIN, y + 24, _WIDTH - _MARGIN, y + 24), ink.COVER_LABEL, 2)
        y += 10
        for place, (name, points) in enumerate(rows, 1):
            y += _LINE
            colour = ink.WHITE if place <= 3 else ink.MUTED
            if len(name) > _LONGEST_NAME:
                name = name[: _LONGEST_NAME - 1] + "…"
            pen.text((_MARGIN, y), f"{place:2} {name}", colour, font(34), "lm")
            pen.text((_WIDTH - _MARGIN, y), f"{points:,}", colour, font(34), "rm")
        y += 2 * _LINE - 10
        places = (f"{place}, {name}, {points:,}" for place, (name, points) in enumerate(rows, 1))
        alt.append(f"{heading}, by place, player and points: {'; '.join(places)}.")
    return finish(image, "\n".join(alt))
