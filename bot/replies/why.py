"""Answer `why` and `hint`. Only turns that have been played are ever analysed."""

import solver
from bot.bot import Bot
from bot.past_turns import PastTurns
from bot.posts import explanations, proofs, topics
from bot.posts.richtext import Part
from bot.posts.topics import Setback
from bot.publishing import diagrams
from engines.position import BLANK, Cell, shape_of
from play.report import Chooser

_LOST_TO = {Chooser.CROWD: "outvoted", Chooser.SAFE_MAJORITY: "outnumbered"}


def why(bot: Bot, past: PastTurns, player: str, cell: Cell | None) -> list[Part]:
    """About a cell; or else what last went wrong for the player; or else the last move."""
    setback = _last_setback(bot, past, player)
    if setback and cell in (None, setback.cell):
        known = _about_cell(bot, past, setback.cell) or []
        return [topics.setback(setback, bot.voice), *(part.if_room() for part in known[-1:])]
    if cell is None and not past.latest.played:
        return hint(bot, past)
    cell = cell or past.latest.played[-1]
    if cell not in past.latest.cells:
        return [Part(bot.voice.say("why.no_such_cell", cell=str(cell)))]
    return _about_cell(bot, past, cell) or [Part(bot.voice.say("why.not_yet", cell=str(cell)))]


def hint(bot: Bot, past: PastTurns) -> list[Part]:
    """The latest move that was proven safe, or else the lesson on numbers."""
    for turn, view in reversed(past.views.items()):
        if moment := past.moment(turn):
            safe = solver.analyse(moment.position).safe
            if cell := next((cell for cell in view.played if cell in safe), None):
                lead = Part(bot.voice.say("topic.hint", turn=turn, cell=str(cell)))
                return [lead, _explained(bot, moment, cell, is_mine=False)]
    return explanations.lesson(bot.voice, with_picture=diagrams.left_today(bot) > 0)


def _about_cell(bot: Bot, past: PastTurns, cell: Cell) -> list[Part] | None:
    """A cell's fate and the reason for it. None if the bot has not made its fate public."""
    say, name = bot.voice.say, str(cell)
    turn, is_mine = past.shown_on(cell), past.is_mine(cell)
    if turn is None or cell not in past.views[turn].played:  # its mine may have moved on since
        if named_on := bot.db.named_mines(past.board).get(name):
            turn, is_mine = named_on, True
    if turn is None:
        warned_on = past.warned_on(before=past.latest.turn + 1).get(cell)
        if warned_on is None:
            return None
        return [Part(proofs.warning([cell], warned_on, bot.voice))]
    view, moment = past.views[turn], past.moment(turn)
    if moment is None:
        return [Part(say("why.opening", cell=name))]
    was_proven = solver.analyse(moment.position).risk(cell) == is_mine
    if not (was_proven or cell in view.played):
        if cell in view.opened_by_mines or cell in view.spent:
            return [Part(say("why.behavior", cell=name, turn=turn))]
        beside = shape_of(view.rows, view.cols).beside(cell)
        if blank := next((near for near in beside if view[near] == BLANK), None):
            return [Part(say("why.flood", cell=name, turn=turn, blank=str(blank)))]
        return [Part(say("why.never_proven", cell=name))]
    lead = say("why.lead", fate=say("why.mine" if is_mine else "why.safe", cell=name), turn=turn)
    return [Part(lead), _explained(bot, moment, cell, is_mine)]


def _explained(bot: Bot, moment: explanations.Moment, cell: Cell, is_mine: bool) -> Part:
    with_picture = diagrams.left_today(bot) > 0
    return explanations.explanation(moment, cell, is_mine, bot.voice, with_picture=with_picture)


def _last_setback(bot: Bot, past: PastTurns, player: str) -> Setback | None:
    for turn, name, cause in bot.db.moves_of(past.board, player):
        cell, view = Cell.named(name), past.views[turn]
        if cause:
            return Setback(turn, cell, cause)
        if cell in view.spent and cell in view.played:
            return Setback(turn, cell, "mine")
        if cell not in view.played:
            in_knockout = view.spares is not None
            cause = _LOST_TO.get(Chooser(past.choosers[turn]), "split")
            return Setback(turn, cell, "too_late" if in_knockout else cause, view.played[0])
    return None
