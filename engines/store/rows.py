"""The rows that queries return. Fields are in the order of their table's columns.

Times are Unix seconds, players are DIDs, and `rules`, `state`, `view`, `record` and `changes` JSON.
"""

from typing import NamedTuple


class BoardRow(NamedTuple):
    number: int
    status: str
    rules: str
    state: str
    started_at: float
    deadline: float


class BoardSummary(NamedTuple):
    number: int
    status: str
    rules: str
    started_at: float
    deadline: float
    turns: int
    crowd_turns: int


class TurnRow(NamedTuple):
    board: int
    turn: int
    at: float
    chooser: str
    by_crowd: int
    voters: int
    text: str
    view: str


class PlayerRow(NamedTuple):
    did: str
    handle: str = ""
    opted_out: int = 0
    move_points: int = 0
    flag_points: int = 0
    no_tags: int = 0
    left_out: int = 0  # of the standings: muted, blocked or gone
    conduct: str | None = None
    day_rung: int = 0
    quiet: int = 0
    reminders_from: int | None = None  # the board during which they asked for reminders


class ScoreRow(NamedTuple):
    did: str
    points: int


class PostRow(NamedTuple):
    key: str
    uri: str
    cid: str
    kind: str
    board: int | None
    turn: int | None
    player: str | None  # whom it answers
    board_post: str | None  # the key of the post that this player's move under it counts for
    created_at: float


class IntentRow(NamedTuple):
    only: int
    key: str
    record: str
    picture: bytes
    changes: str


class OutboxRow(NamedTuple):
    key: str
    kind: str
    record: str
    expires_at: float
    picture: bytes | None
    player: str | None
    board_post: str | None
    follows: str | None  # the key of an own post to reply under
    attempts: int
    next_try: float
    purpose: str  # which decides its turn for the write budget


class ReplyRow(NamedTuple):
    uri: str
    cid: str
    author: str
    text: str
    parent: str
    root_uri: str
    root_cid: str
    board_post: str | None  # the key of the post that it counts for
    backdated: int
    poll: int
    indexed_at: float
    seen_at: float
    used: int
    absence: str = ""
    answer: str | None = None  # the key of the bot's immediate answer
    exchanges: int = 0  # immediate answers in a row that led to it
    langs: str = ""  # as the post declares them, with spaces between
    edited: int = 0
    asked: str = ""  # "move" or "forget", if that answer awaits a yes or no
    misread: str = ""  # "withdrawn" or "unclear", if that is how its turn left its reading
    says: str = "neither"  # or "yes" or "no", to a question. "" if it was filed in an older format
    about: str = ""  # these two are that question's
    cell: str = ""


class FollowerCount(NamedTuple):
    at: float
    followers: int
    follows: int | str  # "" if it is not known
    posts: int | str


class QuestionRow(NamedTuple):
    """Something that the bot has put to a player, in its answer to `reply`."""

    reply: str
    player: str
    kind: str
    about: str  # the URI of the reply whose reading is in doubt
    cell: str  # the move in doubt, or ""
    board: int
    turn: int
    at: float


class ForgottenRow(NamedTuple):
    hash: str  # of the player's DID
    at: float  # nothing that they wrote until then is read again
    conduct: str | None = None
    goodbye: str | None = None  # the key of the bot's last post to them, if they had gambled
    kept_until: float = 0  # when those two go, with the bench and gambles under the hash


class Sharpness(NamedTuple):
    sharp_calls: int = 0
    score: int = 0  # those less their gambles, and never below zero
