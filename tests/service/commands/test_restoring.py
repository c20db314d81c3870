from contextlib import closing

import httpx
import pytest

from bot.bot import Halted, load_board
from db import Database, backups_of
from service.commands import Failure, post_now, reset_and_restore
from support.boards import answers_to, rig, texts, votes
from support.meddling import Meddler, run_for
from support.says import says

pytestmark = pytest.mark.usefixtures("undrawn")


def restore(world, backup):
    world.bot.db.close()
    reset_and_restore.restore(world.bot.db.path, backup)
    world.restart()


def test_a_restored_backup_stops_posting_until_new_board(make_world):
    world = rig(make_world())
    backup = world.bot.db.back_up(world.clock.time + 1)
    vote = world.say("ann", "A4")
    world.next_post()
    restore(world, backup)
    posts = len(world.bot_posts())
    run_for(world, 2 * 3600, step=600)
    assert len(world.bot_posts()) == posts and "new-board" in world.bot.trouble
    world.bot.db.set("new_board", True)
    run_for(world, 2 * 3600, step=600)
    assert world.saved.state.number == 2 and len(answers_to(world, vote)) == 1


def test_new_board_straight_after_a_restore_answers_nobody_twice(make_world):
    world = rig(make_world())
    backup = world.bot.db.back_up(world.clock.time + 1)
    asked = world.say("ann", "help")
    world.next_post()
    restore(world, backup)
    world.bot.db.set("new_board", True)
    run_for(world, 600)
    assert world.saved.state.number == 2 and len(answers_to(world, asked)) == 1


def test_a_command_answered_since_the_backup_is_not_answered_again(make_world):
    world = rig(make_world())
    backup = world.bot.db.back_up(world.clock.time + 1)
    asked = world.say("ann", "help")
    run_for(world, 120)
    restore(world, backup)
    later = world.say("bob", "help")
    run_for(world, 180)
    assert len(answers_to(world, asked)) == len(answers_to(world, later)) == 1


@pytest.mark.parametrize(("first", "then"), [("help", "A4"), ("is A4 safe?", "yes")])
def test_a_move_under_an_answer_that_the_backup_lacks_is_played(make_world, first, then):
    world = rig(make_world())
    backup = world.bot.db.back_up(world.clock.time + 1)
    world.say("ann", first)
    run_for(world, 120)
    answer = world.bot_posts()[-1]["uri"]
    restore(world, backup)
    world.say("ann", then, answer)
    world.next_post()
    assert [row.did for row in world.bot.db.leaders("move")] == [world.network.register("ann.test")]
    reset_and_restore.delete_posts(world.bot)
    assert not world.bot_posts()


def test_the_how_to_play_post_is_not_made_again(make_world):
    world = rig(make_world())
    backup = world.bot.db.back_up(world.clock.time + 1)
    post_now.profile(world.bot)
    restore(world, backup)
    post_now.profile(world.bot)
    assert sum(says(text, "command.how_to_play") for text in texts(world)) == 1
    reset_and_restore.delete_posts(world.bot)
    assert not world.bot_posts()


def test_a_pause_outlives_a_restore(make_world, capsys):
    world = rig(make_world())
    backup = world.bot.db.back_up(world.clock.time + 1)
    world.bot.db.meta.paused = True
    restore(world, backup)
    assert world.bot.db.meta.paused and "Use resume" in capsys.readouterr().out


def test_a_milestone_since_the_backup_is_not_announced_again(make_world):
    world = rig(make_world(MILESTONES="1"))
    backup = world.bot.db.back_up(world.clock.time + 1)
    world.say("ann", "A4")
    world.next_post()
    restore(world, backup)
    world.bot.db.set("new_board", True)
    rig(world).say("ann", "A4")
    world.next_post()
    assert (
        world.bot.db.leaders("move")
        and sum(says(text, "milestone.one_player") for text in texts(world)) == 1
    )


def test_an_opt_out_outlives_a_restore_however_old(make_world):
    world = rig(make_world())
    backup = world.bot.db.back_up(world.clock.time + 1)
    world.say("ann", "stop")
    world.say("bob", "no tags")
    run_for(world, 120)
    restore(world, backup)
    assert world.bot.player(world.network.register("ann.test")).opted_out
    assert world.bot.player(world.network.register("bob.test")).no_tags


def test_standings_by_hand_wait_for_resume_and_for_new_board(make_world):
    world = rig(make_world())
    backup = world.bot.db.back_up(world.clock.time + 1)
    world.next_post()
    world.bot.db.set("paused", True)
    with pytest.raises(Halted, match="resume"):
        post_now.post_standings(world.bot)
    restore(world, backup)
    world.bot.db.set("paused", False)
    with pytest.raises(Halted, match="new-board"):
        post_now.post_standings(world.bot)


