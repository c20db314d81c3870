import json
import re
from dataclasses import replace
from io import BytesIO
from itertools import combinations, product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageChops

import renderer
from engines.drawing.board import Layout, draw_board
from engines.network.records import alt_of
from engines.position import Cell
from engines.voice.entries import PLACEHOLDER
from engines.voice.texts import SHIPPED, Voice, load
from play.replies import Reply
from play.rules import Rules
from play.turn import open_board, plan_turn
from renderer import View
from sandbox import crowd
from support.boards import Table, boards_posted, cells, rig, turn
from support.says import says, shipped

SYMBOLS = {"flag": "F", "check": "C", "warning": "!", "hit": "*", "mine": "*"}
ONE_WORD = {shipped(f"alt.short.{kind}"): symbol for kind, symbol in SYMBOLS.items()}
WORDS = {
    shipped(f"alt.cell.{kind}"): symbol
    for kind, symbol in (SYMBOLS | {"hidden": "?", "blank": "0"}).items()
}
HANDLE = "mines.bsky.social"
PHONE = 350
LARGE_ALT_BADGE = 32  # its height and inset on a phone, at the app's larger setting


def rebuild(alt, cols):
    """The grid, from only what a screen reader says."""
    read = row_from_stretches if says(alt, "alt.row.short_note") else row_from_runs
    return [read(words, cols) for words in re.findall(r"^Row [A-Z]: (.*)\.$", alt, re.M)]


def run_in(words, cols):
    first, last, what = re.fullmatch(r"(?:all|(\d+)(?: (?:to|and) (\d+))?) (.*)", words).groups()
    start = int(first or 1) - 1
    length = int(last or first or cols) - start
    shown = WORDS.get(what) or "".join(what.split()[1:])
    return start, shown if len(shown) == length else shown * length


def row_from_runs(words, cols):
    row = ""
    for run in words.split(", "):
        start, shown = run_in(run, cols)
        assert start == len(row)
        row += shown
    return row


def row_from_stretches(words, cols):
    row = ""
    for stretch in words.split("; "):
        if match := re.fullmatch(r"from (\d+): (.*)", stretch):
            start = int(match[1]) - 1
            shown = "".join(ONE_WORD.get(word, word) for word in match[2].split())
        else:
            start, shown = run_in(stretch, cols)
        row = row.ljust(start, "?") + shown
    return row.ljust(cols, "?")


def views_of_a_flagged_board(rules, seed):
    """Each turn of a board on which every mine beside a number is soon flagged."""
    rng = Random(seed)
    state = open_board(1, rules, rng, 0).state
    while state.playing:
        board = state.board
        frontier = crowd.frontier(board.position())
        board.pennants |= board.mines.intersection(frontier)
        safe = sorted(set(frontier) - board.mines or set(board.position().hidden()) - board.mines)
        played = rng.sample(safe, min(8, len(safe)))
        replies = [Reply("", str(cell), str(cell), state.turn) for cell in played]
        state = plan_turn(state, replies, rules, rng, 0).state
        yield renderer.view_of(state.board, 100, state.turn, played, rules.spares)


def at_phone_width(view, cell):
    image, layout = draw_board(view).convert("L"), Layout.of(view)
    x, y = layout.corner(cell)
    side = layout.tile * PHONE // image.width
    return image.crop((x, y, x + layout.tile, y + layout.tile)).resize((side, side))


def called(alt, name, kind):
    """Whether the cell's row gives it, alone, this name from the voice's [alt.cell] table."""
    row = alt.splitlines()[1 + Cell.named(name).row]
    return says(row, "alt.row.run", columns=name[1:], what=shipped(f"alt.cell.{kind}"))


def view_after(table, report):
    return renderer.view_of(
        table.board,
        turn=table.state.turn,
        played=[play.cell for play in report.plays],
        changed=report.changed,
        opened_by_mines=report.opened_by_mines,
        bets=report.bets,
    )


