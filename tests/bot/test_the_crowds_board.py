"""Learners, the finish, being named or right, sharp calls and reminders, through the tick."""

import pytest

from bot import forgetting
from bot.bot import load_conduct
from bot.publishing import outbox, reminders, weekly_standings
from engines.network.records import alt_of
from engines.position import Cell
from game import Status
from renderer import view_of
from support.boards import (
    answers_to,
    ask,
    board_from,
    boards_posted,
    cells,
    facets_of,
    last_turn,
    newest,
    opened,
    restore,
    rig,
    texts,
    turn,
)  # fmt: skip
from support.says import counted, says

pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.fixture
def world(make_world):
    return rig(make_world())


def did(world, name):
    return world.network.register(f"{name}.test")


def reminded(world):
    """Start another board, and return whom the replies under it mention."""
    world.bot.db.meta.new_board = True
    world.poll()
    under = world.network._replies_to(world.live_post)
    return [
        name for post in under for kind, name, _ in facets_of(post["value"]) if kind == "mention"
    ]


@pytest.mark.parametrize("knockout", ["0", "1"])
def test_a_first_timers_proven_mine_is_left_shut_and_explained(make_world, knockout):
    world = rig(make_world(KNOCKOUT=knockout), learners=True)
    answer = turn(world, ann="B4")["ann"]
    state = world.saved.state
    assert state.playing and not state.board.spent and not state.benched
    assert says(answer, "refusal.left_shut", cell="B4") and last_turn(world).voters == 0
    assert "B4 is a mine" in alt_of(world.bot_posts()[-1]["value"])
    assert load_conduct(world.bot.db, [did(world, "ann")])[did(world, "ann")].totals[0] == 1
    assert says(ask(world, "bob", "why B4")[0], "why.mine")


def test_a_player_who_has_made_enough_sound_calls_is_a_learner_no_more_even_if_forgotten(
    make_world,
):
    world = rig(make_world(LEARNER_MOVES="1"), learners=True)
    turn(world, ann="A4")
    forgetting.forget(world.bot.db, did(world, "ann"), world.clock.time)
    turn(world, ann="B4")
    assert world.saved.state.board.status is Status.LOST


def test_the_bot_waits_once_a_board_for_somebody_to_finish_it(make_world):
    world = rig(make_world(), "o*o*o*o o.o.o.o o*o*o*o")
    world.next_post()
    assert says(texts(world)[-1], "board.your_finish") and world.saved.state.turn == 0
    world.restart()
    world.next_post()
    assert len(boards_posted(world)) == 2
    turn(world, ann="B2")
    world.next_post()
    assert (world.saved.state.turn, last_turn(world).chooser) == (2, "silence")


def test_the_bots_own_post_leads_with_its_reason(world):
    world.next_post()
    text = texts(world)[-1]
    assert says(text.partition(".")[0] + ".", "own_move.reason", cell=opened(world)[0])


def test_a_win_names_who_made_the_last_move_however_long_the_handles(make_world):
    world = rig(make_world(), "o*o o.o o*o")
    names = [f"{letter * 18}.bsky.social-{letter}" for letter in "abcd"]
    turn(world, **dict.fromkeys(names, "B2"))
    ending = boards_posted(world)[-1]
    assert says(ending["text"], "ending.last_move", cell="B2")
    assert facets_of(ending)[0][2].endswith(did(world, names[0]))


def test_a_lost_vote_is_told_the_same_for_any_cell_and_its_point_is_explained_later(world):
    told = turn(world, ann="A4", bob="C4", cy="E7")
    assert says(told["bob"], "result.paid_if_safe") and told["bob"] == told["cy"].replace(
        "E7", "C4"
    )
    turn(world, ann="C4")
    answer = turn(world, bob="E4")["bob"]
    assert says(answer, "result.paid_votes", cells="C4", points=counted(1, "point"))
    assert not says(turn(world, bob="E7")["bob"], "result.paid_votes")


def test_followers_learn_of_a_board_called_off_and_of_a_pause(world):
    world.bot.db.meta.new_board = True
    world.poll()
    assert says(texts(world)[-1], "opening.called_off", board=1)
    world.bot.db.meta.pause_untold = True  # as `pause` leaves it
    for _ in range(2):
        world.next_post()
    assert [says(post["text"], "board.after_a_pause") for post in boards_posted(world)[-2:]] == [
        1,
        0,
    ]


def test_the_counter_leaves_out_a_flag_that_a_warning_hides():
    board = board_from()
    board.pennants |= cells("B4 E7")
    board.warn([Cell.named("B4")])
    assert view_of(board).counter == len(board.mines) - 1


def test_the_big_boards_opening_says_that_a_mine_benches(make_world):
    world = make_world()
    world.bot.db.meta.next_board = (1, True)
    world.next_post()
    assert "bench" in texts(world)[0]


