"""Fewer, better replies, within one budget for all writes."""

import pytest

from bot.posts.milestones import announced_in
from bot.publishing import write_budget
from engines.network import records
from engines.network.network import Ref
from sandbox.crowd import Crowd
from support import limits
from support.boards import answers_to, ask, facets_of, rig, texts, turn, write
from support.says import counted, says

pytestmark = pytest.mark.usefixtures("undrawn")


CROWD = [f"p{number}" for number in range(9)]


def answers_for(world, name):
    did = world.network.register(f"{name}.test")
    replies = [uri for uri, post in world.network.posts.items() if post["did"] == did]
    return [text for uri in replies for text in answers_to(world, uri)]


def test_past_eight_movers_only_what_is_notable_is_answered(make_world):
    world = rig(make_world(KNOCKOUT="1"))
    assert all(turn(world, **dict.fromkeys(CROWD, "A4")).values())  # each is a first move
    assert all(turn(world, **dict.fromkeys(CROWD[:8], "C4")).values())
    said = dict.fromkeys(CROWD, "E4") | {"p0": "E7", "p1": "A7", "p2": "A1", "new": "E4"}
    told = turn(world, **said)
    assert {name for name in told if told[name]} == {"p0", "p1", "p2", "new"}


def test_each_player_of_a_board_gets_one_summary_even_with_no_move_in_its_last_turn(make_world):
    world = rig(make_world())
    turn(world, ann="E7", bob="flag A7 A8", cy="flag B8 A9")
    before = {name: len(answers_for(world, name)) for name in ("ann", "bob", "cy")}
    turn(world, dee="B4")
    (ann,), (bob,), (cy,) = (answers_for(world, name)[known:] for name, known in before.items())
    assert says(ann, "summary.moves", points=counted(18, "point"))
    assert says(ann, "summary.place", place=1, players=4)
    assert says(bob, "summary.flags", right=1, wrong=1, points=counted(0, "point"))
    assert says(cy, "summary.flags", right=2, wrong=0, points=counted(2, "point"))


def test_a_quiet_player_gets_only_mines_refusals_and_summaries_until_loud(make_world):
    world = rig(make_world(KNOCKOUT="1", KNOCKOUT_SPARES="1", ELIMINATION_TURNS="1"))
    assert says(ask(world, "ann", "quiet")[0], "command.quiet")
    assert not ask(world, "ann", "flag A7. A4 for me, zebra fans")
    world.next_post()
    assert len(answers_for(world, "ann")) == 1
    assert says(turn(world, ann="A1")["ann"], "refusal.open")
    assert says(turn(world, ann="B4")["ann"], "result.mine")
    assert says(ask(world, "ann", "C4")[0], "refusal.bench_left", count=1)
    world.next_post()
    assert says(ask(world, "ann", "loud")[0], "command.loud")
    assert turn(world, ann="E7")["ann"]


def test_a_turns_milestones_share_one_post_and_the_rest_are_told_in_their_answers(make_world):
    world = rig(make_world(MILESTONES="1", REPLY_BUDGET="40"))
    names = [f"player-with-a-long-name-{number}" for number in range(28)]
    told = turn(world, **dict.fromkeys(names, "A4"))
    (post,) = (post["value"] for post in world.bot_posts() if announced_in(post["value"]))
    mentioned = {shown[1:] for kind, shown, _ in facets_of(post) if kind == "mention"}
    answered = {name for name in names if says(told[name], "notice.milestone")}
    assert mentioned and answered == set(names) - mentioned


def test_no_answer_goes_where_its_writer_has_turned_replies_off(make_world):
    world = rig(make_world())
    board = Ref(world.live_post, world.network.posts[world.live_post]["cid"])
    stop = records.with_quote(records.post_record("stop", [], world.clock.time), board)
    uri = write(world, "ann", stop)
    gate = {"post": uri, "allow": []}
    write(world, "ann", gate, "app.bsky.feed.threadgate", rkey=records.key_of(uri))
    world.poll()
    assert not answers_to(world, uri) and not world.bot.db.outbox()
    assert turn(world, ann="A4") == {"ann": ""}


def test_a_wave_of_opt_outs_takes_effect_at_once_and_is_confirmed_over_some_minutes(make_world):
    world = rig(make_world())
    for number in range(70):
        world.say(f"p{number}", "stop")
    world.poll()
    assert sum(row.opted_out for row in world.bot.db.players()) == 70
    assert 1 < len(texts(world)) < 40
    for _ in range(2):
        world.poll()
    assert sum(says(text, "command.stop") for text in texts(world)) == 70


@pytest.mark.parametrize("window", limits.LIMITS)
def test_answers_never_spend_the_writes_that_board_posts_need(make_world, monkeypatch, window):
    """The limit is made small, so that a few turns would pass it."""
    small = {3600: 150, 86_400: 2_400}[window]
    for table in (limits.LIMITS, write_budget.LIMITS):
        monkeypatch.setitem(table, window, small)
    settings = {"KNOCKOUT": "1", "TURN_MINUTES": "10", "RESTART_DELAY_SECONDS": "600"}
    world = make_world(**settings)
    server = limits.WriteLimits(world)
    world.next_post()
    for _ in range(12):
        due = world.saved.deadline
        for number in range(8):
            world.say(f"chatty{number}", "help")
        world.restart()
        world.play_turn(Crowd(8))
        assert world.bot.db.live_post().created_at == pytest.approx(due, abs=1)
    assert not server.refused and server.most[window] > min(small / 2, 300)


def test_the_welcome_and_help_tell_of_quiet(make_world):
    world = rig(make_world())
    for text in (ask(world, "ann", "help")[0], turn(world, bob="A4")["bob"]):
        assert "quiet" in text
