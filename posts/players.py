"""How a player is named in a post."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from posts.richtext import Span

SOMEBODY = "a player"
_HANDLE = re.compile(r"[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})+", re.IGNORECASE)


class Player(NamedTuple):
    did: str
    handle: str = ""
    opted_out: bool = False

    @property
    def verified(self) -> bool:
        return self.handle != "handle.invalid" and _HANDLE.fullmatch(self.handle) is not None

    def name(self, short: bool = False) -> str:
        if not self.verified:
            return SOMEBODY
        return self.handle.partition(".")[0] if short else self.handle

    def link(self, short: bool = False) -> str | Span:
        """A name that leads to the profile and notifies nobody."""
        return self._marked(short, "link", f"https://bsky.app/profile/{self.did}")

    def mention(self, short: bool = False) -> str | Span:
        return self._marked(short, "mention", self.did)

    def _marked(self, short: bool, feature: str, target: str) -> str | Span:
        if self.opted_out:
            return self.name(short)
        return Span("@" * self.verified + self.name(short), feature, target)


def short_names_clash(players: Iterable[Player]) -> bool:
    named = {player.did: player.name(short=True).lower() for player in players if player.verified}
    return len(set(named.values())) < len(named)
