"""Draw one cell. Faces differ in shape and in lightness, so none depends on telling hues apart."""

from __future__ import annotations

from math import cos, pi, sin
from typing import NamedTuple

from PIL import Image, ImageDraw

from drawing import ink
from drawing.ink import Colour, font
from drawing.view import View
from position import BLANK, CHECK, DIGITS, HIDDEN, MINE, PENNANT, WARNING, Cell

# Faces that have no symbol of their own in the grid.
SPENT = "spent"
RIGHT_FLAG = "right flag"
WRONG_FLAG = "wrong flag"

_SMOOTH = 3  # tiles are drawn this much too large, then reduced
_ROOMY = 70  # pixels; a smaller tile gives more of itself to its label
_COVERED = (HIDDEN, PENNANT, CHECK, WARNING)
_GROUNDS = {SPENT: ink.RED, RIGHT_FLAG: ink.MINT, WARNING: ink.AMBER}


class Tile(NamedTuple):
    face: str  # a symbol of the grid, or one of the faces above
    label: str = ""  # a hidden cell's name
    ringed: bool = False  # just played
    changed: bool = False

    @classmethod
    def at(cls, view: View, cell: Cell) -> Tile:
        face = view[cell]
        if cell in view.spent:
            face = SPENT
        elif cell in view.right_flags:
            face = RIGHT_FLAG
        elif face == PENNANT and view.finished:
            face = WRONG_FLAG
        label = str(cell) if face == HIDDEN else ""
        return cls(face, label, ringed=cell in view.played, changed=cell in view.changed)


def draw_tile(tile: Tile, size: int) -> Image.Image:
    side = size * _SMOOTH
    image = Image.new("RGB", (side, side))
    pen = _Pen(ImageDraw.Draw(image), unit=side / 100)
    if tile.face in _COVERED:
        pen.cover(_GROUNDS.get(tile.face, ink.COVER))
    else:
        ground = ink.VIOLET if tile.changed else _GROUNDS.get(tile.face, ink.PAPER)
        pen.draw.rectangle((0, 0, side - 1, side - 1), ground, ink.RULE, _SMOOTH)

    if tile.face == HIDDEN:
        pen.text(tile.label, ink.COVER_LABEL, height=36 if size > _ROOMY else 44)
    elif tile.face in DIGITS:
        _draw_number(pen, tile)
    else:
        _draw_mark(pen, tile.face)
    if tile.ringed:
        pen.ring(ink.AMBER if tile.face == SPENT or tile.changed else ink.RING)
    return image.reduce(_SMOOTH)


def draw_mine(
    draw: ImageDraw.ImageDraw, x: float, y: float, reach: float, body: Colour, glint: Colour
) -> None:
    for spike in range(4):
        dx, dy = reach * cos(spike * pi / 4), reach * sin(spike * pi / 4)
        draw.line((x - dx, y - dy, x + dx, y + dy), body, max(2, int(reach / 5)))
    draw.circle((x, y), reach * 0.68, body)
    draw.circle((x - reach * 0.22, y - reach * 0.22), reach * 0.16, glint)


def _draw_number(pen: _Pen, tile: Tile) -> None:
    height = 70 if tile.ringed else 80
    if tile.changed:
        pen.text(tile.face, ink.WHITE, height)
    elif tile.face != BLANK:
        pen.text(tile.face, ink.NUMBERS[tile.face], height)


def _draw_mark(pen: _Pen, face: str) -> None:
    if face == PENNANT:
        pen.pennant()
    elif face == CHECK:
        pen.text("?", ink.BLACK, height=88)
    elif face == WARNING:
        pen.polygon((50, 10, 91, 87, 9, 87), ink.BLACK)
        pen.polygon((44, 36, 56, 36, 54, 65, 46, 65), ink.AMBER)
        pen.draw.ellipse(pen.scaled((44, 70, 56, 82)), ink.AMBER)
    elif face == MINE:
        pen.mine(ink.BLACK, ink.WHITE)
    elif face == SPENT:
        pen.mine(ink.WHITE, ink.RED)
    elif face == RIGHT_FLAG:  # a mine with the pennant planted in it
        pen.mine(ink.BLACK, ink.WHITE, x=62, y=66, reach=30)
        pen.polygon((60, 4, 60, 46, 8, 25), ink.RED)
        pen.polygon((58, 4, 66, 4, 66, 50, 58, 50), ink.BLACK)
    elif face == WRONG_FLAG:  # a pennant crossed out
        pen.polygon((70, 8, 70, 62, 6, 35), ink.RED)
        for stroke in ((12, 12, 88, 88), (12, 88, 88, 12)):
            pen.draw.line(pen.scaled(stroke), ink.BLACK, int(11 * pen.unit))


class _Pen(NamedTuple):
    """Draws in hundredths of a tile's side."""

    draw: ImageDraw.ImageDraw
    unit: float

    def scaled(self, points: tuple[int, ...]) -> list[float]:
        return [value * self.unit for value in points]

    def polygon(self, points: tuple[int, ...], colour: Colour) -> None:
        self.draw.polygon(self.scaled(points), colour)

    def text(self, text: str, colour: Colour, height: int) -> None:
        centre = 50 * self.unit
        self.draw.text((centre, centre), text, colour, font(int(height * self.unit)), anchor="mm")

    def cover(self, colour: Colour) -> None:
        self.polygon((0, 0, 100, 0, 0, 100), ink.COVER_LIGHT)
        self.polygon((100, 0, 100, 100, 0, 100), ink.COVER_SHADE)
        self.draw.rectangle(self.scaled((6, 6, 94, 94)), colour)

    def pennant(self) -> None:
        cloth = self.scaled((62, 12, 62, 60, 14, 36))
        self.draw.polygon(cloth, ink.RED, ink.WHITE, int(2 * self.unit))
        self.draw.rectangle(self.scaled((60, 12, 68, 78)), ink.BLACK)
        self.polygon((44, 74, 78, 74, 86, 87, 30, 87), ink.BLACK)

    def mine(self, body: Colour, glint: Colour, x: int = 50, y: int = 50, reach: int = 38) -> None:
        draw_mine(self.draw, x * self.unit, y * self.unit, reach * self.unit, body, glint)

    def ring(self, colour: Colour) -> None:
        self.draw.ellipse(self.scaled((2, 2, 98, 98)), outline=colour, width=int(8 * self.unit))
