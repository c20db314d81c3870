"""Limit the replies that one turn considers, from each account and in all."""

from collections import Counter
from collections.abc import Iterable

from engines.network.network import MOST_REPLIES
from play.replies import Reply
from votes import parse_reply

_MOST_FROM_ONE_ACCOUNT = 20  # replies that play, in one turn


def within_limits(replies: Iterable[Reply], rows: int = 9, cols: int = 9) -> list[Reply]:
    """Each account's latest replies that play, on a board of this size. Chatter uses up none."""
    replies = list(replies)
    sent = Counter(reply.player for reply in replies)
    taken: Counter[tuple[str, bool]] = Counter()
    kept = []
    for reply in reversed(replies):
        if sent[reply.player] > _MOST_FROM_ONE_ACCOUNT:
            if not _plays(reply, rows, cols):
                continue
            # Deleted replies have an allowance of their own, so they push out no others.
            taken[reply.player, reply.deleted] += 1
            if taken[reply.player, reply.deleted] > _MOST_FROM_ONE_ACCOUNT:
                continue
        kept.append(reply)
    kept.reverse()
    return kept[:MOST_REPLIES]


def _plays(reply: Reply, rows: int, cols: int) -> bool:
    reading = parse_reply(reply.text, rows, cols, reply.langs)
    takes_back = reading.cancels or reading.cancels_any or reading.avoided or reading.avoids_any
    return reading.tries_to_play or bool(takes_back or reply.says)
