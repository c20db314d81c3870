"""The turn as it stands, in words, for the pages."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from db import Database
from play.report import Cause
from play.verdicts import Fate, Verdict
from service.bot import Saved, load_player
from service.standing import Sight, hidden_in, turn_as_it_stands
from votes import Reading, Tally, parse_reply, tally
from wire.network import Thread


class Seen(NamedTuple):
    handle: str
    text: str
    reading: Reading
    standing: str  # what becomes of it


def live_vote(
    db: Database, saved: Saved, threads: Sequence[Thread] | None
) -> tuple[Tally, list[Seen]]:
    """The tally, and each reply. Without `threads`, it goes by what the bot has already filed."""
    threads = threads or ()
    posts = {post.uri: post for thread in threads for post in thread.replies}
    read = {thread.post.uri for thread in threads}
    gone = [row["uri"] for row in db.unused_replies() if row["root_uri"] in read]
    sight = Sight(posts, hidden_in(threads), frozenset(gone).difference(posts))
    standing = turn_as_it_stands(db, saved, time.time(), sight)
    count = standing.count
    verdicts = {heard.reply.uri: heard.verdicts for heard in count.heard} if count else {}
    seen = []
    for row in standing.rows:
        uri, shown = row["uri"], posts.get(row["uri"])
        fate = _in_words(verdicts.get(uri, [])) if count else Cause.FINISHED
        seen.append(
            Seen(
                handle=shown.handle if shown else load_player(db, row["author"]).handle,
                text=shown.typed if shown else row["text"],
                reading=parse_reply(row["text"], saved.rules.rows, saved.rules.cols),
                standing=str(standing.absences.get(uri) or fate),
            )
        )
    return count.tally if count else tally({}), seen


def _in_words(verdicts: list[Verdict]) -> str:
    fates = dict.fromkeys(verdict.fate for verdict in verdicts)
    return "; ".join(fate if isinstance(fate, Fate) else f"refused: {fate}" for fate in fates)
