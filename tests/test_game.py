from random import Random

import pytest

from engines.position import Cell, PositionError
from game import Size, Status, clears_by_proof, deal
from support.boards import board_from, cells


def test_rows_are_letters_from_the_top_and_columns_numbers_from_the_left():
    assert str(Cell(3, 3)) == "D4"
    assert Cell.named("z30") == Cell(25, 29)
    with pytest.raises(PositionError, match="like D4"):
        Cell.named("4")


@pytest.mark.parametrize("size", [(27, 9, 10), (9, 31, 10), (9, 9, 72), (9, 9, 0), (3, 3, 1)])
def test_a_size_that_cannot_be_played_is_refused(size):
    with pytest.raises(ValueError):
        Size(*size)


def test_numbers_count_adjacent_mines_and_a_blank_floods():
    board = board_from()
    assert len(board.open(Cell.named("E7"))) == 18
    assert board.position().grid == [
        "001??????",
        "001?112??",
        "002?20111",
        "001?10000",
        "001?10000",
    ]


def test_opening_every_safe_cell_clears_the_board_and_a_mine_loses_it():
    won, lost = board_from(), board_from()
    won.open(*(set(won.position().hidden()) - won.mines))
    lost.open(*cells("B4"))
    assert (won.status, lost.status) == (Status.WON, Status.LOST)


@pytest.mark.parametrize("size", [Size(9, 9, 13), Size(5, 5, 1), Size(4, 4, 6), Size(26, 30, 150)])
def test_the_opening_is_free_and_no_board_is_born_cleared(size):
    deals = [deal(size, Random(seed)) for seed in range(60)]
    for dealt in deals:
        board = dealt.board
        assert board.position()[dealt.opening] == "0"
        assert (len(board.mines), board.status) == (size.mines, Status.PLAYING)
    assert len({dealt.opening for dealt in deals}) > 8


def test_no_guess_boards_clear_by_proof_alone():
    for seed in range(20):
        dealt = deal(Size(11, 11, 24), Random(seed), no_guess=True)
        assert dealt.no_guess and clears_by_proof(dealt.board)


def test_a_density_with_no_such_board_gets_an_ordinary_one_that_is_not_advertised():
    dealt = deal(Size(9, 9, 45), Random(1), no_guess=True)
    assert not dealt.no_guess and dealt.board.status is Status.PLAYING
