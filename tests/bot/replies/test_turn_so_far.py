"""What the turn as it stands says would be played is what is then played."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.replies import inbox
from bot.replies.turn_so_far import Absence, look, read_turn_so_far
from bot.tick import tick
from play.replies import Act, Fate
from sandbox.world import World
from support.boards import TUESDAY, delete, last_turn, rig, write

pytestmark = pytest.mark.usefixtures("undrawn")


PLAYERS = st.sampled_from(["ann", "bob", "cy", "dee"])
CELLS = st.sampled_from(["A4", "C4", "E4", "A5", "A6", "B5", "C5", "D4", "A1"])
WORDINGS = st.sampled_from(
    [
        *["{}"] * 4,
        "{} for me, zebra fans",
        "is {} safe?",
        "flag {}",
        "cancel {}",
        "not {}",
        "yes",
        "no",
        "No, sorry",
        "ok",
        "help",
        "hello",
    ]
)
WHICH = st.integers(0, 50)
REPLY = st.tuples(st.just("reply"), PLAYERS, WORDINGS, CELLS, st.none() | WHICH)
STEPS = st.one_of(
    REPLY,
    REPLY,
    REPLY,
    st.tuples(st.just("delete"), WHICH),
    st.tuples(st.just("edit"), WHICH, WORDINGS, CELLS),
    st.tuples(st.just("correct and delete"), PLAYERS, CELLS, CELLS),
    st.tuples(st.just("block"), PLAYERS),
    st.tuples(st.sampled_from(["poll", "close", "pause", "restart"])),
)


def as_it_stands(world):
    """From a read that files nothing, as the dashboard's is."""
    db, network = world.bot.db, world.bot.network
    threads = [network.thread(post.uri) for post in inbox.open_posts(db)]
    network_read = look(threads, [row.uri for row in db.unused_replies()], network.posts)
    return read_turn_so_far(db, world.saved, world.clock.time, network_read)


def close_and_compare(world):
    count, number = as_it_stands(world).count, world.saved.state.turn
    world.next_post()
    while world.saved.state.turn == number:  # a short read is waited out
        world.clock.sleep(30)
        tick(world.bot)
    row = last_turn(world)
    played, forecast = json.loads(row.view)["played"], [str(call.cell) for call in count.calls]
    assert played == forecast if world.saved.state.playing else set(played) <= set(forecast)
    assert (row.chooser, row.voters) == (count.chooser, count.tally.voters)
    moves = world.bot.db._rows("SELECT player, cell FROM moves WHERE turn = ?", number + 1)
    backed = {(player, str(call.cell)) for call in count.tally.calls for player in call.backers}
    assert {tuple(move) for move in moves} == backed


def take_step(world, kind, *details):
    posts = list(world.network.posts.values())
    theirs = [post for post in posts if post["did"] != world.did]
    if kind == "reply":
        name, wording, cell, under = details
        parent = None if under is None else posts[-1 - under % len(posts)]["uri"]
        world.say(name, wording.format(cell), parent)
    elif kind == "delete" and theirs:
        world.poll()  # no thread shows what lies under a deleted reply, until the bot has filed it
        delete(world, theirs[details[0] % len(theirs)]["uri"])
    elif kind == "edit" and theirs:
        which, wording, cell = details
        world.clock.sleep(0.01)
        world.network.edit(theirs[which % len(theirs)]["uri"], wording.format(cell))
    elif kind == "correct and delete":
        name, first, correction = details
        parent = world.say(name, first)
        world.say(name, f"sorry, {correction}", parent)
        delete(world, parent)
        world.poll()  # only a notification tells of the correction
    elif kind == "block":
        write(world, details[0], {"subject": world.did}, "app.bsky.graph.block")
    elif kind == "pause":
        world.bot.db.meta.paused = True
        world.poll()
        world.bot.db.meta.paused = False
    elif kind == "close":
        close_and_compare(world)
    elif kind in ("poll", "restart"):
        getattr(world, kind)()


@settings(max_examples=60)
@given(
    st.lists(STEPS, min_size=8, max_size=30), st.sampled_from("01"), st.sampled_from(["1", "30"])
)
def test_the_forecast_is_played_through_edits_deletions_blocks_and_spent_budgets(
    steps, knockout, budget
):
    with tempfile.TemporaryDirectory() as home:
        world = rig(
            World(Path(home), {"KNOCKOUT": knockout, "REPLY_BUDGET": budget}, TUESDAY, seed=1)
        )
        for step in [*steps, ("close",)]:
            if world.saved.state.playing:
                take_step(world, *step)
        assert world.saved.state.turn
        world.bot.db.close()


def test_each_part_of_a_reply_has_its_own_verdict(make_world):
    world = rig(make_world())
    world.say("ann", "C4")
    world.say("ann", "flag A1 and A7, open E4")
    world.say("bob", "B4", world.say("cy", "A4"))
    world.say("cy", "not A4")
    standing = as_it_stands(world)
    assert [[(v.act, str(v.cell), v.fate) for v in h.verdicts] for h in standing.count.heard] == [
        [(Act.MOVE, "C4", Fate.REPLACED)],
        [
            (Act.MOVE, "E4", Fate.COUNTS),
            (Act.FLAG, "A1", Fate.OPEN),
            (Act.FLAG, "A7", Fate.COUNTS),
        ],
        [(Act.MOVE, "A4", Fate.WITHDRAWN)],
        [(Act.CANCEL, "A4", Fate.TAKEN_BACK)],
    ]
    assert list(standing.absences.values()) == [Absence.DISCUSSION]
