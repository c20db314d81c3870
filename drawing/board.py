"""Draw a board: a header, the cells inside their labels, and a footer with a key."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

from PIL import Image, ImageDraw

from drawing import ink
from drawing.ink import font
from drawing.tiles import RIGHT_FLAG, WRONG_FLAG, Tile, draw_mine, draw_tile
from drawing.view import View
from position import Cell, row_letter, shape_of

# In pixels.
_USUAL_WIDTH = 1000
_LEAST_WIDTH = 860  # holds the header, and keeps a tall board within the 1:2 that the app shows
_LEAST_TILE = 40
_MARGINS = (36, 56)  # least and most
_HEADER = 92
_KEY_TILE = 48
_COUNTER_BOX = (20, 16, 204, _HEADER - 4)  # left, top, right, bottom
_COUNTER_CORNER = 12
_COUNTER_PADDING = 14
_COUNTER_MINE_X, _COUNTER_MINE_REACH = 58, 26
_HEADER_GAP, _KEY_GAP = 22, 12
_COUNTER_FONT, _VERDICT_FONT, _TITLE_FONT, _KEY_FONT = 54, 40, 34, 30

_FEWEST_ACROSS = 5  # a smaller board gets no larger tiles
_FOOTER_SHARE = 24 / 350  # of the width: the app's ALT badge lies over the footer, on a phone
_BLEND_STEPS = 8


class Layout(NamedTuple):
    """Where things are in a board's picture, in pixels."""

    tile: int
    margin: int  # around the cells, for the labels
    rows: int = 0
    cols: int = 0
    padding: int = 0  # on either side of a narrow board

    @classmethod
    def of(cls, view: View) -> Layout:
        tile = max(_LEAST_TILE, _USUAL_WIDTH // (max(view.rows, view.cols, _FEWEST_ACROSS) + 1))
        least, most = _MARGINS
        margin = max(least, min(most, tile * 3 // 4))
        padding = max(0, (_LEAST_WIDTH - view.cols * tile) // 2 - margin)
        return cls(tile, margin, view.rows, view.cols, padding)

    @property
    def width(self) -> int:
        return self.cols * self.tile + 2 * (self.margin + self.padding)

    @property
    def height(self) -> int:
        return _HEADER + self.rows * self.tile + 2 * self.margin + self.footer

    @property
    def footer(self) -> int:
        return round(self.width * _FOOTER_SHARE)

    def corner(self, cell: Cell) -> tuple[int, int]:
        left, top = self.padding + self.margin, _HEADER + self.margin
        return left + cell.col * self.tile, top + cell.row * self.tile


def draw_board(view: View) -> Image.Image:
    layout = Layout.of(view)
    image = _frame(layout).copy()
    image.paste(_indexed(_header(view, layout.width)))
    tiles = {cell: Tile.at(view, cell) for cell in shape_of(view.rows, view.cols).cells}
    for cell, tile in tiles.items():
        image.paste(_tile(tile, layout.tile), layout.corner(cell))
    if key := _key(list(tiles.values())):
        image.paste(_indexed(_footer(key, layout)), (0, layout.height - layout.footer))
    return image


@lru_cache(maxsize=1024)
def _tile(tile: Tile, size: int) -> Image.Image:
    return _indexed(draw_tile(tile, size))


@cache
def _palette() -> Image.Image:
    """Every blend that smoothing produces. An indexed PNG is far smaller and quicker to encode."""
    drawn_on = {
        ink.PAPER: (*ink.NUMBERS.values(), ink.RING, ink.RULE, ink.RED),
        ink.COVER: (ink.COVER_LABEL, ink.COVER_LIGHT, ink.COVER_SHADE, ink.RED, ink.BLACK),
        ink.FRAME: (ink.WHITE, ink.MUTED, ink.AMBER),
        ink.BLACK: (ink.AMBER, ink.RED, ink.WHITE),
        ink.RED: (ink.WHITE, ink.AMBER),
        ink.VIOLET: (ink.WHITE, ink.AMBER),
        ink.MINT: (ink.BLACK, ink.RED),
    }
    blends = dict.fromkeys(
        tuple(a + (b - a) * step // _BLEND_STEPS for a, b in zip(ground, colour, strict=True))
        for ground, colours in drawn_on.items()
        for colour in colours
        for step in range(_BLEND_STEPS + 1)
    )
    palette = Image.new("P", (1, 1))
    palette.putpalette([channel for colour in blends for channel in colour])
    return palette


def _indexed(image: Image.Image) -> Image.Image:
    return image.quantize(palette=_palette(), dither=Image.Dither.NONE)


@lru_cache(maxsize=6)
def _frame(layout: Layout) -> Image.Image:
    """The empty picture, with letters down both sides and numbers along the top and bottom."""
    image = Image.new("RGB", (layout.width, layout.height), ink.FRAME)
    pen = ImageDraw.Draw(image)
    left, top = layout.corner(Cell(0, 0))
    right, bottom = layout.corner(Cell(layout.rows, layout.cols))
    face = font(layout.margin * 3 // 4)
    outside, middle = layout.margin // 2, layout.tile // 2
    crowded = pen.textlength("000", face) > layout.tile  # two-digit labels would run together

    for row in range(layout.rows):
        y = top + row * layout.tile + middle
        for x in (left - outside, right + outside):
            pen.text((x, y), row_letter(row), ink.WHITE, face, anchor="mm")
    for col in range(layout.cols):
        x = left + col * layout.tile + middle
        colour = ink.AMBER if crowded and col % 2 else ink.WHITE
        for y in (top - outside, bottom + outside):
            pen.text((x, y), str(col + 1), colour, face, anchor="mm")
    return _indexed(image)


def _header(view: View, width: int) -> Image.Image:
    """The mine counter on the left; on the right the verdict, and the title if there is room."""
    image = Image.new("RGB", (width, _HEADER), ink.FRAME)
    pen = ImageDraw.Draw(image)
    _, top, counter_end, bottom = _COUNTER_BOX
    middle = (top + bottom) // 2
    pen.rounded_rectangle(_COUNTER_BOX, radius=_COUNTER_CORNER, fill=ink.BLACK)
    draw_mine(pen, _COUNTER_MINE_X, middle, _COUNTER_MINE_REACH, body=ink.WHITE, glint=ink.BLACK)

    def write_up_to(right: float, text: str, colour: ink.Colour, size: int) -> None:
        pen.text((right, middle), text, colour, font(size), anchor="rm")

    write_up_to(counter_end - _COUNTER_PADDING, f"{view.counter:02}", ink.AMBER, _COUNTER_FONT)
    right = float(width - _HEADER_GAP)
    if verdict := _verdict(view):
        write_up_to(right, verdict, ink.AMBER, _VERDICT_FONT)
        right -= pen.textlength(verdict, font(_VERDICT_FONT)) + _HEADER_GAP
    title = f"Board {view.board} · " + (f"turn {view.turn}" if view.turn else "new")
    if pen.textlength(title, font(_TITLE_FONT)) < right - counter_end - _HEADER_GAP:
        write_up_to(right, title, ink.MUTED, _TITLE_FONT)
    return image


def _verdict(view: View) -> str:
    if ending := {"won": "CLEARED!", "lost": "BOOM!"}.get(view.status):
        return ending
    if view.spares is None:
        return ""
    return "1 spare" if view.spares == 1 else f"{view.spares} spares"


def _key(tiles: list[Tile]) -> dict[str, Tile]:
    """A sample of each unfamiliar face on the board, by its caption."""
    key = {}
    for tile in tiles:
        if tile.changed:
            key["changed"] = Tile(tile.face, changed=True)
        elif tile.face in (RIGHT_FLAG, WRONG_FLAG):
            key[tile.face] = Tile(tile.face)
    return dict(sorted(key.items()))


def _footer(key: dict[str, Tile], layout: Layout) -> Image.Image:
    image = Image.new("RGB", (layout.width, layout.footer), ink.FRAME)
    pen = ImageDraw.Draw(image)
    face, gap = font(_KEY_FONT), _KEY_GAP
    x = layout.margin
    for caption, tile in key.items():
        image.paste(draw_tile(tile, _KEY_TILE), (x, 0))
        x += _KEY_TILE + gap
        pen.text((x, _KEY_TILE // 2), caption, ink.WHITE, face, anchor="lm")
        x += int(pen.textlength(caption, face)) + 2 * gap
    return image
