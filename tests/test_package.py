"""The installed package, as a library beside a user's own modules and as a command."""

import os
import subprocess
import sys

import pytest

from support.site import copy_project

pytestmark = pytest.mark.system

LIBRARY_USER = """
import config, game
from minesweeper_bot import solver
from minesweeper_bot import votes
from minesweeper_bot.game import Size

position = solver.Position.from_grid(["1?", "??"], mines=1)
odds: list[list[float]] = solver.mine_odds(position)
assert round(odds[1][1], 2) == 0.33 and str(Size(9, 9, 13)) == "9x9:13"
assert votes.parse_reply("no abras C3, open D4").vote == solver.Cell(3, 3)
assert (config.MINE, game.MINE) == (True, True)
wrong: int = votes.parse_reply("D4").vote
"""
BEHAVIOR = """
from game import MineBehavior
from play.rules import Rules

class Loud(MineBehavior):
    rule = f"Loud mines, on {Rules().size}."
"""


@pytest.fixture(scope="module", params=["wheel", "git"])
def venv(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    project, venv = folder / "project", folder / "venv"
    copy_project(project)
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    pip, target = [venv / "bin/python", "-m", "pip", "-q"], f"git+file://{project}"
    if request.param == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, project], check=True)
        (target,) = folder.glob("*.whl")
    subprocess.run([*pip, "install", target], check=True)
    return venv


def test_it_adds_one_top_level_name(venv):
    (record,) = venv.glob("lib/*/site-packages/minesweeper_bot-*/RECORD")
    installed = [line.partition(",")[0] for line in record.read_text().splitlines()]
    tops = {path.partition("/")[0] for path in installed}
    assert tops - {"..", record.parent.name} == {"minesweeper_bot"}
    assert "minesweeper_bot/web/static/demo.html" in installed


def test_the_command_plays_with_a_behaviour_that_imports_game(venv, tmp_path):
    home = tmp_path / ".minesweeper-bot"
    home.mkdir()
    (home / "play.py").write_text(BEHAVIOR)
    env = {
        "HOME": str(tmp_path),
        "PATH": os.environ["PATH"],
        "POST_MODE": "dry",
        "TIERS": "16x16:40",
    }
    env |= {"MINE_BEHAVIOR": "play:Loud", "BIG_BOARD_DAY": "off"}
    for command in ("turn", "turn", "turn", "setup"):
        subprocess.run([venv / "bin/minesweeper-bot", command], env=env, cwd=tmp_path, check=True)
    assert len(list(home.glob("dry-run/*.png"))) == 3 and (home / ".env").exists()
    assert "Loud mines, on 9x9:13." in min(home.glob("dry-run/*.txt")).read_text()


def test_the_library_imports_and_type_checks_beside_modules_of_the_same_names(venv, tmp_path):
    for name in ("config", "game", "position", "grammar"):
        (tmp_path / f"{name}.py").write_text("MINE = True\n")
    (tmp_path / "user.py").write_text(LIBRARY_USER)
    subprocess.run([venv / "bin/python", "user.py"], cwd=tmp_path, check=True)
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", venv / "bin/python"]
    checked = subprocess.run([*mypy, "user.py"], cwd=tmp_path, capture_output=True, text=True)
    assert '"Cell | None"' in checked.stdout and "Found 1 error" in checked.stdout
