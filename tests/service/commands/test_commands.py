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
from urllib.request import getproxies

import pytest

import config
import main
from db import Database, backups_of
from renderer import describe, view_of
from service import subprocesses
from service.health import doctor
from service.jobs import BOT, launchd, manager
from support.boards import Table, rig
from support.says import says
from support.servers import QUICK_MAIN, Install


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
        command = [sys.executable, QUICK_MAIN, "turn"]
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


def test_a_pause_is_announced_only_when_asked_and_mentioned_by_the_next_post(run, dry):
    def posts():
        return [file.read_text() for file in sorted(dry.glob("**/*.txt"))]

    run("turn")
    for command in ("pause", "resume", "pause --announce", "resume", "turn"):
        assert run(*command.split())[0] == 0
    _, announcement, after = posts()
    assert says(announcement, "board.pausing") and says(after, "board.after_a_pause")


def test_a_backup_restores_over_a_damaged_database(run, dry):
    run("turn")
    before = shown(run)
    (dry / "minesweeper.db").write_bytes(b"ruined" * 1000)
    status, _, err = run("turn")
    assert status == 1 and "damaged" in err and "restore" in err
    assert run("restore")[0] == 0 and shown(run) == before
    assert next(dry.glob("*.replaced-*Z")).read_bytes().startswith(b"ruined")


def test_restore_takes_the_backup_made_last_though_an_earlier_one_was_dated_next_year(run, dry):
    for clock_error in (365 * 86_400, 0, 0):
        run("turn")
        with closing(Database(dry / "minesweeper.db", time.time())) as db:
            db.back_up(time.time() + clock_error)
    run("turn")
    assert run("restore")[0] == 0 and shown(run)["turn"] == 2


def test_a_backup_dated_next_year_is_pruned_in_its_turn(tmp_path):
    with closing(Database(tmp_path / "game.db", 0)) as db:
        for number, day in enumerate([365, *range(1, 15)]):
            db.meta.polls = number
            db.back_up(day * 86_400)
    kept = []
    for backup in backups_of(db.path):
        with closing(Database(backup, 0, read_only=True)) as copy:
            kept.append(copy.meta.polls)
    assert kept == list(range(1, 15))


def test_the_bots_own_database_waits_for_the_disk(durable, dry):
    with closing(main.open_database(config.load())) as db:
        assert (db._value("PRAGMA synchronous"), db._value("PRAGMA fullfsync")) == (2, 1)


def test_players_lists_nobody_at_first_and_then_each_player(run, make_world, monkeypatch):
    assert run("players", "--json") == (0, "", "")
    world = rig(make_world())
    world.say("ann", "A4")
    world.next_post()
    monkeypatch.setenv("MINESWEEPER_HOME", world.environ["MINESWEEPER_HOME"])
    (player,) = map(json.loads, run("players", "--json")[1].splitlines())
    assert (player["handle"], player["move_points"]) == ("ann.test", 1)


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
        "sure": True,
        "topic": None,
    }
    assert "error" in second and third["vote"] is None and (status, err[:6]) == (1, "line 3")
    explained = run("parse", "not C3, D4")[1]
    assert explained.startswith("move D4\n") and "C3 is mentioned as: avoided" in explained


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
    monkeypatch.setattr(subprocesses, "run", lambda name, *_: subprocesses.Result(*said[name]))
    folder = Path.home() / ("Documents/bot" if failures else "bot")
    assert sum(not finding.ok for finding in doctor.mac(folder)) == failures


@pytest.mark.parametrize(
    ("setting", "faults"), [("autorestart 0", 1), ("autorestart 1", 0), ("", 0)]
)
def test_doctor_asks_for_a_restart_after_a_power_cut(monkeypatch, setting, faults):
    monkeypatch.setattr(
        subprocesses, "run", lambda *_: subprocesses.Result(True, f" sleep 0\n {setting}")
    )
    assert sum("autorestart 1" in finding.text for finding in doctor.mac()) == faults


def test_doctor_names_the_choice_that_filevault_forces(monkeypatch):
    said = {"pmset": " sleep 0", "fdesetup": "FileVault is On."}
    monkeypatch.setattr(subprocesses, "run", lambda name, *_: subprocesses.Result(True, said[name]))
    (fault,) = (finding.text for finding in doctor.mac() if not finding.ok)
    assert "turn it off" in fault and "log in by hand" in fault


def test_doctor_names_a_size_too_dense_for_no_guess(run, dry, monkeypatch):
    monkeypatch.setattr("game.NO_GUESS_DEALS", 30)
    monkeypatch.setenv("TIERS", "9x9:5 9x9:35")
    monkeypatch.setenv("BIG_BOARD_DAY", "off")
    status, out, _ = run("doctor")
    assert status == 1 and "9x9:35 is too dense" in out and "9x9:5" not in out


def test_doctor_tries_out_each_behaviour(run, dry, monkeypatch):
    dry.mkdir(parents=True)
    (config.home() / "shaky.py").write_text(
        "from game import MineBehavior\n"
        "class Shaky(MineBehavior):\n"
        "    def on_post_action(self, *_): raise RuntimeError('wobbled')\n"
    )
    monkeypatch.setenv("NO_GUESS", "0")
    monkeypatch.setenv("BIG_BOARD_BEHAVIOR", "shaky:Shaky")
    status, out, _ = run("doctor")
    assert status == 1 and "wobbled" in out and "classic passed" in out


