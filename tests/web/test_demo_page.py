"""The demo in a real browser."""

import re
import subprocess
import sys
from contextlib import closing

import pytest

import config
import solver
from engines.position import Cell
from renderer import grid_in
from support.boards import turn
from support.browser import in_sight, look, served, serving
from support.servers import eventually
from support.visit import Visit

pytestmark = pytest.mark.system

MINES = 13
UNSURE = "C4 for me, zebra fans"
WET_FUSE = """from game import MineBehavior

class Fuse(MineBehavior):
    def on_post_action(self, board, game, action):
        raise RuntimeError("the <b>fuse</b> is wet")
"""


@pytest.fixture
def demo():
    command = [sys.executable, config.CODE / "main.py", "demo", "--port", "0", "--seed", "4"]
    with serving(subprocess.Popen(command, stdout=subprocess.PIPE, text=True)) as url:
        yield url


@pytest.fixture
def visit(tmp_path):
    """A demo whose scene a test can set. Its first turn has opened A4."""
    visit = Visit(tmp_path / "demo")
    turn(visit.world, ann="A4")
    with served(visit.app) as visit.url, closing(visit.world.bot.db):
        yield visit


def reply(page, text):
    page.fill("#reply", text)
    page.press("#reply", "Enter")
    eventually(lambda: not page.input_value("#reply"))


def proven(page):
    """A safe cell and a mine, from the alt text of the demo's board."""
    grid = grid_in(page.get_attribute("#live-board img[src]", "alt"))
    analysis = solver.analyse(solver.Position.from_grid(grid, MINES))
    mine = next(cell for cell in analysis.position.hidden() if analysis.risk(cell) == 1)
    return analysis.safe[0], mine


def test_a_visitor_plays_the_demo_by_touch_on_a_phone(phone, demo):
    phone.goto(demo)
    safe, mine = proven(phone)
    phone.tap("#taps [value=flag]")
    phone.tap(f"#cell-{mine}")
    assert in_sight(phone, f"#cell-{mine}.own .pennant")
    phone.tap("#taps [value=flag]")  # or the next tap would make a double tap
    phone.tap(f"#cell-{mine}")
    assert in_sight(phone, "#news:has-text('Undone')") and not phone.query_selector(".own")
    phone.tap("#taps [value=open]")
    phone.tap(f"#cell-{safe}")
    assert in_sight(phone, f"#cell-{safe}.chosen")
    assert in_sight(phone, f"#news:has-text('Open {safe}: counts')")
    phone.tap("#end-turn")
    phone.wait_for_selector(f"#news.bot:has-text('{safe}')")
    assert in_sight(phone, "#end-turn") and phone.evaluate("scrollY") == 0
    phone.wait_for_selector("#exchanges .embed img")

    phone.fill("#reply", markup := "<img src=x onerror=alert(1)>")
    phone.tap("#composer button")
    phone.wait_for_selector(f"#exchanges .text:text-is('{markup}')")
    safe, _ = proven(phone)
    phone.fill("#reply", f"is {safe} safe?")
    phone.tap("#composer button")
    phone.tap("#exchanges button:text-is('yes')")
    phone.wait_for_selector(f"#cell-{safe}.chosen")

    phone.tap("#modes [value=voting]")
    assert not phone.is_visible("#confirm")
    phone.tap("#modes [value=big]")
    phone.tap("#confirm-keep")
    assert phone.is_visible(f"#cell-{safe}.chosen")
    phone.tap("#modes [value=big]")
    phone.tap("#confirm-start")
    eventually(lambda: in_sight(phone, "#cell-P16") and in_sight(phone, "#cell-A1"))
    look(phone, "demo")


def test_a_visitor_plays_the_demo_by_keyboard_and_a_double_click_ends_one_turn(page, demo):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    def focused():
        return page.evaluate("document.activeElement.ariaLabel")

    def walk_to(cell):
        at = Cell.named(focused().partition(",")[0])
        press(*["ArrowDown"] * (cell.row - at.row), *["ArrowUp"] * (at.row - cell.row))
        press(*["ArrowRight"] * (cell.col - at.col), *["ArrowLeft"] * (at.col - cell.col))

    page.goto(demo)
    safe, mine = proven(page)
    press("Tab")
    walk_to(mine)
    assert focused() == f"{mine}, hidden"
    press("f")
    eventually(lambda: focused() == f"{mine}, flagged, your flag")
    walk_to(safe)
    press("Enter")
    eventually(lambda: focused().startswith(f"{safe}, hidden, your move"))
    press("Tab", "Tab", "Enter")
    page.wait_for_selector(f"#cell-{safe}[aria-label*='just played']")
    press("Shift+Tab", "Shift+Tab")
    assert focused().startswith(f"{safe}, open")

    page.dblclick("#end-turn", delay=100)
    page.wait_for_selector("#end-turn:not([aria-disabled])")
    assert page.request.get(f"{demo}api/feed").json()["turn"] == 2
    assert not page.inner_text("#exchanges")
    page.click("#standings")
    assert in_sight(page, "#feed article:focus .name") and page.is_visible(f"#cell-{safe}")


