"""The whole position as text, twice: in words for a screen reader, then as a compact grid."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import TypeVar

from engines.drawing.ink import ALT_TEXT_LIMIT, alt_texts, fullest
from engines.drawing.view import RIGHT, WRONG, View
from engines.position import BLANK, CHECK, DIGITS, HIDDEN, MINE, PENNANT, WARNING, Cell, row_letter
from engines.voice.phrases import Phrase, Sayable, joined
from engines.voice.texts import SHIPPED, Voice

_MOST_RESULTS = 8  # when more cells than this were played, each is only named
_LONG_BLANK = 7  # from this many blanks in a row, a range is shorter than reading them out
_LONG_RUN = 3  # from this many neighbours in a list of cells, a range is shorter

# What a cell is, as named in the voice's [alt.cell] table. A number's kind is its digit.
_KINDS = {
    HIDDEN: "hidden",
    BLANK: "blank",
    PENNANT: "flag",
    CHECK: "check",
    WARNING: "warning",
    MINE: "mine",
}
_NUMBERS, _READ_OUT = "numbers", "read out"
_GRID = re.compile(r"^A:(?: [0-8?FC!*])+(?:\n[B-Z]:(?: [0-8?FC!*])+)+$", re.MULTILINE)

T = TypeVar("T")


def describe(view: View, voice: Voice = SHIPPED) -> str:
    """In the fullest wording that fits the limit, or else in the shortest."""
    return fullest(_descriptions(view, voice), ALT_TEXT_LIMIT)


def _descriptions(view: View, voice: Voice) -> Iterator[str]:
    """In any voice, the lines are: the summary, one for each row, a blank, the key, the grid."""
    grid = [f"{row_letter(row)}: {' '.join(symbols)}" for row, symbols in enumerate(view.grid)]
    kinds = [[_kind(view, Cell(row, col)) for col in range(view.cols)] for row in range(view.rows)]
    outcome = _outcome(view, voice) if view.finished else []
    summary = [*_news(view, voice), *outcome, *_facts(view, voice)]
    note = [voice.say("alt.row.short_note")]
    if any("right_mine" in row for row in kinds):
        note.append(voice.say("alt.row.short_note_found"))
    wordings = (
        (summary, _in_runs),
        (summary, partial(_in_runs, numbers_together=True)),
        (summary + note, _open_stretches),
    )
    for sentences, in_words in wordings:
        rows = [
            voice.say("alt.row.line", row=row_letter(row), cells=in_words(kinds[row], voice))
            for row in range(view.rows)
        ]
        yield from alt_texts([joined(sentences), *rows, "", voice.say("alt.grid_key"), *grid])


def grid_in(text: str) -> list[str]:
    """The compact grid of a board post's alt text; empty for any other text.

    It takes the last grid, since a voice can make the rows in words look like one.
    """
    *_, grid = "", *_GRID.findall(text)
    return ["".join(row.split()[1:]) for row in grid.splitlines()]


def _news(view: View, voice: Voice) -> list[Phrase]:
    """The board and turn, and then each mark that the turn made. Mines just hit come first."""
    stage = "turn" if view.turn else "new_board"
    if view.status in ("won", "lost"):
        stage = view.status
    sentences = [voice.say(f"alt.{stage}", board=view.board, turn=view.turn)]
    if hit := sorted(view.spent.intersection(view.played)):
        sentences.append(voice.say("alt.just_hit", count=len(hit), cells=_listed(hit, voice)))
    if shown := sorted(cell for cell in view.opened_by_mines if view[cell] == MINE):
        sentences.append(voice.say("alt.just_shown", count=len(shown), cells=_listed(shown, voice)))
    opened = view.opened_by_mines.difference(shown)
    if safe := sorted(set(view.played) - view.spent):
        few = len(safe) <= _MOST_RESULTS
        plays = [_result(view, cell, voice) if few else cell for cell in safe]
        sentences.append(voice.say("alt.played", cells=_listed(plays, voice)))
    for key, cells in (("alt.opened", opened), ("alt.changed", view.changed)):
        if cells:
            sentences.append(voice.say(key, cells=_in_ranges(view, cells, voice)))
    if view.outlined:
        sentences.append(voice.say("alt.outlined", cells=_listed(sorted(view.outlined), voice)))
    return sentences


def _facts(view: View, voice: Voice) -> list[Phrase]:
    sentences = [voice.say("alt.size", rows=view.rows, columns=view.cols)]
    if view.mines:
        sentences.append(voice.say("alt.mines", count=view.mines))
    sentences.append(voice.say("alt.counter", number=view.counter))
    if not view.finished:
        if view.spares is not None:
            sentences.append(voice.say("alt.spares", number=view.spares))
        sentences.append(voice.say("alt.how_to_play"))
    return sentences


def _outcome(view: View, voice: Voice) -> list[Phrase]:
    """Which mines of a finished board were hit, and how its flags were judged."""
    sentences = []
    if earlier := sorted(view.spent.difference(view.played)):
        sentences.append(
            voice.say("alt.hit_earlier", count=len(earlier), cells=_listed(earlier, voice))
        )
    counts = Counter(map(view.judgement, view.cells))
    if counts[RIGHT] or counts[WRONG]:
        sentences.append(voice.say("alt.flags", right=counts[RIGHT], wrong=counts[WRONG]))
    if split := sorted(view.right_flags & view.wrong_flags):
        sentences.append(voice.say("alt.split_flags", cells=_listed(split, voice)))
    return sentences


def _result(view: View, cell: Cell, voice: Voice) -> Phrase:
    key = "alt.played_blank" if view[cell] == BLANK else "alt.played_number"
    return voice.say(key, cell=cell, number=view[cell])


def _listed(items: Iterable[object], voice: Voice) -> Phrase:
    return voice.listed(items, last="words.comma")


def _in_ranges(view: View, cells: frozenset[Cell], voice: Voice) -> Phrase:
    """As in "A1, C2 to C6"."""
    said: list[object] = []
    for row in range(view.rows):
        for included, columns in _runs([Cell(row, col) in cells for col in range(view.cols)]):
            run = [Cell(row, col) for col in columns] if included else []
            if len(run) >= _LONG_RUN:
                said.append(voice.say("alt.row.range", first=run[0], last=run[-1]))
            else:
                said += run
    return _listed(said, voice).counting(len(cells))


def _kind(view: View, cell: Cell) -> str:
    symbol = view[cell]
    if cell in view.spent:
        return "hit"
    if judgement := view.judgement(cell):
        return f"{judgement}_mine" if symbol == MINE else judgement
    return _KINDS.get(symbol, symbol)


def _runs(kinds: list[T]) -> list[tuple[T, list[int]]]:
    """Each run of one kind, with its columns counted from zero."""
    return [(kind, list(run)) for kind, run in groupby(range(len(kinds)), kinds.__getitem__)]


def _span(columns: list[int], width: int, voice: Voice) -> Sayable:
    first, last = columns[0] + 1, columns[-1] + 1
    if len(columns) == width:
        return voice.say("alt.row.all")
    if first == last:
        return str(first)
    key = "alt.row.range" if last > first + 1 else "alt.row.pair"
    return voice.say(key, first=first, last=last)


def _run(kind: str, columns: list[int], row: list[str], voice: Voice) -> Phrase:
    """As in "1 to 3 hidden", "5 and 6 show 1" or "4 to 6 show 2 1 1"."""
    span = _span(columns, len(row), voice)
    if kind != _NUMBERS and kind not in DIGITS:
        return voice.say("alt.row.run", columns=span, what=voice.say(f"alt.cell.{kind}"))
    numbers = " ".join(row[col] for col in columns) if kind == _NUMBERS else kind
    return voice.say("alt.row.numbers", count=len(columns), columns=span, numbers=numbers)


def _in_runs(row: list[str], voice: Voice, *, numbers_together: bool = False) -> Phrase:
    """As in "1 to 3 hidden, 4 shows 2, 5 and 6 show 1", or together "4 to 6 show 2 1 1"."""
    runs = _runs([_NUMBERS if numbers_together and kind in DIGITS else kind for kind in row])
    return _listed([_run(kind, columns, row, voice) for kind, columns in runs], voice)


def _open_stretches(row: list[str], voice: Voice) -> Phrase:
    """As in "from 4: 2 1 1 flag 1; 9 to 16 blank", with one word a cell and none for the hidden."""
    kinds = []
    for kind, columns in _runs(row):
        folded = kind == "hidden" or (kind == "blank" and len(columns) >= _LONG_BLANK)
        kinds += [kind if folded else _READ_OUT] * len(columns)
    said = []
    for kind, columns in _runs(kinds):
        if kind == _READ_OUT:
            cells = (row[col] for col in columns)
            words = joined(c if c in DIGITS else voice.say(f"alt.short.{c}") for c in cells)
            said.append(voice.say("alt.row.stretch", column=columns[0] + 1, cells=words))
        elif kind == "blank" or len(columns) == len(row):
            said.append(_run(kind, columns, row, voice))
    return joined(said, voice.say("words.semicolon"))
