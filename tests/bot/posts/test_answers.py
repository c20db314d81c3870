import pytest

from bot.posts.milestones import announced_in
from engines.network import records
from support.boards import (
    answers_to,
    ask,
    boards_posted,
    facets_of,
    last_turn,
    opened,
    rig,
    texts,
    turn,
)
from support.says import counted, says, shipped

pytestmark = pytest.mark.usefixtures("undrawn")


def test_the_caller_gets_the_result_the_points_and_a_link_in_one_reply(make_world):
    world = rig(make_world())
    told = turn(world, ann="flag B4, check A5, open E7")["ann"]
    assert says(
        told, "result.flood", cell="E7", cells=counted(18, "cell"), points=counted(18, "point")
    )
    assert says(told, "notice.welcome") and says(told, "notice.first_flag")
    assert says(told, "notice.first_check", cell="A5") and "|" not in told
    assert facets_of(world.bot_posts()[-1]["value"]) == [
        ("link", shipped("result.link"), records.web_url(world.live_post)),
        ("tag", "#Minesweeper", "Minesweeper"),
    ]


def test_the_welcome_and_first_marks_are_once_ever(make_world):
    world = rig(make_world())
    turn(world, ann="A4", bob="flag A7, check A8")
    turn(world, ann="B4")
    world.next_post()
    hidden = world.saved.state.board.position().hidden()
    assert turn(world, bob=f"flag {hidden[0]}, check {hidden[1]}") == {"bob": ""}


def test_a_slip_first_seen_at_the_close_is_explained_on_every_turn_that_it_happens(make_world):
    world = rig(make_world())
    assert says(turn(world, ann="A1")["ann"], "refusal.open", cell="A1")
    assert says(turn(world, ann="A2")["ann"], "refusal.open", cell="A2")
    assert says(turn(world, ann="F1")["ann"], "refusal.off_board", last_row="E", last_column=9)
    assert says(turn(world, ann="A8 or A9")["ann"], "refusal.unclear_cell")
    assert says(turn(world, ann="flag A7 B8 A9", bob="B4")["ann"], "refusal.over_cap", cell="A9")


@pytest.mark.parametrize("retraction", ["wait no, that's a mine", "don't open that", "not B4"])
def test_a_move_warned_against_is_dropped_and_its_writer_told(make_world, retraction):
    world = rig(make_world())
    move = world.say("ann", "B4")
    world.say("ann", retraction, move)
    world.next_post()
    assert world.saved.state.playing and says(
        answers_to(world, move)[0], "refusal.taken_back", cell="B4"
    )


@pytest.mark.parametrize("nerves", ["not 100% sure on A4 though", "nobody else wants A4?"])
def test_nerves_about_a_move_leave_it_standing(make_world, nerves):
    world = rig(make_world())
    move = world.say("ann", "A4")
    world.say("ann", nerves)
    world.next_post()
    (told,) = answers_to(world, move)
    assert says(told, "result.shows", cell="A4", number=1) and not says(told, "refusal.unclear")


def test_a_refusal_says_which_part_of_the_reply_it_is_about(make_world):
    told = turn(rig(make_world()), ann="flag A1, open A4", bob="careful, B4")
    assert says(told["ann"], "refusal.open_mark", cell="A1")
    assert says(told["bob"], "refusal.unclear", cell="B4")


def test_only_the_fatal_mine_is_blamed_for_the_board(make_world):
    world = rig(make_world(KNOCKOUT="1"), "ooo. ooo* ooo. ooo* ooo.")
    told = turn(world, ann="B4", bob="A4", cy="C4", dee="E4")["ann"]
    assert says(told, "result.spare_mine") and says(told, "summary.won")
    told = turn(rig(make_world(KNOCKOUT="1")), ann="B4", bob="D4")
    assert says(told["ann"], "result.spare_mine") and says(told["bob"], "result.fatal_mine")


def test_a_short_move_under_a_finished_board_is_told_so_and_talk_is_not(make_world):
    world = rig(make_world())
    turn(world, ann="B4")
    assert says(ask(world, "bob", "A4 please")[0], "refusal.finished")
    assert not ask(world, "cy", "so B4 is a mine after all")
    (lesson,) = (p for p in world.bot_posts() if says(p["value"]["text"], "lesson.had_to_be"))
    move = world.say("dee", "A4", lesson["uri"])
    world.poll()
    assert says(answers_to(world, move)[0], "refusal.finished")


