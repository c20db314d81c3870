"""`import`: the earlier bot's operator moves in."""

import json
import os
import plistlib
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import config
import main
from bot.bot import load_board
from bot.schedule import week_start
from db import Database
from engines.network import records
from engines.network.network import POSTS
from renderer import display_grid
from service.earlier_bot import copy_history, settings
from service.jobs import BOT, launchd
from support import earlier
from support.boards import TUESDAY, answers_to, ask, boards_posted, opened, texts
from support.earlier import DAY, HOUR, LIVE_GRID
from support.says import counted, says
from support.servers import Install, eventually

NAMES = ("ann", "bob", "cy")
ANN, BOB, CY = (f"did:plc:{name}" for name in NAMES)


def rows(**changes):
    return earlier.history(TUESDAY, "did:plc:bot", ANN, BOB, CY, **changes)


@pytest.fixture
def old(tmp_path):
    return earlier.write(tmp_path / "old", rows())


@pytest.fixture
def run(capsys):
    """Run a command, and return its exit status with all that it printed."""

    def run(*args):
        status = main.main([str(arg) for arg in args])
        return status, "".join(capsys.readouterr())

    return run


def players(run):
    listed = map(json.loads, run("players", "--json")[1].splitlines())
    keys = ("handle", "move_points", "flag_points", "days", "no_tags")
    return {player["did"]: tuple(player[key] for key in keys) for player in listed}


def ours():
    return closing(Database(config.home() / "minesweeper.db", 0, read_only=True))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


PLAYERS = {
    ANN: ("ann.test", 40, 0, 3, False),
    BOB: ("bob.test", 0, 2, 4, True),
    CY: ("cy.test", 0, 0, 1, False),
}


def test_players_history_and_the_live_board_come_over_and_its_files_are_untouched(old, run):
    before = contents(old)
    assert run("import", old, "--dry-run")[0] == 0 and not config.home().exists()
    status, said = run("import", old)
    assert status == 0 and "3 players" in said and contents(old) == before
    assert players(run) == PLAYERS
    assert [line.partition(",")[2] for line in run("--followers")[1].split()[1:]] == [
        "10,,",
        "11,2,3",
        "12,2,4",
    ]
    with ours() as db:
        state, rules, _ = load_board(db)
        assert db.meta.record_before == (2, 1)
        assert [tuple(row) for row in db.leaders_between(TUESDAY - 7 * DAY, TUESDAY)] == [(ANN, 10)]
    assert (state.number, state.turn, display_grid(state.board)) == (7, 2, LIVE_GRID)
    assert (rules.knockout, rules.tier, rules.spares, rules.turn_minutes) == (True, 2, 2, 30)
    assert sorted(map(str, state.bets[BOB])) == ["A7", "B4"]
    assert (state.flag_scores, state.move_scores, state.benched) == ({BOB: 1}, {ANN: 2}, {CY: 6})


def test_it_prints_settings_that_load_and_never_the_password(old, run):
    said = run("import", old)[1]
    assert "abcd" not in said and "FLAG_QUORUM: It has no equivalent" in said
    lines = [line for line in said.splitlines() if line.partition("=")[0] in config.NAMES]
    (config.home() / ".env").write_text("\n".join(lines))
    loaded = config.load()
    assert (loaded.big_board_move_cap, loaded.turn_minutes, len(loaded.big_boards)) == (15, 30, 4)


@pytest.mark.parametrize(
    ("its", "our"),
    [
        ({"ADAPTIVE_BOARD": "0", "ROWS": "8", "MINES": "9"}, {"TIERS": "8x9:9"}),
        ({"ADAPTIVE_BOARD": "0", "MINE_BUDGET_BASE": "3"}, {"KNOCKOUT_SPARES": "3"}),
        ({"WEEKLY_LEADERBOARD": "0"}, {"LEADERBOARD_DAY": "off", "BIG_BOARD_DAY": "off"}),
        ({"HASHTAGS": "#a #b"}, {"HASHTAG_ALWAYS": "#a #b", "HASHTAG_COUNT": "0"}),
        ({"FLAG_CAP": "0", "MILESTONES": ""}, {"FLAG_CAP": "780", "MILESTONES": "off"}),
        ({"KNOCKOUT": "1", "MASSIVE_DAY": ""}, {"BIG_BOARD_DAY": "off"}),
        ({"KNOCKOUT": "1"}, {"BIG_BOARD_SPARES": "5", "BIG_BOARD_BEHAVIOR": "classic"}),
    ],
)
def test_each_old_setting_keeps_its_meaning(its, our):
    assert our.items() <= settings.translate(its).values.items()


