"""The dashboard in a real browser."""

import json
import os
import re
import time
from contextlib import closing

import httpx
import pytest

import solver
from bluesky import PublicView
from bot.publishing import turns
from bot.replies import inbox
from bot.schedule import WEEK
from engines.network.records import alt_of, web_url
from renderer import grid_in
from sandbox.embedded import URL
from service.heartbeat import Heartbeat
from support.boards import delete, rig, turn
from support.browser import PHONE, look, served, serving, watched
from support.servers import Install, Loopback, Proxy, best_move, eventually
from web.dashboard import app as dashboard

pytestmark = pytest.mark.system

MINES = 13
BLOCKS = "app.bsky.graph.block"


@pytest.mark.reference
def test_the_dashboards_forecast_is_the_cell_then_played(page, reference, tmp_path):
    install = Install(reference, tmp_path, NO_GUESS="1")
    bot = install.bot()
    ann, bob, cy = (reference.person(name) for name in ("otter", "heron", "lynx"))

    def analysis():
        grid = grid_in(alt_of(install.boards()[-1]))
        return solver.analyse(solver.Position.from_grid(grid, MINES))

    def compare(reason):
        """Read the forecast off the page, play the turn, and return the cell."""
        page.wait_for_selector(f"#forecast:has-text('{reason}')")
        cell = re.search(r"\b[A-I]\d\b", page.inner_text("#forecast .headline"))[0]
        assert page.get_attribute("#board .chosen", "title") == cell
        turns.post_board_now(bot)
        assert json.loads(bot.db.turns(1)[-1].view)["played"] == [cell]
        page.wait_for_selector("#forecast:has-text('Nobody has a move')")
        return cell

    turns.post_board_now(bot)
    with closing(bot.db), serving(install.start("dashboard", "--port", "0")) as url:
        page.goto(url)
        now, first = analysis(), install.boards()[-1]["ref"]
        risky = [str(cell) for cell in now.position.hidden() if 0 < now.risk(cell) < 1]
        for person, cell in zip((ann, bob, cy), risky, strict=False):
            person.reply(cell, first)
        assert compare("3 voters are split") not in risky

        # A late reply that corrects itself, none of which the bot has polled, against a deleted one
        now, second = analysis(), install.boards()[-1]["ref"]
        safe = str(now.safe[0])
        risky = [str(cell) for cell in now.position.hidden() if now.risk(cell) > 0]
        gone = bob.reply(risky[0], second)
        ann.reply(safe, ann.reply(risky[1], first), root=first)
        page.wait_for_selector("#replies :nth-child(3).reply")
        bob.delete(gone)
        assert compare("the only vote") == safe

        # Two saved votes, whose writers are then parted from the bot by a block each way
        now, third = analysis(), install.boards()[-1]["ref"]
        safe = str(now.safe[0])
        risky = [str(cell) for cell in now.position.hidden() if 0 < now.risk(cell) < 1]
        votes = [person.reply(risky[0], third).uri for person in (bob, cy)]
        page.wait_for_selector(f"#tally:has-text('{risky[0]}: 2')")
        inbox.poll(bot)
        install.account.write(BLOCKS, {"subject": bob.did})
        cy.write(BLOCKS, {"subject": install.account.did})
        eventually(lambda: not bot.network.posts(votes))
        ann.reply(safe, third)
        assert compare("the only vote") == safe  # which also finds them gone from the next turn

        # A correction that the bot has not seen, under a saved reply that is then deleted
        now, fourth = analysis(), install.boards()[-1]["ref"]
        safe = str(now.safe[0])
        risky = [str(cell) for cell in now.position.hidden() if 0 < now.risk(cell) < 1]
        mistake = ann.reply(risky[0], fourth)
        inbox.poll(bot)
        ann.reply(safe, mistake, root=fourth)
        ann.delete(mistake)
        page.wait_for_selector("#replies:has-text('Deleted')")
        assert compare("the only vote") == safe


