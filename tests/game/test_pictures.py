import re
from io import BytesIO
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageChops

import renderer
from drawing.board import Layout, draw_board
from position import Cell
from renderer import View
from support.boards import Table, cells

WORDS = {
    "hidden": "?",
    "flagged": "F",
    "checked": "C",
    "warned": "!",
    "blank": "0",
    "spent mine": "*",
    "mine": "*",
}


def rebuild(alt):
    """The grid, from only what a screen reader says."""
    cols = int(re.search(r"(\d+) columns", alt)[1])
    grid = []
    for runs in re.findall(r"^Row [A-Z]: (.*)\.$", alt, re.M):
        row = ""
        for run in runs.split(", "):
            first, last, what = re.fullmatch(
                r"(?:all|(\d+)(?: (?:to|and) (\d+))?) (.*)", run
            ).groups()
            assert int(first or 1) == len(row) + 1
            length = int(last or first or cols) - len(row)
            shown = WORDS.get(what) or "".join(what.split()[1:])
            row += shown if len(shown) == length else shown * length
        grid.append(row)
    return grid


def grids(most):
    return st.integers(2, most).flatmap(
        lambda cols: st.lists(
            st.text("012345678?FC!*", min_size=cols, max_size=cols), min_size=2, max_size=most
        )
    )


@given(grids(26))
def test_the_position_can_be_rebuilt_from_the_words_alone_and_from_the_grid(grid):
    alt = renderer.describe(View(tuple(grid), 3))
    assert rebuild(alt) == renderer.grid_in(alt) == grid
    assert alt.endswith(" ".join(grid[-1]))


def test_the_alt_text_of_the_least_foldable_tier_board_is_within_the_limit():
    grid = tuple(("1F2?3C4?5F6" if row % 2 else "?1C2F3?4!5?") for row in range(11))
    played = tuple(Cell(row, 10) for row in range(11))
    assert (
        len(renderer.describe(View(grid, 24, 9999, 99, played=played, spares=3, mines=24))) <= 2000
    )


def test_the_alt_text_says_what_changed_and_the_counter():
    table = Table()
    table.play("ann: flag B4, open A4")
    alt = renderer.describe(renderer.view_of(table.board, 7, 1, cells("A4")))
    assert "Just played: A4 shows 1. Mine counter: 4." in alt
    assert "Row B: 1 and 2 blank, 3 shows 1, 4 flagged, 5 to 9 hidden." in alt
    assert "\nB: 0 0 1 F ? ? ? ? ?\n" in alt


def test_only_a_finished_board_shows_every_mine():
    table = Table()
    assert "*" not in "".join(renderer.display_grid(table.board))
    table.play("ann: B4")
    assert "".join(renderer.display_grid(table.board)).count("*") == 5


def test_every_face_differs_in_lightness_alone_at_phone_width():
    view = View(
        ("012345678?FC!**0",) + ("?" * 16,) * 15, 40, spent=cells("A15"), played=(*cells("A16"),)
    )
    image, layout = draw_board(view).convert("L"), Layout.of(view)
    faces = []
    for col in range(16):
        x, y = layout.corner(Cell(0, col))
        side = layout.tile * 350 // image.width
        faces.append(image.crop((x, y, x + layout.tile, y + layout.tile)).resize((side, side)))
    for first, second in combinations(faces, 2):
        assert sum(ImageChops.difference(first, second).histogram()[60:]) >= 8


def test_the_largest_picture_is_under_a_megabyte_and_knows_its_size():
    picture = renderer.board_picture(View(("?" * 30,) * 26, 150))
    assert len(picture.png) < 1_000_000
    assert Image.open(BytesIO(picture.png)).size == (picture.width, picture.height)


def test_the_tutorial_is_not_taken_for_a_board():
    assert not renderer.grid_in(renderer.tutorial_picture().alt)
