import json
from itertools import combinations
from pathlib import Path
from random import Random

import pytest

import solver
from engines.position import Cell, shape_of
from game import Board, Status
from solver import Level, Position, PositionError
from support.boards import board_from, cells

DATA = Path(__file__).parent / "data"


def load(name):
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


def random_position(rng, known_mines):
    shape = shape_of(rng.randint(2, 4), rng.randint(2, 5))
    mines = rng.sample(shape.cells, rng.randint(1, min(5, len(shape.cells) - 1)))
    board = Board(shape.rows, shape.cols, frozenset(mines))
    board.open(*[cell for cell in shape.cells if cell not in mines and rng.random() < 0.35])
    if known_mines:
        board.open(*mines[: rng.randint(0, 1)], spares=1)
        board.warn(mines[1 : rng.randint(1, 3)])
    return board.position()


def layouts_of(position):
    shape = position.shape
    known = {cell for cell in shape.cells if position.known_mine(cell)}
    unknown = [cell for cell in position.hidden() if cell not in known]
    numbers = [
        (set(shape.beside(c)), int(position[c])) for c in shape.cells if position[c].isdigit()
    ]
    tried = (known.union(rest) for rest in combinations(unknown, position.mines - len(known)))
    return [mines for mines in tried if all(len(near & mines) == n for near, n in numbers)]


@pytest.mark.parametrize("known_mines", [False, True])
def test_odds_equal_brute_force(known_mines):
    rng = Random(known_mines)
    for _ in range(1500):
        position = random_position(rng, known_mines)
        layouts = layouts_of(position)
        expected = [
            sum(c in mines for mines in layouts) / len(layouts) for c in position.shape.cells
        ]
        assert [p for row in solver.mine_odds(position) for p in row] == expected
        assert list(solver.analyse(position).odds) == expected


def test_odds_equal_the_reference_positions_and_the_two_hard_ones():
    for case in load("positions.jsonl") + load("hard-positions.jsonl")[:2]:
        analysis = solver.analyse(Position.from_grid(case["grid"], case["mines"]))
        assert analysis.exact
        assert analysis.odds == pytest.approx([p for row in case["p"] for p in row], abs=1e-6)


def test_past_the_budget_it_estimates_and_says_so():
    case = load("hard-positions.jsonl")[2]
    position = Position.from_grid(case["grid"], case["mines"])
    analysis = solver.analyse(position)
    assert not analysis.exact
    assert sum(analysis.odds) == pytest.approx(case["mines"], rel=0.02)
    assert solver.safest_cell(position) in position.hidden()


def test_an_estimate_is_close_and_claims_no_false_proof(monkeypatch):
    monkeypatch.setattr(solver, "WORK_BUDGET", 100)
    case = load("hard-positions.jsonl")[1]
    odds = solver.mine_odds(Position.from_grid(case["grid"], case["mines"]))
    pairs = [pair for rows in zip(odds, case["p"], strict=True) for pair in zip(*rows, strict=True)]
    assert 0 < sum(abs(ours - true) for ours, true in pairs) / len(pairs) < 0.02
    assert all(ours == true for ours, true in pairs if ours in (0, 1))


def test_an_estimate_is_given_when_the_subset_rule_leaves_no_cell_to_estimate(monkeypatch):
    monkeypatch.setattr(solver, "WORK_BUDGET", 0)
    grid = ["?" * 30, "1" * 30, "0" * 30]
    assert solver.mine_odds(Position.from_grid(grid, 10))[0] == [0, 1, 0] * 10
    with pytest.raises(solver.PositionError, match="no layout of 11 mines"):
        solver.mine_odds(Position.from_grid(grid, 11))


