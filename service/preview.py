"""The vote as it stands, by the bot's own tally. Mutes are as the bot last saw them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from db import Database, Row
from play.ballots import Ballots
from service import closing, inbox
from service.bot import Saved, load_player
from votes import Reading, Tally, parse_reply, tally
from wire.network import Json, Thread
from wire.records import key_of


class Seen(NamedTuple):
    handle: str
    text: str
    reading: Reading
    standing: str  # what becomes of it


def live_vote(
    db: Database, saved: Saved, threads: Sequence[Thread] | None
) -> tuple[Tally, list[Seen]]:
    """Without `threads`, it goes by the replies that the bot has already filed."""
    state, rules, _ = saved
    posts = {post.uri: post for thread in threads or () for post in thread.replies}
    hidden = inbox.hidden_in(threads or ())
    read = {thread.post.uri for thread in threads or ()}
    rows: dict[str, Row | Json] = {
        row["uri"]: row
        for row in closing.in_order(db.unused_replies())
        if row["uri"] in posts or row["root_uri"] not in read  # else it has been deleted
    }
    account, live = db.get("account")["did"], threads[0].post.uri if threads else ""
    for post in posts.values():
        filed = db.reply(post.uri)
        discussion = filed is not None and not filed["anchor"] and post.root.uri == live
        if post.author != account and (filed is None or discussion):
            own = db.post(key_of(post.parent)) if account in post.parent else None
            anchor = inbox.anchor_of(post, own, rows.get(post.parent) or db.reply(post.parent))
            rows[post.uri] = {
                "uri": post.uri,
                "author": post.author,
                "text": post.text,
                "anchor": anchor,
            }

    muted = set(db.get("muted", ()))
    hidden |= {uri for uri, row in rows.items() if row["author"] in muted}
    counted = [row for uri, row in rows.items() if row["anchor"] and uri not in hidden]
    replies = closing.within_limits(closing.as_replies(db, counted, state.number))
    ballots = Ballots(state.copy(), rules, replies if state.playing else ())
    seen = []
    for uri, row in rows.items():
        reading = parse_reply(row["text"], rules.rows, rules.cols)
        receipt = ballots.receipts.get(row["author"])
        named = {reading.vote, *reading.marks, *reading.off_board}
        causes = (
            [r.cause for r in receipt.refusals if r.cell and r.cell in named] if receipt else []
        )
        if uri in hidden or not row["anchor"]:
            standing = "hidden or muted" if uri in hidden else "discussion"
        elif causes:
            standing = f"refused: {causes[0]}"
        elif reading.vote and ballots.moves.get(row["author"]) != reading.vote:
            standing = "replaced" if state.playing else "board finished"
        else:
            standing = "counts" if reading.vote or reading.marks else ""
        shown = posts.get(uri)
        handle = shown.handle if shown else load_player(db, row["author"]).handle
        seen.append(Seen(handle, shown.typed if shown else row["text"], reading, standing))
    return tally(ballots.moves), seen
