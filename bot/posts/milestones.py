"""The post that announces a turn's milestones, and the mark by which it is known again."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from bot.posts.players import Player, short_names_clash
from bot.posts.richtext import Part, fits_whole
from bot.posts.words import next_rung
from engines.network.network import Json
from engines.network.views import dig
from engines.voice.phrases import either
from engines.voice.texts import SHIPPED, Voice

_MARK = "minesweeperMilestone"


class Milestone(NamedTuple):
    player: Player
    rung: int


def post(reached: Sequence[Milestone], rungs: Sequence[int], voice: Voice = SHIPPED) -> list[Part]:
    """One player's news with their next rung, or a row for each rung. The highest come first."""
    if len(reached) == 1:
        return _for_one_player(reached[0], rungs, voice)
    short = not short_names_clash(milestone.player for milestone in reached)
    parts = [Part(voice.say("milestone.heading"))]
    for rung, group in groupby(reached, key=lambda milestone: milestone.rung):
        names = voice.listed(milestone.player.mention(short, voice) for milestone in group)
        points = voice.counted(rung, "point")
        parts.append(Part(voice.say("milestone.row", points=points, names=names), gap="\n"))
    return parts


def as_many_as_fit(
    reached: Sequence[Milestone], always: Sequence[str], voice: Voice
) -> list[Milestone]:
    shown = list(reached[:1])
    for milestone in reached[1:]:
        if not fits_whole(post([*shown, milestone], (), voice), always):
            break
        shown.append(milestone)
    return shown


def marked(record: Json, reached: Sequence[Milestone]) -> Json:
    """Mark the record with what it announces, for `announced_in`. Apps ignore the field."""
    first, *others = ({"player": one.player.did, "rung": one.rung} for one in reached)
    return {**record, _MARK: {**first, "others": others}}


def announced_in(record: Json) -> list[tuple[str, int]]:
    """Each player and rung that a post announces."""
    if not dig(record, _MARK, "player"):
        return []
    marks = [record[_MARK], *dig(record, _MARK, "others", default=[])]
    return [(dig(mark, "player"), dig(mark, "rung", default=0)) for mark in marks]


def _for_one_player(milestone: Milestone, rungs: Sequence[int], voice: Voice) -> list[Part]:
    points = voice.counted(milestone.rung, "point")
    name = either(*(milestone.player.mention(short, voice) for short in (False, True)))
    parts = [Part(voice.say("milestone.one_player", name=name, points=points))]
    if following := next_rung(milestone.rung, rungs):
        ahead = voice.counted(following, "point")
        parts.append(Part(voice.say("milestone.next", points=ahead), rank=1))
    return parts