def test_an_older_file_that_lacks_the_later_columns_imports(tmp_path, run):
    old = earlier.write(tmp_path / "old", rows(), older=True, env="TIERS=5x9:5")
    assert run("import", old)[0] == 0
    assert players(run) == {BOB: ("bob.test", 0, 3, 4, False)}
    assert json.loads(run("show", "--json")[1])["grid"][1] == "001F?????"


def test_the_database_that_its_settings_name_is_taken_and_not_a_stale_one(old, run):
    (old / "minesweeper.db").rename(old / "live.db")
    (old / "minesweeper.db").write_text("stale")
    (old / ".env").write_text("DB_PATH=live.db")
    assert run("import", old)[0] == 0 and players(run) == PLAYERS


def test_a_copied_folder_whose_settings_name_the_original_is_asked_about(old, tmp_path, run):
    (old / ".env").write_text(f"DB_PATH={old / 'minesweeper.db'}")
    status, said = run("import", shutil.copytree(old, tmp_path / "copy"))
    assert status == 1 and "Set DB_PATH" in said and not players(run)


def with_rows_still_in_the_log(old, folder):
    """Copy the files while a connection is open, as a crash would leave them."""
    with closing(sqlite3.connect(old / "minesweeper.db")) as sql:
        with sql:
            sql.execute("UPDATE moves SET points = 902 + points WHERE id = 1")
        return shutil.copytree(old, folder)


def test_rows_still_in_the_write_ahead_log_come_over(old, tmp_path, run):
    crashed = with_rows_still_in_the_log(old, tmp_path / "crashed")
    before = contents(crashed)
    assert run("import", crashed)[0] == 0 and contents(crashed) == before
    assert players(run)[ANN][1] == 942


def test_in_its_own_folder_every_command_points_to_import_which_keeps_the_old_file(old, run):
    home = with_rows_still_in_the_log(old, config.home())
    status, said = run("config")
    assert status == 1 and "BIG_BOARD_MOVE_CAP" in said and "Did you mean" not in said
    assert "Remove these" in run("import", home)[1]
    (home / ".env").write_text("")
    assert players(run)[ANN][1] == 942
    status, said = run("import", home)
    assert status == 1 and "already has a game" in said

    (kept,) = home.glob("backups/earlier-bot-*")
    (home / "minesweeper.db").unlink()
    shutil.copytree(kept, home, dirs_exist_ok=True)
    for command in (["show"], ["pause"], ["doctor"], ["setup"], ["status"], ["reset", "--db"]):
        status, said = run(*command)
        assert status == 1 and "./run.sh import" in said
    assert run("import", home)[0] == 0 and players(run)[ANN][1] == 942


@pytest.mark.parametrize("in_place", [False, True])
def test_an_import_that_is_killed_leaves_nothing_and_can_be_run_again(old, run, in_place):
    folder = shutil.copytree(old, config.home()) if in_place else old
    script = f"""import os, main, service.earlier_bot.copy_history as copy_history
copy_history.{copy_history._carry_calendar.__name__} = lambda *_: os._exit(9)
main.main(["import", {str(folder)!r}])"""
    assert subprocess.run([sys.executable, "-c", script], cwd=config.CODE).returncode == 9
    assert run("import", folder)[0] == 0
    (config.home() / ".env").write_text("")
    assert players(run) == PLAYERS


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: path.write_text("not a database at all"), "damaged"),
        (lambda path: path.unlink(), "there is no minesweeper.db"),
        ("DROP TABLE game_state", "not the earlier bot's"),
        ("UPDATE moves SET created_at = 'noon' WHERE id = 3", "moves, row 3, column created_at"),
        ("UPDATE game_state SET revealed = '[[0, 0, 5]]'", "numbers do not match"),
        ("UPDATE game_state SET mine_cells = '[[40, 0]]'", "do not fit"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_by_its_cause(old, run, damage, named):
    if callable(damage):
        damage(old / "minesweeper.db")
    else:
        with closing(sqlite3.connect(old / "minesweeper.db")) as sql, sql:
            sql.execute(damage)
    before = contents(old)
    status, said = run("import", old)
    assert status == 1 and named in said and contents(old) == before and not players(run)


def test_an_earlier_bot_that_is_still_running_is_refused(old, run):
    (old / "main.py").write_text("print(flush=True); input()")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "main.py"], cwd=old, **pipes) as process:
        process.stdout.readline()
        status, said = run("import", old)
        process.communicate(b"\n")
    assert status == 1 and f"process {process.pid}" in said and run("import", old)[0] == 0


