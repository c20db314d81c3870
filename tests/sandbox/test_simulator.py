import json
import re
import runpy
import shlex
import subprocess
import sys
from argparse import ArgumentParser
from random import Random

import pytest

import config
import solver
from engines.position import Position
from play import crowds
from play.ladder import NextBoard, rules_for
from play.rules import Rules
from sandbox import options, simulator, targets
from sandbox.crowd import STYLES, Crowd
from support.boards import board_from, cells

pytestmark = pytest.mark.statistics

SCRIPT = config.CODE / "tests/simulate.py"
POSITION, NO_WARNINGS = board_from().position(), frozenset()
PROVEN_MINES = cells("B4 D4")
SPAWNING = (  # as workers start on a Mac
    "import multiprocessing, runpy, sys; multiprocessing.set_start_method('spawn');"
    " sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
)


def simulate(*args):
    command = [sys.executable, "-c", SPAWNING, SCRIPT, *args]
    return subprocess.run(command, capture_output=True, text=True)


def summary(rules, crowd, games=40, **options):
    experiment = simulator.Experiment(rules, crowd, games, **options)
    return simulator.summarise(experiment, list(simulator.play(experiment, jobs=1)))


def asked(flags):
    """The one experiment that these flags ask for, under the operator's settings."""
    parser = ArgumentParser()
    options.add_flags(parser)
    ((_, experiment),) = options.experiments(parser.parse_args(shlex.split(flags)), config.load)
    return experiment


def moves(**crowd):
    return Crowd(voters=1000, **crowd).moves(POSITION, NO_WARNINGS, Random(1))


def sabotage(kind, cautioned=(False, False), knockout=False):
    crowd = Crowd(saboteurs=2, sabotage=kind)
    return crowd.sabotage_calls(POSITION, NO_WARNINGS, cautioned, Random(1), knockout=knockout)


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


def test_commas_sweep_behaviours_and_spaces_take_them_in_turn():
    lab = targets.Lab(games=1, seed=1, jobs=1)
    swept = lab.sweep("--behavior classic,drifting")
    assert [row["behavior"] for row in swept] == ["classic", "drifting"]
    in_turn = asked("--behavior 'classic drifting'")
    assert [in_turn.rules_at(1, number=n).behavior for n in (1, 2)] == ["classic", "drifting"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--skill 2", "from 0 to 1, not '2'"),
        ("--mines 80", "holds 1 to 71 mines"),
        ("--behavior x", "--behavior x: expected classic"),
        ("--behavior classic,", "--behavior : expected classic"),
        ("--guessers 4", "fewer than the --voters"),
        ("--quiet-hours 25-3", "such as 23-7"),
        ("--games a", "a whole number"),
        ("--sabotage rude", "blunt, sly, patient"),
        ("--tiers 9x9", "ROWSxCOLUMNS:MINES"),
        ("--big --ladder", "cannot go with"),
        ("--skill 0.9 --skill-spread 0.2", "--skill-spread"),
        ("--check --voters 9", "--voters is no use"),
    ],
)
def test_a_bad_flag_is_refused_with_its_cause(flags, cause, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["simulate.py", *flags.split()])
    with pytest.raises(SystemExit) as stopped:
        runpy.run_path(str(SCRIPT), run_name="__main__")
    assert stopped.value.code == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]


def test_the_interval_is_wilsons():
    assert simulator.wilson(81, 263) == pytest.approx([0.2553, 0.3662], abs=1e-4)


def test_remembering_warnings_beats_clicking_at_random():
    rules = Rules(behavior="telegraphed", caution=False)
    assert summary(rules, Crowd(1, style="careful"))["cleared"] > 0.9
    assert summary(rules, Crowd(1, style="random"))["cleared"] < 0.1


def test_good_flaggers_gain_and_the_ladder_is_climbed():
    assert summary(Rules(), Crowd(flaggers=1), 10)["flag_points"] > 5
    assert min(summary(Rules(), Crowd(), 20, ladder=True)["tiers"]) > 0


def test_the_ladder_is_the_operators_unless_another_is_asked_for(monkeypatch):
    monkeypatch.setenv("TIERS", "6x6:4, 7x7:6")
    assert str(asked("--ladder").rules_at(2).size) == "7x7:6"
    assert str(asked("--tiers 5x5:3,8x8:9").rules_at(2).size) == "8x8:9"
    assert str(asked("").rules_at(1).size) == "9x9:13"
    assert len(json.loads(simulate("--ladder", "--games", "3", "--json").stdout)["tiers"]) == 2


def test_the_simulator_plays_by_the_bots_own_rules(monkeypatch):
    monkeypatch.setenv("KNOCKOUT", "1")
    bots = config.load()
    assert asked("--knockout --ladder").rules_at(2, crowd=50) == rules_for(
        NextBoard(2), bots, crowd=50
    )
    assert asked("--big").rules_at(1) == rules_for(NextBoard(big=True), bots)


