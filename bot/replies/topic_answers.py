"""Gather what is needed to answer a player's question, by its topic."""

from math import inf
from typing import assert_never

from bot import days_played, schedule
from bot.bot import Bot, Saved, load_conduct
from bot.past_turns import PastTurns
from bot.posts import commands, explanations, refusals, topics
from bot.posts.richtext import Part
from bot.posts.words import behavior_rule
from bot.publishing import diagrams
from bot.replies import why
from engines.network.records import web_url
from engines.position import Cell
from engines.store.rows import PlayerRow, ReplyRow
from play.caution import Conduct
from play.rules import Rules
from votes import Reading, Topic

_LEADERS_NAMED = 3


def answer_to(
    bot: Bot, saved: Saved | None, reply: ReplyRow, reading: Reading, move: Cell | None
) -> list[Part]:
    """Each topic must have a case here. `move` is the writer's, this turn."""
    assert reading.topic
    rules, voice = saved.rules if saved else Rules(), bot.voice
    match reading.topic:
        case Topic.HELP:
            return commands.help_with(behavior_rule(rules.behavior, voice), voice)
        case Topic.NUMBERS:
            return explanations.lesson(voice, with_picture=diagrams.left_today(bot) > 0)
        case Topic.MARKS:
            return topics.marks(rules, voice)
        case Topic.VOTING:
            return topics.voting(rules, voice)
        case Topic.POINTS:
            return topics.points(rules, voice)
        case Topic.STATS:
            return [*_this_turn(bot, saved, reply.author, move), *_stats(bot, saved, reply.author)]
        case Topic.STANDINGS:
            week = schedule.week_so_far(bot.now(), bot.settings)
            leaders = bot.db.leaders_between(*week, _LEADERS_NAMED)
            return topics.standings([(bot.player(did), score) for did, score in leaders], voice)
        case Topic.BOARD:
            return _board(bot, saved) if saved else []
        case Topic.WHY:
            past = _past(bot, saved, reply)
            return why.why(bot, past, reply.author, reading.asked_about) if past else []
        case Topic.HINT:
            return why.hint(bot, PastTurns(bot.db, saved.state.number)) if saved else []
        case Topic.ABOUT:
            return topics.about(voice)
        case _:
            assert_never(reading.topic)


def _past(bot: Bot, saved: Saved | None, reply: ReplyRow) -> PastTurns | None:
    """The turns of the board that the reply sits under, or else of the latest."""
    post = bot.db.post(reply.board_post) if reply.board_post else None
    past = PastTurns(bot.db, (post and post.board) or (saved.state.number if saved else 0))
    return past if past.views else None


def _board(bot: Bot, saved: Saved) -> list[Part]:
    live, past = bot.db.live_post(), PastTurns(bot.db, saved.state.number)
    if not (live and past.views):
        return []
    safe_left, wait = saved.state.board.position().safe_cells_left, saved.deadline - bot.now()
    return topics.board(past.latest, safe_left, wait, web_url(live.uri), bot.voice)


def _this_turn(bot: Bot, saved: Saved | None, player: str, move: Cell | None) -> list[Part]:
    """The player's move, or their bench."""
    if saved is None or not saved.state.playing:
        return []
    if player in saved.state.benched:
        last_turn_out = saved.state.benched[player]
        turns_out = None if last_turn_out is None else last_turn_out - saved.state.turn
        return [Part(refusals.back_from_the_bench(turns_out, bot.voice))]
    key = "ask.your_move" if move else "stats.no_move"
    return [Part(bot.voice.say(key, cell=str(move)))]


def _stats(bot: Bot, saved: Saved | None, player: str) -> list[Part]:
    db, settings = bot.db, bot.settings
    row = db.player(player) or PlayerRow(player)
    week_start = schedule.week_start(bot.now(), settings)
    place, players = db.place(row.move_points)
    order = [leader.did for leader in db.leaders("move", players)]
    return commands.stats(
        row.move_points,
        row.flag_points,
        order.index(player) + 1 if player in order else place,
        players,
        days=len(days_played.by_player(db, settings.leaderboard_tz, [player]).get(player, ())),
        sharpness=[db.sharpness(player, since) for since in (week_start, 0)],
        conduct=_disclosed_conduct(bot, saved, player),
        point_rungs=settings.milestones,
        day_rungs=settings.day_milestones,
        now=bot.now() if settings.caution else inf,
        voice=bot.voice,
    )


def _disclosed_conduct(bot: Bot, saved: Saved | None, player: str) -> Conduct | None:
    """The player's record without their calls on hidden cells, whose risk it would give away."""
    conduct = load_conduct(bot.db, [player]).get(player)
    if not (conduct and saved and saved.state.playing):
        return conduct
    hidden = set(map(str, saved.state.board.position().hidden()))
    calls = bot.db.calls_by(saved.state.number, player)
    withheld = [is_sound for cell, is_sound in calls if cell in hidden]
    return conduct._replace(
        calls=max(0, conduct.calls - len(withheld)),
        sound_calls=max(0, conduct.sound_calls - sum(withheld)),
    )
