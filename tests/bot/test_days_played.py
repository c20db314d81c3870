"""What brings players back: totals, days played, endings, the standings' welcome, lively posts."""

import json
import re
import shutil
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

import config
from bot import days_played
from bot.posts.richtext import graphemes
from db import Database
from engines.network.network import POSTS
from sandbox.crowd import Crowd
from service.commands import post_now, show_and_list
from support.boards import (
    answers_to,
    ask,
    boards_posted,
    facets_of,
    pacific,
    rig,
    texts,
    turn,
)
from support.says import counted, says

pytestmark = pytest.mark.usefixtures("undrawn")


DAY = 86_400
LONGEST_DOMAIN = ".".join(["x" * 63, "y" * 63, "z" * 56, "test"])


def did_of(world, name):
    return world.network.register(f"{name}.test")


def mentions(record):
    return [target for kind, _, target in facets_of(record) if kind == "mention"]


@pytest.mark.parametrize("knockout", "01")
def test_a_month_of_true_totals_and_rungs_with_the_longest_handles(make_world, knockout):
    start = pacific(2026, 10, 15, 9)  # the clocks change on 1 November
    world = make_world(start, KNOCKOUT=knockout, TURN_MINUTES="420", MILESTONES="20 50 100")
    world.next_post()
    rungs, totals_checked = Counter(), 0
    while world.clock.time < start + 31 * DAY:
        board, said = world.saved.state.number, {}
        for name, text in world.crowd_replies(Crowd(4, 0.9, flaggers=1)):
            did = did_of(world, name)
            world.network.accounts[did].handle = f"{name.ljust(63, 'q')}.{LONGEST_DOMAIN}"
            said[did] = world.say(name, text)
        world.poll()
        world.restart()
        world.next_post()
        for did, uri in said.items():
            answer = " ".join(answers_to(world, uri))
            rungs.update(
                (did, n) for n in range(32) if says(answer, "notice.days", days=counted(n, "day"))
            )
            if says(answer, "result.totals") or says(answer, "result.total"):
                query = """SELECT total(points) FROM scores
                    WHERE player = ? AND board = ? AND kind = 'move'"""
                on_board = world.bot.db._value(query, did, board)
                all_time = world.bot.db.player(did).move_points
                key = "result.total" if on_board == all_time else "result.totals"
                assert says(answer, key, on_board=int(on_board), all_time=all_time)
                totals_checked += 1
    dates = days_played.by_player(world.bot.db, world.bot.settings.leaderboard_tz)
    reached = [
        (did, rung) for did in dates for rung in (2, 3, 7, 14, 30) if rung <= len(dates[did])
    ]
    assert rungs == Counter(reached) and len(reached) >= 16 and totals_checked > 50
    assert max(map(graphemes, texts(world))) <= 300 and not world.bot.trouble


def test_a_day_goes_by_the_reply_and_its_rung_by_a_cell_that_lost(make_world):
    world = rig(make_world(pacific(2026, 6, 2, 22, 30)))
    for cell in ("A4", "C4"):  # the second turn closes after midnight
        world.say("ann", cell)
        world.poll()
        world.next_post()
    assert not says(str(texts(world)), "notice.days")
    told = turn(world, bob="E4", ann="A5")
    assert says(told["ann"], "notice.days", days=counted(2, "day"))
    assert says(told["ann"], "notice.next_days", days=counted(3, "day"))
    assert says(told["bob"], "notice.first_rung", days=counted(2, "day"))


def test_a_rung_that_missed_the_budget_comes_with_the_next_answer(make_world):
    world = rig(make_world(REPLY_BUDGET="1"))
    turn(world, ann="A4")
    world.clock.sleep(DAY)
    assert turn(world, bob="C4", ann="E4")["ann"] == ""
    assert says(turn(world, ann="E4")["ann"], "notice.days", days=counted(2, "day"))
    assert not says(turn(world, ann="A5")["ann"], "notice.days")


def test_an_answer_embeds_the_new_board(make_world):
    world = rig(make_world())
    turn(world, ann="A4")
    assert world.bot_posts()[-1]["value"]["embed"]["record"]["uri"] == world.live_post


def test_stats_and_milestones_name_the_next_rung(make_world):
    world = rig(make_world(MILESTONES="10 50"))
    turn(world, ann="A4", bob="A4")
    turn(world, ann="E7")
    assert says(texts(world)[-1], "milestone.next", points=counted(50, "point"))
    (stats,) = ask(world, "ann", "stats")
    assert says(stats, "stats.points", move_points=counted(19, "point"), place=1, players=2)
    assert says(stats, "stats.days", days=counted(1, "day"))
    assert says(stats, "stats.sound", percent=50, count=2)
    assert counted(50, "point") in stats and counted(2, "day") in stats