@pytest.mark.parametrize(
    ("grid", "mines", "level", "cell"),
    [
        (["1?1?"], 1, Level.SINGLE, "A4"),
        (["111", "???"], 1, Level.SUBSET, "B3"),
        (["?1??"], 1, Level.ENUMERATION, "A4"),
        (["?1?"], 1, Level.GUESS, "A1"),
    ],
)
def test_the_first_two_levels_have_a_direct_proof(grid, mines, level, cell):
    position = Position.from_grid(grid, mines)
    assert solver.analyse(position).level is level
    proof = solver.Prover(position).directly(Cell.named(cell))
    assert (proof is not None) == (level in (Level.SINGLE, Level.SUBSET))


def test_pennants_and_checks_are_hidden_cells_and_warnings_are_mines():
    assert Position.from_grid(["F1C"], 1) == Position.from_grid(["?1?"], 1)
    assert solver.mine_odds(Position.from_grid(["!1?"], 1)) == [[1, 0, 0]]
    assert solver.mine_odds(Position.from_grid(["?1?"], 1, ["A3"])) == [[0, 0, 1]]


def test_a_long_frontier_is_exact_and_a_spent_mine_is_never_picked():
    position = Position.from_grid(["?" * 30, "1" * 30, "0" * 30], 10)
    with pytest.raises(PositionError):
        solver.mine_odds(Position.from_grid(position.grid, 11))
    assert sum(solver.mine_odds(position)[0]) == pytest.approx(10)
    rng = Random(18)
    for _ in range(300):
        position = random_position(rng, known_mines=True)
        best = solver.safest_cell(position)
        assert best is None or (position[best] == "?" and solver.analyse(position).risk(best) < 1)


def best_wins(position, layouts, first=None):
    """How many of the layouts perfect play wins, by plain exhaustive search."""
    if position.symbols.count("?") == position.mines:
        return 1
    wins = [0]
    for cell in [first] if first else position.hidden():
        after = {}
        for mines in layouts:
            if cell not in mines:
                board = Board(position.rows, position.cols, frozenset(mines), position.symbols)
                board.open(cell)
                after.setdefault(board.position(), []).append(mines)
        wins.append(sum(1 if len(rest) == 1 else best_wins(p, rest) for p, rest in after.items()))
    return max(wins)


def test_endgames_are_played_perfectly():
    rng, checked = Random(5), 0
    while checked < 60:
        position = random_position(rng, known_mines=False)
        if position.mines < len(position.hidden()) <= 6 and not solver.analyse(position).safe:
            layouts, guess = layouts_of(position), solver.safest_cell(position)
            assert best_wins(position, layouts, guess) == best_wins(position, layouts)
            checked += 1


def test_a_proven_cell_is_never_a_mine_in_whole_games():
    for seed in range(40):
        shape, rng = shape_of(11, 11), Random(seed)
        board = Board(11, 11, frozenset(rng.sample(shape.cells, 24)))
        while board.status is Status.PLAYING:
            position = board.position()
            safe = solver.analyse(position).safe
            assert board.mines.isdisjoint(safe)
            board.open(*(safe or [solver.safest_cell(position)]))


@pytest.mark.parametrize(
    ("grid", "mines", "message"),
    [
        ([], 1, "empty"),
        (["??", "?"], 1, "row B has 1"),
        (["?x"], 1, "unknown symbol 'x' at A2"),
        ("??", 1, "list of strings"),
        (["??"], -1, "whole number"),
        (["??"], 3, "no layout of 3 mines"),
        (["3?"], 1, "the 3 at A1"),
        (["0*"], 1, "the 0 at A1"),
        (["1?1?1"], 2, "impossible"),
        (["?"] * 27, 1, "26 rows"),
    ],
)
def test_a_malformed_or_impossible_position_says_why(grid, mines, message):
    with pytest.raises(PositionError, match=message):
        solver.mine_odds(Position.from_grid(grid, mines))


def test_assists_come_from_the_flags_alone_right_or_wrong():
    flags = {"right": cells("B4"), "wrong": cells("C4"), "far": cells("A9"), "over": cells("B4 C4")}
    assists = solver.flag_assists(board_from().position(), flags, Cell.named("A4"))
    assert assists == {"right": cells("B4"), "wrong": cells("C4"), "over": cells("B4")}
