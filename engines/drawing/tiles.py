"""Draw one cell. Faces differ in shape and in lightness, so none depends on telling hues apart."""

from math import cos, pi, sin
from typing import NamedTuple, Self

from PIL import Image

from engines.drawing.ink import Canvas, font
from engines.drawing.view import RIGHT, SPLIT, WRONG, View
from engines.position import BLANK, CHECK, DIGITS, HIDDEN, MINE, PENNANT, WARNING, Cell
from engines.voice.texts import Voice

# Faces that have no symbol of their own in the grid.
SPENT = "spent"
FORCED = "forced"  # a hidden cell that a proof shows to be a mine

_SMOOTH = 3  # tiles are drawn this much too large, then reduced
_ROOMY = 70  # pixels; a smaller tile gives more of itself to its label
_COVERED = (HIDDEN, PENNANT, CHECK, WARNING, FORCED)


class Tile(NamedTuple):
    face: str  # a symbol of the grid, or SPENT or FORCED
    label: str = ""  # a hidden cell's name
    ringed: bool = False  # just played
    changed: bool = False
    opened_by_mines: bool = False
    judgement: str = ""  # of its flag, on a finished board
    outlined: bool = False

    @classmethod
    def at(cls, view: View, cell: Cell) -> Self:
        face = SPENT if cell in view.spent else view[cell]
        if face == HIDDEN and cell in view.forced:
            face = FORCED
        return cls(
            face,
            label=str(cell) if face == HIDDEN else "",
            ringed=cell in view.played,
            changed=cell in view.changed,
            opened_by_mines=cell in view.opened_by_mines,
            judgement=view.judgement(cell),
            outlined=cell in view.outlined,
        )


class _Pen(Canvas):
    """Draws a tile, in hundredths of its side."""

    def scaled(self, *lengths: float) -> list[float]:
        return [length * self.image.width / 100 for length in lengths]

    def polygon(self, colour: str, *points: int) -> None:
        self.draw.polygon(self.scaled(*points), self.colour(colour))

    def box(self, colour: str, *corners: int) -> None:
        self.draw.rectangle(self.scaled(*corners), self.colour(colour))

    def line(self, colour: str, width: float, *points: float) -> None:
        self.draw.line(self.scaled(*points), self.colour(colour), int(*self.scaled(width)))

    def disc(self, colour: str, x: float, y: float, radius: float) -> None:
        self.draw.circle(self.scaled(x, y), self.scaled(radius)[0], self.colour(colour))

    def text(self, colour: str, text: str, height: int) -> None:
        centre, size = self.scaled(50, height)
        self.draw.text((centre, centre), text, self.colour(colour), font(int(size)), anchor="mm")

    def mine(self, body: str, glint: str, x: int = 50, y: int = 50, reach: int = 38) -> None:
        for spike in range(4):
            dx, dy = reach * cos(spike * pi / 4), reach * sin(spike * pi / 4)
            self.line(body, reach / 5, x - dx, y - dy, x + dx, y + dy)
        self.disc(body, x, y, reach * 0.68)
        self.disc(glint, x - reach * 0.22, y - reach * 0.22, reach * 0.16)

    def pennant(self) -> None:
        self.polygon("flag", 62, 12, 62, 60, 14, 36)
        self.box("dark", 60, 12, 68, 78)
        self.polygon("dark", 44, 74, 78, 74, 86, 87, 30, 87)


def draw_tile(tile: Tile, size: int, voice: Voice) -> Image.Image:
    side = size * _SMOOTH
    pen = _Pen(side, side, voice)
    if tile.face in _COVERED and not tile.judgement:
        pen.polygon("hidden_light", 0, 0, 100, 0, 0, 100)
        pen.polygon("hidden_shade", 100, 0, 100, 100, 0, 100)
        pen.box("warning" if tile.face == WARNING else "hidden", 6, 6, 94, 94)
    else:
        ground, edge = voice.colour(_ground(tile)), voice.colour("grid_line")
        pen.draw.rectangle((0, 0, side - 1, side - 1), ground, edge, _SMOOTH)

    if tile.judgement:
        _draw_judged_flag(pen, tile)
    elif tile.face == HIDDEN:
        pen.text("hidden_name", tile.label, height=36 if size > _ROOMY else 44)
    elif tile.face in DIGITS:
        _draw_number(pen, tile)
    else:
        _draw_mark(pen, tile.face)
    if tile.outlined:
        edge = voice.colour("accent" if tile.changed else "outline")
        pen.draw.rectangle((0, 0, side - 1, side - 1), outline=edge, width=int(*pen.scaled(11)))
    if tile.ringed:
        ring = voice.colour("accent" if tile.face == SPENT or tile.changed else "ring")
        pen.draw.ellipse(pen.scaled(2, 2, 98, 98), outline=ring, width=int(*pen.scaled(8)))
    return pen.image.reduce(_SMOOTH)


def _ground(tile: Tile) -> str:
    if tile.face == SPENT:
        return "hit_mine"
    if tile.judgement == RIGHT:
        return "right_flag"
    if tile.changed:
        return "changed"
    return "opened_by_mines" if tile.opened_by_mines else "open"


def _draw_number(pen: _Pen, tile: Tile) -> None:
    if tile.opened_by_mines:
        pen.polygon("changed", 0, 0, 36, 0, 0, 36)
    if tile.changed or tile.face != BLANK:
        colour = "light" if tile.changed else f"number_{tile.face}"
        pen.text(colour, tile.face, height=70 if tile.ringed or tile.outlined else 80)


def _draw_mark(pen: _Pen, face: str) -> None:
    if face == PENNANT:
        pen.pennant()
    elif face == CHECK:
        pen.text("dark", "?", height=88)
    elif face == WARNING:
        pen.polygon("dark", 50, 10, 91, 87, 9, 87)
        pen.polygon("warning", 44, 36, 56, 36, 54, 65, 46, 65)
        pen.disc("warning", 50, 76, radius=6)
    elif face == FORCED:
        pen.mine("flag", "light")
    elif face == MINE:
        pen.mine("dark", "light")
    elif face == SPENT:
        pen.mine("light", "hit_mine")


def _draw_judged_flag(pen: _Pen, tile: Tile) -> None:
    """A pennant, planted in a mine if the cell ended with one, and struck out if it was wrong."""
    if tile.judgement == SPLIT:
        pen.polygon("right_flag", 0, 0, 100, 0, 0, 100)
    if tile.face == MINE:
        pen.mine("dark", "light", x=62, y=66, reach=30)
        pen.polygon("flag", 60, 4, 60, 46, 8, 25)
        pen.box("dark", 58, 4, 66, 50)
    elif tile.judgement == WRONG:  # with no pole, which would clutter the cross
        pen.polygon("flag", 70, 8, 70, 62, 6, 35)
    else:
        pen.pennant()
    rising, falling = (12, 88, 88, 12), (12, 12, 88, 88)
    for stroke in {RIGHT: [], SPLIT: [rising], WRONG: [rising, falling]}[tile.judgement]:
        pen.line("dark", 11, *stroke)
