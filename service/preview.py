"""The turn as it stands, in words, for the pages. No rule of play is decided here."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from operator import itemgetter
from typing import NamedTuple

from db import Database, Row
from play.count import Count
from play.report import Cause, Chooser
from play.rules import Rules
from play.verdicts import Act, Fate, Verdict, parts_of
from play.words import counted
from service.bot import Saved, load_player
from service.standing import Absence, Sight, Standing, hidden_in, turn_as_it_stands
from votes import Reading, Tally, parse_reply, tally
from wire.network import Json, Thread

_MOST_CELLS_NAMED = 8


class Effect(StrEnum):
    COUNTS = "counts"
    REFUSED = "refused"
    NONE = "none"


class Ruling(NamedTuple):
    """One part of a reply, as in "Flag C3", and what becomes of it."""

    asked: str
    outcome: str
    effect: Effect


class Seen(NamedTuple):
    handle: str
    text: str
    reading: Reading
    standing: str  # what becomes of it, in short
    rulings: Sequence[Ruling] = ()
    uri: str = ""


class Forecast(NamedTuple):
    """What would be played if the turn closed now."""

    cells: list[str]  # in order
    headline: str
    why: str


_VERBS = {
    Act.MOVE: "Open",
    Act.FLAG: "Flag",
    Act.UNFLAG: "Unflag",
    Act.CHECK: "Check",
    Act.UNCHECK: "Uncheck",
    Act.CANCEL: "Take back",
    Act.YES: "Yes to",
    Act.NO: "No to",
}
_WITH_NO_CELL = {Act.MOVE: "A move", Act.CANCEL: "Take back a move", Act.YES: "Yes", Act.NO: "No"}
_OUTCOMES: dict[Fate | Cause, tuple[str, Effect]] = {
    Fate.COUNTS: ("counts", Effect.COUNTS),
    Fate.NO_BET: ("shows, but is no bet, since the cell has been warned", Effect.COUNTS),
    Fate.REPLACED: ("replaced by a later move", Effect.NONE),
    Fate.WITHDRAWN: ("taken back by a later reply", Effect.NONE),
    Fate.CLEARED_UP: ("cleared up by a later reply", Effect.NONE),
    Fate.NO_EFFECT: ("changes nothing", Effect.NONE),
    Cause.TAKEN_BACK: ("counts, so that move is dropped", Effect.COUNTS),
    Cause.OPEN: ("the cell is already open", Effect.REFUSED),
    Cause.SPENT: ("the cell is a spent mine", Effect.REFUSED),
    Cause.WARNED: ("a cell can't be opened while its warning shows", Effect.REFUSED),
    Cause.OFF_BOARD: ("there is no such cell on this board", Effect.REFUSED),
    Cause.UNCLEAR: ("no move, since the reply does not plainly choose one cell", Effect.REFUSED),
    Cause.BENCHED: ("a benched player can only flag and check", Effect.REFUSED),
    Cause.OVER_CAP: ("dropped, since this turn's flags are used up", Effect.REFUSED),
    Cause.TOO_MANY_MARKS: ("dropped, since this turn's marks are used up", Effect.REFUSED),
    Cause.TOO_LATE: ("too late, since the post that it answers is out of date", Effect.REFUSED),
    Cause.FINISHED: ("too late, since that board has finished", Effect.REFUSED),
    Cause.MISREAD: ("dropped, as an unsure reading of a proven mine", Effect.REFUSED),
    Cause.HELD_BACK: ("held back, as a cautioned player's needless gamble", Effect.REFUSED),
}
_ABSENCES = {
    Absence.DELETED: Ruling("Deleted", "none of it counts", Effect.NONE),
    Absence.HIDDEN: Ruling("Hidden or muted", "none of it counts", Effect.NONE),
    Absence.DISCUSSION: Ruling("Discussion", "it is under somebody else's reply", Effect.NONE),
    Absence.OVER_LIMIT: Ruling("Not read", "it is past the limit on replies", Effect.REFUSED),
}


def as_players_see_it(standing: Standing) -> Standing:
    """The turn without the two refusals that would tell of a cell's risk before it closes.

    It is counted as if nobody were cautioned, and every unsure move had been confirmed.
    """
    if standing.count is None:
        return standing
    unsure = {h.reply.uri for h in standing.count.heard if h.reading.vote and not h.reading.sure}
    replies, confirmations = [], []
    for reply in standing.replies:
        if reply.uri in unsure:
            reply = reply._replace(answer=reply.answer or reply.uri)
            confirmations.append(reply._replace(uri="", text="yes", answer="", under=reply.answer))
        replies.append(reply)
    saved = standing.saved._replace(rules=replace(standing.saved.rules, caution=False))
    return replace(standing, saved=saved, replies=replies + confirmations)


def forecast(standing: Standing, *, for_player: bool = False) -> Forecast:
    """A player is not told the bot's own choice, nor whether a call is as safe as that."""
    count, rules = standing.count, standing.saved.rules
    if count is None:
        return Forecast([], "This board is over", "No move counts until the next one starts.")
    cells = [str(call.cell) for call in count.calls]
    if count.chooser is Chooser.CROWD:
        why = _why_all(count) if rules.knockout else _why_the_leader(count, rules)
        return Forecast(cells, f"{_in_order(cells)} would be opened", why)

    if count.chooser is Chooser.SILENCE:
        why = "Nobody has a move that counts."
    else:
        quorum = counted(rules.quorum, "vote")
        why = f"The {count.tally.voters} voters are split, and no cell has the quorum of {quorum}."
        if for_player:
            why += " The bot takes a called cell, if one is as safe as its own choice."
    if for_player:
        return Forecast([], "The bot would open its safest cell", why)
    if count.chooser is Chooser.RESCUED:
        why += f" {cells[0]} is the earliest call that is as safe as the bot's own choice."
        return Forecast(cells, f"{cells[0]} would be opened", why)
    return Forecast(cells, f"The bot would open {cells[0]}, its safest cell", why)


