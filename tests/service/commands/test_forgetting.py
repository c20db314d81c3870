"""`forget`, and the player's own `forget me`: no byte of theirs stays, and play goes on."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from bluesky import PublicView
from bot import forgetting
from bot.publishing import weekly_standings
from db import Database
from sandbox.embedded import URL
from support.boards import answers_to, ask, boards_posted, facets_of, newest, rig, turn
from support.meddling import Meddler, failing, run_for
from support.servers import best_move
from web.dashboard.app import make_app

NAME, WORDS = "zelda", "xylophone"
# The tables that hold nothing of an unmuted player's. Any other must be filled by `in_mid_board`.
IMPERSONAL = {"migrations", "follower_counts", "writes", "forgotten", "meta", "named_mines"}


def traces(world):
    return [trace.encode() for trace in (world.network.register(f"{NAME}.test"), NAME, WORDS)]


def tables(world):
    with closing(sqlite3.connect(world.bot.db.path)) as sql:
        names = sql.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: sql.execute(f"SELECT * FROM {name}").fetchall() for (name,) in names}


def tables_with_traces(world):
    found = traces(world)
    return {
        name
        for name, rows in tables(world).items()
        if any(trace in repr(rows).encode() for trace in found)
    }


def is_erased(world):
    path = world.bot.db.path
    files = b"".join(file.read_bytes() for file in (path, *path.parent.glob(f"{path.name}-*")))
    return not tables_with_traces(world) and not any(trace in files for trace in traces(world))


def others_points(world):
    return {row.handle: row.move_points for row in world.bot.db.players() if NAME not in row.handle}


@pytest.fixture
def in_mid_board(operated):
    """Zelda has played and bet, and has a reply, an answer and an unconfirmed turn pending."""
    world = rig(operated(KNOCKOUT="1", KNOCKOUT_SPARES="9", MILESTONES="1 2"))
    turn(world, zelda=f"A4, flag B4. {WORDS}", ann="C4, flag D4")
    chat = world.say(NAME, "E7")  # a gamble
    world.next_post()
    world.say(NAME, "A7 for me, zebra fans")  # dropped
    world.say("bob", f"well played {NAME}.test", chat)
    world.next_post()
    world.meddler = Meddler(world, failing(["createRecord", "getRecord"]))
    world.say(NAME, "stats")
    world.say(NAME, f"A5, flag D4. {WORDS}")
    world.say("ann", "E4")
    world.poll()
    weekly_standings.queue_now(world.bot)
    world.next_post()
    assert world.bot.db.intent()
    return world


def play_to_the_end(world):
    world.meddler.stop()
    run_for(world, 900, step=300)
    while (state := world.saved.state).playing:
        turn(world, cy=best_move(state.board.position().grid, len(state.board.mines)))


def test_forget_leaves_no_byte_in_any_table_and_the_board_plays_on(in_mid_board, run):
    world = in_mid_board
    assert tables_with_traces(world) == tables(world).keys() - IMPERSONAL
    before, posts = others_points(world), len(world.bot_posts())
    assert run("forget", "@Zelda.test", stdin="yes\n")[0] == 0
    assert is_erased(world) and others_points(world) == before

    play_to_the_end(world)
    assert NAME not in json.dumps([post["value"] for post in world.bot_posts()[posts:]])
    assert len(boards_posted(world)) == world.saved.state.turn + 1
    assert others_points(world)["ann.test"] == before["ann.test"] + 1
    assert is_erased(world)


def test_an_unsent_post_keeps_its_other_links_in_place(in_mid_board, run):
    world = in_mid_board

    def links():
        unaddressed = [row for row in world.bot.db.outbox() if not row.player]
        records = [json.loads(row.record) for row in (world.bot.db.intent(), *unaddressed)]
        return [facet for record in records for facet in facets_of(record)]

    before = links()
    run("forget", "zelda.test", "--yes")
    assert before != links() == [facet for facet in before if NAME not in str(facet)]


@pytest.mark.parametrize("database_is_lost", [False, True])
def test_restore_does_not_bring_a_player_back(in_mid_board, run, database_is_lost):
    world = in_mid_board
    old = world.bot.db.back_up(world.clock.time - 1)
    run("forget", "zelda.test", "--yes")
    run("backup")
    world.bot.db.close()
    if database_is_lost:
        world.bot.db.path.unlink()
    assert run("restore", old)[0] == 0
    world.restart()
    assert is_erased(world)
    play_to_the_end(world)
    assert is_erased(world)


@pytest.mark.parametrize("read_by", ["poll", "next_post"])
def test_a_player_can_do_it_themselves_and_start_afresh(operated, read_by):
    world = rig(operated(KNOCKOUT="1"))
    turn(world, zelda=f"A4, flag B4. {WORDS}", ann="C4")
    ask(world, NAME, "forget me")
    yes = world.say(NAME, "yes", newest(world))
    getattr(world, read_by)()
    assert len(answers_to(world, yes)) == 1 and is_erased(world)
    turn(world, ann="E4")
    assert is_erased(world)
    turn(world, zelda="E7")
    assert world.bot.db.player(world.network.register("zelda.test")).move_points == 18


def test_a_muted_player_is_not_noted_again(operated, run):
    world = rig(operated())
    world.network.accounts[world.did].muted.add(world.network.register("zelda.test"))
    ask(world, NAME, "A4")
    assert run("forget", "zelda.test", "--yes")[0] == 0
    turn(world, ann="C4")
    assert is_erased(world)


def test_forget_waits_for_the_turn_in_hand(operated, run):
    world = rig(operated())
    turn(world, zelda="A4, flag B4")
    with ThreadPoolExecutor() as other:
        started = []

        def forget_meanwhile(method, *_):
            if method == "uploadBlob":  # the turn is planned, and not yet saved
                started.append(other.submit(run, "forget", "zelda.test", "--yes"))
                assert not wait(started, timeout=0.3).done

        Meddler(world, forget_meanwhile)
        turn(world, zelda="C4")
    assert started[0].result()[0] == 0 and world.saved.state.turn == 2 and is_erased(world)


def test_the_bot_finishes_a_wipe_that_was_cut_short(operated):
    world = rig(operated())
    turn(world, zelda=f"A4 {WORDS}")
    with closing(Database(world.bot.db.path, 0)) as db:
        forgetting.forget(db, world.network.register("zelda.test"), world.clock.time)
    assert not is_erased(world)
    world.poll()
    assert is_erased(world)


def test_the_dashboard_does_not_show_their_replies_from_bluesky(operated, run):
    world = rig(operated())
    ask(world, NAME, "A4")
    world.say("ann", "C4")
    run("forget", "zelda.test", "--yes")
    pages = make_app(world.bot.settings, PublicView(URL, transport=world.network)).test_client()
    assert [reply["handle"] for reply in pages.get("/api/votes").json["replies"]] == ["ann.test"]
