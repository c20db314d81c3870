import json
import subprocess
import sys

import pytest

import config

pytestmark = pytest.mark.statistics

DESIGNS = """
from game import MineBehavior, Status


class Lottery(MineBehavior):
    def on_post_action(self, board, game, action):
        if game.turn and game.rng.random() < 0.2:
            board.status = Status.LOST


class Oracle(MineBehavior):
    def on_post_action(self, board, game, action):
        game.announce(str(min(set(board.position().hidden()) - board.mines)))


class Broken(MineBehavior):
    def on_post_action(self, board, game, action):
        raise KeyError(f"turn {game.turn}")


def listen(position, announcements):
    return announcements[-1]


def stray(position, announcements):
    return (40, 40)
"""


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    (tmp_path / "designs.py").write_text(DESIGNS)
    monkeypatch.setenv("MINESWEEPER_HOME", str(tmp_path))

    def run(flags):
        usual = "--json --games 20 --rows 6 --cols 6 --mines 8 --jobs 1"
        command = [sys.executable, config.CODE / "tests/simulate.py", *f"{usual} {flags}".split()]
        return subprocess.run(command, capture_output=True, text=True)

    return run


def test_losing_at_random_ranks_below_classic_with_more_luck(simulate):
    classic, lottery = json.loads(simulate("--rank designs:Lottery,classic").stdout)
    assert (classic["behavior"], lottery["behavior"]) == ("classic", "designs:Lottery")
    assert classic["spread"] > lottery["spread"] and classic["luck"] < lottery["luck"]
    spread = classic["careful_progress"] - classic["random_progress"]
    assert classic["spread_ci"][0] < classic["spread"] == pytest.approx(spread)


def test_a_strategy_that_reads_the_announcements_beats_the_careful_player(simulate):
    (careful,) = json.loads(simulate("--rank designs:Oracle").stdout)
    (listener,) = json.loads(simulate("--rank designs:Oracle --strategy designs:listen").stdout)
    assert careful["careful_progress"] < listener["careful_progress"] == 1
    assert listener["random_progress"] == careful["random_progress"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--rank designs:Broken", "KeyError: 'turn 0'"),
        ("--rank classic --strategy designs:listen", "IndexError"),
        ("--rank classic --strategy designs:stray", "not a hidden cell"),
        ("--rank classic --strategy designs:missing", "cannot be loaded"),
        ("--strategy designs:listen", "needs --rank"),
    ],
)
def test_a_failure_is_told_with_its_cause(simulate, flags, cause):
    ended = simulate(flags)
    assert ended.returncode and cause in ended.stderr


def test_random_progress_is_that_of_the_archive(simulate):
    (row,) = json.loads(
        simulate("--rank classic --rows 16 --cols 16 --mines 40 --games 300").stdout
    )
    assert row["random_progress"] == pytest.approx(0.37, abs=0.05)
