"""What followers may see of a board, and the picture and alt text made from that."""

from collections.abc import Iterable, Mapping

from engines.drawing.alt_text import describe, grid_in
from engines.drawing.board import draw_board
from engines.drawing.diagram import Diagram, diagram_picture
from engines.drawing.ink import Picture, finish
from engines.drawing.legibility import voice_warnings
from engines.drawing.standings import standings_picture
from engines.drawing.tutorial import tutorial_picture
from engines.drawing.view import View
from engines.position import CHECK, MINE, PENNANT, WARNING, Cell
from engines.voice.texts import SHIPPED, Voice
from game import Board, Status

__all__ = [
    "Diagram",
    "Picture",
    "View",
    "board_picture",
    "describe",
    "diagram_picture",
    "display_grid",
    "grid_in",
    "standings_picture",
    "tutorial_picture",
    "view_of",
    "voice_warnings",
]


def display_grid(board: Board) -> list[str]:
    """One string a row. The only place where the layout surfaces, and only once play is over."""
    rows = [list(row) for row in board.position().grid]
    revealed = () if board.status is Status.PLAYING else board.mines
    layers = {CHECK: board.checks, PENNANT: board.pennants, WARNING: board.warnings, MINE: revealed}
    for symbol, cells in layers.items():  # a later layer covers an earlier one
        for cell in cells:
            rows[cell.row][cell.col] = symbol
    return ["".join(row) for row in rows]


def view_of(
    board: Board,
    number: int = 1,
    turn: int = 0,
    played: Iterable[Cell] = (),
    spares: int | None = None,
    changed: Iterable[Cell] = (),
    opened_by_mines: Iterable[Cell] = (),
    bets: Mapping[str, Mapping[Cell, bool]] | None = None,
) -> View:
    """What may be shown of a board.

    `spares` is the board's whole allowance, in knockout. `changed` holds the open cells whose
    number has just changed. `bets` says whether each player's bet on each cell was right. It is
    used only once the board is over, and a flag with no bet is then judged by the layout.
    """
    flags = () if board.status is Status.PLAYING else board.pennants
    results = {
        flag: {placed[flag] for placed in (bets or {}).values() if flag in placed}
        or {flag in board.mines}
        for flag in flags
    }
    # A flag under a warning can't be seen, so the counter leaves it out.
    unfound = len(board.mines) - len(board.spent) - len(board.pennants - board.warnings)
    return View(
        grid=tuple(display_grid(board)),
        counter=0 if board.status is Status.WON else max(0, unfound),
        board=number,
        turn=turn,
        status=board.status.value,
        played=tuple(played),
        spent=board.spent - board.shown,
        mines=len(board.mines),
        spares=None if spares is None else max(0, spares - board.spares_used),
        changed=frozenset(changed),
        right_flags=frozenset(flag for flag in flags if True in results[flag]),
        wrong_flags=frozenset(flag for flag in flags if False in results[flag]),
        opened_by_mines=frozenset(opened_by_mines),
    )


def board_picture(view: View, handle: str = "", voice: Voice = SHIPPED) -> Picture:
    """`handle` is the bot's own, without the @."""
    return finish(draw_board(view, handle, voice), describe(view, voice))
