import io
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import config
import main
from renderer import describe, view_of
from service.operator import doctor, launchd, programs
from support.boards import Table, rig


@pytest.fixture
def run(capsys, monkeypatch):
    """`main.py ARGS` in this process: its status, stdout and stderr."""

    def call(*args, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return (main.main(args), *capsys.readouterr())

    return call


@pytest.fixture
def dry(monkeypatch):
    monkeypatch.setenv("POST_MODE", "dry")
    monkeypatch.setenv("TIERS", "16x16:40")
    monkeypatch.setenv("NO_GUESS", "1")  # a real process cannot be seeded, so it must not lose
    return config.home() / "dry-run"


def shown(run):
    return json.loads(run("show", "--json")[1])


def test_without_credentials_it_says_what_to_set_and_points_to_the_demo(run):
    status, _, err = run()
    assert status == 1 and err.count("\n") == 1 and "BLUESKY_APP_PASSWORD" in err and "demo" in err


def test_dry_turns_write_posts_and_keep_their_own_database(run, dry):
    assert [run("turn")[0] for _ in range(3)] == [0, 0, 0]
    position = shown(run)
    assert {
        "board": 1,
        "turn": 2,
        "status": "playing",
        "mines": 40,
        "warned": [],
    }.items() <= position.items()
    assert f"P: {' '.join(position['grid'][-1])}" in sorted(dry.glob("*.txt"))[-1].read_text()
    assert len(list(dry.glob("*.png"))) == 3 and not (config.home() / "minesweeper.db").exists()
    assert (config.home() / "minesweeper.log").read_text().count("turn 2 posted") == 1


def test_a_board_keeps_its_own_behaviour_and_says_when_that_is_gone(dry):
    def turn(behavior):
        env = {**os.environ, "MINE_BEHAVIOR": behavior, "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, config.CODE / "main.py", "turn"]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    dry.mkdir(parents=True)
    module = config.home() / "calm.py"
    module.write_text("from game import TelegraphedMines\nclass Calm(TelegraphedMines): pass")
    assert turn("calm:Calm").returncode == turn("classic").returncode == 0
    module.unlink()
    assert turn("classic").stderr.splitlines()[0].endswith("Put it back, or use new-board")


@pytest.mark.parametrize("step", ["--stop", "--restart"])
def test_a_dry_run_of_setup_never_reaches_launchd(run, step, monkeypatch):
    monkeypatch.setattr(launchd, "available", lambda: 1 / 0)
    assert run("setup", step, "--dry-run")[1].startswith("Would")


def test_damage_met_in_a_read_names_the_file_and_the_remedy(run, dry):
    run("turn")
    path = dry / "minesweeper.db"
    with closing(sqlite3.connect(path)) as sql:
        (page,) = sql.execute("SELECT rootpage FROM sqlite_master WHERE name = 'boards'").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert "`restore`" in run("show")[2]
    out = run("status", "--hours", "1e9")[1]
    assert "is damaged" in out and out.splitlines()[-1].startswith("ATTENTION")


def test_pause_resume_and_new_board(run, dry):
    run("turn")
    run("pause")
    assert run("turn")[::2] == (1, "the bot is paused; use resume first\n")
    run("resume")
    assert run("new-board")[0] == 0
    assert (shown(run)["board"], shown(run)["turn"]) == (2, 0)


def test_a_backup_restores_over_a_damaged_database(run, dry):
    run("turn")
    before = shown(run)
    (dry / "minesweeper.db").write_bytes(b"ruined" * 1000)
    status, _, err = run("turn")
    assert status == 1 and "damaged" in err and "restore" in err
    assert run("restore")[0] == 0 and shown(run) == before
    assert next(dry.glob("*.replaced-*[0-9]")).read_bytes().startswith(b"ruined")


def test_reset_asks_first_backs_up_and_keeps_followers_and_opt_outs(run, make_world, monkeypatch):
    world = rig(make_world())
    world.say("ann", "E7")
    world.say("bob", "stop")
    world.next_post()
    db = world.bot.db
    monkeypatch.setenv("MINESWEEPER_HOME", world.environ["MINESWEEPER_HOME"])
    assert run("reset", "--db", stdin="no\n")[0] == 1 and run("reset", "--all", "--dry-run")[0] == 0
    assert db.latest_board()
    status, out, _ = run("reset", "--db", stdin="yes\n")
    assert status == 0 and "Backed up" in out and not db.latest_board() and not db.leaders("move")
    assert world.bot.player(world.network.register("bob.test")).opted_out
    assert run("--followers")[1].splitlines()[:2] == [
        "time,followers,follows,posts",
        "2026-06-02T16:00:00Z,0,0,1",
    ]
    world.next_post()
    assert world.saved.state.number == 1


def test_parse(run):
    lines = '{"text": "flag C3, open P16"}\n\nnot json\n{"text": "hi\u2028"}\n'
    status, out, err = run("parse", "--json", "--board", "16x16", stdin=lines)
    first, second, third = map(json.loads, out.splitlines())
    assert first == {
        "vote": "P16",
        "flags": ["C3"],
        "unflags": [],
        "checks": [],
        "unchecks": [],
        "cancels": [],
    }
    assert "error" in second and third["vote"] is None and (status, err[:6]) == (1, "line 3")
    assert (
        run("parse", "not C3, D4")[1]
        == "move D4\n  C3 is mentioned as: avoided\n  D4 is mentioned as: move\n"
    )


def test_solve(run):
    out = run("solve", "--json", stdin='{"mines": 1, "grid": ["?1?"], "warned": ["A1"]}')[1]
    assert json.loads(out) == {
        "p": [[1, 0, 0]],
        "safe": ["A3"],
        "best": "A3",
        "level": "single",
        "exact": True,
    }
    assert "A3 is safe: the 1 at A2 already has" in run("solve", stdin="mines: 1\nA: ! 1 ?")[1]
    assert run("solve", "--mines", "2", stdin="?1?")[::2] == (
        1,
        "impossible position: no layout of 2 mines fits the numbers\n",
    )


def test_solve_reads_a_pasted_alt_text_with_its_total_and_not_its_counter(run):
    table = Table("oo* oo. oo. oo*")
    table.board.pennants.add(min(table.board.mines))
    assert "B3 is safe" in run("solve", stdin=describe(view_of(table.board)))[1]


def test_config_masks_the_password(run, monkeypatch):
    monkeypatch.setenv("BLUESKY_APP_PASSWORD", "hunter2")
    values = json.loads(run("config", "--json")[1])
    assert values["TIERS"] == ["9x9:13", "10x10:18", "11x11:24"] and values["QUORUM"] == 2
    assert "hunter2" not in str(values) + run("config")[1]


@pytest.mark.parametrize(("sleep", "logs_in", "failures"), [(0, True, 0), (10, False, 3)])
def test_doctor_reads_a_macs_settings(monkeypatch, sleep, logs_in, failures):
    said = {
        "pmset": (True, f" displaysleep 0\n sleep {sleep} (sleep prevented)"),
        "defaults": (logs_in, ""),
        "fdesetup": (True, "FileVault is Off."),
    }
    monkeypatch.setattr(programs, "run", lambda name, *_: programs.Result(*said[name]))
    folder = Path.home() / ("Documents/bot" if failures else "bot")
    assert sum(not finding.ok for finding in doctor.mac(folder)) == failures


def test_the_quick_commands_do_not_import_the_sdk():
    code = "import sys, main; main.main(['parse', 'D4']); print('atproto_client' in sys.modules)"
    out = subprocess.check_output([sys.executable, "-c", code], cwd=config.CODE, text=True)
    assert out.endswith("False\n")


def test_the_dry_run_and_the_previews(tmp_path):
    def script(name, *args, **env):
        subprocess.run(
            [sys.executable, config.CODE / name, *args], env=os.environ | env, check=True
        )

    script("tests/dryrun.py", "--seed", "1", "--out", tmp_path, MILESTONES="5 20")
    posts = [file.read_text() for file in sorted(tmp_path.glob("0*.txt"))]
    assert "graphemes" in posts[0] and "Row A" in posts[0] and any("🏅" in post for post in posts)
    script("tests/preview.py", "--out", tmp_path)
    script("tools/tutorial_image.py", tmp_path / "how.png")
    assert (tmp_path / "how.png").read_bytes() == (tmp_path / "tutorial.png").read_bytes()
