"""A killed restore, an emptied voice and the operator's own faulty files. Field cases 97 and 98."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import config
from bot import forgetting
from bot.bot import load_board
from bot.schedule import DAY
from db import BACKUPS_KEPT, Database, DatabaseError
from engines.store import connection
from engines.voice import texts
from service.commands.reset_and_restore import restore
from support.boards import boards_posted, rig
from support.servers import QUICK_MAIN

pytestmark = pytest.mark.usefixtures("undrawn")


def test_a_restore_killed_at_any_step_keeps_a_forget_and_a_pause(make_world, tmp_path, monkeypatch):
    world = rig(make_world())
    world.say("ann", "A4")
    world.next_post()
    db, ann = world.bot.db, world.network.register("ann.test")
    backup = db.back_up(world.clock.time + 1)
    world.next_post()
    forgetting.forget(db, ann, world.clock.time)
    db.meta.paused = True  # `db` stays open, as a viewer's would, so these are only in its log
    killed = []

    def noting_the_files(step):
        """What is on the disk before and after a step is what a kill there would leave."""

        def note():
            killed.append(shutil.copytree(db.path.parent, tmp_path / f"killed{len(killed)}"))

        def noted(*args, **options):
            note()
            step(*args, **options)
            note()

        return noted

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "unlink"):
            patch.setattr(os, name, noting_the_files(getattr(os, name)))
        restore(db.path, backup)

    def turn_in(folder):
        with closing(Database(folder / db.path.name, 0, read_only=True)) as left:
            left.verify()
            assert left.meta.paused and left.player(ann) is None
            return load_board(left).state.turn

    assert {turn_in(folder) for folder in killed} == {2, 1}
    for folder in killed:
        restore(folder / db.path.name, backup)
        assert turn_in(folder) == 1


def test_a_restore_changes_nothing_while_a_reader_holds_up_the_log(make_world, monkeypatch):
    monkeypatch.setattr(connection, "_LOCK_WAIT_SECONDS", 0)
    db = rig(make_world()).bot.db
    with closing(sqlite3.connect(db.path, isolation_level=None)) as reader:
        reader.executescript("BEGIN; SELECT * FROM meta")
        db.meta.paused = True
        with pytest.raises(DatabaseError, match="another program"):
            restore(db.path, None)
    assert db.meta.paused and not list(db.path.parent.glob("*.replaced-*"))


@pytest.mark.parametrize("clock_error", [0, 365 * DAY])
def test_what_a_restore_sets_aside_expires_with_the_backups(operated, clock_error):
    world = rig(operated())
    path, now = world.bot.db.path, world.clock.time
    world.bot.db.close()
    world.clock.sleep(1 + clock_error)
    restore(path, None)
    world.restart()
    (aside,) = path.parent.glob("*.replaced-*")
    shutil.copy(aside, f"{path}.replaced-20260101T000000-wal")  # as older restores named them
    shutil.copy(aside, path.parent / "backups/minesweeper-20260101T000000000000Z.partial")
    for day in range(1, BACKUPS_KEPT + 2):
        assert list(path.parent.glob("*.replaced-*")) or day > BACKUPS_KEPT
        world.bot.db.back_up(now + day * DAY)
    assert not [*path.parent.glob("*.replaced-*"), *path.parent.glob("backups/*.partial")]


def test_each_voice_that_the_bot_has_read_outlives_the_emptying_of_its_file(make_world):
    world = rig(make_world())
    file, versions = world.bot.settings.voice_file, ['words.and = " & "', 'words.and = " + "']
    world.bot.db.meta.paused = True
    for text in (*versions, versions[0], ""):
        file.write_text(text)
        world.poll()
    assert sorted(copy.read_text() for copy in file.parent.glob("backups/voice-*.toml")) == versions


@pytest.mark.parametrize(
    "text",
    ["a = " + "9" * 5000, "a = " + "[" * 5000 + "]" * 5000, "[" + "a." * 2000 + "b]\nc = 1"],
    ids=["a long number", "deep lists", "deep tables"],
)
def test_a_voice_that_python_cannot_read_is_named_and_the_shipped_one_used(make_world, text):
    world = make_world()
    world.bot.settings.voice_file.write_text(text)
    world.next_post()
    assert boards_posted(world) and not world.bot.voice.overrides
    assert texts.FILE_NAME in world.bot.voice.faults[0]


@pytest.fixture
def own_behavior(run, monkeypatch):
    """The file of a behaviour that the settings come to name while a board is in play."""
    monkeypatch.setenv("POST_MODE", "dry")
    run("turn")
    monkeypatch.setenv("MINE_BEHAVIOR", "never_ends:Mines")
    return config.home() / "never_ends.py"


def test_commands_that_play_no_board_do_not_import_a_behaviour(run, own_behavior):
    imported = own_behavior.with_name("imported")
    own_behavior.write_text(f"open({str(imported)!r}, 'w').close()")
    for command in ("pause", "resume", "backup", "restore", "show", "players", "report"):
        assert run(command)[0] == 0
    assert "never_ends" not in run("status")[1] and not imported.exists()


@pytest.mark.parametrize("command", [[], ["turn"], ["doctor"]], ids=["daemon", "turn", "doctor"])
def test_the_others_name_a_file_that_loops_at_import(own_behavior, command):
    own_behavior.write_text("while True:\n    pass\n")
    env = {**os.environ, "SHORTEN": json.dumps({"engines.behavior_files._IMPORT_SECONDS": 0.1})}
    done = subprocess.run(
        [sys.executable, QUICK_MAIN, *command], env=env, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 1 and "never_ends:Mines cannot be loaded" in done.stdout + done.stderr
