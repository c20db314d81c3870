import json
import subprocess
import sys

import pytest

import config
from play.rules import Rules
from sandbox import simulator
from sandbox.crowd import Crowd


def simulate(*args):
    command = [sys.executable, config.CODE / "tests/simulate.py", *args]
    return subprocess.run(command, capture_output=True, text=True)


def summary(rules, crowd, games=40, **options):
    experiment = simulator.Experiment(rules, crowd, games, **options)
    return simulator.summarise(experiment, list(simulator.play(experiment, jobs=1)))


def test_a_seed_gives_the_same_result_whatever_the_jobs():
    one, two = (simulate("--games", "30", "--seed", "3", "--json", "--jobs", jobs) for jobs in "12")
    assert one.stdout == two.stdout
    result = json.loads(one.stdout)
    assert result["cleared_ci"][0] < result["cleared"] < result["cleared_ci"][1]
    assert result["p10_turns"] <= result["median_turns"] <= result["p90_turns"]
    assert list(result["levels"]) == ["single", "subset", "enumeration", "guess"]
    assert sum(result["levels"].values()) == pytest.approx(1)


def test_comma_lists_sweep():
    swept = json.loads(
        simulate("--games", "3", "--voters", "1,3", "--knockout", "0,1", "--json").stdout
    )
    assert [(row["voters"], row["knockout"]) for row in swept] == [(1, 0), (1, 1), (3, 0), (3, 1)]


@pytest.mark.parametrize(
    "args", [("--skill", "2"), ("--mines", "80"), ("--behavior", "x"), ("--games", "a")]
)
def test_bad_flags_get_one_line(args):
    done = simulate(*args)
    assert done.returncode == 2 and "Traceback" not in done.stderr


def test_the_interval_is_wilsons():
    assert simulator.wilson(81, 263) == pytest.approx([0.2553, 0.3662], abs=1e-4)


def test_remembering_warnings_beats_clicking_at_random():
    rules = Rules(behavior="telegraphed")
    assert summary(rules, Crowd(1, style="careful"))["cleared"] > 0.9
    assert summary(rules, Crowd(1, style="random"))["cleared"] < 0.1


def test_good_flaggers_gain_and_the_ladder_is_climbed():
    assert summary(Rules(), Crowd(flaggers=1), 10)["flag_points"] > 5
    assert min(summary(Rules(), Crowd(), 20, ladder=True)["tiers"]) > 0
