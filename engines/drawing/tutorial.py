"""The how-to-play picture: a small board from the real renderer, with its marks explained."""

from engines.drawing.board import KEY_HEIGHT, Layout, draw_board
from engines.drawing.ink import Canvas, Picture, alt_text_of, finish
from engines.drawing.tiles import Tile, draw_tile
from engines.drawing.view import View
from engines.position import Cell
from engines.voice.phrases import joined
from engines.voice.texts import SHIPPED, Voice

_EXAMPLE = View(
    ("001F???", "0012?C?", "1101!??", "*1012??"),
    counter=4,
    turn=3,
    played=(Cell.named("D5"),),
    spent=frozenset({Cell.named("D1")}),
    outlined=frozenset({Cell.named("A3")}),
)
# The cell that shows each mark, by the mark's name in the voice.
_MARKS = {"hidden": "B5", "number": "D5", "flag": "A4", "check": "B6", "warning": "C5", "hit": "D1"}
# The outlined 1 touches no other cell that is not open, so the flag is right.
_DEDUCTION = {"number": "A3", "mine": "A4"}
# In pixels.
_LINE, _SAMPLE, _INDENT = 128, 104, 130
_HEADING_Y, _TEXT_Y, _FONT = 28, 78, 36


def tutorial_picture(handle: str = "", voice: Voice = SHIPPED) -> Picture:
    layout = Layout.of(_EXAMPLE)
    canvas = Canvas(layout.width, layout.height + _LINE * (len(_MARKS) + 1), voice)
    top = layout.height - KEY_HEIGHT  # the notes take the place of the key
    canvas.image.paste(draw_board(_EXAMPLE, handle, voice).crop((0, 0, layout.width, top)))
    left = layout.margin + _INDENT
    room = layout.width - left - layout.margin
    alt = [voice.say("alt.tutorial")]
    for mark, cell in {**_MARKS, "proof": _DEDUCTION["number"]}.items():
        tile = Tile.at(_EXAMPLE, Cell.named(cell))
        canvas.image.paste(draw_tile(tile, _SAMPLE, voice), (layout.margin, top))
        heading = voice.say(f"picture.tutorial.{mark}", **_DEDUCTION)
        line = voice.say(f"picture.tutorial.{mark}_line", cell=cell, **_DEDUCTION)
        canvas.write(left, top + _HEADING_Y, heading, "accent", _FONT, room)
        canvas.write(left, top + _TEXT_Y, line, "text", _FONT, room)
        about = _DEDUCTION["mine"] if mark == "proof" else cell
        alt.append(voice.say("alt.tutorial_mark", heading=heading, cell=about, line=line))
        top += _LINE
    return finish(canvas.image, alt_text_of([joined(alt)]))