def test_a_muted_and_a_blocked_player_in_a_crowd_of_twelve(page, servers, tmp_path):
    install = Install(servers, tmp_path, NO_GUESS="1", KNOCKOUT="1")
    bot, operator = install.bot(), install.account
    muted, blocked, blocker, ann = (servers.person(n) for n in ("otter", "heron", "lynx", "newt"))

    def call(*people):
        post = install.boards()[-1]
        cell = best_move(grid_in(alt_of(post)), MINES)
        for person in people:
            person.reply(cell, post["ref"])
        return cell

    def ruling_on(person):
        return page.inner_text(f"#replies .reply:has-text('{person.handle}') .rulings")

    turns.post_board_now(bot)
    call(muted, blocked, blocker, ann)
    turns.post_board_now(bot)
    cell = call(muted, blocked, blocker, *[ann] * 9)
    inbox.poll(bot)
    with closing(bot.db), serving(install.start("dashboard", "--port", "0")) as url:
        page.goto(url)
        page.wait_for_selector(f"#standings:has-text('{blocked.handle}')")
        operator.call("app.bsky.graph.muteActor", actor=muted.did)
        operator.write(BLOCKS, {"subject": blocked.did})
        blocker.write(BLOCKS, {"subject": operator.did})
        inbox.poll(bot)
        page.wait_for_selector(f"#tally:has-text('{cell}: 2')")
        assert "Blocked" in ruling_on(blocked) and "Blocked" in ruling_on(blocker)
        assert "mute" in page.inner_text("#caveats")

        inbox.read_threads(bot)  # as it does to close the turn
        page.wait_for_selector(f"#tally:has-text('{cell}: 1')")
        assert "muted" in ruling_on(muted)
        page.reload()
        page.wait_for_selector(f"#standings:has-text('{blocker.handle}')")
        standings = page.inner_text("#standings")
        assert muted.handle not in standings and blocked.handle not in standings
        look(page, "dashboard-muted")


@pytest.fixture
def world(make_world):
    """A bot by the real clock, which is the dashboard's."""
    return rig(make_world(start=time.time()))


def dashboard_of(world, transport=None):
    appview = PublicView(URL, transport=transport or world.network)
    return served(dashboard.make_app(world.bot.settings, appview))


def test_a_new_post_that_bluesky_has_yet_to_show_raises_no_notice(page, world):
    def lagging(request):
        return httpx.Response(400, json={"error": "NotFound"})

    with dashboard_of(world, httpx.MockTransport(lagging)) as url:
        page.goto(url)
        page.wait_for_selector("#replies-title:has-text('Replies')")
        assert not page.is_visible("#notice") and "Bluesky" not in page.inner_text("#health")


def test_the_report_shows_corrections_and_keeps_a_players_text_as_text(page, world):
    hostile = "<img src=x onerror=document.title='owned'> who feeds the cat?"
    turn(world, ann="A4", bob=hostile)
    world.bot.db.correct_points(world.network.register("ann.test"), "move", 12, time.time())
    with dashboard_of(world) as url:
        page.goto(url)
        page.wait_for_selector("#report li:has-text('ann.test: +12')")
        assert hostile in page.inner_text("#report") and not page.query_selector("#report img")


def test_the_report_links_what_is_open_and_drops_what_was_deleted(page, world):
    kept, gone = (world.say(name, "who feeds the cat?") for name in ("ann", "bob"))
    world.next_post()
    delete(world, gone)
    with dashboard_of(world) as url:
        page.goto(url)
        link = page.wait_for_selector("#report li:has-text('ann.test') a")
        assert link.get_attribute("href") == web_url(kept)
        assert re.search(r"\d\d:\d\d", link.inner_text())
        assert "bob.test" not in page.inner_text("#report")


def test_a_wait_for_a_human_ends_with_a_vote_that_the_bot_has_yet_to_read(page, make_world):
    world = rig(make_world(start=time.time()), "oo* oo.")
    world.next_post()
    Heartbeat(os.getpid(), "", time.time(), time.time()).write(world.bot.settings.minesweeper_home)
    with dashboard_of(world) as url:
        page.goto(url)
        page.wait_for_selector("#clock-label:has-text('Waiting for a human')")
        world.say("ann", "A3")
        page.wait_for_selector("#clock-label:has-text('Turn ends in')")


def test_a_replay_goes_when_its_board_is_erased(page, world):
    turn(world, ann="B4")
    with dashboard_of(world) as url:
        page.goto(url)
        page.select_option("#boards", "1")
        page.wait_for_selector("#replay-picture")
        world.bot.db.clear_game(time.time())
        world.next_post()
        page.wait_for_selector("#boards:has-text('No finished board')")
        page.wait_for_selector("#replay", state="hidden")


def test_the_dashboard_takes_up_a_changed_env_and_names_a_broken_one(page, embedded, tmp_path):
    install = Install(embedded, tmp_path)
    with serving(install.start("dashboard", "--port", "0")) as url:
        page.goto(url)
        page.wait_for_selector("#verdict")
        (tmp_path / ".env").write_text("POST_MODE=dry")
        page.wait_for_selector("#dry")
        (tmp_path / ".env").write_text("POST_MODE=wet")
        page.wait_for_selector("#health .fault:has-text('POST_MODE')")


