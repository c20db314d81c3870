"""Draw a board. Marks differ in shape and in lightness, so none depends on telling hues apart."""

from __future__ import annotations

from functools import cache, lru_cache
from math import cos, pi, sin
from typing import NamedTuple

from PIL import Image, ImageDraw

from drawing import ink
from drawing.ink import Colour, font
from drawing.view import View
from position import CHECK, DIGITS, HIDDEN, MINE, PENNANT, WARNING, Cell, row_letter

_WIDTH = 1000
_HEADER = 92
_SMOOTH = 3  # tiles are drawn this much too large, then reduced
_SPENT = "spent"


class Layout(NamedTuple):
    tile: int
    margin: int

    @classmethod
    def of(cls, view: View) -> Layout:
        tile = max(40, _WIDTH // (max(len(view.grid), len(view.grid[0]), 5) + 1))
        return cls(tile, max(36, min(56, tile * 3 // 4)))

    def corner(self, cell: Cell) -> tuple[int, int]:
        return self.margin + cell.col * self.tile, _HEADER + self.margin + cell.row * self.tile


def draw_board(view: View) -> Image.Image:
    layout = Layout.of(view)
    image = _frame(layout, len(view.grid), len(view.grid[0])).copy()
    image.paste(_indexed(_header(view, image.width)))
    for row, symbols in enumerate(view.grid):
        for col, symbol in enumerate(symbols):
            cell = Cell(row, col)
            label = str(cell) if symbol == HIDDEN else ""
            face = _SPENT if cell in view.spent else symbol
            image.paste(_tile(face, label, cell in view.played, layout.tile), layout.corner(cell))
    return image


@cache
def _palette() -> Image.Image:
    """Every blend that smoothing produces. An indexed PNG is far smaller and quicker to encode."""
    pairs = [(ink.PAPER, colour) for colour in (*ink.NUMBERS.values(), ink.RING, ink.RULE)]
    on_cover = (ink.COVER_LABEL, ink.COVER_LIGHT, ink.COVER_SHADE, ink.RED, ink.BLACK, ink.RING)
    pairs += [(ink.COVER, colour) for colour in on_cover]
    pairs += [(ink.FRAME, colour) for colour in (ink.WHITE, ink.MUTED, ink.AMBER, ink.RED)]
    pairs += [(ink.BLACK, colour) for colour in (ink.AMBER, ink.RED, ink.WHITE)]
    pairs += [(ink.RED, ink.WHITE), (ink.RED, ink.RING)]
    blends = dict.fromkeys(
        tuple(a + (b - a) * step // 9 for a, b in zip(start, end, strict=True))
        for start, end in pairs
        for step in range(10)
    )
    palette = Image.new("P", (1, 1))
    palette.putpalette([channel for colour in blends for channel in colour])
    return palette


def _indexed(image: Image.Image) -> Image.Image:
    return image.quantize(palette=_palette(), dither=Image.Dither.NONE)


@lru_cache(maxsize=6)
def _frame(layout: Layout, rows: int, cols: int) -> Image.Image:
    right, bottom = layout.corner(Cell(rows, cols))
    image = Image.new("RGB", (right + layout.margin, bottom + layout.margin), ink.FRAME)
    pen = ImageDraw.Draw(image)
    face = font(layout.margin * 3 // 4)
    half, middle = layout.margin // 2, layout.tile // 2
    for row in range(rows):
        for x in (half, right + half):
            y = layout.corner(Cell(row, 0))[1] + middle
            pen.text((x, y), row_letter(row), ink.WHITE, face, "mm")
    for col in range(cols):
        for y in (_HEADER + half, bottom + half):
            x = layout.corner(Cell(0, col))[0] + middle
            pen.text((x, y), str(col + 1), ink.WHITE, face, "mm")
    return _indexed(image)


def _header(view: View, width: int) -> Image.Image:
    image = Image.new("RGB", (width, _HEADER), ink.FRAME)
    pen = ImageDraw.Draw(image)
    middle = _HEADER // 2 + 6
    pen.rounded_rectangle((20, 16, 204, _HEADER - 4), 12, ink.BLACK)
    _mine(pen, 58, middle, 26, ink.WHITE, ink.BLACK)
    pen.text((190, middle), f"{view.counter:02}", ink.AMBER, font(54), "rm")

    verdict = {"won": "CLEARED!", "lost": "BOOM!"}.get(view.status)
    if verdict is None and view.spares is not None:
        verdict = f"{view.spares} spare{'s' * (view.spares != 1)}"
    title = f"Board {view.board} · " + (f"turn {view.turn}" if view.turn else "new")
    right = width - 22.0
    if verdict:
        pen.text((right, middle), verdict, ink.AMBER, font(40), "rm")
        right -= pen.textlength(verdict, font(40)) + 28
    if pen.textlength(title, font(34)) < right - 220:
        pen.text((right, middle), title, ink.MUTED, font(34), "rm")
    return image


@lru_cache(maxsize=1024)
def _tile(face: str, label: str, ringed: bool, size: int) -> Image.Image:
    side = size * _SMOOTH
    image = Image.new("RGB", (side, side), ink.RED if face == _SPENT else ink.PAPER)
    pen = ImageDraw.Draw(image)
    unit = side / 100
    centre = (side / 2, side / 2)

    def points(*xy: float) -> list[float]:
        return [value * unit for value in xy]

    if face in (HIDDEN, PENNANT, CHECK, WARNING):
        pen.polygon(points(0, 0, 100, 0, 0, 100), ink.COVER_LIGHT)
        pen.polygon(points(100, 0, 100, 100, 0, 100), ink.COVER_SHADE)
        pen.rectangle(points(6, 6, 94, 94), ink.AMBER if face == WARNING else ink.COVER)
    else:
        pen.rectangle((0, 0, side - 1, side - 1), outline=ink.RULE, width=_SMOOTH)

    if face == HIDDEN:
        pen.text(centre, label, ink.COVER_LABEL, font(int(unit * (36 if size > 70 else 42))), "mm")
    elif face == PENNANT:
        pen.polygon(points(62, 12, 62, 60, 14, 36), ink.RED, ink.WHITE, int(2 * unit))
        pen.rectangle(points(60, 12, 68, 78), ink.BLACK)
        pen.polygon(points(44, 74, 78, 74, 86, 87, 30, 87), ink.BLACK)
    elif face == CHECK:
        pen.text(centre, "?", ink.BLACK, font(int(88 * unit)), "mm")
    elif face == WARNING:
        pen.polygon(points(50, 10, 91, 87, 9, 87), ink.BLACK)
        pen.polygon(points(44, 36, 56, 36, 54, 65, 46, 65), ink.AMBER)
        pen.ellipse(points(44, 70, 56, 82), ink.AMBER)
    elif face == MINE:
        _mine(pen, *centre, 38 * unit, ink.BLACK, ink.WHITE)
    elif face == _SPENT:
        _mine(pen, *centre, 38 * unit, ink.WHITE, ink.RED)
    elif face in DIGITS[1:]:
        pen.text(centre, face, ink.NUMBERS[face], font(int((70 if ringed else 80) * unit)), "mm")
    if ringed:
        colour = ink.AMBER if face == _SPENT else ink.RING
        pen.ellipse(points(2, 2, 98, 98), outline=colour, width=int(8 * unit))
    return _indexed(image.reduce(_SMOOTH))


def _mine(
    pen: ImageDraw.ImageDraw, x: float, y: float, reach: float, body: Colour, glint: Colour
) -> None:
    for spike in range(4):
        dx, dy = reach * cos(spike * pi / 4), reach * sin(spike * pi / 4)
        pen.line((x - dx, y - dy, x + dx, y + dy), body, max(2, int(reach / 5)))
    pen.circle((x, y), reach * 0.68, body)
    pen.circle((x - reach * 0.22, y - reach * 0.22), reach * 0.16, glint)
