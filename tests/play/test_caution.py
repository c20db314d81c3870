import json
import os
from dataclasses import replace
from itertools import cycle, islice
from random import Random

import pytest

import config
from engines.position import Cell, Position
from game import Board, Status
from play import caution, saving
from play.caution import RUNS, Conduct
from play.ladder import NextBoard, rules_for
from play.replies import Reply
from play.report import Chooser
from play.rules import Rules
from play.state import State
from play.turn import plan_turn
from sandbox import simulator
from sandbox.crowd import Crowd
from support.boards import STANDARD, TUESDAY, board_from, causes, played

HOUR, DAY = 3600, 86_400
SAFE, MINE = 0.0, 1.0  # the needless risk of each, when a safe cell is on offer
CAUTIONED = Conduct(cautions=1, cautioned_at=TUESDAY, run_left=RUNS[0])
VOTING = Rules(5, 9, 5, caution=True)
KNOCKOUT = replace(VOTING, knockout=True, spares=1)


def after(risks, conduct=None, now=TUESDAY):
    """The record after calls with these needless risks, stored and reloaded after each."""
    conduct = conduct or Conduct()
    for needless in risks:
        scored = caution.scored(conduct, needless, now, cautioning=True)
        conduct = Conduct(*json.loads(json.dumps(scored)))
    return conduct


def turn(rules, records, picture=STANDARD, **texts):
    replies = [Reply(player, player, text, 0) for player, text in texts.items()]
    rules = replace(rules, learner_moves=0)
    return plan_turn(State(board_from(picture)), replies, rules, Random(1), TUESDAY, records)


def season(rules, crowd, games=100):
    experiment = simulator.Experiment(rules, crowd, games, season=games)
    return simulator.summarise(experiment, list(simulator.play(experiment, jobs=1)))


def test_needless_risk_is_measured_from_the_safest_cell_on_offer():
    risks = caution.Risks(board_from().position())
    assert (risks.needless(Cell.named("A4")), risks.needless(Cell.named("B4"))) == (0, 1)
    toss_up = caution.Risks(Position.from_grid(["01?", "01?"], 1))
    assert toss_up.needless(Cell.named("A3")) == 0


def test_the_third_proven_mine_in_a_row_brings_a_caution():
    assert not after([MINE, MINE]).cautioned
    assert after([MINE, MINE, MINE]).run_left == RUNS[0]


@pytest.mark.parametrize("pattern", [[0.5], [0.15], [MINE, SAFE], [MINE, SAFE, SAFE, SAFE, SAFE]])
def test_smaller_or_rarer_gambles_add_up_too(pattern):
    assert after(islice(cycle(pattern), 100)).cautions


def test_a_player_who_slips_twice_in_every_twenty_calls_is_never_cautioned():
    assert not after([MINE, MINE, *[SAFE] * 18] * 50).cautions


def test_a_run_of_sound_calls_ends_a_caution_and_a_slip_does_not_undo_it():
    nearly = after([*[SAFE] * (RUNS[0] - 1), MINE], CAUTIONED)
    assert nearly.run_left == 1
    assert not after([SAFE], nearly).cautioned


def test_gambles_under_caution_never_lengthen_it():
    conduct = after([SAFE] * 10 + [MINE] * 30, CAUTIONED, TUESDAY + DAY)
    assert conduct.run_left == RUNS[0] - 10
    assert conduct.caution_ends_at == CAUTIONED.caution_ends_at


def test_a_caution_runs_out_whatever_the_player_has_done():
    ends = TUESDAY + caution.LONGEST_DAYS * DAY
    reckless = after([MINE] * 30, CAUTIONED, ends - HOUR)
    assert reckless.is_cautioned(ends - 1) and not reckless.is_cautioned(ends)
    assert not after([MINE, MINE], reckless, ends).cautioned


def test_of_200_clumsy_daily_players_none_is_cautioned_for_over_30_days():
    rng, longest = Random(68), 0
    for _ in range(200):
        conduct, stretch = Conduct(), 0
        for day in range(365):
            needless = rng.choices([MINE, 0.4, SAFE], [0.05, 0.25, 0.7])[0]
            conduct = caution.scored(conduct, needless, TUESDAY + day * DAY, cautioning=True)
            stretch = stretch + 1 if conduct.cautioned else 0
            longest = max(longest, stretch)
    assert longest == caution.LONGEST_DAYS


@pytest.mark.parametrize(
    ("record", "move", "told"),
    [
        (Conduct(), "B4", (0, 0, False)),
        (Conduct(totals=(2, 2)), "B4", (RUNS[0], RUNS[0], False)),
        (CAUTIONED, "B4", (0, RUNS[0], False)),
        (CAUTIONED, "A4", (0, RUNS[0] - 1, False)),
        (CAUTIONED._replace(run_left=1), "A4", (0, 0, True)),
        (CAUTIONED._replace(cautioned_at=TUESDAY - 31 * DAY), "B4", (0, 0, True)),
    ],
)
def test_the_receipt_has_a_cautions_length_its_progress_and_its_end(record, move, told):
    receipt = turn(VOTING, {"eve": record}, eve=move).report.receipts["eve"]
    assert (receipt.caution_began, receipt.caution_left, receipt.caution_ended) == told