def test_setup_leaves_its_jobs_alone_until_its_players_have_come_over(old, run):
    plist = launchd.path(BOT)
    plist.parent.mkdir(parents=True)
    plist.write_bytes(plistlib.dumps({"WorkingDirectory": str(old)}))
    config.home().mkdir()
    (config.home() / ".env").write_text("POST_MODE=dry")
    for _ in ("running", "stopped"):
        for command in ("setup", "doctor"):
            status, said = run(command)
            assert status == 1 and f"./run.sh import '{old}'" in said
        run("setup", "--stop")
    run("import", old)
    assert "./run.sh import" not in run("doctor")[1]


def moved_in(make_world, monkeypatch, tmp_path, run, **changes):
    """A world whose account has the earlier bot's last post, just after the import."""
    world = make_world(TUESDAY + HOUR, MILESTONES="20 50", KNOCKOUT="1", TIERS="8x8:10, 5x9:5")
    record = records.post_record("An old board", [], TUESDAY)
    made = {"collection": POSTS, "record": record, "rkey": records.tid(TUESDAY)}
    last_post = world.network.xrpc_create_record(world.did, made)["uri"]
    dids = [world.network.register(f"{name}.test") for name in NAMES]
    history = earlier.history(TUESDAY, world.did, *dids, last_post=last_post, **changes)
    monkeypatch.setenv("MINESWEEPER_HOME", world.environ["MINESWEEPER_HOME"])
    assert run("import", earlier.write(tmp_path / "old", history))[0] == 0
    world.restart()
    return world, last_post


def test_the_board_is_posted_again_once_and_plays_on(make_world, monkeypatch, tmp_path, run):
    world, last_post = moved_in(make_world, monkeypatch, tmp_path, run)
    move = world.say("ann", "E4", last_post)
    for step in (world.poll, world.restart, world.poll, world.poll):
        step()
    assert [record["text"][:15] for record in boards_posted(world)] == ["Board 7 goes on"]
    assert world.network.accounts[world.did].repo["app.bsky.actor.profile"]  # with its bot label
    assert says(ask(world, "ann", "stats")[0], "stats.points", move_points=counted(40, "point"))
    world.next_post()
    assert opened(world) == ["E4"] and says(
        answers_to(world, move)[0], "result.totals", on_board=4, all_time=42
    )
    world.say("ann", "B4")
    world.say("bob", "A7")
    world.next_post()
    assert "2 won, 2 lost" in boards_posted(world)[-1]["text"]
    assert world.bot.db.player(world.network.register("bob.test")).flag_points == 2 + 3
    assert not any(word in answers_to(world, move)[0] for word in ("Welcome", "🔥"))
    assert "🏅" not in str(texts(world))


def test_between_boards_the_next_follows_the_break(make_world, monkeypatch, tmp_path, run):
    world, _ = moved_in(make_world, monkeypatch, tmp_path, run, status="exploded")
    world.poll()
    (opening,) = boards_posted(world)
    assert says(opening["text"], "opening.title", board=8) and world.saved.rules.tier == 2
    assert world.bot.db.meta.record_before == (2, 1)


@pytest.mark.parametrize(("weeks_ago", "owed"), [(0, 0), (1, 1)])
def test_the_weeks_standings_are_neither_doubled_nor_skipped(
    make_world, monkeypatch, tmp_path, run, weeks_ago, owed
):
    slot = week_start(TUESDAY, config.load()) - weeks_ago * 7 * DAY
    history = earlier.history

    def with_points_that_week(*args, **changes):
        made = history(*args, **changes)
        made["moves"][0] = (*made["moves"][0][:-1], "2026-05-27 12:00:00")
        return made

    monkeypatch.setattr(earlier, "history", with_points_that_week)
    world, _ = moved_in(make_world, monkeypatch, tmp_path, run, standings_at=slot)
    world.poll()
    assert sum(says(text, "standings.title") for text in texts(world)) == owed
    world.clock.sleep(5 * DAY)
    world.poll()
    assert sum(says(text, "standings.title") for text in texts(world)) == owed + 1


