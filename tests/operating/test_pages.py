import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import config
from bluesky import PublicView
from renderer import grid_in
from sandbox.embedded import URL
from support.boards import rig
from support.servers import Install, Loopback, Proxy, best_move, eventually
from web import dashboard, demo
from wire.records import alt_of


def test_the_dashboard_refuses_other_hosts_writes_nothing_and_shows_no_live_layout(make_world):
    world = rig(make_world())
    world.say("ann", "A4")
    world.next_post()
    world.say("bob", "B4", world.say("ann", "flag A7, open C4"))
    appview = PublicView(URL, transport=world.network)
    client = dashboard.make_app(world.bot.settings, appview).test_client()
    before = list(world.bot.db._sql.iterdump())
    assert client.get("/api/odds", headers={"Host": "example.com"}).status_code == 403
    pages = [client.get(f"/api/{path}").json for path in ("board", "replay/1", "history", "votes")]
    assert pages[-1]["tally"] == [["C4", 1]]
    assert [reply["standing"] for reply in pages[-1]["replies"]] == ["counts", "discussion"]
    assert "*" not in json.dumps(pages).replace("* mine", "")
    assert list(world.bot.db._sql.iterdump()) == before


def test_the_dashboard_counts_a_move_under_an_answer_in_an_old_thread(make_world):
    world = rig(make_world())
    under = world.live_post
    for cell in ("A4", "C4", "E4", "A5"):
        world.say("ann", cell, under)
        world.next_post()
        under = world.bot_posts()[-1]["uri"]
    world.say("ann", "A6", under)
    world.poll()
    app = dashboard.make_app(world.bot.settings, PublicView(URL, transport=world.network))
    assert app.test_client().get("/api/votes").json["tally"] == [["A6", 1]]


def test_the_demo_plays_every_mode_and_explains_bad_input(tmp_path):
    client = demo.make_app(demo.Demo(tmp_path / "demo", seed=1)).test_client()
    for mode, word in (("knockout", "Knockout"), ("telegraphed", "⚠️"), ("voting", "most-voted")):
        assert (
            word in client.post("/api/new-board", json={"mode": mode}).json["posts"][0]["pieces"][0]
        )
        assert client.post("/api/end-turn", json={}).json["posts"][-1]["alt"]
    assert "300" in client.post("/api/reply", json={"text": "x" * 301}).json["error"]
    assert client.post("/api/end-turn", data="a form").status_code == 415
    assert not config.home().exists()


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1200, "height": 860})
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda r: errors.extend([r.url] * ("//127.0.0.1:" not in r.url)))
        yield page
        assert not errors


@contextmanager
def serving(process):
    with process:
        try:
            yield re.search(r"http\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def look(page, name):
    """Nothing may spill sideways, at desk or phone width. SCREENSHOTS names a folder."""
    for suffix, width in (("-phone", 375), ("", 1200)):
        page.set_viewport_size({"width": width, "height": 860})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}{suffix}.png"), full_page=name != "demo")


@pytest.mark.system
def test_a_visitor_plays_the_demo_by_tapping_and_by_typing(page):
    command = [sys.executable, config.CODE / "main.py", "demo", "--port", "0", "--seed", "4"]

    def safe_cell():
        return best_move(grid_in(page.get_attribute("#live-board img", "alt")), 13)

    with serving(subprocess.Popen(command, stdout=subprocess.PIPE, text=True)) as url:
        page.goto(url)
        page.click("text=Knockout")
        page.wait_for_selector("#live-text:has-text('Knockout')")
        page.click(f"#cell-{(cell := safe_cell())}")
        page.wait_for_selector(f"text=Read as: move {cell}")
        page.click("#end-turn")
        page.wait_for_selector(f"#answer:has-text('Your {cell}')")
        page.wait_for_selector("#live-text:has-text('Turn 1')")
        page.fill("#reply", f"not I9, let's try {(cell := safe_cell())}")
        page.keyboard.press("Enter")
        page.wait_for_selector(f"#cell-{cell}.chosen")
        look(page, "demo")


@pytest.mark.system
def test_the_dashboard_while_the_bot_writes(page, embedded, tmp_path):
    appview = Proxy(embedded.appview)
    with Loopback(appview) as public:
        settings = {"POLL_SECONDS": "1", "NO_GUESS": "1", "FOLLOWER_SNAPSHOT_MINUTES": "0.03"}
        install = Install(embedded, tmp_path, BLUESKY_APPVIEW=public.url, **settings)
        ann, bob, cy = (embedded.person(name) for name in ("otter", "heron", "lynx"))

        def vote(*people):
            post = install.boards()[-1]
            cell = best_move(grid_in(alt_of(post)), 13)
            for person in people:
                person.reply(f"I vote {cell}", post["ref"])
            return cell

        install.succeed("turn")
        vote(ann, bob)
        install.succeed("turn")
        install.succeed("new-board")
        with install.daemon(), serving(install.start("dashboard", "--port", "0")) as url:
            page.goto(url)
            page.wait_for_selector("#health:has-text('has been running')")
            cell = vote(ann, bob)
            markup = "<img src=x onerror=alert(1)><b>A1 or A2?</b>"
            cy.reply(markup, install.boards()[-1]["ref"])
            page.wait_for_selector(f"#tally:has-text('{cell}: 2')")
            page.wait_for_selector("#replies :nth-child(3).reply")
            assert markup in page.inner_text("#replies") and not page.query_selector("#replies img")

            assert not page.query_selector(".heat")
            page.check("#heat")
            assert page.wait_for_selector(f".heat[title={cell}]").inner_text().startswith("0")
            page.reload()
            page.check("#heat")
            page.wait_for_selector("#followers circle")
            page.wait_for_selector("#participation circle")
            assert ann.handle in page.inner_text("#standings")
            page.wait_for_selector("#replies .reply")
            look(page, "dashboard")
            page.select_option("#boards", "1")
            page.wait_for_selector("#replay-text:has-text('Board 1')")
            page.fill("#replay-turn", "1")
            page.wait_for_selector("#replay-text:has-text('Turn 1')")

            install.succeed("new-board")
            page.wait_for_selector("#title:has-text('Board 3')")
            cell = vote(ann)
            appview.client.close()  # every read from the AppView now fails
            page.reload()
            page.wait_for_selector("#notice:has-text('cannot be reached')")
            page.wait_for_selector(f"#tally:has-text('{cell}: 1')")
            eventually(lambda: page.evaluate("document.querySelector('#board img').naturalWidth"))