def test_each_further_caution_takes_a_longer_run_until_months_pass_without_one():
    conduct, runs = Conduct(), []
    for month in range(len(RUNS) + 1):
        now = TUESDAY + month * 30 * DAY
        conduct = after([MINE] * 3, conduct, now)
        runs.append(conduct.run_left)
        conduct = after([SAFE] * conduct.run_left, conduct, now)
    assert runs == [*RUNS, RUNS[-1]]
    later = now + caution.FORGIVEN_AFTER_SECONDS + HOUR
    assert after([MINE] * 3, conduct, later).run_left == RUNS[0]


def test_a_cautioned_players_gamble_is_no_vote():
    report = turn(VOTING, {"eve": CAUTIONED}, eve="B4", ann="A4").report
    assert (played(report), report.voters, causes(report, "eve")) == (["A4"], 1, ["held back"])
    assert turn(VOTING, {"eve": CAUTIONED}, eve="B4").report.chooser is Chooser.SILENCE


def test_in_knockout_it_benches_them_at_no_cost_in_spares():
    state = turn(KNOCKOUT, {"eve": CAUTIONED}, eve="B4", ann="A4").state
    assert (set(state.benched), state.board.spent) == ({"eve"}, frozenset())


def test_their_sound_calls_and_their_flags_count_as_anybodys():
    outcome = turn(VOTING, {"eve": CAUTIONED}, eve="flag B4, open A4")
    assert (played(outcome.report), outcome.state.move_scores) == (["A4"], {"eve": 1})
    assert Cell.named("B4") in outcome.state.bets["eve"]


def test_a_call_is_scored_though_it_is_outvoted():
    outcome = turn(VOTING, {}, eve="B4", ann="A4", bob="A4")
    assert played(outcome.report) == ["A4"]
    assert outcome.conduct["eve"] == after([MINE])


def test_caution_uses_the_public_position_alone():
    mine_at_a7 = STANDARD
    none_at_a7 = STANDARD.replace("ooo...*.*", "ooo..*..*")
    assert board_from(mine_at_a7).position() == board_from(none_at_a7).position()
    records = {"eve": CAUTIONED, "bob": after([MINE, MINE])}
    one, other = (
        turn(VOTING, records, picture, eve="A7", ann="A4", cy="A4", bob="A7")
        for picture in (mine_at_a7, none_at_a7)
    )
    assert causes(one.report, "eve") == ["held back"]
    assert (one.conduct, one.report) == (other.conduct, other.report)


def test_a_late_call_is_judged_in_the_position_that_it_answered():
    # The 1s at A2 and B2 make A3 a toss-up, until B3 is opened and proves it the mine.
    board = Board(2, 4, frozenset({Cell.named("A3"), Cell.named("A4")}))
    board.open(Cell.named("A1"))
    rules, rng = Rules(2, 4, 2, caution=True), Random(1)
    state = plan_turn(State(board), [Reply("", "ann", "B3", 0)], rules, rng, 0).state
    late, prompt = Reply("", "bob", "A3", 0), Reply("", "eve", "A3", 1)
    records = plan_turn(state, [late, prompt], rules, rng, 0).conduct
    assert (records["bob"].sound_calls, records["eve"].sound_calls) == (1, 0)


def test_switched_off_it_holds_nobody_back_and_only_counts_calls():
    rules = rules_for(NextBoard(), config.load({**os.environ, "CAUTION": "0", "TIERS": "5x9:5"}))
    outcome = turn(rules, {"eve": CAUTIONED}, eve="B4")
    assert outcome.report.status is Status.LOST
    assert outcome.conduct["eve"] == CAUTIONED._replace(calls=1)


def test_a_board_that_was_saved_before_there_was_caution_plays_on_without_it():
    saved = saving.dump_rules(VOTING)
    del saved["caution"]
    outcome = turn(saving.load_rules(saved), {"eve": CAUTIONED}, eve="B4")
    assert outcome.report.status is Status.LOST


@pytest.mark.parametrize("sabotage", ["blunt", "sly", "patient"])
@pytest.mark.parametrize(
    ("rules", "voters"), [(Rules(), 1), (Rules(knockout=True), 4)], ids=["voting", "knockout"]
)
def test_caution_saves_most_boards_from_a_saboteur(rules, voters, sabotage):
    """Faultless players clear every board that needs no guess, so each loss is sabotage.

    A saboteur gets a few boards each time that a caution runs out.
    """
    crowd = Crowd(voters, skill=1, saboteurs=1, sabotage=sabotage)
    provable = replace(rules, no_guess=True, safe_majority=False, learner_moves=0)  # caution alone
    without = season(replace(provable, caution=False), crowd, games=30)["cleared"]
    assert without < 0.85 <= season(provable, crowd)["cleared"]


def test_a_clumsy_crowd_is_seldom_held_back():
    assert season(Rules(caution=True), Crowd(8, slips=0.02))["held_back"] < 0.01