def test_chatter_gets_no_answer_and_player_text_is_never_echoed(make_world):
    world = rig(make_world())
    assert turn(world, ann="lovely zebra", bob="A4 zebra @victim.test")["ann"] == ""
    assert "zebra" not in str(world.bot_posts()) and "victim" not in str(world.bot_posts())


def test_in_knockout_each_mover_hears_of_their_own_move_only(make_world):
    told = turn(rig(make_world(KNOCKOUT="1")), ann="A4", bob="B4")
    assert "A4" in told["ann"] and "B4" not in told["ann"]
    assert (
        says(told["bob"], "mode.knockout.penalty", bench=counted(4, "turn"))
        and "A4" not in told["bob"]
    )


def test_the_budget_puts_mines_and_newcomers_first(make_world):
    world = rig(make_world(KNOCKOUT="1", REPLY_BUDGET="2"))
    turn(world, old="A4", unlucky="C4")
    told = turn(world, old="E4", new="A5", unlucky="B4")
    assert [name for name in told if told[name]] == ["new", "unlucky"]


def test_a_reply_read_again_and_again_is_answered_once(make_world):
    world = rig(make_world())
    asked, moved = world.say("ann", "help"), world.say("bob", "A4")
    for step in (
        world.poll,
        world.poll,
        world.restart,
        world.poll,
        world.poll,
        world.next_post,
    ) * 2:
        step()
    assert len(answers_to(world, asked)) == len(answers_to(world, moved)) == 1


def test_a_regular_gets_one_notification_a_turn_and_stop_works(make_world):
    world = rig(make_world(MILESTONES="10"))
    turn(world, ann="A4")
    ann = world.network.accounts[world.network.register("ann.test")]
    assert len(ann.notified) == 1
    assert says(ask(world, "ann", "stop")[0], "command.stop")
    turn(world, ann="E7")
    assert len(ann.notified) == 2 and opened(world) == ["E7"]
    assert "@ann" not in texts(world)[-1]
    assert ask(world, "ann", "start")
    assert turn(world, ann="C4")["ann"]
    assert says(turn(world, ann="E4, and please stop tagging me")["ann"], "command.stop")
    assert turn(world, ann="A5, you can tag me again")["ann"]


def test_unverified_handles_stay_apart_and_unnamed(make_world):
    world = rig(make_world(MILESTONES="1"))
    first, second = (world.network.accounts[world.network.register(f"{n}.test")] for n in "ab")
    first.handle = second.handle = "handle.invalid"
    turn(world, a="E7")
    turn(world, b="A4")
    assert says(texts(world)[1], "words.somebody") and "handle" not in " ".join(texts(world))
    first.handle = "renamed.test"
    turn(world, a="C4")
    assert "@renamed" in boards_posted(world)[-1]["text"]
    assert [tuple(row) for row in world.bot.db.leaders("move")] == [
        (first.did, 19),
        (second.did, 1),
    ]


def test_a_loss_is_explained_under_the_game_over_post(make_world):
    world = rig(make_world())
    turn(world, ann="B4")
    assert says(answers_to(world, world.live_post)[0], "lesson.had_to_be")


def test_milestones_announce_the_highest_new_rung_and_never_one_already_passed(make_world):
    world = rig(make_world(MILESTONES="5 10 30"))
    turn(world, ann="E7")
    world.restart(MILESTONES="5 10 15 20")
    turn(world, ann="A4")
    turn(world, ann="C4")
    medals = [post["value"] for post in world.bot_posts() if announced_in(post["value"])]
    assert [rung for record in medals for _, rung in announced_in(record)] == [10, 20]
    assert facets_of(medals[0])[0][:2] == ("mention", "@ann.test") and "reply" not in medals[0]


def test_a_move_under_a_post_that_is_not_a_board_is_pointed_to_the_board(make_world):
    world = rig(make_world(MILESTONES="5"))
    turn(world, ann="E7")
    medal = world.bot_posts()[-1]["uri"]
    first, second = world.say("ann", "A4", medal), world.say("ann", "C4", medal)
    world.next_post()
    assert says(answers_to(world, first)[0], "command.misplaced") and not answers_to(world, second)
    assert last_turn(world).chooser == "silence"


def test_a_move_beside_a_request_to_be_tagged_gets_one_answer(make_world):
    told = turn(rig(make_world()), ann="A4, tag me again")["ann"]
    assert says(told, "result.shows", cell="A4") and " | " not in told
