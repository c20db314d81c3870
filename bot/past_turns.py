"""A board's history, read from the views that were posted. It never touches a layout."""

import json

from bot.posts.explanations import Moment
from db import Database
from engines.drawing.view import View
from engines.position import MINE, WARNING, Cell, Position


class PastTurns:
    """One board's turns. An imported board has only those since its import."""

    def __init__(self, db: Database, board: int) -> None:
        rows = db.turns(board)
        self.board = board
        self.views = {row.turn: View.load(json.loads(row.view)) for row in rows}
        self.choosers = {row.turn: row.chooser for row in rows}

    @property
    def latest(self) -> View:
        return self.views[max(self.views)]

    def warned_on(self, before: int) -> dict[Cell, int]:
        """The last turn before this one on which each cell showed a warning."""
        return {
            cell: turn
            for turn, view in self.views.items()
            if turn < before and any(WARNING in row for row in view.grid)
            for cell in view.cells
            if view[cell] == WARNING
        }

    def moment(self, turn: int) -> Moment | None:
        """The position on which a turn was played. None for the opening, and before an import."""
        view = self.views.get(turn - 1)
        if view is None or not view.mines:
            return None
        warned_on = self.warned_on(before=turn)
        position = Position.from_grid(view.grid, view.mines, warned_on)
        hidden = [cell for cell in position.hidden() if not is_shown(self.latest, cell)]
        return Moment(self.board, turn, position, warned_on, frozenset(hidden))

    def shown_on(self, cell: Cell) -> int | None:
        """The turn that opened a cell or spent its mine, or that ended the board with it hidden."""
        return next((turn for turn, view in self.views.items() if is_shown(view, cell)), None)

    def is_mine(self, cell: Cell) -> bool:
        return self.latest[cell] == MINE


def is_shown(view: View, cell: Cell) -> bool:
    """Whether its fate is there for all to see."""
    return view.finished or view[cell].isdigit() or view[cell] == MINE