def test_a_sharp_call_is_disclosed_when_its_cell_opens_and_only_once(world):
    db, bob = world.bot.db, did(world, "bob")
    turn(world, ann="A4", bob="C4")
    assert db.sharpness(bob).sharp_calls == 0 and db.sharpness(did(world, "ann")).sharp_calls == 1
    turn(world, ann="C4", bob="C4")
    assert db.sharpness(bob) == (1, 1) and says(
        ask(world, "bob", "stats")[0], "stats.sharp", week=1
    )
    summary = turn(world, bob="A7")["bob"]
    assert says(summary, "summary.sharp_calls", count=3, safe=2, sharp=1)
    assert db.sharpness(bob) == (1, 0)


def test_the_standings_show_and_name_the_weeks_sharpest(world):
    turn(world, ann="A4", bob="E7")
    weekly_standings.queue_now(world.bot)
    outbox.send(world.bot)
    standings, reply = (post["value"] for post in world.bot_posts()[-2:])
    assert says(alt_of(standings), "standings.sharpest")
    assert says(reply["text"], "standings.sharpest_player", name="@ann", score=1)


@pytest.mark.parametrize("wish", ["remind me", "ping me when a new board starts"])
def test_a_reminder_mentions_its_player_under_each_opening_post(world, wish):
    assert says(ask(world, "ann", wish)[0], "command.remind_me")
    assert reminded(world) == ["@ann"]
    move = world.say("ann", str(world.saved.state.board.position().hidden()[0]), newest(world))
    world.next_post()
    assert answers_to(world, move) and reminded(world) == ["@ann"]


@pytest.mark.parametrize("ending", [["no reminders"], ["no tags"], ["stop"], ["forget me", "yes"]])
def test_reminders_end_when_the_player_says_so_and_a_restore_does_not_undo_that(world, ending):
    ask(world, "ann", "remind me")
    backup = world.bot.db.back_up(world.clock.time)
    for text in ending:
        ask(world, "ann", text)
    restore(world, backup)
    assert not reminded(world)


def test_reminders_end_after_seven_boards_with_no_move(world):
    ask(world, "ann", "remind me")
    heard = [bool(reminded(world)) for _ in range(reminders.BOARDS_AWAY + 1)]
    assert heard == [True] * reminders.BOARDS_AWAY + [False]
    assert world.bot.db.player(did(world, "ann")).reminders_from is None


def test_a_crowd_is_reminded_in_a_few_replies(make_world):
    world = rig(make_world())
    for number in range(40):
        world.say(f"follower{number}", "remind me")
    for _ in range(3):
        world.poll()
    assert len(set(reminded(world))) == 40 and len(world.network._replies_to(world.live_post)) <= 3


def test_stats_says_nothing_of_a_call_until_its_cell_is_open(world):
    turn(world, ann="A4", bob="A4", cy="C4", di="D4")
    assert not any(says(ask(world, name, "stats")[0], "stats.sound") for name in ("cy", "di"))
    turn(world, ann="C4")
    assert says(ask(world, "cy", "stats")[0], "stats.sound", percent=100)


def test_every_unsure_gamble_that_is_passed_over_counts_against_sharpness_even_if_forgotten(world):
    for cell in ("A4", "B4", "D4"):
        world.say("ann", f"{cell} for me, zebra fans")
    world.next_post()
    ann, db = did(world, "ann"), world.bot.db
    forgetting.forget(db, ann, world.clock.time)
    ask(world, "ann", "stats")
    assert opened(world) == ["A4"]
    assert db._value("SELECT sum(worth) FROM sharpness WHERE player = ?", ann) == -2


def test_a_restore_revives_no_reminders_though_the_stop_was_deleted(world):
    backup = world.bot.db.back_up(world.clock.time)
    ask(world, "ann", "remind me")
    ask(world, "bob", "remind me")
    stop = world.say("ann", "stop")
    world.poll()
    world.network.delete(stop)
    restore(world, backup)
    world.poll()
    assert reminded(world) == ["@bob"]


@pytest.mark.parametrize(
    ("aside", "then"), [("what does a flag do?", "yes"), ("no reminders", None)]
)
def test_other_business_under_a_read_back_leaves_it_open(world, aside, then):
    cell = "E7" if then else "A4"  # a gamble needs the yes
    ask(world, "ann", f"{cell} for me, zebra fans")
    for text in filter(None, (aside, then)):
        world.say("ann", text, newest(world))
        world.poll()
    world.next_post()
    assert opened(world) == [cell] and last_turn(world).voters == 1


@pytest.mark.parametrize(
    ("late", "since", "choice"),
    [("start", "stop", "opted_out"), ("loud", "quiet", "quiet"), ("tag me", "no tags", "no_tags")],
)
def test_a_choice_that_shows_up_late_does_not_undo_a_newer_one(world, late, since, choice):
    delayed = world.network.posts[world.say("ann", late)]
    world.network.delete(delayed["uri"])
    ask(world, "ann", since)
    again = world.say("ann", late)
    world.network.posts[again]["indexedAt"] = delayed["indexedAt"]
    world.next_post()
    assert world.bot.db.reply(again) and getattr(world.bot.db.player(did(world, "ann")), choice)
