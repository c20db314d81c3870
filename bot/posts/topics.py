"""The answers to players' questions about the game. `explanations` has those about a cell."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.posts.players import Player, short_names_clash
from bot.posts.richtext import Part
from bot.posts.words import MINUTE, behavior_rule, bench_length, duration
from engines.drawing.view import View
from engines.position import Cell
from engines.voice.texts import Voice
from play.modes import mode_of
from play.rules import Rules


class Setback(NamedTuple):
    """A player's move that hit a mine or was not played."""

    turn: int
    cell: Cell
    cause: str  # a key of the voice's [setback] table
    played: Cell | None = None  # in its place


def marks(rules: Rules, voice: Voice) -> list[Part]:
    stakes = {"reward": rules.flag_reward, "penalty": rules.flag_penalty}
    parts = [Part(voice.say("topic.marks", **stakes))]
    if rule := behavior_rule(rules.behavior, voice):
        parts.append(Part(rule, rank=1))
    if rules.knockout:
        parts.append(Part(voice.say("topic.hit_mark"), rank=2))
    return parts


def voting(rules: Rules, voice: Voice) -> list[Part]:
    key = f"mode.{mode_of(rules).name}.how"
    parts = [Part(voice.say(key, bench=bench_length(rules, voice)))]
    if not rules.knockout and rules.quorum:
        if rules.safe_majority:
            parts.append(Part(voice.say("topic.safe_votes"), rank=1))
        parts.append(Part(voice.say("topic.quorum", count=rules.quorum), rank=2))
    return parts


def points(rules: Rules, voice: Voice) -> list[Part]:
    each = voice.counted(rules.cell_points, "point")
    key = "topic.points_with_cap" if rules.move_cap else "topic.points"
    flags = voice.say("topic.flag_points", reward=rules.flag_reward, penalty=rules.flag_penalty)
    parts = [Part(voice.say(key, points=each, most=rules.move_cap))]
    if rules.pay_safe_votes and not rules.knockout:
        parts.append(Part(voice.say("topic.safe_vote_points"), rank=2))
    return [*parts, Part(flags, rank=1)]


def standings(week: Sequence[tuple[Player, int]], voice: Voice) -> list[Part]:
    """The names are links, which notify nobody."""
    if not week:
        return [Part(voice.say("topic.no_standings"))]
    short = not short_names_clash(player for player, _ in week)
    rows = (
        voice.say("topic.standings_row", place=place, name=player.link(short, voice), points=score)
        for place, (player, score) in enumerate(week, 1)
    )
    return [Part(voice.say("topic.standings")), *(Part(row, rank=1, gap="\n") for row in rows)]


def board(view: View, safe_left: int, seconds: float, url: str, voice: Voice) -> list[Part]:
    """`seconds` is the time until the next move, or the next board."""
    wait = duration(max(MINUTE, seconds - seconds % MINUTE), voice)
    link = Part(voice.say("topic.board_link").marked("link", url), gap="\n")
    if view.finished:
        ending = "summary.won" if view.status == "won" else "summary.lost"
        when = voice.say("command.next_board", time=wait)
        return [Part(voice.say(ending, board=view.board)), Part(when), link]
    to_go = voice.say("status.to_go", count=safe_left)
    parts = [
        Part(voice.say("topic.board", board=view.board, turn=view.turn, to_go=to_go, time=wait))
    ]
    if view.turn:
        played = voice.listed(map(str, view.played))
        parts.append(Part(voice.say("topic.last_move", cells=played), rank=1))
    return [*parts, link]


def about(voice: Voice) -> list[Part]:
    keys = (
        "topic.about_bot",
        "topic.about_fairness",
        "topic.about_languages",
        "topic.about_alt_text",
    )
    return [Part(voice.say(key), rank=rank) for rank, key in enumerate(keys)]


def setback(what: Setback, voice: Voice) -> Part:
    key = f"setback.{what.cause}"
    return Part(voice.say(key, turn=what.turn, cell=str(what.cell), played=str(what.played)))
