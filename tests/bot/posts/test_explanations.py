"""Each explanation is checked by brute force, from nothing but what its words cite."""

import re
from functools import cache
from random import Random

import pytest

import solver
from bot.posts import explanations
from bot.posts.richtext import Part, compose
from engines.position import HIDDEN, MINE, Cell
from engines.voice.texts import SHIPPED
from play.replies import Reply
from play.rules import Rules
from play.turn import open_board, plan_turn

BOARDS = (
    Rules(),
    Rules(behavior="telegraphed"),
    Rules(behavior="drifting"),
    Rules(8, 8, 14, knockout=True, spares=9, caution=False),
)
CELLS = r"(?:[A-Z]\d+(?:, | and )?)+"
ALT_TEXT_LIMIT = 2_000


def positions(count):
    """Seeded positions of each kind of board, with the turn on which each warning last showed."""
    seed = 0
    while True:
        rules, rng, warned_on = BOARDS[seed % len(BOARDS)], Random(seed), {}
        state, seed = open_board(1, rules, rng, 0).state, seed + 1
        while state.playing:
            position = state.board.position()
            warned_on = warned_on | dict.fromkeys(state.board.warnings, state.turn)
            yield position, warned_on
            if (count := count - 1) == 0:
                return
            cells = solver.analyse(position).safe or position.hidden()
            if rules.knockout and rng.random() < 0.2:
                cells = position.hidden()
            move = Reply("", f"player{state.turn}", str(rng.choice(cells)), state.turn)
            state = plan_turn(state, [move], rules, rng, 0).state


def can_be(position, words, cell, is_mine):
    """Whether any layout gives the cell this fate, and fits what the words cite."""
    needs = [({cell}, int(is_mine))]
    for value, name in set(re.findall(r"[Tt]he (\d) at ([A-Z]\d+)", words)):
        beside = position.shape.beside(Cell.named(name))
        assert position[Cell.named(name)] == value
        spent = sum(position[near] == MINE for near in beside)
        needs.append(({near for near in beside if position[near] == HIDDEN}, int(value) - spent))
    warned = re.findall(rf"({CELLS}) (?:is a mine: it|are mines: they) showed", words)
    for name in re.findall(r"[A-Z]\d+", " ".join(warned)):
        assert Cell.named(name) in position.warned
        needs.append(({Cell.named(name)}, 1))
    total = re.search(r"has exactly (\d+) mine", words)
    cells = sorted(set().union(*(around for around, _ in needs)))
    elsewhere = len(position.hidden()) - len(cells)

    @cache
    def fits(at, lacking, placed):
        rest = set(cells[at:])
        if any(
            not 0 <= n <= len(around & rest) for n, (around, _) in zip(lacking, needs, strict=True)
        ):
            return False
        if at == len(cells):
            return (
                not total or 0 <= int(total[1]) - position.symbols.count(MINE) - placed <= elsewhere
            )
        less = tuple(
            n - (cells[at] in around) for n, (around, _) in zip(lacking, needs, strict=True)
        )
        return fits(at + 1, lacking, placed) or fits(at + 1, less, placed + bool(total))

    return fits(0, tuple(need for _, need in needs), 0)


@pytest.mark.parametrize("count", [60, pytest.param(1_000, marks=pytest.mark.statistics)])
def test_every_proven_cell_follows_from_what_its_explanation_cites(count):
    checked = 0
    for position, warned_on in positions(count):
        analysis, hidden = solver.analyse(position), frozenset(position.hidden())
        moment = explanations.Moment(1, 2, position, warned_on, hidden)
        for cell in (cell for cell in position.hidden() if analysis.risk(cell) in (0, 1)):
            is_mine = analysis.risk(cell) == 1
            part = explanations.explanation(moment, cell, is_mine, SHIPPED, with_picture=True)
            words = " ".join(part.diagram.steps)
            assert not can_be(position, words, cell, not is_mine), words
            assert len(words) + len(part.diagram.heading) < ALT_TEXT_LIMIT
            assert compose([Part(part.diagram.heading), part], ["#Minesweeper"]).diagram
            called_safe = re.findall(rf"({CELLS}) (?:is|are) safe", words)
            assert called_safe == ([] if is_mine else [str(cell)]), words
            checked += 1
    assert checked > count
