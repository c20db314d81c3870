"""How players are named in a post."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from engines.voice.phrases import Phrase, Span, either, joined, phrase_of
from engines.voice.texts import SHIPPED, Voice

_HANDLE = re.compile(r"[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})+", re.IGNORECASE)
_MOST_NAMES = 60  # no post holds more
_SCORES_SHOWN = 3


class Player(NamedTuple):
    did: str
    handle: str = ""
    opted_out: bool = False
    no_tags: bool = False
    quiet: bool = False

    @property
    def verified(self) -> bool:
        return self.handle != "handle.invalid" and _HANDLE.fullmatch(self.handle) is not None

    @property
    def label(self) -> str:
        """How the operator knows the player."""
        return self.handle if self.verified else self.did

    def name(self, short: bool = False, voice: Voice = SHIPPED) -> str:
        """The handle as plain text; if `short`, only its first label."""
        if not self.verified:
            return str(voice.say("words.somebody"))
        return self.handle.partition(".")[0] if short else self.handle

    def link(self, short: bool = False, voice: Voice = SHIPPED) -> Phrase:
        """A name that leads to the profile and notifies nobody."""
        return self._marked(short, "link", f"https://bsky.app/profile/{self.did}", voice)

    def mention(self, short: bool = False, voice: Voice = SHIPPED) -> Phrase:
        """A name that notifies its owner, unless they have asked it not to."""
        if self.quiet:
            return self.link(short, voice)
        return self._marked(short, "mention", self.did, voice)

    def _marked(self, short: bool, feature: str, target: str, voice: Voice) -> Phrase:
        is_tagged = not (self.opted_out or self.no_tags)
        if not self.verified:
            somebody = voice.say("words.somebody")
            return somebody.marked(feature, target) if is_tagged else somebody
        name = self.name(short)
        return phrase_of(Span(f"@{name}", feature, target) if is_tagged else Span(name))


Cast = Callable[[str], Player]  # finds a player by DID


def short_names_clash(players: Iterable[Player]) -> bool:
    named = {player.did: player.name(short=True).lower() for player in players if player.verified}
    return len(set(named.values())) < len(named)


def roll_call(
    players: Sequence[Player],
    most: int = _MOST_NAMES,
    voice: Voice = SHIPPED,
    *,
    may_name_nobody: bool = True,
) -> Phrase:
    """The players as links, from the most names to the fewest: "@ann, @bob and 3 others"."""
    wordings = []
    for shown in range(min(len(players), most), 0, -1):
        short = not short_names_clash(players[:shown])
        names = [player.link(short, voice) for player in players[:shown]]
        if shown < len(players):
            names.append(voice.counted(len(players) - shown, "more"))
        wordings.append(voice.listed(names))
    if may_name_nobody or not wordings:
        if len(players) == 1:
            wordings.append(players[0]._replace(handle="").link(voice=voice))
        else:
            wordings.append(voice.counted(len(players), "player"))
    return either(*wordings).counting(len(players))


def top_scores(scores: Mapping[str, int], cast: Cast, voice: Voice) -> Phrase:
    """The best scores, from three to one. Of equals, the first in `scores` leads."""
    best = sorted(scores, key=lambda did: -scores[did])[:_SCORES_SHOWN]
    players = [cast(did) for did in best]
    wordings = []
    for shown in range(len(players), 0, -1):
        short = not short_names_clash(players[:shown])
        rows = [
            joined([one.link(short, voice), voice.number(scores[one.did])])
            for one in players[:shown]
        ]
        wordings.append(voice.listed(rows, last="words.comma"))
    return either(*wordings)