def test_a_fixed_size_is_played_as_its_tier_and_does_not_grow():
    experiment = asked("--knockout --rows 11 --cols 11 --mines 24 --games 1")
    assert [board["tier"] for board in simulator.play(experiment)] == [3]
    assert str(experiment.rules_at(3, crowd=200).size) == "11x11:24"


def test_random_play_is_measured_without_caution_unless_it_is_asked_for():
    flags = ("", "--caution 0", "--style random", "--style random --caution")
    assert [asked(each).rules_at(1).caution for each in flags] == [True, False, False, True]


def test_records_carry_through_a_season_and_no_further():
    flags = "--no-guess --voters 1 --skill 1 --saboteurs 1 --games 12 --season 6"
    flags += " --safe-majority 0 --learner-moves 0"
    cleared = [board["cleared"] for board in simulator.play(asked(flags), jobs=1)]
    assert (cleared[:2], cleared[4:8], cleared[10:]) == ([0, 0], [1, 1, 0, 0], [1, 1])


def test_only_a_slip_calls_a_proven_mine():
    assert not PROVEN_MINES.intersection(moves(skill=0))
    slips = [cell for cell in moves(slips=0.1) if cell in PROVEN_MINES]
    assert len(slips) == pytest.approx(100, abs=30)


def test_turnout_thins_the_crowd_and_a_herd_copies():
    assert len(moves(turnout=0.3)) == pytest.approx(300, abs=45)
    assert len(set(moves(herd=1))) == 1 < len(set(moves()))


def test_mixed_skill_runs_from_the_weakest_voter_to_the_strongest():
    position = Position.from_grid(["1???", "????", "????", "???0"], 1)
    safe = solver.analyse(position).safe
    calls = Crowd(1000, skill=0.5, skill_spread=0.5).moves(position, NO_WARNINGS, Random(1))
    weak, strong = (sum(cell in safe for cell in half) for half in (calls[:500], calls[500:]))
    assert strong > weak + 50


def test_a_surge_comes_in_mid_board():
    crowd = Crowd(voters=5, surge=200, surge_turn=3)
    sizes = [len(crowd.calls(POSITION, NO_WARNINGS, Random(1), turn)) for turn in (2, 3)]
    assert sizes == [5, 200]


def test_each_kind_of_saboteur_calls_what_it_says():
    risk = solver.analyse(POSITION).risk
    assert len(set(sabotage("blunt")) & PROVEN_MINES) == 1
    assert set(sabotage("blunt", knockout=True)) == PROVEN_MINES
    riskiest_unproven = max(risk(cell) for cell in POSITION.hidden() if cell not in PROVEN_MINES)
    assert risk(sabotage("sly")[0]) == riskiest_unproven
    assert [risk(cell) for cell in sabotage("patient", cautioned=(True, False))] == [0, 1]


def test_a_paced_saboteur_strikes_on_every_eighth_call_and_a_fresh_one_changes_account():
    def risks(kind):
        crowd, made = Crowd(saboteurs=16, sabotage=kind), range(16)
        calls = crowd.sabotage_calls(
            POSITION, NO_WARNINGS, [False] * 16, Random(1), knockout=False, calls_made=made
        )
        return [solver.analyse(POSITION).risk(cell) for cell in calls]

    assert risks("paced") == ([0] * 7 + [1]) * 2
    assert 0 == risks("paced-sly")[6] < risks("paced-sly")[7] == risks("fresh-sly")[0] < 1
    fresh, blunt = Crowd(saboteurs=1, sabotage="fresh"), Crowd(saboteurs=1)
    assert fresh.saboteur_names(1) != fresh.saboteur_names(2)
    assert blunt.saboteur_names(1) == blunt.saboteur_names(2)


@pytest.mark.parametrize(
    ("flags", "figure"),
    [
        ("--saboteurs 2 --sabotage paced --safe-majority 0,1", "cleared"),
        ("--saboteurs 2 --sabotage fresh --safe-majority 0,1", "overruled"),
        ("--knockout --voters 20 --slips 0.2 --blunders 0,1", "cleared"),
        ("--voters 50 --pay-safe-votes 1,0", "top_player_share"),
    ],
)
def test_each_rule_of_fairness_has_a_switch(flags, figure):
    lower, higher = targets.Lab(games=6, seed=1, jobs=1).sweep(flags)
    assert higher[figure] > lower[figure] * 1.2


def test_a_guessers_pay_is_measured_against_one_other_voters():
    alike = summary(Rules(pay_safe_votes=True), Crowd(20, style="random", guessers=5), 30)
    assert 0.6 < alike["guesser_pay"] < 1.6
    assert summary(Rules(pay_safe_votes=True), Crowd(20, guessers=5), 5)["guesser_pay"] < 0.5


