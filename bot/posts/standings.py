"""The text of the weekly standings."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.posts.players import Player, roll_call, short_names_clash
from bot.posts.richtext import PARAGRAPH, Part, Text, compose, fits_whole
from engines.voice.phrases import joined
from engines.voice.texts import SHIPPED, Voice

Table = Sequence[tuple[Player, int]]

# The voice's key for each table of `Standings`, where all four are shown.
HEADINGS = (
    "standings.week",
    "standings.all_time",
    "standings.all_time_flags",
    "standings.sharpest",
)

_LONGEST_HANDLE_SHOWN = 200  # no post could hold a longer one
_MOST_NAMED = 50
_MOST_NAMED_OF_TWO_GROUPS = 10  # so that the first leaves room for the second
_MEDALS = ("🥇", "🥈", "🥉")


class Standings(NamedTuple):
    week: Table
    all_time: Table
    flags: Table
    sharpest: Table = ()  # this week

    def headed(self) -> dict[str, Table]:
        """The tables by their shipped headings."""
        return {str(SHIPPED.say(key)): table for key, table in zip(HEADINGS, self, strict=True)}


def weekly(
    standings: Standings, always: Sequence[str], extra: Sequence[str], voice: Voice = SHIPPED
) -> list[Text]:
    """The post, then replies for any rows that do not fit in it."""
    week, all_time, flags, _ = (table[: len(_MEDALS)] for table in standings)
    short = not short_names_clash(player for player, _ in (*week, *all_time))
    pages = [[Part(voice.say("standings.title"))]]
    for heading, table in (("standings.week", week), ("standings.all_time", all_time)):
        for place, entry in enumerate(table):
            row = _row("" if place else heading, place, entry, short, voice)
            if not fits_whole([*pages[-1], row], always):
                pages.append([])
                row = _row(heading, place, entry, short, voice)
            pages[-1].append(row)
    everyone = [player for player, _ in (*week, *all_time, *flags)]
    flaggers_would_clash = short and short_names_clash(everyone)
    if len(pages) == 1 and not flaggers_would_clash:
        rows = [
            _row("" if at else "standings.flags", at, entry, short, voice)
            for at, entry in enumerate(flags)
        ]
        if fits_whole([*pages[0], *rows], always):
            pages[0] += rows
    first, *others = pages
    return [compose(first, always, extra), *(compose(page, always) for page in others)]


def welcome(
    newcomers: Sequence[Player], returners: Sequence[Player], voice: Voice = SHIPPED
) -> list[Part]:
    """The reply under the standings. Its names are links, so that it notifies nobody."""
    groups = {"standings.newcomers": newcomers, "standings.returners": returners}
    most = _MOST_NAMED_OF_TWO_GROUPS if newcomers and returners else _MOST_NAMED
    return [
        Part(voice.say(key, names=roll_call(players, most, voice)), gap="\n")
        for key, players in groups.items()
        if players
    ]


def sharpest(standings: Standings, voice: Voice) -> list[Part]:
    """For the reply under the standings: the week's sharpest player, if it had one."""
    if not standings.sharpest:
        return []
    player, score = standings.sharpest[0]
    name = player.mention(short=True, voice=voice)
    return [Part(voice.say("standings.sharpest_player", name=name, score=score))]


def _row(heading: str, place: int, entry: tuple[Player, int], short: bool, voice: Voice) -> Part:
    """One row of a table. A `heading`, which is a key of the voice, starts a new table."""
    player, points = entry
    name = player.mention(short or len(player.handle) > _LONGEST_HANDLE_SHOWN, voice)
    row = voice.say("standings.row", medal=_MEDALS[place], name=name, points=points)
    if heading:
        return Part(joined([voice.say(heading), row], "\n"), gap=PARAGRAPH)
    return Part(row, gap="\n")
