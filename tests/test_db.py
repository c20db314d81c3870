import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import db
from bot.bot import load_board
from db import Database, DatabaseError
from sandbox.crowd import Crowd
from support.boards import rig

FIXTURES = sorted((Path(__file__).parent / "data").glob("format-*.db"))
NEXT = (1, "ALTER TABLE players ADD COLUMN colour TEXT DEFAULT ''")


@pytest.fixture
def path(tmp_path):
    with closing(Database(tmp_path / "game.db", 0)) as made:
        made.set("kept", 1)
    return made.path


def version(path):
    with closing(sqlite3.connect(path)) as raw:
        return raw.execute("PRAGMA user_version").fetchone()[0]


def test_a_migration_is_backed_up_and_the_previous_release_can_still_open_it(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(db, "MIGRATIONS", [*db.MIGRATIONS, NEXT])
        Database(path, 1).close()
    assert version(path) == version(db.backups_of(path)[0]) + 1
    with closing(Database(path, 2)) as rolled_back:
        assert rolled_back.get("kept") == 1
        assert rolled_back._value("PRAGMA journal_mode") == "wal"


def test_a_failed_migration_changes_nothing(path, monkeypatch):
    before = version(path)
    monkeypatch.setattr(db, "MIGRATIONS", [*db.MIGRATIONS, (1, f"{NEXT[1]}; NONSENSE")])
    with pytest.raises(sqlite3.Error):
        Database(path, 1)
    with closing(sqlite3.connect(path)) as raw:
        assert version(path) == before and "colour" not in "".join(raw.iterdump())


@pytest.mark.parametrize("its_version", [0, 1, 7])
def test_another_programs_database_is_refused_untouched(tmp_path, its_version):
    path = tmp_path / "notes.db"
    with closing(sqlite3.connect(path)) as raw:
        raw.executescript(f"CREATE TABLE notes (text); PRAGMA user_version = {its_version}")
    before = path.read_bytes()
    with pytest.raises(DatabaseError, match="other program"):
        Database(path, 1)
    assert path.read_bytes() == before and not (tmp_path / "backups").exists()


def test_a_database_from_a_newer_release_is_refused_untouched(path):
    with closing(sqlite3.connect(path)) as raw:
        raw.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(DatabaseError, match="newer release"):
        Database(path, 1)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda d: b"x" * 200,
        lambda d: d[:6000],
        lambda d: d[:8192] + b"\xff" * 4096 + d[12288:],
        lambda d: b"",
    ],
)
def test_a_damaged_file_is_refused_and_kept_and_the_newest_backup_named(path, damage):
    with closing(Database(path, 0)) as sound:
        newest = [sound.back_up(day * 86_400) for day in range(3)][-1]
    path.write_bytes(broken := damage(path.read_bytes()))
    with pytest.raises(DatabaseError, match=f"damaged.*{newest.name}"):
        Database(path, 1)
    assert path.read_bytes() == broken


def test_backups_are_daily_and_fourteen_are_kept(make_world):
    world = make_world()
    for _ in range(32):
        world.clock.sleep(12 * 3600)
        world.next_post()
    backups = db.backups_of(world.bot.db.path)
    assert len({backup.name[:20] for backup in backups}) == len(backups) == 14


def test_a_database_belongs_to_one_account_and_mode(make_world):
    world = rig(make_world())
    world.bot.db.set("account", {"did": "did:plc:other", "mode": "live"})
    with pytest.raises(DatabaseError, match="belongs to did:plc:other"):
        world.next_post()


def test_a_reader_cannot_write(path):
    with closing(Database(path, 0, read_only=True)) as reader, pytest.raises(sqlite3.Error):
        reader.set("kept", 2)


def test_there_is_a_fixture_for_each_format():
    assert [file.stem for file in FIXTURES] == [
        f"format-{n + 1}" for n in range(len(db.MIGRATIONS))
    ]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda file: file.stem)
def test_a_database_of_each_format_opens_whole_and_plays_on(fixture, make_world, tmp_path):
    """Each was left mid-board in knockout, with bets, warnings, an intent and a queued letter."""
    (tmp_path / "world0").mkdir()
    copy = shutil.copyfile(fixture, tmp_path / "world0/minesweeper.db")
    with closing(sqlite3.connect(copy)) as raw:
        tables = [
            row[0] for row in raw.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        ]
        rows = {
            table: raw.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables
        }
        (deadline,) = raw.execute("SELECT max(deadline) FROM boards").fetchone()
    world = make_world(deadline + 600)
    assert all(
        0 < rows[table] <= world.bot.db._value(f"SELECT count(*) FROM {table}") for table in tables
    )
    state = load_board(world.bot.db).state
    assert state.bets and state.benched and state.board.warnings
    world.next_post()
    world.play_turn(Crowd())
    assert world.saved.state.turn == state.turn + 2 and not world.bot.trouble


def test_equal_scores_stand_in_the_same_order_for_the_week_and_for_all_time(path):
    with closing(Database(path, 0)) as game:
        for player in ("otter", "heron", "lynx"):
            game.award(1, 1, player, "move", 9, at=5)
        week, all_time = game.leaders_between(0, 10), game.leaders("move")
    assert [row.did for row in week] == [row.did for row in all_time]
