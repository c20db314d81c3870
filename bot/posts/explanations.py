"""Why a cell was safe or a mine, from the position on which it was played."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import solver
from bot.posts import proofs
from bot.posts.richtext import NamedMine, Part
from bot.posts.words import chance
from engines.drawing.diagram import Diagram
from engines.drawing.view import View
from engines.position import WARNING, Cell, Position
from engines.voice.phrases import Phrase, joined
from engines.voice.texts import Voice
from play.report import Report

_LESSON = Position.from_grid(["00000", "01111", "01???", "01???"], mines=2)
_LESSON_CELL = Cell.named("C4")


class Moment(NamedTuple):
    """A turn that has been played, as followers saw it beforehand."""

    board: int
    turn: int
    position: Position
    warned_on: Mapping[Cell, int] = {}  # the last turn on which each warning had shown
    still_hidden: frozenset[Cell] = frozenset()  # now. None of them may be called safe


def explanation(
    moment: Moment, cell: Cell, is_mine: bool, voice: Voice, *, with_picture: bool
) -> Part:
    """The proof of a cell whose fate is public, or else the odds that it had."""
    position = moment.position
    analysis = solver.analyse(position)
    fate = voice.say("why.mine" if is_mine else "why.safe", cell=str(cell))
    heading = voice.say("why.heading", fate=fate, board=moment.board, turn=moment.turn)
    if 0 < (risk := analysis.risk(cell)) < 1:
        on_offer = "why.safe_on_offer" if analysis.safe else "lesson.true_guess"
        steps = [
            voice.say("why.guess", cell=str(cell), chance=chance(risk, analysis.exact, voice)),
            voice.say(on_offer if analysis.exact or analysis.safe else "lesson.no_proof"),
        ]
        diagram = Diagram.of(_view(position, cell), heading, steps)
        return Part(joined(steps), steps[0], diagram=diagram if with_picture else None)
    proof = solver.Prover(position, moment.still_hidden).proof(cell, is_mine)
    part = _of_proof(proof, moment, heading, voice, with_picture=with_picture)
    part.names_mines = named_mines(moment, proof.mines | {cell} if is_mine else proof.mines)
    return part


def named_mines(moment: Moment, mines: Iterable[Cell]) -> list[NamedMine]:
    return [NamedMine(moment.board, str(mine), moment.turn) for mine in sorted(mines)]


def moment_of(report: Report) -> Moment:
    """The turn that has just been played."""
    hidden = frozenset(report.after.hidden() if report.playing else ())
    return Moment(report.board, report.turn, report.before, report.warned_on, hidden)


def lesson(voice: Voice, *, with_picture: bool) -> list[Part]:
    """What the numbers mean, with one deduction on a board that is nobody's."""
    proof = solver.Prover(_LESSON).proof(_LESSON_CELL, is_mine=False)
    steps = proofs.sentences(proof, _LESSON, {}, voice)
    view = _view(_LESSON, _LESSON_CELL, proof)
    diagram = Diagram.of(view, voice.say("topic.example"), [voice.say("why.rule"), *steps])
    if not with_picture:
        return [Part(voice.say("topic.numbers"))]
    see = Part(voice.say("topic.see_example"), rank=1)
    return [Part(voice.say("topic.numbers"), diagram=diagram), see]


def _of_proof(
    proof: solver.Proof, moment: Moment, heading: Phrase, voice: Voice, *, with_picture: bool
) -> Part:
    """The whole proof if the post has room. The picture and its alt text always have it."""
    position = moment.position
    steps = proofs.sentences(proof, position, moment.warned_on, voice)
    wordings = [joined(steps)]
    if proof.numbers:
        numbers = proofs.numbers_in(proof, position, voice)
        wordings.append(voice.say("why.follows_from", numbers=numbers))
    if not with_picture:
        return Part(*wordings, voice.say("why.too_long"))
    see = voice.say("why.see_picture")
    told = [voice.say("why.rule"), *steps] if proof.numbers else steps
    diagram = Diagram.of(_view(position, proof.cell, proof), heading, told)
    return Part(
        wordings[0], *(joined([brief, see]) for brief in wordings[1:]), see, diagram=diagram
    )


def _view(position: Position, cell: Cell, proof: solver.Proof | None = None) -> View:
    """The position with no player's marks, and only the warnings that the proof uses."""
    mines = proof.mines | ({cell} & position.warned) if proof else frozenset()
    grid = [list(row) for row in position.grid]
    for warned in mines & position.warned:
        grid[warned.row][warned.col] = WARNING
    return View(
        grid=tuple(map("".join, grid)),
        counter=0,
        played=(cell,),
        outlined=frozenset(proof.numbers if proof else ()),
        forced=mines - position.warned,
    )