def test_at_night_the_bot_waits_for_a_human_to_guess_and_in_quiet_hours_to_play_at_all():
    lab, dense = targets.Lab(games=12, seed=1, jobs=1), "--rows 6 --cols 6 --mines 10 --night 8"
    alone, waiting = lab.sweep(f"{dense} --guess-wait-hours 0,8")
    quiet = lab.one(f"{dense} --guess-wait-hours 0 --quiet-hours 11pm-8am")
    assert alone["lone_guesses"] > 0 == waiting["lone_guesses"] == quiet["lone_guesses"]
    assert alone["mean_hours"] == alone["mean_turns"]
    assert waiting["mean_hours"] > waiting["mean_turns"]
    assert quiet["bot_share"] < alone["bot_share"]


def test_a_board_in_an_empty_room_lasts_as_long_as_the_real_bots(make_world):
    """Each is given the same time for each turn and each guess."""
    simulated = targets.Lab(games=1, seed=1).one("--voters 0 --rows 6 --cols 6 --mines 14")
    assert simulated["lone_guesses"]
    assert simulated["mean_hours"] == simulated["mean_turns"] + 8 * simulated["lone_guesses"]
    world, guesses = make_world(TIERS="6x6:14", BIG_BOARD_DAY="off"), set()
    world.next_post()
    started = world.clock.now()
    while (state := world.saved.state).playing:
        if not solver.analyse(state.board.position()).safe:
            guesses.add(state.turn)
        world.next_post()
    hours = (world.clock.now() - started) / 3600
    assert guesses and hours == pytest.approx(state.turn + 8 * len(guesses), abs=0.5)


def test_a_lone_player_has_all_the_points_and_a_crowd_shares_them():
    lone, many = (summary(Rules(knockout=True), Crowd(voters), 10) for voters in (1, 20))
    assert lone["top_player_share"] == lone["top_tenth_share"] == 1
    assert 0.1 < many["top_tenth_share"] < many["top_player_share"] < 0.6


@pytest.mark.parametrize("style", STYLES)
def test_every_style_of_crowd_can_play_drifting_mines(style):
    crowd = Crowd(style=style, slips=0.02, saboteurs=1)
    assert summary(Rules(behavior="drifting", knockout=True), crowd, 5)["mean_turns"] >= 1


def test_a_faulty_behaviour_in_a_worker_stops_the_run_with_its_cause():
    config.home().mkdir()
    (config.home() / "mine.py").write_text(
        "from game import MineBehavior\n"
        "class Broken(MineBehavior):\n"
        "    def on_post_action(self, board, game, action):\n"
        "        raise RuntimeError('out of fuses')\n"
    )
    done = simulate("--behavior", "mine:Broken", "--games", "2", "--season", "1", "--jobs", "2")
    assert (done.returncode, done.stdout) == (1, "")
    assert "mine:Broken" in done.stderr and "out of fuses" in done.stderr
    assert "line 4, in on_post_action" in done.stderr and "simulator.py" not in done.stderr


def test_the_check_names_the_target_that_a_worse_rule_misses(monkeypatch):
    monkeypatch.setattr(crowds, "spares_earned", lambda rules, players: 0)
    monkeypatch.setattr(targets, "CROWD_SIZES", [200])
    found = next(targets.check(targets.Lab(games=10, seed=1, jobs=1)))
    assert (found.figure, found.ok) == ("cleared", False) and "--voters 200" in found.flags


@pytest.mark.parametrize(("most", "games"), [(0.92, 12), (2, 6)])
def test_the_check_plays_on_only_while_a_target_is_in_doubt(monkeypatch, most, games):
    monkeypatch.setattr(targets, "FIRST_LOOK", 6)
    monkeypatch.setattr(targets, "LADDER_CLEARED", targets.Range(0.01, most))
    found = next(targets.check(targets.Lab(games=12, seed=1, jobs=1)))
    assert found.flags.startswith(f"--games {games} ")


def test_the_cost_of_sabotage_is_the_clear_rate_that_it_takes():
    lab = targets.Lab(games=3, seed=1, jobs=1)
    cost, _ = lab.sabotage_cost(
        "--no-guess --skill 1 --quorum 0 --caution 0 --learner-moves 0", 5, "blunt"
    )
    assert cost == 1


def test_the_pacing_page_is_measured_with_the_flags_that_it_prints(tmp_path):
    pacing = runpy.run_path(str(config.CODE / "tools/pacing.py"))
    page = (
        "All with `--no-guess --voters 1`:\n\n"
        "| Crowd | Usual | `--style random` |\n| --- | --- | --- |\n"
        "| `--style careful --seed 1,2` | $cleared | $cleared |\n"
    )
    lab = targets.Lab(games=3, seed=1, jobs=1)
    row = pacing["with_figures"](page, lab, tmp_path / "plot.png").splitlines()[-1]
    assert re.findall(r"([\d.]+)%", row) == ["100.0", "100.0", "0.0", "0.0"]


def test_the_check_fails_when_a_target_is_missed():
    done = simulate("--check", "--games", "1", "--json")  # one board clears 0% or 100%
    missed = [finding for finding in json.loads(done.stdout) if not finding["ok"]]
    assert done.returncode == 1 and f"missed {len(missed)} of" in done.stderr
