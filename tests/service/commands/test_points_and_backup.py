"""`points` and `backup`, run as the operator runs them."""

import json
import shutil
import sqlite3
from contextlib import closing, suppress

import httpx
import pytest

import config
from bot import schedule
from bot.publishing.weekly_standings import standings_between
from db import Database, backups_of
from engines.network.network import NetworkError
from engines.network.records import alt_of
from renderer import grid_in
from service.commands import post_now
from support.boards import ask, rig, texts, turn
from support.servers import Install, Loopback, Proxy, best_move, eventually
from web.dashboard.standings import standings

pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.fixture
def world(operated):
    """Ann and Bob have a point each."""
    world = rig(operated(KNOCKOUT="1", MILESTONES="5"))
    turn(world, ann="A4", bob="C4")
    return world


def dump(world):
    with closing(sqlite3.connect(world.bot.db.path)) as sql:
        return list(sql.iterdump())


def test_after_points_every_table_agrees_and_nothing_is_announced(world, run):
    posts, bob = len(texts(world)), world.network.register("bob.test")
    for args in (("@Bob.TEST", 40), (bob, -4), ("bob.test", 23, "--flags")):
        assert run("points", *args)[0] == 0
    world.poll()
    assert len(texts(world)) == posts

    first = json.loads(run("players", "--json")[1].splitlines()[0])
    assert (first["did"], first["move_points"], first["flag_points"]) == (bob, 37, 23)
    db, settings, now = world.bot.db, world.bot.settings, world.clock.time
    tables = standings_between(db, *schedule.week_so_far(now, settings))
    tops = [
        (table[0][0].did, table[0][1]) for table in (tables.week, tables.all_time, tables.flags)
    ]
    assert tops == [(bob, 37), (bob, 37), (bob, 23)]
    shown = json.dumps(standings(db, settings, None, now)["tables"])
    assert (shown.count("37"), shown.count("23")) == (2, 1)
    (stats,) = ask(world, "bob", "stats")
    assert "37" in stats and "23" in stats
    corrections = json.loads(run("report", "--json")[1])["corrections"]
    listed = [(row["kind"], row["points"]) for row in corrections]
    assert listed == [("move", 40), ("move", -4), ("flag", 23)]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("points", "cy.test", 5), "no player 'cy.test'"),
        (("points", "", 5), "no player"),
        (("points", "ann.test", 0), "expected 1 to"),
        (("points", "ann.test", 10**20), "expected 1 to"),
        (("points", "ann.test", -2), "only 1 move point"),
        (("points", "ann.test", -1, "--flags"), "only 0 flag points"),
        (("forget", "cy.test", "--yes"), "no player"),
        (("forget", "ann.test"), "nothing was changed"),
        (("backup", "/no/such/folder/copy.db"), "folder that exists"),
        (("report", "--days", "nan"), "above 0"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(world, run, args, cause):
    before = dump(world)
    status, _, err = run(*args)
    assert (status, err.count("\n")) == (1, 1) and cause in err and dump(world) == before


def test_a_handle_that_two_accounts_have_had_names_neither(world, run):
    world.bot.db.note_handles({"did:plc:before": "ann.test"})
    status, _, err = run("points", "ann.test", 1)
    assert status == 1 and "did:plc:before" in err


@pytest.mark.parametrize("args", [("points", "a", 1), ("forget", "a"), ("backup",), ("report",)])
def test_with_no_game_a_chore_makes_no_database(run, tmp_path, args):
    assert "no game yet" in run(*args)[2] and not list(tmp_path.rglob("*.db"))


def test_a_backup_is_one_whole_private_file_and_overwrites_nothing(world, run, tmp_path):
    (folder := tmp_path / "out").mkdir()
    file, db = folder / "copy.db", world.bot.db
    assert run("backup", file)[0] == 0
    assert list(folder.iterdir()) == [file] and file.stat().st_mode & 0o777 == 0o600
    with closing(Database(file, 0, read_only=True)) as copy:
        assert copy.latest_board() == db.latest_board()
    assert run("backup", file)[0] == run("backup", db.path)[0] == 1
    assert str(backups_of(db.path)[-1]) not in (said := run("backup")[1])
    assert str(backups_of(db.path)[-1]) in said


@pytest.mark.parametrize("old_machine", ["dies", "finishes the turn"])
def test_a_backup_from_mid_turn_plays_on_in_an_empty_home(servers, tmp_path, run, old_machine):
    proxy, file = Proxy(servers.pds), tmp_path / "game.db"

    def back_up_meanwhile(forward):
        assert run("backup", file)[0] == 0
        if old_machine == "dies":
            raise httpx.ReadError("dropped")
        return forward()

    with Loopback(proxy) as server:
        install = Install(servers, config.home(), server.url, TIERS="16x16:40", NO_GUESS="1")
        with closing((old := install.bot()).db):
            post_now.turn(old)
            (opening,) = install.boards()
            move = best_move(grid_in(alt_of(opening)), 40)
            vote = servers.person().reply(move, opening["ref"])
            proxy.on_board_post = back_up_meanwhile
            with suppress(NetworkError):
                post_now.turn(old)
        proxy.on_board_post = None
        shutil.rmtree(config.home())

        assert run("restore", file)[0] == 0
        with closing((new := install.bot()).db):
            post_now.turn(new)
            assert len(install.boards()) == 2 and len(install.answers_to(vote)) == 1
            eventually(lambda: new.network.posts([new.db.live_post().uri]))
            post_now.turn(new)
            assert len(install.boards()) == 3 and len(install.answers_to(vote)) == 1
            assert len(new.db.leaders("move")) == 1
