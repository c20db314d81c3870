"""Each text of a voice filled with made-up values, since no sample board says everything."""

from collections.abc import Iterator, Mapping

from engines.voice import plurals
from engines.voice.entries import nouns_of, placeholders_of, plurals_of
from engines.voice.texts import Voice

_USUAL_NUMBER = 3
_LARGE_NUMBER = 21  # which several languages treat as they do 1
_CELLS = ("C3", "C4", "D5")
_HANDLES = ("@ann", "@bob", "@cy")
_ABOUT_ONE_PLAYER = (
    "news.close_vote", "news.unanimous", "news.new_leader", "news.lead", "news.moves_with",
)  # fmt: skip


def every_key(voice: Voice) -> str:
    """Every wording of every key; and where it varies by number, for a number of each form."""
    firsts = (numbers[0] for numbers in plurals.numbers_by_form(voice.language).values())
    varied = sorted({1, _USUAL_NUMBER, _LARGE_NUMBER, *firsts})
    lines = []
    for key, entry in voice.entries.items():
        numbers = varied if plurals_of(entry) or nouns_of(entry) else [_USUAL_NUMBER]
        texts = (text for number in numbers for text in _filled(voice, key, number))
        lines += [key, *(f"    {text}" for text in dict.fromkeys(texts))]
    return "\n".join(lines) + "\n"


def _filled(voice: Voice, key: str, number: int) -> list[str]:
    """A placeholder that has no sample is a number."""
    values: dict[str, object] = dict.fromkeys(placeholders_of(voice.entries[key]), number)
    for key_starts, samples in _samples(voice, number):
        if key.startswith(key_starts):
            values.update(samples)
    return voice.say(key, **values).texts


def _samples(voice: Voice, number: int) -> Iterator[tuple[tuple[str, ...], Mapping[str, object]]]:
    """What placeholders hold, by how their key starts. A later sample replaces an earlier."""
    say, cells = voice.say, voice.listed(_CELLS[:number]).counting(number)
    points, mines = voice.counted(number, "point"), voice.counted(number, "mine")
    days, turns = voice.counted(number, "day"), voice.counted(number, "turn")
    clue = say("reason.number", number=number, cell="B4")
    other_clue = say("reason.number", number=1, cell="B5")
    board = say("board.tier", tier=1, rows=9, columns=9)
    yield ("",), {
        **dict.fromkeys(("points", "move_points", "flag_points"), points),
        **dict.fromkeys(("mines", "total", "unseen"), mines),
        **dict.fromkeys(("cells", "proven", "shared", "outside"), cells),
        **dict.fromkeys(("turns", "bench"), turns),
        "cell": "D4", "played": "E5", "blank": "D3", "mine": "A4", "row": "C", "last_row": "I",
        "name": _HANDLES[0], "names": voice.listed(_HANDLES[:number]).counting(number),
        "handle": "bot.example", "medal": "🥇", "date": "2027-01-30", "scores": "@ann 12",
        "days": days,
        "all_cells": voice.counted(number, "cell"),
        "spares": voice.counted(number, "spare"),
        "time": voice.counted(number, "minute").counting(None),
        "chance": say("words.percent", percent=25),
        "rungs": voice.listed([points, days]),
        "other": other_clue,
        "numbers": voice.listed([clue, other_clue]),
        "reason": say("reason.no_mine", number=say("reason.number", number=0, cell="C4")),
        "verdict": say("proof.are_safe", cells=cells, count=number),
        "when": say("proof.on_turn", turn=number),
        "fate": say("why.safe", cell="D4"),
        "why": say("own_move.silence"),
        "to_go": say("status.to_go", count=number),
        "reading": say("ask.move", cells="D4"),
        "link": say("command.misplaced_link"),
        "title": say("picture.title"),
        "heading": say("picture.tutorial.flag"),
        "line": say("picture.tutorial.flag_line", cell="A4"),
        "explanation": say("why.rule"),
        "what": say("alt.cell.hidden"),
    }  # fmt: skip
    yield ("news.", "own_move.", "result.flood"), {"cells": voice.counted(number, "cell")}
    yield _ABOUT_ONE_PLAYER, {"names": voice.listed(_HANDLES[:1])}
    yield ("proof.suppose_",), {"proven": voice.listed(_CELLS[:1])}
    yield ("reason.", "proof."), {"number": clue, "safe": say("proof.safe_cells", count=number)}
    yield ("reason.number",), {"number": number}
    yield ("picture.tutorial.",), {"number": "A3"}
    yield ("notice.", "stats."), {"moves": say("notice.safe_moves", count=number)}
    yield ("standings.row", "topic.standings_row", "picture.points"), {"points": number}
    yield ("board.with_mines",), {"name": board}
    with_mines = say("board.with_mines", name=board, mines=mines)
    yield ("opening.title", "ending.next"), {"name": with_mines}
    yield ("ask.which_of",), {"cells": voice.listed(_CELLS, "ask.or")}
    yield ("alt.standings",), {"heading": say("standings.week"), "rows": "1, ann.example, 12"}
    columns = say("alt.row.range", first=1, last=number) if number > 1 else "1"
    yield ("alt.row.",), {"columns": columns, "first": 1, "numbers": "2", "cells": "2 1 1"}
    run = say("alt.row.run", columns=columns, what=say("alt.cell.hidden"))
    yield ("alt.row.line",), {"cells": run}
