"""The turn as it stands, in words, for the pages. No rule of play is decided here."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

import solver
from bot.bot import load_player
from bot.replies.turn_so_far import Absence, NetworkRead, TurnSoFar
from db import Database
from engines.network.network import Json
from engines.network.records import web_url
from engines.store.rows import ReplyRow
from play.modes import mode_of
from play.replies import Act, Fate, Verdict, YesOrNo, parts_of
from play.report import Chooser
from play.rules import Blunders
from play.state import State
from play.waiting import Wait
from service.commands.parse_and_solve import summary
from votes import Reading, parse_reply

_MOST_CELLS_NAMED = 8
_REQUESTS = (
    "command",
    "opts_out",
    "opts_in",
    "tags",
    "quiet",
    "reminders",
    "topic",
)  # fields of a reading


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
    row: ReplyRow
    handle: str
    text: str
    reading: Reading
    rulings: Sequence[Ruling]

    def shown(self) -> Json:
        rulings = [ruling._asdict() for ruling in self.rulings]
        url = web_url(self.row.uri)
        return {"handle": self.handle, "text": self.text, "url": url, "rulings": rulings}


class Forecast(NamedTuple):
    """What would be played if the turn closed now."""

    cells: list[str]  # in order
    headline: str
    why: str


_VERBS = {Act.MOVE: "Open", Act.CANCEL: "Take back", Act.NO: "No to"}
_WITH_NO_CELL = {Act.MOVE: "A move", Act.CANCEL: "Take back a move", Act.NO: "No"}
OUTCOMES: dict[Fate, tuple[str, Effect]] = {
    Fate.COUNTS: ("counts", Effect.COUNTS),
    Fate.NO_BET: ("shows, but is no bet, since the cell has been warned", Effect.COUNTS),
    Fate.REPLACED: ("replaced by a later move", Effect.NONE),
    Fate.WITHDRAWN: ("taken back by a later reply", Effect.NONE),
    Fate.CLEARED_UP: ("cleared up by a later reply", Effect.NONE),
    Fate.NO_EFFECT: ("changes nothing", Effect.NONE),
    Fate.TAKEN_BACK: ("counts, so that move is dropped", Effect.COUNTS),
    Fate.OPEN: ("the cell is already open", Effect.REFUSED),
    Fate.SPENT: ("the cell is a spent mine", Effect.REFUSED),
    Fate.WARNED: ("a cell can't be opened while its warning shows", Effect.REFUSED),
    Fate.OFF_BOARD: ("there is no such cell on this board", Effect.REFUSED),
    Fate.UNCLEAR: ("no move, since the reply does not plainly choose one cell", Effect.REFUSED),
    Fate.BENCHED: ("a benched player can only flag and check", Effect.REFUSED),
    Fate.OVER_CAP: ("dropped, since this turn's flags are used up", Effect.REFUSED),
    Fate.TOO_MANY_MARKS: ("dropped, since this turn's marks are used up", Effect.REFUSED),
    Fate.TOO_LATE: ("too late, since the post that it answers is out of date", Effect.REFUSED),
    Fate.FINISHED: ("too late, since that board has finished", Effect.REFUSED),
    Fate.UNCONFIRMED: ("dropped unless it gets a yes, as an unsure gamble", Effect.REFUSED),
    Fate.LEFT_SHUT: ("left shut, as a learner's call on a proven mine", Effect.REFUSED),
    Fate.HELD_BACK: ("held back, as a cautioned player's needless gamble", Effect.REFUSED),
}
_ABSENCES = {
    Absence.DELETED: Ruling("Deleted", "none of it counts", Effect.NONE),
    Absence.HIDDEN: Ruling("Hidden or muted", "none of it counts", Effect.NONE),
    Absence.DISCUSSION: Ruling("Discussion", "it is under somebody else's reply", Effect.NONE),
    Absence.OVER_LIMIT: Ruling("Not read", "it is past the limit on replies", Effect.REFUSED),
}


def as_players_see_it(snapshot: TurnSoFar) -> TurnSoFar:
    """The turn without the rules that would tell of a cell's risk before it closes.

    It is counted as if nobody were cautioned, no call could be set aside or overruled, and every
    unsure move had been confirmed.
    """
    if snapshot.count is None:
        return snapshot
    replies = []
    for heard in snapshot.count.heard:
        replies.append(reply := heard.reply)
        if heard.reading.vote and not heard.reading.sure:
            yes = YesOrNo(True, reply.uri, heard.reading.vote)
            replies.append(reply._replace(uri="", text="", edited=False, says=yes))
    rules = replace(
        snapshot.saved.rules,
        caution=False,
        learner_moves=0,
        safe_majority=False,
        blunders=Blunders.NEVER,
    )
    saved = snapshot.saved._replace(rules=rules)
    return replace(snapshot, saved=saved, replies=replies)


def forecast(snapshot: TurnSoFar, *, for_player: bool = False) -> Forecast:
    """A player is not told the bot's own choice, nor whether a call is as safe as that."""
    count = snapshot.count
    if count is None:
        return Forecast([], "This board is over", "No move counts until the next one starts.")
    rules = snapshot.saved.rules
    cells = [str(call.cell) for call in count.calls]
    if for_player and count.chooser is not Chooser.CROWD:
        cells, headline = [], "No cell leads"
    elif for_player:  # it promises nothing, since a call's risk can still set it aside
        standing = "Called so far" if rules.knockout else "Leading the vote"
        headline = f"{standing}: {_in_order(cells)}"
    elif count.calls[0].backers:
        headline = f"{_in_order(cells)} would be opened"
    else:
        headline = f"The bot would open {cells[0]}, as safe a cell as any"
    return Forecast(cells, headline, count.why(rules, for_player=for_player))