def test_new_board_clears_a_halt_caused_by_posts_from_a_clock_that_ran_ahead(make_world):
    world = rig(make_world())
    backup = world.bot.db.back_up(world.clock.time + 1)
    world.clock.sleep(30 * 86_400)
    world.next_post()
    world.clock.sleep(-30 * 86_400)
    restore(world, backup)
    world.bot.db.set("new_board", True)
    world.next_post()
    world.next_post()
    assert (world.saved.state.number, world.saved.state.turn) == (2, 1)


def test_two_databases_in_a_folder_keep_their_backups_apart(make_world):
    world = rig(make_world())
    main = world.bot.db
    other = Database(main.path.with_name("minesweeper-test.db"), 0)
    other.set("account", {"did": "did:plc:other", "mode": "live"})
    theirs = [other.back_up(day * 86_400) for day in range(14)]
    other.close()
    before = backups_of(main.path)
    newest = main.back_up(world.clock.time + 1)
    assert before and backups_of(main.path) == [*before, newest]
    with pytest.raises(Failure, match="belongs to did:plc:other"):
        reset_and_restore.restore(main.path, theirs[0])


def test_votes_outlive_the_deletion_of_every_post(make_world):
    world = rig(make_world())
    world.say("ann", "A4")
    run_for(world, 120)
    reset_and_restore.delete_posts(world.bot)
    assert not world.bot.db.logged_keys()
    run_for(world, 60)
    world.next_post()
    assert votes(world) == ("A4", 1)


def test_erasing_the_game_keeps_what_deleting_its_posts_needs(make_world):
    world = rig(make_world())
    post_now.profile(world.bot)

    def lose_responses(method, request, forward):
        if method in ("createRecord", "getRecord"):
            forward(request)
            return httpx.Response(502)
        return None

    meddler = Meddler(world, lose_responses)
    world.next_post()
    meddler.stop()
    world.bot.db.clear_game(world.clock.time)
    post_now.profile(world.bot)
    assert len(world.bot_posts()) == 3
    assert world.bot.db.get("account")["did"] == world.did
    reset_and_restore.delete_posts(world.bot)
    assert not world.bot_posts()


def test_new_board_in_a_process_of_its_own_leaves_no_command_to_answer_again(make_world):
    world = rig(make_world())
    backup = world.bot.db.back_up(world.clock.time + 1)
    asked = world.say("ann", "help")
    run_for(world, 120)
    restore(world, backup)
    world.bot.db.set("new_board", True)
    post_now.turn(world.bot)
    world.restart()
    run_for(world, 240)
    assert world.saved.state.number == 2 and len(answers_to(world, asked)) == 1


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [(b'{"did"', b"\0" * 6), (b'{"did"', b'{"Did"'), (b"TABLE boards", b"\xff\xfeBLE boards")],
)
def test_a_backup_replaces_a_database_whose_text_is_damaged(make_world, sound, damaged):
    world = rig(make_world())
    backup, path = world.bot.db.back_up(world.clock.time + 1), world.bot.db.path
    world.bot.db.close()
    assert sound in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(sound, damaged))
    restore(world, backup)
    assert world.saved.state.number == 1


def test_a_file_whose_game_is_still_in_its_log_is_restored_whole(make_world, tmp_path):
    world = rig(make_world())  # its bot holds the file open, as a viewer would
    world.say("ann", "A4")
    world.next_post()
    source, target = world.bot.db.path, tmp_path / "minesweeper.db"
    assert source.stat().st_size < source.with_name(f"{source.name}-wal").stat().st_size
    reset_and_restore.restore(target, source)
    with closing(Database(target, 0, read_only=True)) as db:
        assert load_board(db).state.turn == 1 and db.leaders("move") == world.bot.db.leaders("move")


def test_a_viewer_of_the_replaced_file_does_not_spoil_the_restored_one(make_world):
    world = rig(make_world())
    backup = world.bot.db.back_up(world.clock.time + 1)
    world.next_post()
    with closing(Database(world.bot.db.path, 0, read_only=True)):
        restore(world, backup)
        world.bot.db.meta.paused = True
    world.restart()
    assert world.saved.state.turn == 0 and world.bot.db.meta.paused


def test_a_failing_daily_backup_delays_no_turn_and_is_tried_again(make_world):
    world = make_world(TURN_MINUTES="5", TIERS="16x16:40", NO_GUESS="1")
    in_the_way = world.bot.db.path.with_name("backups")
    in_the_way.touch()
    world.next_post()
    run_for(world, 600, step=20)
    assert world.saved.state.turn == 2 and not world.bot.db.meta.backed_up_at
    in_the_way.unlink()
    run_for(world, 600, step=300)
    assert len(backups_of(world.bot.db.path)) == 1
