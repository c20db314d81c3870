"""Players ask, and the bot answers without giving a hidden cell away."""

import json
from random import Random

import pytest

from bot.publishing import diagrams
from engines.network.records import alt_of
from sandbox.crowd import Crowd
from support.boards import (
    answers_to,
    ask,
    facets_of,
    newest,
    opened,
    post_elsewhere,
    reported,
    rig,
    turn,
)
from support.says import says
from support.twins import another_layout, set_layout
from votes import Topic, parse_reply


@pytest.fixture
def world(make_world):
    return rig(make_world())


@pytest.fixture
def knockout(make_world):
    return rig(make_world(KNOCKOUT="1", KNOCKOUT_SPARES="3"))


def last_alt(world):
    return alt_of(world.bot_posts()[-1]["value"])


@pytest.mark.parametrize("topic", [topic for topic in Topic if topic != Topic.POINTS], ids=str)
def test_a_topics_name_asks_for_it_and_help_lists_it(world, topic):
    assert parse_reply(topic).topic is topic and ask(world, "ann", topic)
    assert topic == "help" or topic in ask(world, "bob", "help")[0]


@pytest.mark.parametrize(
    ("question", "key"),
    [
        ("what do the numbers mean?", "topic.numbers"),
        ("why is C4 a mine?", "why.not_yet"),
        ("who's winning", "topic.no_standings"),
        ("when is the next turn", "topic.board"),
        ("how do I earn points", "topic.points"),
        ("points", "stats.no_points"),
        ("what does the flag on C4 mean", "topic.marks"),
        ("what happens in a tie?", "mode.voting.how"),
        ("is this rigged", "topic.about_fairness"),
    ],
)
def test_a_question_is_answered_and_plays_nothing(world, question, key):
    assert says(ask(world, "ann", question)[0], key)
    world.next_post()
    assert not world.bot.db.players_of(1)


def test_a_move_with_a_question_is_a_move(world):
    assert turn(world, ann="E4. Who's winning?") and opened(world) == ["E4"]


def test_a_question_with_no_topic_gets_the_list_once_and_only_if_it_is_put_to_the_bot(world):
    turn(world, ann="A4", bob="A4")
    odd = "what's the capital of Peru?"
    assert not ask(world, "ann", odd)
    assert says(post_elsewhere(world, "ann", odd)[0], "topic.none")
    assert says(ask(world, "new", odd)[0], "topic.none") and not ask(
        world, "new", odd, newest(world)
    )
    assert not ask(world, "bob", "who's winning?", world.say("ann", "hello all"))
    listed = reported(world)["unanswered"]
    assert {entry["handle"] for entry in listed} == {"ann.test", "new.test"}


def test_stats_give_the_move_and_the_bench(knockout):
    turn(knockout, ann="B4")
    knockout.say("bob", "E7")
    assert says(ask(knockout, "bob", "did my vote arrive?")[0], "ask.your_move", cell="E7")
    assert says(ask(knockout, "ann", "stats")[0], "refusal.bench_left", count=4)


def test_the_standings_notify_nobody(world):
    turn(world, ann="A4")
    ask(world, "bob", "standings")
    assert ("link", "@ann") in [facet[:2] for facet in facets_of(world.bot_posts()[-1]["value"])]


def test_a_mine_that_could_be_proven_is_explained_unasked_and_on_request(knockout):
    result = turn(knockout, ann="B4")["ann"]
    assert " at " in result and "B4 is a mine" in last_alt(knockout)
    assert says(ask(knockout, "ann", "why?? what did I do wrong")[0], "setback.mine", cell="B4")
    assert says(ask(knockout, "bob", "why B4")[0], "why.mine", cell="B4")
    assert "B4 is a mine" in last_alt(knockout)


def test_the_reply_under_a_lost_board_has_the_proof(make_world):
    world = rig(make_world())
    turn(world, ann="B4")
    (under,) = (
        post for post in world.bot_posts() if post["uri"] in replies_to(world, world.live_post)
    )
    assert says(under["value"]["text"], "lesson.had_to_be") and "B4 is a mine" in alt_of(
        under["value"]
    )


def replies_to(world, uri):
    return [post["uri"] for post in world.network._replies_to(uri)]


def test_a_proof_from_an_old_warning_says_when_it_showed(make_world):
    world = make_world(MINE_BEHAVIOR="telegraphed", KNOCKOUT="1", LEARNER_MOVES="0", seed=2)
    world.next_post()
    world.next_post()
    mine = min(world.saved.state.board.warnings)
    world.next_post()
    turn(world, ann=str(mine))
    assert says(last_alt(world), "proof.warned", cells=str(mine), when="on turn 1")


def test_why_is_about_a_lost_vote_a_flood_a_gamble_and_the_opening(world):
    turn(world, ann="E7", bob="A4")
    assert says(ask(world, "bob", "why")[0], "setback.outvoted", cell="A4", played="E7")
    assert says(ask(world, "ann", "why")[0], "why.guess", cell="E7")
    assert says(ask(world, "cy", "why E9")[0], "why.flood")
    assert says(ask(world, "cy", "why A1")[0], "why.opening")
    assert says(ask(world, "cy", "why Z9")[0], "why.no_such_cell")


def test_a_mine_that_a_proof_has_named_can_be_asked_about(world):
    turn(world, ann="C4")
    assert says(ask(world, "bob", "why D4")[0], "why.not_yet")
    assert says(ask(world, "bob", "why B4")[0], "why.not_yet")
    assert says(ask(world, "ann", "hint")[0], "topic.hint", cell="C4")
    named = world.bot.db.named_mines(1)
    assert all(says(ask(world, "cy", f"why {mine}")[0], "why.mine") for mine in named)


def test_the_bots_own_move_outlines_its_reason(world):
    world.next_post()
    assert json.loads(world.bot.db.turns(1)[-1].view)["outlined"]
    assert says(last_alt(world), "alt.outlined")


def test_past_the_days_ration_the_words_go_alone(world, monkeypatch):
    monkeypatch.setattr(diagrams, "_MOST_A_DAY", 1)
    turn(world, ann="A4")
    alts = [ask(world, name, "why A4") and last_alt(world) for name in ("bob", "cy")]
    assert alts[0] and alts[1] == ""


def test_stop_and_the_limits_hold_and_quiet_players_are_answered(world):
    ask(world, "ann", "stop")
    ask(world, "bob", "quiet")
    assert not ask(world, "ann", "hint")
    assert [len(ask(world, "bob", "voting")) for _ in range(4)] == [1, 1, 1, 0]


@pytest.mark.parametrize("mode", [{}, {"KNOCKOUT": "1", "MINE_BEHAVIOR": "classic"}])
def test_twin_games_get_the_same_answers_and_pictures(make_world, mode):
    twins = [make_world(seed=3, REPLY_BUDGET="999", TIERS="7x7:9", **mode) for _ in range(2)]
    heard = []
    for world in twins:
        world.next_post()
        for _ in range(2):
            world.play_turn(Crowd(1, style="careful"))
    board = twins[1].saved.state.board
    set_layout(twins[1], another_layout(board, Random(1)))
    assert twins[1].saved.state.board.mines != board.mines
    for world in twins:
        texts = [*Topic, *(f"why {cell}" for cell in board.shape.cells)]
        asked = [world.say(f"asker{at}", text) for at, text in enumerate(texts)]
        world.poll()
        assert all(answers_to(world, uri) for uri in asked)
        records = [post["value"] for post in world.bot_posts()]
        heard.append([(record, world.network.picture(record)) for record in records])
    assert heard[0] == heard[1]