@pytest.mark.reference
def test_an_account_with_old_posts_moves_in_on_the_reference_servers(reference, tmp_path):
    install = Install(reference, tmp_path / "home", POLL_SECONDS="1", LEADERBOARD_DAY="sat")
    ann = reference.person()
    last = install.account.post("An old board")
    move = ann.reply("E4", last)
    now = time.time() - 60
    slot = week_start(time.time(), config.load())
    history = earlier.history(
        now, install.account.did, ann.did, BOB, CY, last_post=last.uri, standings_at=slot
    )
    install.succeed("import", os.fspath(earlier.write(Path(tmp_path, "old"), history)))
    with install.daemon():
        (board,) = eventually(install.boards)
        asked = ann.reply("stats", board["ref"])
        assert counted(40, "point") in eventually(lambda: install.answers_to(asked))[0]
    assert board["text"].startswith("Board 7")
    install.succeed("turn")
    (answer,) = install.answers_to(move)
    assert says(answer, "result.totals", all_time=42) and not says(answer, "notice.welcome")
    assert len(install.boards()) == 2
    assert not any(mark in str(install.account.records()) for mark in "🏆🏅")
    install.succeed("reset", "--posts", "--yes")
    assert not install.account.records()


def with_board(**columns):
    """The usual history, with these columns of game_state changed."""
    tables = rows()
    board = dict(zip(earlier.COLUMNS["game_state"].split(), tables["game_state"][0], strict=True))
    return {**tables, "game_state": [tuple({**board, **columns}.values())]}


def test_a_live_board_with_nothing_revealed_gives_way_to_a_new_one(tmp_path, run, monkeypatch):
    monkeypatch.setenv("POST_MODE", "dry")
    old = earlier.write(tmp_path / "old", with_board(revealed="[]", spent_mines="[]"))
    assert [run(*args)[0] for args in (["import", old], ["turn"], ["turn"])] == [0, 0, 0]
    assert json.loads(run("show", "--json")[1])["board"] == 8


@pytest.mark.parametrize("moment", ["0001-01-01 00:00:00", "9999-12-31 23:59:59"])
def test_a_date_that_cannot_be_true_is_refused_in_one_line(tmp_path, run, moment):
    status, said = run("import", earlier.write(tmp_path / "old", with_board(updated_at=moment)))
    assert (status, said.count("\n")) == (1, 1) and "updated_at" in said


def test_a_last_big_board_in_year_1_is_only_long_ago(tmp_path, run, monkeypatch):
    monkeypatch.setenv("POST_MODE", "dry")
    tables = {**rows(), "settings": [("massive_last_date", "0001-01-01")]}
    old = earlier.write(tmp_path / "old", tables)
    assert run("import", old)[0] == run("new-board")[0] == 0
    assert "big board" in run("status")[1]


@pytest.mark.parametrize("spent_mines", ["[]", "[[3, 3]]"])
def test_with_no_old_settings_a_knockout_board_suggests_the_setting(tmp_path, run, spent_mines):
    old = earlier.write(tmp_path / "old", with_board(spent_mines=spent_mines), env="")
    assert "KNOCKOUT=1" in run("import", old)[1]
    with ours() as db:
        assert load_board(db).rules.knockout


def test_its_database_file_will_do_for_its_folder(old, run):
    status, said = run("import", old / "minesweeper.db")
    assert status == 0 and "KNOCKOUT=1" in said and players(run) == PLAYERS


def test_a_process_that_psutil_cannot_read_does_not_stop_the_import(old, run, monkeypatch):
    def cmdline(_):
        raise SystemError("<built-in function proc_cmdline> returned a result with an exception")

    monkeypatch.setattr("psutil.Process.cmdline", cmdline)
    assert run("import", old)[0] == 0 and players(run) == PLAYERS
