"""The picture of an explanation: a past position with the proof marked on it, and its steps."""

from collections.abc import Sequence
from math import ceil
from textwrap import wrap
from typing import Any, NamedTuple, Self

from engines.drawing.board import Layout, draw_cells
from engines.drawing.ink import Canvas, Picture, alt_text_of, finish, font, line_that_fits
from engines.drawing.tiles import FORCED, Tile, draw_tile
from engines.drawing.view import View
from engines.position import BLANK, HIDDEN, MINE, WARNING
from engines.voice.phrases import Phrase, in_step, plain
from engines.voice.texts import Voice

# In pixels.
_GAP, _HEADING, _LINE, _STEP_GAP, _SAMPLE = 22, 84, 44, 14, 48
_HEADING_FONT, _FONT = 40, 34
_BADGE = 80  # left clear for the app's ALT badge
_KEY_COLUMNS = 3
_MOST_LINES = 16  # with more, the app would crop the picture


class Diagram(NamedTuple):
    view: View
    heading: str
    steps: tuple[str, ...]

    @classmethod
    def of(cls, view: View, heading: Phrase, steps: Sequence[Phrase]) -> Self:
        """In the fullest wordings that the picture has room for."""
        room = Layout.of(view).width - 2 * _GAP
        for wordings in in_step(steps):
            texts = tuple(map(plain, wordings))
            if sum(len(_wrapped(text, room)) for text in texts) <= _MOST_LINES:
                break
        return cls(view, line_that_fits(heading, _HEADING_FONT, room), texts)

    def dump(self) -> dict[str, Any]:
        """JSON values, as stored with a queued post."""
        return {"view": self.view.dump(), "heading": self.heading, "steps": self.steps}

    @classmethod
    def load(cls, saved: dict[str, Any]) -> Self:
        return cls(View.load(saved["view"]), saved["heading"], tuple(saved["steps"]))


def diagram_picture(diagram: Diagram, voice: Voice) -> Picture:
    """Of a proof that is too long to draw, it shows the last step."""
    view, width = diagram.view, Layout.of(diagram.view).width
    room, cells = width - 2 * _GAP, draw_cells(view, voice)
    paragraphs = [_wrapped(step, room) for step in diagram.steps]
    if sum(map(len, paragraphs)) > _MOST_LINES:
        pointer = _wrapped(
            line_that_fits(voice.say("picture.proof_in_alt_text"), _FONT, room), room
        )
        paragraphs = [pointer, paragraphs[-1][:_MOST_LINES]]
    text_height = sum(len(lines) * _LINE + _STEP_GAP for lines in paragraphs)
    key = _key_to(view)
    key_height = ceil(len(key) / _KEY_COLUMNS) * (_SAMPLE + _STEP_GAP) + _STEP_GAP
    canvas = Canvas(width, _HEADING + cells.height + key_height + text_height + _BADGE, voice)
    canvas.write(width / 2, _HEADING / 2, diagram.heading, "accent", _HEADING_FONT, room, "mm")
    canvas.image.paste(cells, (0, _HEADING))
    _draw_key(canvas, key, _HEADING + cells.height, voice)
    y = _HEADING + cells.height + key_height + _LINE // 2
    for lines in paragraphs:
        for line in lines:
            canvas.write(_GAP, y, line, "text", _FONT, room)
            y += _LINE
        y += _STEP_GAP
    heading = diagram.heading + ("." if diagram.heading[-1:].isalpha() else "")  # for a pause
    alt = " ".join([heading, *diagram.steps])
    return finish(canvas.image, alt_text_of([voice.say("alt.diagram", explanation=alt)]))


def _wrapped(text: str, room: int) -> list[str]:
    return wrap(text, int(room / font(_FONT).getlength("0")))


def _key_to(view: View) -> dict[str, Tile]:
    """A sample of each mark that is in the picture, by its name in the voice."""
    samples = {
        "asked_about": view.played and Tile(HIDDEN, ringed=True),
        "outlined": view.outlined and Tile(BLANK, outlined=True),
        "forced": view.forced and Tile(FORCED),
        "warning": WARNING in "".join(view.grid) and Tile(WARNING),
        "shown": MINE in "".join(view.grid) and Tile(MINE),
    }
    return {mark: sample for mark, sample in samples.items() if isinstance(sample, Tile)}


def _draw_key(canvas: Canvas, key: dict[str, Tile], top: int, voice: Voice) -> None:
    width, indent = (canvas.image.width - _GAP) // _KEY_COLUMNS, _SAMPLE + _STEP_GAP
    for place, (mark, sample) in enumerate(key.items()):
        line, column = divmod(place, _KEY_COLUMNS)
        x, y = _GAP + column * width, top + line * indent
        canvas.image.paste(draw_tile(sample, _SAMPLE, voice), (x, y))
        caption, room = voice.say(f"picture.key.{mark}"), width - indent - _STEP_GAP
        canvas.write(x + indent, y + _SAMPLE / 2, caption, "faint_text", _FONT, room)
