"""Draw a board: a header, the cells inside their labels, then how to play and a key."""

from functools import lru_cache
from math import ceil
from typing import NamedTuple, Self

from PIL import Image, ImageColor

from engines.drawing.ink import DRAWN_ON, Canvas, font
from engines.drawing.tiles import SPENT, Tile, draw_tile
from engines.drawing.view import RIGHT, SPLIT, WRONG, View
from engines.position import BLANK, CHECK, DIGITS, MINE, PENNANT, WARNING, Cell, row_letter
from engines.voice.phrases import Sayable
from engines.voice.texts import SHIPPED, Voice

# In pixels.
_USUAL_WIDTH = 1000
_LEAST_WIDTH = 860  # holds the header, and keeps a tall board within the 1:2 that the app shows
_LEAST_TILE = 40
_MARGINS = (36, 56)  # least and most
_HEADER, _TITLE_Y, _HANDLE_Y = 112, 40, 88
_COUNTER_BOX = (20, 20, 212, 104)  # left, top, right, bottom
_COUNTER_MINE, _COUNTER_PADDING = 60, 12
_HOW_TO_PLAY, _HOW_TO_PLAY_Y = 58, 22  # the line's height, and its middle
_KEY_SAMPLE, _KEY_LINE, _KEY_GAP = 44, 52, 10
KEY_HEIGHT = 2 * _KEY_LINE
_GAP = 22
_TITLE_FONT, _LARGE_FONT, _SMALL_FONT = 54, 36, 30

_FEWEST_ACROSS = 5  # a smaller board gets no larger tiles
_FEWEST_KEY_COLUMNS = 3
# The bottom right corner that the app's large ALT badge covers on a phone, as shares of the width.
_BADGE_WIDTH, _BADGE_HEIGHT = 48 / 350, 32 / 350
_BLEND_STEPS = 7  # the most that keep the palette within 256 colours

Key = tuple[tuple[str, Tile], ...]  # each mark's name in the voice, and a sample of it


class Layout(NamedTuple):
    """Where things are in a board's picture, in pixels. It depends only on the board's size."""

    tile: int
    margin: int  # around the cells, for the labels
    rows: int = 0
    cols: int = 0
    padding: int = 0  # on either side of a narrow board

    @classmethod
    def of(cls, view: View) -> Self:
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
        return _HOW_TO_PLAY + max(KEY_HEIGHT, round(self.width * _BADGE_HEIGHT))

    def corner(self, cell: Cell) -> tuple[int, int]:
        left, top = self.padding + self.margin, _HEADER + self.margin
        return left + cell.col * self.tile, top + cell.row * self.tile


def draw_board(view: View, handle: str = "", voice: Voice = SHIPPED) -> Image.Image:
    layout = Layout.of(view)
    image = _frame(layout, voice).copy()
    image.paste(_header(view, handle, layout.width, voice))
    tiles = {cell: Tile.at(view, cell) for cell in view.cells}
    for cell, tile in tiles.items():
        image.paste(_tile(tile, layout.tile, voice), layout.corner(cell))
    footer = _footer(view.finished, _key_to(list(tiles.values()), view.finished), layout, voice)
    image.paste(footer, (0, layout.height - layout.footer))
    return image


def draw_cells(view: View, voice: Voice) -> Image.Image:
    """Only the cells and their labels."""
    layout = Layout.of(view)
    box = (0, _HEADER, layout.width, layout.height - layout.footer)
    return draw_board(view, "", voice).crop(box)


@lru_cache(maxsize=1024)
def _tile(tile: Tile, size: int, voice: Voice) -> Image.Image:
    return _indexed(draw_tile(tile, size, voice), voice)


