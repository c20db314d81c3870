"""The text of the weekly standings, and of milestones."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from posts.players import Player, short_names_clash
from posts.richtext import Part, Text, compose, fits_whole
from wire.network import Json
from wire.views import dig

Table = Sequence[tuple[Player, int]]

_REACHED = re.compile(r"🏅 .+? has reached (\d[\d,]{0,15}) points")
_MEDALS = ("🥇", "🥈", "🥉")


class Standings(NamedTuple):
    week: Table
    all_time: Table
    flags: Table

    def headed(self) -> dict[str, Table]:
        return {"This week": self.week, "All time": self.all_time, "Flags, all time": self.flags}


def weekly(standings: Standings, always: Sequence[str], extra: Sequence[str]) -> list[Text]:
    """The post, then replies for any rows that do not fit in it."""
    week, all_time, flags = (table[: len(_MEDALS)] for table in standings)
    short = not short_names_clash(player for player, _ in (*week, *all_time))
    title = Part("🏆 Weekly standings")
    pages = [[title]]
    for heading, table in (("This week", week), ("All time", all_time)):
        for place, entry in enumerate(table):
            row = _row(heading * (not place), place, entry, short)
            if not fits_whole([*pages[-1], row], always):
                pages.append([])
                row = _row(heading, place, entry, short)
            pages[-1].append(row)
    everyone = [player for player, _ in (*week, *all_time, *flags)]
    if len(pages) == 1 and not (short and short_names_clash(everyone)):
        rows = [_row("Flags" * (not at), at, entry, short) for at, entry in enumerate(flags)]
        if fits_whole([*pages[0], *rows], always):
            pages[0] += rows
    return [compose(page, always, () if at else extra) for at, page in enumerate(pages)]


def milestone(player: Player, rung: int) -> list[Part]:
    news = f" has reached {rung:,} points opening cells. Thank you for sweeping with us!"
    names = (player.mention(), player.mention(short=True))
    return [Part(*(["🏅 ", name, news] for name in names))]


def milestone_in(record: Json) -> tuple[str, int] | None:
    """The player and the rung, if this is a post that `milestone` worded."""
    reached = _REACHED.match(dig(record, "text"))
    facets = dig(record, "facets", default=[])
    features = (feature for facet in facets for feature in dig(facet, "features", default=[]))
    did = next(filter(None, (dig(feature, "did") for feature in features)), None)
    return (did, int(reached[1].replace(",", ""))) if reached and did else None


def _row(heading: str, place: int, entry: tuple[Player, int], short: bool) -> Part:
    player, points = entry
    lead = f"{heading}\n" * bool(heading) + f"{_MEDALS[place]} "
    name = player.mention(short or len(player.handle) > 200)  # no post could hold such a handle
    return Part([lead, name, f" {points:,}"], gap="\n\n" if heading else "\n")