def reworded(changes):
    return Voice({**SHIPPED.entries, **changes})


def grids(most):
    return st.integers(2, most).flatmap(
        lambda cols: st.lists(
            st.text("012345678?FC!*", min_size=cols, max_size=cols), min_size=2, max_size=most
        )
    )


@given(grids(26))
def test_the_position_can_be_rebuilt_from_the_words_alone_and_from_the_grid(grid):
    alt = renderer.describe(View(tuple(grid), 3))
    assert rebuild(alt, len(grid[0])) == renderer.grid_in(alt) == grid
    assert shipped("alt.size", rows=len(grid), columns=len(grid[0])) in alt
    assert alt.endswith(" ".join(grid[-1]))


def test_the_alt_text_of_the_least_foldable_tier_board_is_within_the_limit():
    grid = tuple(("1F2?3C4?5F6" if row % 2 else "?1C2F3?4!5?") for row in range(11))
    played = tuple(Cell(row, 10) for row in range(11))
    changed = frozenset(Cell(row, col) for row in range(11) for col in range(11))
    view = View(grid, 24, 9999, 99, played=played, spares=3, mines=24, changed=changed)
    assert len(renderer.describe(view)) <= 2000


def test_the_alt_text_of_a_big_board_is_within_the_limit_from_start_to_finish():
    rules = Rules(16, 16, 40, knockout=True, spares=8, behavior="telegraphed")
    for seed in range(3):
        views = list(views_of_a_flagged_board(rules, seed))
        assert max(len(renderer.describe(view)) for view in views) <= 2000
        assert all(rebuild(renderer.describe(view), 16) == list(view.grid) for view in views[:-1])
        assert views[-1].right_flags


def test_the_alt_text_says_what_changed_and_the_counter():
    table = Table()
    table.play("ann: flag B4, open A4")
    alt = renderer.describe(renderer.view_of(table.board, 7, 1, cells("A4")))
    assert says(alt, "alt.played", cells=shipped("alt.played_number", cell="A4", number=1))
    assert says(alt, "alt.counter", number=4)
    assert called(alt, "B4", "flag")
    assert "\nB: 0 0 1 F ? ? ? ? ?\n" in alt


def test_only_a_finished_board_shows_every_mine():
    table = Table()
    assert "*" not in "".join(renderer.display_grid(table.board))
    table.play("ann: B4")
    assert "".join(renderer.display_grid(table.board)).count("*") == 5


def test_flags_are_told_right_from_wrong_only_once_the_board_is_over():
    table = Table()
    table.play("ann: flag B4 C4", "bob: A5")
    playing = renderer.view_of(table.board)
    assert not playing.right_flags
    assert at_phone_width(playing, Cell.named("B4")) == at_phone_width(playing, Cell.named("C4"))
    assert all(called(renderer.describe(playing), cell, "flag") for cell in ("B4", "C4"))

    table.play("bob: A9")
    alt = renderer.describe(renderer.view_of(table.board))
    assert says(alt, "alt.flags", right=1, wrong=1)
    assert called(alt, "B4", "right_mine") and called(alt, "C4", "wrong")
    assert called(alt, "D4", "mine")


def test_the_alt_text_names_the_numbers_that_changed():
    view = renderer.view_of(Table().board, changed=cells("C3 A3"))
    assert says(renderer.describe(view), "alt.changed", cells="A3, C3")


