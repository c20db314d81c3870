import re
from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from bot.tick import tick
from engines.network.records import alt_of
from sandbox.crowd import Crowd
from service.commands import post_now
from support.boards import boards_posted, facets_of, pacific, rig
from support.says import says, shipped

pytestmark = pytest.mark.usefixtures("undrawn")


STANDINGS = shipped("standings.title")

HOUR = 3600


def posted(world, start):
    posts = [post for post in world.bot_posts() if post["value"]["text"].startswith(start)]
    return [datetime.fromtimestamp(p["arrived"], ZoneInfo("America/Los_Angeles")) for p in posts]


def at(world, *moment):
    world.clock.time = pacific(*moment)
    tick(world.bot)


@pytest.mark.parametrize("start", [(2026, 3, 3, 9), (2026, 10, 27, 9)], ids=["spring", "autumn"])
def test_turns_stay_even_and_standings_on_time_across_daylight_saving(make_world, start):
    world = make_world(
        pacific(*start),
        TURN_MINUTES="120",
        RESTART_DELAY_SECONDS="7200",
        KNOCKOUT="1",
        MILESTONES="50 100 500",
    )
    for hour in range(15 * 24):
        world.clock.time = pacific(*start) + hour * HOUR
        if hour % 8 == 0:  # which includes each Saturday at about 17:00
            world.restart()
        tick(world.bot)
        tick(world.bot)
        for name, text in world.crowd_replies(Crowd(3, 0.95)) * (hour % 2):
            world.say(name, text)

    assert [f"{when:%a %H:%M}" for when in posted(world, STANDINGS)] == ["Sat 17:00"] * 2
    boards = boards_posted(world)
    times = [datetime.fromisoformat(record["createdAt"]).timestamp() for record in boards]
    assert {later - earlier for earlier, later in pairwise(times)} == {2 * HOUR}
    big = [
        at for at, record in enumerate(boards) if "🆕" in record["text"] and "big" in record["text"]
    ]
    weeks = [
        datetime.fromtimestamp(times[at], ZoneInfo("America/Los_Angeles")).isocalendar()[1]
        for at in big
    ]
    assert len(weeks) == len(set(weeks)) in (2, 3) and weeks[1] == weeks[0] + 1
    assert all(says(boards[at - 1]["text"], "board.big") for at in big)
    medals = [
        " ".join(p["value"]["text"].split()[:5])
        for p in world.bot_posts()
        if "🏅" in p["value"]["text"]
    ]
    assert len(medals) == len(set(medals)) > 3


@pytest.mark.parametrize("late", [4, 9 * HOUR, 20 * 24 * HOUR])
def test_waking_late_plays_one_turn_and_posts_standings_once(make_world, late):
    world = rig(make_world(pacific(2026, 6, 6, 15)))
    world.say("ann", "A4")
    world.next_post()
    world.clock.time = world.saved.deadline + late
    for _ in range(5):
        world.poll()
    assert (world.saved.state.turn, len(posted(world, STANDINGS))) == (2, 1)
    assert world.saved.deadline == pacific(2026, 6, 6, 17) + late + 60 + HOUR


def test_a_new_install_and_a_week_with_no_points_post_no_standings(make_world):
    world = rig(make_world(pacific(2026, 6, 6, 18)))
    world.say("ann", "A4")
    at(world, 2026, 6, 6, 20)
    assert not posted(world, STANDINGS)
    at(world, 2026, 6, 13, 17)
    at(world, 2026, 6, 20, 17)
    assert len(posted(world, STANDINGS)) == 1


def test_a_week_runs_from_slot_to_slot_and_posting_by_hand_moves_nothing(make_world):
    world = rig(make_world())
    world.say("ann", "E7")
    world.next_post()
    at(world, 2026, 6, 6, 17)
    world.say("bob", "A6")
    world.next_post()
    post_now.post_standings(world.bot)
    at(world, 2026, 6, 13, 17)
    assert len(posted(world, STANDINGS)) == 3
    record = [p["value"] for p in world.bot_posts() if STANDINGS in p["value"]["text"]][-1]
    assert re.findall(r"@\w+ \d+", record["text"]) == ["@bob 1", "@ann 18", "@bob 1"]
    assert "1, ann.test, 18; 2, bob.test, 1" in alt_of(record)


def test_missed_big_boards_do_not_accumulate_and_none_interrupts_a_board(make_world):
    world = rig(make_world())
    at(world, 2026, 7, 8, 9)
    assert not world.saved.rules.big
    sizes = []
    for _ in range(3):
        board = world.saved.state.board
        for at_, mine in enumerate(sorted(board.mines - board.warnings)[:9]):
            world.say(f"p{at_}", str(mine if world.saved.rules.knockout else min(board.mines)))
        world.next_post()
        world.next_post()
        sizes.append(world.saved.rules.rows)
    assert sizes == [16, 9, 9]


def test_day_locked_tags_go_by_the_standings_time_zone(make_world, tmp_path):
    (tmp_path / "world0").mkdir()
    (tmp_path / "world0/hashtags.txt").write_text("#Fri fri\n#Sat sat\n#minesweeper\noops")
    world = make_world(pacific(2026, 6, 5, 22), HASHTAG_POOL="#extra")  # already Saturday in UTC
    world.next_post()
    tags = [covered for _, covered, _ in facets_of(boards_posted(world)[0])]
    assert tags[0] == "#Minesweeper" and sorted(tags[1:]) == ["#Fri", "#extra"]


@pytest.mark.parametrize(("minutes", "snapshots"), [("60", 3), ("0", 0)])
def test_followers_are_counted_at_startup_and_on_schedule(make_world, minutes, snapshots):
    world = make_world(FOLLOWER_SNAPSHOT_MINUTES=minutes, POLL_SECONDS="1200")
    for _ in range(7):
        world.poll()
    assert len(world.bot.db.follower_counts()) == snapshots