def test_the_crowd_copies_no_move_until_it_is_confirmed_so_a_no_always_works(page, visit):
    visit.do("crowd", crowd="large")
    page.goto(visit.url)
    reply(page, UNSURE)
    assert page.inner_text("#tally") == "C4: 1"
    page.click("#exchanges button:text-is('no')")
    page.wait_for_selector("#tally", state="hidden")
    reply(page, UNSURE)
    page.click("#exchanges button:text-is('yes')")
    page.wait_for_selector("#live-replies :text('+1 for C4')")


def test_no_double_click_or_second_enter_posts_twice(page, visit):
    page.goto(visit.url)
    page.dblclick("#commands [value=stats]", delay=150)
    page.fill("#reply", UNSURE)
    page.dblclick("#composer button")
    page.dblclick("#exchanges button:text-is('no')", delay=150)
    page.dblclick("#cell-E4", delay=150)
    page.fill("#reply", "flag B4")
    page.evaluate("for (const _ of [1, 2]) document.getElementById('composer').requestSubmit()")
    page.wait_for_selector("#cell-B4.own")
    reply(page, "the end")
    assert visit.written() == ["stats", UNSURE, "no", "E4", "flag B4", "the end"]


def test_the_limit_on_answers_is_shown_beside_the_ruling(page, visit):
    page.goto(visit.url)
    for text in ("A1", "A2", "A3", "B1"):
        reply(page, text)
    news = page.inner_text("#news")
    assert "B1: the cell is already open" in news and "End the turn" in news


def test_a_stale_tab_keeps_its_reply_and_can_send_it_again(page, visit):
    page.goto(visit.url)
    page.fill("#reply", "flag B4")
    page.wait_for_selector("#cell-A1")
    visit.do("end-turn")
    page.press("#reply", "Enter")
    page.wait_for_selector("#error:has-text('not sent')")
    assert page.input_value("#reply") == "flag B4" and not visit.written()
    page.press("#reply", "Enter")
    page.wait_for_selector("#cell-B4.own")


def test_yes_and_no_sit_only_under_an_answer_that_still_asks(page, visit):
    def offered():
        return page.locator("#exchanges button:text-is('yes')").count()

    page.goto(visit.url)
    reply(page, "A1 for me, zebra fans")  # unsure, and answered with a refusal
    assert page.locator("#exchanges .reply.bot").count() == 1 and not offered()
    reply(page, "C4 or E4")  # "Which one?"
    assert page.locator("#exchanges .reply.bot").count() == 2 and not offered()
    reply(page, UNSURE)
    assert offered() == 1
    reply(page, "lovely weather")
    assert offered() == 1
    reply(page, "no")
    assert not offered()


def test_a_read_backs_buttons_come_into_view_on_a_phone(phone, visit):
    visit.do("new-board", mode="voting")
    phone.goto(visit.url)
    reply(phone, f"{proven(phone)[0]} for me, zebra fans")
    for word in ("yes", "no"):
        assert in_sight(phone, f"#exchanges button:text-is('{word}')")


def test_a_flag_on_a_warned_cell_shows_and_is_no_bet(page, visit):
    visit.do("new-board", mode="telegraphed")
    eventually(lambda: "!" in "".join(visit.do("end-turn")["board"]["grid"]))
    page.goto(visit.url)
    page.click(".cell[aria-label*=warned]", button="right")
    page.wait_for_selector("#news:has-text('no bet')")
    assert "bet" not in page.inner_text("#you")
    page.click(".cell[aria-label$=hidden]", button="right")
    page.wait_for_selector("#you:has-text('1 bet')")


def test_a_marked_cell_has_the_colours_of_the_picture_under_it(page, visit):
    def colour(selector):
        return page.eval_on_selector(selector, "node => getComputedStyle(node).backgroundColor")

    voice = '[colours]\nhidden = "#c8e6b4"\nflag = "#640a96"'
    visit.world.bot.settings.voice_file.write_text(voice)
    visit.do("end-turn")
    visit.tap("flag", "B4")
    visit.tap("open", "A9")
    page.goto(visit.url)
    page.wait_for_selector("#cell-B4 .pennant")
    assert colour("#cell-B4") == colour("#cell-A9") == "rgb(200, 230, 180)"
    assert colour("#cell-B4 .pennant") == "rgb(100, 10, 150)"


def test_the_demo_shows_its_date_the_bench_and_flag_points(phone, visit):
    visit.start("knockout")
    visit.do("reply", text="flag D4\nopen B4")
    visit.do("end-turn")
    phone.goto(visit.url)
    assert in_sight(phone, "#you:has-text('Benched for 4 more turns')")
    assert in_sight(phone, "#date:has-text('Sun')")
    phone.tap("#tomorrow")
    phone.wait_for_selector("#date:has-text('Mon')")
    phone.wait_for_selector("#you:has-text('Benched for 3 more turns')")
    phone.tap("#finish")
    phone.wait_for_selector("#flag-scores li:has-text('you')")
    assert re.search(r"[1-9] flag point", phone.inner_text("#you"))