def test_a_win_names_its_mvp_its_record_and_everybody_without_notifying_them(make_world):
    world = rig(make_world(), "ooo. ooo* ooo. ooo* ooo.")
    ask(world, "shy", "no tags")
    turn(world, ann="A4", bob="flag B4 D4", shy="C4")
    turn(world, ann="C4", loser="E4")
    turn(world, cy="E4")
    ending, (thanks,) = boards_posted(world)[-1], answers_to(world, world.live_post)
    assert "MVP: @bob" in ending["text"] and "1 won, 0 lost" in ending["text"]
    assert set(re.findall(r"@\w+", thanks)) == {"@ann", "@bob", "@cy", "@loser"} and "shy" in thanks
    assert not any(mentions(post["value"]) for post in world.bot_posts())


def test_two_hundred_players_keep_within_the_write_limits(make_world):
    world = rig(make_world(KNOCKOUT="1"))
    for number in range(200):
        world.say(f"p{number}", "E7 for me, zebra fans")
    world.poll()
    world.next_post()
    assert len(world.bot_posts()) == 2 + 2 * world.bot.settings.reply_budget


def test_the_standings_welcome_newcomers_and_those_back_after_two_weeks(make_world):
    world = rig(make_world())
    turn(world, away="A4", regular="A4")
    for cell in ("C4", "E4"):
        world.clock.sleep(7 * DAY)
        turn(world, regular=cell)
    turn(world, away="A5", fresh="A5")
    post_now.post_standings(world.bot)
    reply = world.bot_posts()[-1]["value"]
    assert says(reply["text"], "standings.newcomers", names="@fresh") and not mentions(reply)
    assert says(reply["text"], "standings.returners", names="@away")
    assert [cohort[1:] for cohort in days_played.cohorts(world.bot.db, world.bot.settings)] == [
        (2, 2),
        (1, 0),
    ]


def test_muted_blocked_and_vanished_accounts_are_left_out_and_keep_their_points(make_world):
    world = rig(make_world(KNOCKOUT="1"))
    turn(world, muted="E7", blocked="A4", gone="C4", ann="E4")
    network, bot = world.network, world.network.accounts[world.did]
    bot.muted.add(did_of(world, "muted"))
    block = {"collection": "app.bsky.graph.block", "record": {"subject": did_of(world, "blocked")}}
    network.xrpc_create_record(world.did, block)
    gone = network.accounts.pop(did_of(world, "gone"))
    for post in gone.repo[POSTS].values():
        del network.posts[post["uri"]]
    post_now.post_standings(world.bot)
    table, welcome = (post["value"] for post in world.bot_posts()[-2:])
    assert set(mentions(table)) == {did_of(world, "ann")}
    assert not re.search("muted|blocked|gone", json.dumps([table, welcome]))

    bot.muted.clear()
    post_now.post_standings(world.bot)
    assert "🥇 @muted 18" in texts(world)[-2]


def test_every_table_puts_first_whoever_reached_a_score_first(make_world):
    world = rig(make_world(KNOCKOUT="1", KNOCKOUT_SPARES="0"))
    turn(world, ann="A4", bob="C4", cy="E4")
    turn(world, cy="A5")
    turn(world, bob="A6", ann="A8", dee="B4")
    post_now.post_standings(world.bot)
    order = ["cy", "bob", "ann"]
    assert re.findall(r"@(\w+) 2\b", boards_posted(world)[-1]["text"]) == order
    assert re.findall(r"@(\w+) 2\b", texts(world)[-2]) == order * 2
    assert says(ask(world, "bob", "stats")[0], "stats.points", place=2)


def test_an_earlier_formats_history_gives_days_and_the_record_and_no_old_rung(
    make_world, tmp_path, capsys
):
    (tmp_path / "world0").mkdir()
    fixture = Path(__file__).parent.parent / "data/format-1.db"
    path = shutil.copyfile(fixture, tmp_path / "world0/minesweeper.db")
    with closing(Database(path, 0)) as db:
        db._run("UPDATE turns SET at = at - ? WHERE turn = 1", DAY)
        deadline = db.latest_board().deadline
    with closing(Database(path, 0, read_only=True)) as db:
        show_and_list.players(db, config.load(), as_json=True)
    listed = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert max(player["days"] for player in listed) == 2

    world = make_world(deadline + 600, TURN_MINUTES="1")
    world.next_post()
    world.play_turn(Crowd(4))
    assert not says(str(texts(world)), "notice.days")
    while world.saved.state.playing:
        world.play_turn(Crowd(4))
    won = 1 + (world.saved.state.board.status == "won")
    assert says(boards_posted(world)[-1]["text"], "ending.record", won=won)