def why_wait(wait: Wait, state: State) -> str:
    if wait is Wait.QUIET_HOURS:
        return "Nobody has a move that counts, and the turn ends in quiet hours."
    if solver.analyse(state.board.position()).safe:
        return "Nobody has a move that counts, and the bot leaves the last cells to people."
    return "Nobody has a move that counts, and no cell is provably safe."


def _in_order(cells: list[str]) -> str:
    if len(cells) > _MOST_CELLS_NAMED:
        return f"{', '.join(cells[:_MOST_CELLS_NAMED])} and {len(cells) - _MOST_CELLS_NAMED} more"
    return cells[0] if len(cells) == 1 else f"{', '.join(cells[:-1])} and {cells[-1]}"


def votes_by_cell(snapshot: TurnSoFar) -> list[tuple[str, int]]:
    """The called cells, each with its number of backers, in the mode's order."""
    calls = mode_of(snapshot.saved.rules).ranked(snapshot.count.tally) if snapshot.count else []
    return [(str(call.cell), len(call.backers)) for call in calls]


def replies_seen(
    db: Database, snapshot: TurnSoFar, network_read: NetworkRead, cautioned: Collection[str] = ()
) -> list[Seen]:
    """Each reply of this turn, oldest first, with the ruling on each of its parts.

    The moves of the `cautioned` players get one ruling, whatever their risk.
    """
    count, rules = snapshot.count, snapshot.saved.rules
    verdicts = {heard.reply.uri: heard.verdicts for heard in count.heard} if count else {}
    seen = []
    for row in _of_this_turn(db, snapshot, network_read):
        uri, post = row.uri, network_read.posts.get(row.uri)
        reading = parse_reply(row.text, rules.rows, rules.cols, tuple(row.langs.split()))
        parts = verdicts.get(uri, []) if count else parts_of(reading, Fate.FINISHED)
        absence = snapshot.absences.get(uri) if row.board_post else Absence.DISCUSSION
        rulings = _rulings(reading, parts, cautioned=row.author in cautioned)
        seen.append(
            Seen(
                row=row,
                handle=post.handle if post else load_player(db, row.author).handle,
                text=post.typed if post else row.text,
                reading=reading,
                rulings=[_ABSENCES[absence]] if absence else rulings,
            )
        )
    return seen


def _of_this_turn(db: Database, snapshot: TurnSoFar, network_read: NetworkRead) -> list[ReplyRow]:
    """The snapshot's replies, with the live thread's discussion and commands, which it lacks.

    A deleted reply stays on file for some turns, in case it was only lagging. That is no news.
    """
    live = db.live_post()
    if live is None:
        return snapshot.rows
    rows = [
        row
        for row in snapshot.rows
        if row.board_post == live.key or snapshot.absences.get(row.uri) is not Absence.DELETED
    ]
    in_thread = {uri for uri, post in network_read.posts.items() if post.root.uri == live.uri}
    asides = map(db.reply, sorted(in_thread.difference(row.uri for row in rows)))
    return sorted([*rows, *filter(None, asides)], key=attrgetter("seen_at"))


def _rulings(reading: Reading, verdicts: Iterable[Verdict], *, cautioned: bool) -> list[Ruling]:
    rulings = []
    for verdict in verdicts:
        act, cell = verdict.act, verdict.cell
        asked = f"{_VERBS.get(act, act.capitalize())} {cell}" if cell else _WITH_NO_CELL[act]
        if cautioned and (act, verdict.fate) == (Act.MOVE, Fate.COUNTS):
            rulings.append(Ruling(asked, "counts only if it is among the safest", Effect.NONE))
        else:
            rulings.append(Ruling(asked, *OUTCOMES[verdict.fate]))
    request = Reading(**{name: getattr(reading, name) for name in _REQUESTS})
    if request != Reading():
        asked = f'Asks about "{reading.topic}"' if reading.topic else summary(request).capitalize()
        rulings.append(Ruling(asked, "a request to the bot", Effect.NONE))
    against = reading.avoided and f"Against {_in_order(list(map(str, reading.avoided)))}"
    return rulings or [Ruling(against or summary(reading).capitalize(), *OUTCOMES[Fate.NO_EFFECT])]