@pytest.mark.parametrize("side", [16, 26])
def test_every_face_differs_in_lightness_alone_at_phone_width(side):
    rows = ["012345678?FC!**0", "012"]
    grid = tuple(row.ljust(side, "?") for row in rows + [""] * (side - len(rows)))
    changed = cells("B1 B2 B3")
    playing = View(grid, 40, spent=cells("A15"), played=(Cell.named("A16"),), changed=changed)
    over = View(grid, 40, status="lost", right_flags=cells("A14"))
    opened = View(grid, 40, opened_by_mines=cells("A1 A2"))
    lost_bet = replace(over, right_flags=set(), wrong_flags=cells("A14"))
    faces = [at_phone_width(playing, cell) for cell in [Cell(0, col) for col in range(16)]]
    faces += [at_phone_width(playing, cell) for cell in changed]
    faces += [at_phone_width(over, cell) for cell in cells("A11 A14")]
    faces += [at_phone_width(opened, cell) for cell in opened.opened_by_mines]
    faces.append(at_phone_width(lost_bet, Cell.named("A14")))
    for first, second in combinations(faces, 2):
        differing = sum(ImageChops.difference(first, second).histogram()[60:])
        assert differing >= first.width**2 / 50


def test_at_any_size_the_app_shows_the_whole_picture_and_its_alt_badge_covers_no_cell():
    for rows, cols in product(range(2, 27), range(2, 31)):
        layout = Layout.of(View(("?" * cols,) * rows, 1))
        below_the_cells = layout.height - layout.corner(Cell(rows, cols))[1]
        assert below_the_cells * PHONE / layout.width >= LARGE_ALT_BADGE
        assert layout.height <= 2 * layout.width


def test_a_stored_view_comes_back_whole_and_one_from_the_last_release_still_opens():
    added = {"changed": "A1", "right_flags": "A2", "wrong_flags": "B1", "opened_by_mines": "A1"}
    view = View(("1*", "F*"), 1, status="lost", **{key: cells(at) for key, at in added.items()})
    stored = json.loads(json.dumps(view.dump()))
    assert View.load(stored) == view
    earlier = View.load({key: value for key, value in stored.items() if key not in added})
    assert earlier == View(view.grid, 1, status="lost")
    assert called(renderer.describe(earlier), "B1", "wrong")


def test_the_largest_picture_is_under_a_megabyte_and_knows_its_size():
    view = View(("?" * 30,) * 26, 150)
    picture, layout = renderer.board_picture(view), Layout.of(view)
    assert (picture.width, picture.height) == (layout.width, layout.height)
    assert len(picture.png) < 1_000_000
    assert Image.open(BytesIO(picture.png)).size == (picture.width, picture.height)


def test_the_tutorial_is_not_taken_for_a_board():
    assert not renderer.grid_in(renderer.tutorial_picture().alt)


def test_the_alt_text_names_every_cell_just_played_and_first_the_mine_just_hit():
    names = [f"{row}{column}" for row in "ACEGIKM" for column in (1, 9)]
    played, hit = tuple(map(Cell.named, [*names, "P16"])), cells("P16 P1")
    grid = ("1???????1???????",) * 15 + ("*" + "?" * 14 + "*",)
    view = View(grid, 38, turn=5, played=played, spent=hit)
    alt = renderer.describe(view)
    assert says(alt, "alt.played", cells=", ".join(names))
    assert says(alt.partition("A1")[0], "alt.just_hit", count=1, cells="P16")
    assert not says(alt, "alt.hit_earlier")
    assert says(renderer.describe(replace(view, status="won")), "alt.hit_earlier", cells="P1")


def test_the_cells_that_a_drift_opens_are_marked_in_the_picture_and_the_alt_text():
    rules, rng = Rules(11, 11, 24, behavior="drifting"), Random(7)
    table = Table()
    table.state, table.rules, table.rng = open_board(1, rules, rng, 0).state, rules, rng
    while not (report := table.play()).opened_by_mines:
        pass
    view = view_after(table, report)
    unmarked = replace(view, opened_by_mines=frozenset())
    for cell in report.opened_by_mines:
        assert at_phone_width(view, cell) != at_phone_width(unmarked, cell)
    assert says(renderer.describe(view), "alt.opened")
    assert not says(renderer.describe(unmarked), "alt.opened")