def _in_order(cells: list[str]) -> str:
    if len(cells) > _MOST_CELLS_NAMED:
        return f"{', '.join(cells[:_MOST_CELLS_NAMED])} and {len(cells) - _MOST_CELLS_NAMED} more"
    return cells[0] if len(cells) == 1 else f"{', '.join(cells[:-1])} and {cells[-1]}"


def _why_all(count: Count) -> str:
    moves = counted(count.tally.voters, "move")
    return f"{moves}. In knockout each is played, in the order called, until the board ends."


def _why_the_leader(count: Count, rules: Rules) -> str:
    votes, voters = len(count.calls[0].backers), count.tally.voters
    if voters == 1:
        return "It has the only vote."
    why = f"It has {votes} of {voters} votes"
    if sum(len(call.backers) == votes for call in count.tally.calls) > 1:
        why += ", and wins the tie because it was called first"
    if votes < rules.quorum:
        return f"{why}. So few voters need no quorum."
    return f"{why}."


def votes_by_cell(standing: Standing) -> list[tuple[str, int]]:
    """The called cells: in knockout in the order played, and otherwise the most backed first."""
    calls = standing.count.tally.calls if standing.count else []
    if not standing.saved.rules.knockout:
        calls = sorted(calls, key=lambda call: -len(call.backers))
    return [(str(call.cell), len(call.backers)) for call in calls]