def test_figures_are_whole_dated_and_in_local_time(browser, make_world):
    world = rig(make_world(start=time.time() - 10 * WEEK, GUESS_WAIT_HOURS="0"))
    for week in range(10):
        turn(world, **{f"player{week}": "flag B4"})
        world.clock.sleep(WEEK)
    world.bot.db.add_follower_count(time.time(), 654_321, 0, 0)
    stamp = time.strftime("%Y-%m-%dT%H:00:00Z", time.gmtime())
    log = world.bot.settings.at_home(world.bot.settings.log_path)
    log.write_text(f"{stamp} ERROR no answer: [Errno 111] Connection refused\n")
    with (
        watched(browser, viewport=PHONE) as page,
        dashboard_of(world) as url,
    ):
        page.goto(url)
        page.click("#errors summary")
        health = page.inner_text("#health-card")
        assert "Connection refused" in health and not re.search(r"Errno|\dT\d\d:", health)
        assert re.search(
            r"8 new players since \w+ \d+", page.wait_for_selector("#cohorts p").inner_text()
        )
        chart = page.locator("#followers svg").bounding_box()
        labels = page.locator("#followers text:has-text('654,321')").all()
        assert labels
        for box in (label.bounding_box() for label in labels):
            assert chart["x"] <= box["x"] <= chart["x"] + chart["width"] - box["width"]


def test_the_dashboard_while_the_bot_writes_pauses_and_stops(page, embedded, tmp_path):
    appview = Proxy(embedded.appview)
    with Loopback(appview) as public:
        settings = {"POLL_SECONDS": "1", "NO_GUESS": "1", "FOLLOWER_SNAPSHOT_MINUTES": "0.03"}
        install = Install(embedded, tmp_path, BLUESKY_APPVIEW=public.url, **settings)
        ann, bob, cy = (embedded.person(name) for name in ("otter", "heron", "lynx"))

        def vote(*people):
            post = install.boards()[-1]
            cell = best_move(grid_in(alt_of(post)), MINES)
            for person in people:
                person.reply(f"I vote {cell}", post["ref"])
            return cell

        def stands_still(label):
            page.wait_for_selector(f"#clock-label:text-is('{label}')")
            assert not page.is_visible("#clock") and not page.query_selector("#health .well")

        with serving(install.start("dashboard", "--port", "0")) as url:
            page.goto(url)
            page.wait_for_selector("#health:has-text('No board has been posted')")
            bot = install.bot()
            turns.post_board_now(bot)
            vote(ann, bob)
            turns.post_board_now(bot)
            bot.db.meta.new_board = True
            turns.post_board_now(bot)
            with install.daemon():
                page.wait_for_selector("#health .well:has-text('has been running')")
                cell = vote(ann, bob)
                markup = "<img src=x onerror=alert(1)><b>A1 or A2?</b>"
                cy.reply(markup, install.boards()[-1]["ref"])
                page.wait_for_selector(f"#tally:has-text('{cell}: 2')")
                page.wait_for_selector(f"#replies .text:text-is('{markup}')")
                assert page.is_visible("#clock") and not page.query_selector(".heat")

                page.reload()
                page.check("#heat")
                votes = page.wait_for_selector(f".heat[title={cell}] .badge").bounding_box()
                odds = page.locator(f".heat[title={cell}] .odds")
                assert odds.inner_text() == "0"
                assert odds.bounding_box()["y"] >= votes["y"] + votes["height"]
                page.wait_for_selector("#followers .readout b")
                page.wait_for_selector("#participation .readout:has-text('100% Board 1')")
                page.wait_for_selector("#cohorts:has-text('of 2 new players')")
                assert ann.handle in page.inner_text("#standings")
                page.select_option("#boards", "1")
                page.click("#replay-next")
                page.wait_for_selector("#replay-picture[src^='/picture/1/1.png']")
                page.click("#replay-previous")
                page.wait_for_selector("#replay-picture[src^='/picture/1/0.png']")
                look(page, "dashboard")

                appview.client.close()  # every read from the AppView now fails
                page.wait_for_selector("#notice:has-text('could not read')")
                page.wait_for_selector("#verdict:not(:has-text('All is well'))")
                assert f"{cell}: 2" in page.inner_text("#tally") and page.is_visible("#board img")
            stands_still("Not running")
            bot.db.meta.paused = True
            stands_still("Paused")
        stands_still("No news")
        bot.db.close()