def test_a_long_run_of_marked_cells_is_named_as_a_range():
    view = View(("11111", "11111"), 1, opened_by_mines=cells("A1 A2 A3 A5 B1 B2"))
    run = shipped("alt.row.range", first="A1", last="A3")
    assert says(renderer.describe(view), "alt.opened", cells=f"{run}, A5, B1, B2")


def test_under_drifting_mines_each_flag_is_shown_as_its_bet_was_paid():
    seen = set()
    for seed in range(30):
        table = Table(seed=seed, behavior="drifting")
        bets = {}
        for player, flags, move in (("ann", "A7 A8", "A4"), ("bob", "A7 B7", "C4")):
            hidden = filter(table.board.is_hidden, cells(flags))
            bets[player] = {flag: flag in table.board.mines for flag in hidden}
            report = table.play(f"{player}: flag {flags}", f"cy: {move}")
        if table.state.playing:
            report = table.play(f"cy: {min(table.board.mines - table.board.pennants)}")
        assert report.bets == {player: placed for player, placed in bets.items() if placed}
        view = view_after(table, report)
        for flag in table.board.pennants:
            won = {placed[flag] for placed in bets.values() if flag in placed}
            judgement = "split" if len(won) > 1 else "right" if True in won else "wrong"
            assert view.judgement(flag) == judgement
            seen.add((judgement, flag in table.board.mines))
    assert {("wrong", True), ("right", False), ("split", True)} <= seen


def test_the_bots_own_posts_mark_what_a_drift_opened_and_a_flag_that_lost_its_bet(make_world):
    alts = []
    for seed in range(20):  # until a mine drifts under one of two wrong flags
        world = rig(make_world(MINE_BEHAVIOR="drifting", seed=seed))
        turn(world, ann="flag A8 B7", bob="A4")
        board = world.saved.state.board
        while world.saved.state.playing:
            safe = set(board.position().hidden()) - board.mines
            move = min(board.mines - board.pennants if board.pennants & board.mines else safe)
            turn(world, bob=str(move))
            board = world.saved.state.board
            alts.append(alt_of(boards_posted(world)[-1]))
        moved_under = board.pennants & board.mines
        assert all(called(alts[-1], str(cell), "wrong_mine") for cell in moved_under)
        assert world.bot.db.player(world.network.register("ann.test")).flag_points == 0
        if moved_under and any(says(alt, "alt.opened") for alt in alts):
            return
    pytest.fail("no board had both")


def test_a_flag_that_lost_its_bet_is_not_drawn_as_right_when_a_mine_has_moved_under_it():
    table, flag = Table(), Cell.named("B4")
    table.play("ann: flag B4", "bob: A9")
    right, wrong = (
        renderer.view_of(table.board, bets={"ann": {flag: won}}) for won in (True, False)
    )
    assert at_phone_width(right, flag) != at_phone_width(wrong, flag)
    assert called(renderer.describe(wrong), "B4", "wrong_mine")
    assert says(renderer.describe(wrong), "alt.flags", right=0, wrong=1)


PLAIN = View(("11??", "01??"), 2, turn=1)
OVER = replace(PLAIN, grid=("11*?", "01F?"), status="lost")
WITH_MARK = {
    "played": replace(PLAIN, played=(Cell.named("A1"),)),
    "warning": replace(PLAIN, grid=("11!?", "01??")),
    "hit": replace(PLAIN, grid=("11*?", "01??"), spent=cells("A3")),
    "changed": replace(PLAIN, changed=cells("A1")),
    "opened": replace(PLAIN, opened_by_mines=cells("A1")),
    "flag": replace(PLAIN, grid=("11F?", "01??")),
    "check": replace(PLAIN, grid=("11C?", "01??")),
    "right": replace(OVER, right_flags=cells("B3")),
    "wrong": OVER,
    "split": replace(OVER, right_flags=cells("B3"), wrong_flags=cells("B3")),
}