def test_a_cautioned_visitor_reads_the_same_of_a_mine_as_of_a_safe_cell(page, visit):
    visit.start("knockout")
    turn(visit.world, ann="A4")
    visit.caution()
    page.goto(visit.url)
    said = []
    for cell in ("B4", "A9"):  # a proven mine, and a cell that the crowd cannot have called
        reply(page, cell)
        ruling = page.inner_text("#exchanges .rulings >> nth=0")
        said.append(ruling.replace(cell, ""))
        assert "would be opened" not in page.inner_text("main")
    assert said[0] == said[1] and "only if" in said[0] and "Cautioned" in page.inner_text("#you")


def test_other_posts_push_no_board_out_of_the_feed(page, visit):
    for cell in ("C4", "E4"):
        turn(visit.world, ann=cell)
        for _ in range(8):
            assert visit.demo.post_standings()
    page.goto(visit.url)
    page.wait_for_selector("#feed article")
    alts = page.eval_on_selector_all("#feed article > img", "all => all.map(img => img.alt)")
    assert sum(bool(grid_in(alt)) for alt in alts) == len(visit.world.bot.db.board_posts(99)) - 1


@pytest.mark.parametrize("mode", ["voting", "big"])
def test_a_called_cell_shows_its_name_clear_of_its_votes_on_a_phone(phone, visit, mode):
    visit.do("new-board", mode=mode)
    visit.do("crowd", crowd="large")
    phone.goto(visit.url)
    phone.tap(".cell[aria-label$=hidden] >> nth=-1")
    phone.wait_for_selector(".badge")
    for cell in phone.query_selector_all(".cell:has(.badge):has(.label)"):
        badge, name = (cell.query_selector(part).bounding_box() for part in (".badge", ".label"))
        assert name["y"] >= badge["y"] + badge["height"] - 0.5
        assert name["width"] <= cell.bounding_box()["width"]
    assert phone.inner_text(".chosen .label") == phone.get_attribute(".chosen", "id")[5:]


def test_a_cell_whose_number_has_changed_says_so(page, visit):
    visit.do("new-board", mode="drifting")
    changed = eventually(lambda: visit.do("end-turn")["board"]["changed"])
    page.goto(visit.url)
    page.wait_for_selector("#cell-A1")
    said = page.query_selector_all(".cell[aria-label*=changed]")
    assert {cell.get_attribute("id") for cell in said} == {f"cell-{cell}" for cell in changed}


@pytest.mark.parametrize("button", ["tomorrow", "finish", "standings"])
def test_a_skip_button_leaves_the_focus_somewhere(page, visit, button):
    page.goto(visit.url)
    page.wait_for_selector("#cell-A1")
    with page.expect_response(f"**/api/{button}"):
        page.press(f"#{button}", "Enter")
    page.wait_for_selector("#news:not(:has-text('crowd is playing'))")
    assert page.is_visible(":focus:is(button, article):not([disabled])")


def test_a_mine_is_explained_with_a_picture_and_the_new_board_together(phone, visit):
    visit.start("knockout")
    visit.tap("open", "B4")
    visit.do("end-turn")
    phone.goto(visit.url)
    phone.tap("#see-picture")
    assert in_sight(phone, "#exchanges .reply.bot > .text")
    phone.wait_for_selector("#exchanges .embed img")
    picture = phone.wait_for_selector("#exchanges .reply.bot > img")
    eventually(lambda: picture.evaluate("image => image.naturalWidth"))
    look(phone, "demo-explained")


def test_a_behaviour_that_raises_shows_its_own_message_above_the_board(phone):
    config.home().mkdir(exist_ok=True)
    (config.home() / "wet.py").write_text(WET_FUSE)
    command = [sys.executable, config.CODE / "main.py", "demo", "--port=0", "--behavior=wet:Fuse"]
    with serving(subprocess.Popen(command, stdout=subprocess.PIPE, text=True)) as url:
        phone.goto(url)
        assert in_sight(phone, "#behavior-cause:has-text('the <b>fuse</b> is wet')")
        look(phone, "demo-fault")


def test_the_demo_follows_the_operators_voice_file(page, demo):
    page.goto(demo)
    page.wait_for_selector("#cell-A1")
    config.home().mkdir(exist_ok=True)
    voice = 'alt.turn = "Bombenspiel, Zug {turn}."\nalt.tern = "?"'
    (config.home() / "voice.toml").write_text(voice)
    page.click("#end-turn")
    page.wait_for_selector("#live-board img[alt^='Bombenspiel, Zug 1.']")
    assert page.inner_text("#voice-faults").startswith("voice.toml: alt.tern")
    assert [file.name for file in config.home().iterdir()] == ["voice.toml"]