@pytest.mark.parametrize("proxy", ["socks5://me:hunter2@127.0.0.1:9", "ftp://127.0.0.1:9"])
def test_a_proxy_that_cannot_be_used_gets_one_line(run, monkeypatch, proxy):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("all_proxy", proxy)
    monkeypatch.setenv("BLUESKY_SERVICE", "http://127.0.0.1:9")
    monkeypatch.setenv("BLUESKY_HANDLE", "bot.test")
    monkeypatch.setenv("BLUESKY_APP_PASSWORD", "unused")
    status, _, err = run("turn")
    assert (status, err.count("\n")) == (1, 1) and "ALL_PROXY" in err and "hunter2" not in err
    assert ("HTTPS_PROXY" in err) == ("https" in getproxies())


def test_run_sh_builds_with_the_real_python_if_a_link_to_it_makes_a_broken_venv(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text(f"""#!/bin/sh
case "$*" in
  *realpath*) echo '{real}' ;;
  "-m venv "*) mkdir -p "$4/bin"; [ "$0" = '{link}' ] || ln -s '{real}' "$4/bin/python" ;;
esac
""")
    real.chmod(0o755)
    link.symlink_to(real)
    for name in ("run.sh", "requirements.txt"):
        shutil.copy(config.CODE / name, tmp_path)
    env = {"PATH": os.environ["PATH"], "PYTHON": str(link)}
    for step in ("--build", "--ready"):
        subprocess.run(["bash", tmp_path / "run.sh", step], env=env, check=True)


@pytest.mark.parametrize("entry", ["fd00::/8", "[::1]"])
def test_a_no_proxy_entry_that_httpx_cannot_read_stops_nothing(run, monkeypatch, embedded, entry):
    install = Install(embedded, config.home())
    for name, value in {**install.settings, "no_proxy": f"127.0.0.1, {entry},localhost"}.items():
        monkeypatch.setenv(name, value)
    assert run("turn")[0] == 0 and len(install.boards()) == 1


@pytest.fixture
def earlier_job(monkeypatch, tmp_path):
    """Another bot's plist, under our label. It gives that and what launchctl is asked."""
    asked, loaded = [], {BOT}

    def launchctl(program, verb="", target="", plist=None, **_):
        if program != "launchctl":
            return subprocesses.Result(False, "")
        asked.append(verb)
        job = Path(plist).stem if plist else target.rpartition("/")[2]
        if verb == "bootout":
            loaded.remove(job)
        if verb == "bootstrap":
            loaded.add(job)
        return subprocesses.Result(job in loaded, "")

    monkeypatch.setattr(launchd, "available", lambda: True)
    monkeypatch.setattr(subprocesses, "run", launchctl)
    monkeypatch.setattr(doctor, "protected", lambda *_: [])
    plist = launchd.path(BOT)
    plist.parent.mkdir(parents=True)
    plist.write_bytes(plistlib.dumps({"Label": BOT, "Program": "/theirs"}))
    config.home().mkdir()
    (config.home() / ".env").write_text("BLUESKY_HANDLE=bot.test\nBLUESKY_APP_PASSWORD=unused\n")
    return plist.read_bytes(), asked


def test_setup_touches_no_job_while_its_own_bot_could_not_start(run, earlier_job):
    theirs, asked = earlier_job
    with closing(sqlite3.connect(config.home() / "minesweeper.db")) as sql:
        sql.execute("CREATE TABLE theirs (x)")
    status, _, err = run("setup")
    assert status == 1 and "minesweeper.db" in err
    assert not asked and launchd.path(BOT).read_bytes() == theirs


def test_setup_keeps_anothers_plist_and_fails_without_a_heartbeat(run, earlier_job, monkeypatch):
    monkeypatch.setattr("service.jobs.setup._HEARTBEAT_SECONDS", 0)
    status, _, err = run("setup")
    assert status == 1 and "no heartbeat" in err and manager.is_current(BOT)
    (copy,) = config.home().glob("backups/*.plist")
    assert copy.read_bytes() == earlier_job[0]


def test_stop_leaves_no_job_for_a_reboot_to_start_and_keeps_anothers_plist(run, earlier_job):
    theirs, asked = earlier_job
    assert run("setup", "--stop")[0] == 0 and "bootout" in asked and "disable" not in asked
    assert not list(launchd.path(BOT).parent.iterdir())
    assert [copy.read_bytes() for copy in config.home().glob("backups/*.plist")] == [theirs]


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


def test_a_switch_with_a_command_is_refused(run, dry, capsys):
    with pytest.raises(SystemExit):
        run("--followers", "turn")
    assert "--followers and turn are two commands" in capsys.readouterr().err
    assert not dry.exists()


def test_what_config_prints_means_the_same_in_a_settings_file(run, monkeypatch):
    names = ("MILESTONES", "DAY_MILESTONES", "HASHTAG_ALWAYS", "REPLY_HASHTAG")
    for name in names:
        monkeypatch.setenv(name, "off")
    before, (_, printed, _) = config.load(), run("config")
    for name in names:
        monkeypatch.delenv(name)
    config.home().mkdir(exist_ok=True)
    (config.home() / ".env").write_text(printed)
    assert config.load() == before


def test_import_names_a_folder_that_lacks_its_slash(run):
    status, _, err = run("import", "~minesweeper-bot", "--dry-run")
    assert status == 1 and "there is no minesweeper.db" in err