@pytest.mark.parametrize("mark", WITH_MARK)
def test_the_key_explains_a_mark_only_when_it_is_on_the_board(mark):
    voice = reworded({f"picture.key.{mark}": "xyzzy"})
    assert draw_board(WITH_MARK[mark], voice=voice) != draw_board(WITH_MARK[mark])
    assert draw_board(PLAIN, voice=voice) == draw_board(PLAIN)


@pytest.mark.parametrize("key", ["picture.title", "picture.how_to_play", "colours.hidden"])
def test_a_picture_has_the_voices_title_its_way_to_play_and_its_colours(key):
    assert draw_board(PLAIN, voice=reworded({key: "#a0c0a0"})) != draw_board(PLAIN)


def test_every_kind_of_picture_shows_the_handle():
    tables = {"Week": [("ann", 3)]}
    assert renderer.board_picture(PLAIN, HANDLE).png != renderer.board_picture(PLAIN).png
    assert renderer.tutorial_picture(HANDLE).png != renderer.tutorial_picture().png
    named, bare = (renderer.standings_picture("T", tables, handle) for handle in (HANDLE, ""))
    assert named.png != bare.png


@pytest.mark.parametrize("rows, cols", [(2, 8), (16, 16), (26, 8)])
def test_the_longest_texts_stay_off_the_cells_and_out_of_the_alt_badges_corner(rows, cols):
    drawn = [key for key in SHIPPED.entries if key.startswith("picture.")]
    grid = ("11!*FC".ljust(cols, "?"), *["?" * cols] * (rows - 1))
    marks = {"spent": cells("A4"), "changed": cells("A1"), "opened_by_mines": cells("A2")}
    view = View(grid, 3, played=(Cell.named("A1"),), spares=2, **marks)
    image = draw_board(view, "h" * 253, reworded(dict.fromkeys(drawn, "W" * 300))).convert("RGB")
    scale = image.width / PHONE
    corner = (image.width - 48 * scale, image.height - LARGE_ALT_BADGE * scale, *image.size)
    assert len(image.crop(corner).getcolors()) == 1
    layout = Layout.of(view)
    board = (*layout.corner(Cell(0, 0)), *layout.corner(Cell(rows, cols)))
    assert image.crop(board) == draw_board(view).convert("RGB").crop(board)


def test_a_voice_of_nonsense_leaves_no_word_in_any_alt_text_and_the_grid_can_still_be_read():
    def nonsense(key):
        names = dict.fromkeys(PLACEHOLDER.findall(" ".join(SHIPPED.templates(key))))
        return "ξ\n" + " ".join(f"{{{name}}}" for name in names)

    voice = reworded({key: nonsense(key) for key in SHIPPED.entries if "colours." not in key})
    crowded = View(("1F2?3C4!5*6F7?80",) * 16, 1, mines=40, spares=1)
    alts = [renderer.tutorial_picture(voice=voice).alt]
    alts.append(renderer.standings_picture("ψ", {"ω": [("λ", 1200)]}, voice=voice).alt)
    for view in (*WITH_MARK.values(), crowded):
        alts.append(renderer.describe(view, voice))
        assert renderer.grid_in(alts[-1]) == list(view.grid)
    assert not re.findall("[A-Za-z]{2,}", " ".join(alts))


def test_the_shipped_voice_gets_no_warning():
    assert renderer.voice_warnings(SHIPPED) == []


def test_poor_contrast_and_characters_that_the_font_lacks_get_a_warning(tmp_path):
    file = tmp_path / "voice.toml"
    texts = ['picture.title = "Démineur 地雷"', 'alt.won = "地雷"', 'colours.number_1 = "#eeeeee"']
    file.write_text("\n".join(texts), encoding="utf-8")
    font, *contrasts = renderer.voice_warnings(load(file))
    assert "picture.title" in font and "地 雷" in font and "é" not in font
    assert contrasts and all("colours.number_1" in warning for warning in contrasts)
