"""Draw the standings tables, one under another so that they can be read on a phone."""

from collections.abc import Mapping, Sequence

from engines.drawing.ink import Canvas, Picture, alt_text_of, finish, line_that_fits
from engines.voice.phrases import Sayable, joined
from engines.voice.texts import SHIPPED, Voice

# In pixels.
_WIDTH, _LEFT, _RIGHT = 1000, 50, 950
_ROOM, _NAME_X, _GAP = _RIGHT - _LEFT, 110, 20
_HEADER, _TITLE_Y, _BYLINE_Y, _LINE = 190, 56, 112, 46
_TITLE_FONT, _ROW_FONT = 44, 34
_MEDAL_PLACES = 3

# By heading: rows of name and points, best first.
Tables = Mapping[Sayable, Sequence[tuple[str, int]]]


def standings_picture(
    title: Sayable, tables: Tables, handle: str = "", voice: Voice = SHIPPED
) -> Picture:
    shown = {heading: rows for heading, rows in tables.items() if rows}
    # Each table has a heading above it and a blank line below, which the ALT badge may cover.
    canvas = Canvas(_WIDTH, _HEADER + sum(len(rows) + 2 for rows in shown.values()) * _LINE, voice)
    game = voice.say("picture.title")
    byline = voice.say("picture.byline", title=game, handle=handle) if handle else game
    canvas.write(_WIDTH / 2, _TITLE_Y, title, "text", _TITLE_FONT, _ROOM, "mm")
    canvas.write(_WIDTH / 2, _BYLINE_Y, byline, "faint_text", _ROW_FONT, _ROOM, "mm")
    y, alt = _HEADER - _GAP, [voice.say("alt.standings_title", title=title)]
    for heading, rows in shown.items():
        capitals = line_that_fits(heading, _ROW_FONT, _ROOM).upper()
        canvas.write(_LEFT, y, capitals, "accent", _ROW_FONT, _ROOM)
        canvas.draw.line((_LEFT, y + _GAP, _RIGHT, y + _GAP), voice.colour("hidden_name"), width=2)
        said = []
        for place, (name, score) in enumerate(rows, 1):
            y += _LINE
            colour = "text" if place <= _MEDAL_PLACES else "faint_text"
            points = voice.say("picture.points", points=score)
            canvas.write(_NAME_X - _GAP, y, str(place), colour, _ROW_FONT, _NAME_X, "rm")
            used = canvas.write(_RIGHT, y, points, colour, _ROW_FONT, _ROOM / 2, "rm") + _GAP
            canvas.write(_NAME_X, y, name, colour, _ROW_FONT, _RIGHT - used - _NAME_X)
            said.append(voice.listed([place, name, points], last="words.comma"))
        y += 2 * _LINE
        listed = joined(said, voice.say("words.semicolon"))
        alt.append(voice.say("alt.standings", heading=heading, rows=listed))
    return finish(canvas.image, alt_text_of(alt))