@lru_cache(maxsize=2)
def _palette(voice: Voice) -> Image.Image:
    """The blends that smoothing produces. An indexed PNG is far smaller and quicker to encode."""
    names = [key.removeprefix("colours.") for key in voice.entries if key.startswith("colours.")]
    rgb = {name: ImageColor.getrgb(voice.colour(name)) for name in names}
    blends = [
        tuple(a + (b - a) * step // _BLEND_STEPS for a, b in zip(rgb[on], rgb[ink], strict=True))
        for on, inks in DRAWN_ON.items()
        for ink in inks
        for step in range(1, _BLEND_STEPS)
    ]
    palette = Image.new("P", (1, 1))
    palette.putpalette([channel for colour in (*rgb.values(), *blends) for channel in colour])
    return palette


def _indexed(image: Image.Image, voice: Voice) -> Image.Image:
    return image.quantize(palette=_palette(voice), dither=Image.Dither.NONE)


@lru_cache(maxsize=6)
def _frame(layout: Layout, voice: Voice) -> Image.Image:
    """The empty picture, with letters down both sides and numbers along the top and bottom."""
    canvas = Canvas(layout.width, layout.height, voice)
    left, top = layout.corner(Cell(0, 0))
    right, bottom = layout.corner(Cell(layout.rows, layout.cols))
    size, outside, middle = layout.margin * 3 // 4, layout.margin // 2, layout.tile // 2
    crowded = font(size).getlength("000") > layout.tile  # two-digit labels would run together

    for row in range(layout.rows):
        y = top + row * layout.tile + middle
        for x in (left - outside, right + outside):
            canvas.write(x, y, row_letter(row), "text", size, layout.margin, "mm")
    for col in range(layout.cols):
        x = left + col * layout.tile + middle
        colour = "accent" if crowded and col % 2 else "text"
        for y in (top - outside, bottom + outside):
            canvas.write(x, y, str(col + 1), colour, size, layout.tile, "mm")
    return _indexed(canvas.image, voice)


def _header(view: View, handle: str, width: int, voice: Voice) -> Image.Image:
    """The mine counter, and two lines beside it: title and turn, then handle and verdict."""
    canvas = Canvas(width, _HEADER, voice)
    left, top, right, bottom = _COUNTER_BOX
    canvas.draw.rounded_rectangle(_COUNTER_BOX, _COUNTER_PADDING, voice.colour("dark"))
    mine_at = (left + _COUNTER_PADDING, top + _COUNTER_PADDING)
    canvas.image.paste(draw_tile(Tile(MINE), _COUNTER_MINE, voice), mine_at)
    x, y = right - _COUNTER_PADDING, (top + bottom) // 2
    canvas.write(x, y, f"{view.counter:02}", "accent", _TITLE_FONT, right - left, "rm")

    left, right = right + _GAP, width - _GAP
    room = right - left
    stage = "picture.turn" if view.turn else "picture.new_board"
    turn = voice.say(stage, board=view.board, turn=view.turn)
    used = canvas.write(right, _TITLE_Y, turn, "faint_text", _SMALL_FONT, room / 2, "rm") + _GAP
    canvas.write(left, _TITLE_Y, voice.say("picture.title"), "text", _TITLE_FONT, room - used)

    verdict = _verdict(view, voice)
    used = canvas.write(right, _HANDLE_Y, verdict, "accent", _LARGE_FONT, room / 3, "rm") + _GAP
    if handle:
        canvas.write(left, _HANDLE_Y, f"@{handle}", "faint_text", _SMALL_FONT, room - used)
    return _indexed(canvas.image, voice)


def _verdict(view: View, voice: Voice) -> Sayable:
    if view.status in ("won", "lost"):
        return voice.say(f"picture.{view.status}")
    return "" if view.spares is None else voice.say("picture.spares", count=view.spares)


def _key_to(tiles: list[Tile], finished: bool) -> Key:
    """The unusual marks among these tiles."""
    unjudged = {tile.face for tile in tiles if not tile.judgement}
    has_opened = any(tile.opened_by_mines and tile.face in DIGITS for tile in tiles)
    mines = (tile for tile in tiles if tile.face == MINE)  # a finished board has them all
    shown = (tile for tile in mines if tile.opened_by_mines or not finished)
    samples = {
        "played": any(tile.ringed for tile in tiles) and Tile(BLANK, ringed=True),
        "outlined": any(tile.outlined for tile in tiles) and Tile(BLANK, outlined=True),
        "warning": WARNING in unjudged and Tile(WARNING),
        "hit": SPENT in unjudged and Tile(SPENT),
        "shown": next(shown, None),
        "changed": next((Tile(tile.face, changed=True) for tile in tiles if tile.changed), None),
        "opened": has_opened and Tile(BLANK, opened_by_mines=True),
        "flag": PENNANT in unjudged and Tile(PENNANT),
        "check": CHECK in unjudged and Tile(CHECK),
    }
    for judgement in (RIGHT, WRONG, SPLIT):
        samples[judgement] = next((tile for tile in tiles if tile.judgement == judgement), None)
    return tuple((mark, sample) for mark, sample in samples.items() if sample)


@lru_cache(maxsize=32)
def _footer(finished: bool, key: Key, layout: Layout, voice: Voice) -> Image.Image:
    """How to play, across the whole width, and then the key, which stops short of the badge."""
    canvas = Canvas(layout.width, layout.footer, voice)
    how_to_play = voice.say("picture.how_to_play_next" if finished else "picture.how_to_play")
    room = layout.width - 2 * _GAP
    canvas.write(layout.width / 2, _HOW_TO_PLAY_Y, how_to_play, "accent", _LARGE_FONT, room, "mm")

    columns = max(_FEWEST_KEY_COLUMNS, ceil(len(key) / 2))
    column_width = int(layout.width * (1 - _BADGE_WIDTH) - _GAP) // columns
    indent = _KEY_SAMPLE + _KEY_GAP
    for place, (mark, sample) in enumerate(key):
        line, column = divmod(place, columns)
        x, y = _GAP + column * column_width, _HOW_TO_PLAY + line * _KEY_LINE
        canvas.image.paste(draw_tile(sample, _KEY_SAMPLE, voice), (x, y))
        caption, room = voice.say(f"picture.key.{mark}"), column_width - indent - _KEY_GAP
        canvas.write(x + indent, y + _KEY_SAMPLE / 2, caption, "text", _SMALL_FONT, room)
    return _indexed(canvas.image, voice)