def replies_seen(db: Database, standing: Standing, sight: Sight) -> list[Seen]:
    """Each reply of this turn, oldest first, with the ruling on each of its parts."""
    count, rules = standing.count, standing.saved.rules
    verdicts = {heard.reply.uri: heard.verdicts for heard in count.heard} if count else {}
    seen = []
    for row in _of_this_turn(db, standing, sight):
        uri, post = row["uri"], sight.posts.get(row["uri"])
        reading = parse_reply(row["text"], rules.rows, rules.cols)
        parts = verdicts.get(uri, []) if count else parts_of(reading, Cause.FINISHED)
        absence = standing.absences.get(uri) if row["anchor"] else Absence.DISCUSSION
        seen.append(
            Seen(
                handle=post.handle if post else load_player(db, row["author"]).handle,
                text=post.typed if post else row["text"],
                reading=reading,
                standing=str(absence or _in_short(parts)),
                rulings=[_ABSENCES[absence]] if absence else _rulings(reading, parts),
                uri=uri,
            )
        )
    return seen


def _of_this_turn(db: Database, standing: Standing, sight: Sight) -> list[Row | Json]:
    """The standing's replies, with the live thread's discussion and commands, which it lacks.

    A deleted reply stays on file for some turns, in case it was only lagging. That is no news.
    """
    live = db.live_post()
    if live is None:
        return standing.rows
    rows = [
        row
        for row in standing.rows
        if row["anchor"] == live["key"] or standing.absences.get(row["uri"]) is not Absence.DELETED
    ]
    in_thread = {uri for uri, post in sight.posts.items() if post.root.uri == live["uri"]}
    asides = map(db.reply, sorted(in_thread.difference(row["uri"] for row in rows)))
    return sorted([*rows, *filter(None, asides)], key=itemgetter("seen_at"))


def _rulings(reading: Reading, verdicts: Iterable[Verdict]) -> list[Ruling]:
    rulings = []
    for verdict in verdicts:
        act, cell = verdict.act, verdict.cell
        asked = f"{_VERBS[act]} {cell}" if cell else _WITH_NO_CELL[act]
        rulings.append(_ruling(asked, verdict.fate))
    if request := _request_in(reading):
        rulings.append(Ruling(request, "a request to the bot, and no move", Effect.NONE))
    return rulings or [_ruling(_idle_talk(reading), Fate.NO_EFFECT)]


def _ruling(asked: str, fate: Fate | Cause) -> Ruling:
    outcome, effect = _OUTCOMES[fate]
    return Ruling(asked, outcome, effect)


def _request_in(reading: Reading) -> str:
    if reading.command:
        return f'"{reading.command}"'
    if reading.opts_out or reading.opts_in:
        return "Stop answering" if reading.opts_out else "Answer again"
    if reading.tags is not None:
        return "Tag again" if reading.tags else "Stop tagging"
    return ""


def _idle_talk(reading: Reading) -> str:
    """What to call a reply that asks for nothing which could be done."""
    if reading.avoided:
        return f"Against {_in_order([str(cell) for cell in reading.avoided])}"
    if reading.agrees is not None:
        return "Yes" if reading.agrees else "No"
    return "No move or mark"


def _in_short(verdicts: Iterable[Verdict]) -> str:
    said = []
    for fate in dict.fromkeys(verdict.fate for verdict in verdicts):
        _, effect = _OUTCOMES[fate]
        said.append(f"refused: {fate}" if effect is Effect.REFUSED else fate)
    return "; ".join(said)


def live_vote(
    db: Database, saved: Saved, threads: Sequence[Thread] | None
) -> tuple[Tally, list[Seen]]:
    """The tally, and each reply. Without `threads`, it goes by what the bot has already filed."""
    # Part of the released interface; the pages use `turn_as_it_stands`.
    threads = threads or ()
    posts = {post.uri: post for thread in threads for post in thread.replies}
    read = {thread.post.uri for thread in threads}
    filed = [row["uri"] for row in db.unused_replies() if row["root_uri"] in read]
    sight = Sight(posts, hidden_in(threads), frozenset(filed).difference(posts))
    standing = turn_as_it_stands(db, saved, time.time(), sight)
    return standing.count.tally if standing.count else tally({}), replies_seen(db, standing, sight)
