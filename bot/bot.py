"""The parts that a tick works with. The daemon, the demo and the tests differ only in these."""

import json
import logging
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from random import Random, SystemRandom
from threading import Event
from typing import NamedTuple, TypeVar

import renderer
from bot import schedule
from bot.posts import hashtags
from bot.posts.players import Player
from bot.posts.richtext import Unfit
from config import Settings
from db import Database, DatabaseError
from engines.network.network import Network
from engines.network.records import CLOCK_ID_BITS, tid
from engines.position import Cell
from engines.voice import texts
from play import saving
from play.caution import Conduct
from play.crowds import spares_for
from play.rules import Rules
from play.state import State
from play.turn import Outcome

log = logging.getLogger("minesweeper")

_Result = TypeVar("_Result")


class Halted(Exception):
    """The bot must not post until the operator acts."""


class Paused(Halted):
    """The operator has paused the bot, so nothing is wrong."""


class Duty(StrEnum):
    """What the bot exists to do, as the operator reads it. service/health/ judges each."""

    LOGIN = "Logging in"
    TURNS = "Playing turns"
    ANSWERS = "Answering players"
    NEWS = "Posting standings and milestones"
    PUBLIC = "Being visible"
    LABELS = "Staying clear of moderators' labels"
    REPLIES = "Reading replies"
    NOTIFICATIONS = "Reading notifications"
    PREFERENCES = "Being notified of everybody's posts"
    BACKUPS = "Backing up"
    DEPLOYS = "Watching for deploys"
    MONITOR = "Pinging the monitor"


class Saved(NamedTuple):
    """The latest board, as of its last confirmed post."""

    state: State
    rules: Rules
    deadline: float  # of the turn; once the board has ended, when the next one starts


def load_board(db: Database) -> Saved | None:
    row = db.latest_board()
    if row is None:
        return None
    state, rules = json.loads(row.state), json.loads(row.rules)
    return Saved(saving.load_state(state), saving.load_rules(rules), row.deadline)


def view_of(
    state: State,
    rules: Rules,
    played: Iterable[Cell] = (),
    changed: Iterable[Cell] = (),
    opened_by_mines: Iterable[Cell] = (),
) -> renderer.View:
    spares = spares_for(rules, state.busiest) if rules.knockout else None
    marks = (changed, opened_by_mines, state.settled)
    return renderer.view_of(state.board, state.number, state.turn, played, spares, *marks)


def load_player(db: Database, did: str) -> Player:
    row = db.player(did)
    if row is None:
        return Player(did)
    return Player(did, row.handle, bool(row.opted_out), bool(row.no_tags), bool(row.quiet))


def load_voice(db: Database, settings: Settings) -> texts.Voice:
    """The voice in force, with all its faults. An edit to the operator's file needs no restart."""
    voice = texts.current(settings.voice_file)
    return voice if voice is texts.SHIPPED else voice.without(db.meta.texts_too_long)


def check_owner(db: Database, did: str, settings: Settings) -> bool:
    """Raise if the database is another account's or mode's. Return whether it has an owner."""
    saved = db.meta.account
    if saved and saved != {"did": did, "mode": settings.post_mode}:
        raise DatabaseError(
            f"{db.path} belongs to {saved['did']} ({saved['mode']}), not {did}"
            f" ({settings.post_mode}). Use that account, or set another DB_PATH"
        )
    return bool(saved)


def set_owner(db: Database, did: str, settings: Settings) -> None:
    """Tie the database to this account, which is new to the bot and so is owed its label."""
    db.meta.account = {"did": did, "mode": settings.post_mode}
    db.meta.label_owed = True


@dataclass
class Bot:
    settings: Settings
    db: Database
    network: Network
    now: Callable[[], float] = time.time
    sleep: Callable[[float], None] = time.sleep
    # Two sources, so that nothing published says anything about the one that lays the mines.
    secret: Random = field(default_factory=SystemRandom)
    wording: Random = field(default_factory=Random)
    is_a_demo: bool = False  # so no layout is at stake
    stopping: Event = field(default_factory=Event)
    # What this process has done so far. Anything that must survive a restart is in the database.
    done_at: dict[str, float] = field(default_factory=dict)
    complaints: set[str] = field(default_factory=set)
    answered: set[str] = field(default_factory=set)  # CIDs of replies whose answer is not logged
    known_alone: bool = False
    resume_at: float = 0
    # Maps each reply's CID to our answer's URI, for answers that a restored database lacks.
    unlogged_answers: dict[str, str] = field(default_factory=dict)
    # What the tick has to report. The daemon copies it to the heartbeat, where it is judged.
    trouble: str = ""  # why the last attempt failed
    outcomes: dict[Duty, str] = field(default_factory=dict)  # see `note`

    def account(self) -> str:
        """The bot's DID. The first call ties the database to it."""
        did = self.network.account()
        if not check_owner(self.db, did, self.settings):
            with self.db.transaction():
                set_owner(self.db, did, self.settings)
                self.db.meta.installed_at = self.now()
        return did

    def check_not_paused(self) -> None:
        """Called before each write to the network, so that a pause takes effect in mid-turn."""
        if self.db.meta.paused:
            raise Paused("the bot is paused; use resume first")

    def is_due(self, job: str, every: float) -> bool:
        """Whether to do the job now: at first, once an interval, and if the clock goes back."""
        now = self.now()
        if job in self.done_at and 0 <= now - self.done_at[job] < every:
            return False
        self.done_at[job] = now
        return True

    def note(self, duty: Duty, failure: str = "") -> None:
        """Record a success, or why an attempt failed. One success in a tick outweighs failures."""
        if self.outcomes.get(duty) != "":
            self.outcomes[duty] = failure

    def fault_in(self, outcome: Outcome) -> str:
        """How the mine behaviour failed, if it did, in as many words as can safely be shown."""
        return outcome.fault_in_full if self.is_a_demo else outcome.report.fault

    def player(self, did: str) -> Player:
        return load_player(self.db, did)

    def new_key(self) -> str:
        return tid(self.now(), self.wording.getrandbits(CLOCK_ID_BITS), after=self.db.latest_key())

    def hashtags(self) -> list[str]:
        """A fresh sample. The file is read each time, so an edit needs no restart."""
        settings = self.settings
        pool, complaints = hashtags.load(settings.hashtags_file, settings.hashtag_pool)
        for complaint in complaints:
            if complaint not in self.complaints:
                log.warning("%s", complaint)
        self.complaints = set(complaints)
        today = schedule.weekday(self.now(), settings.leaderboard_tz)
        count = settings.hashtag_count
        return hashtags.sample(pool, count, today, self.wording, settings.hashtag_always)

    @property
    def handle(self) -> str:
        """The account's handle as last seen. Empty if only a DID or an email is known."""
        account = Player("", self.db.meta.handle or self.settings.bluesky_handle)
        return account.handle if account.verified else ""

    @property
    def voice(self) -> texts.Voice:
        return load_voice(self.db, self.settings)

    def with_texts_that_fit(self, act: Callable[["Bot"], _Result]) -> _Result:
        """Run `act`. If an operator's text spoils a post, drop that text and run `act` again."""
        while True:
            try:
                return act(self)
            except Unfit as error:
                if not (unfit := self.voice.to_blame(error.keys)):
                    raise
                self.db.meta.texts_too_long = {**self.db.meta.texts_too_long, **unfit}
                self.done_at.pop("poll", None)
                log.error("%s", self.voice.faults[-1])

    @property
    def reply_tags(self) -> list[str]:
        return self.settings.reply_hashtag.split()


def load_conduct(db: Database, players: Collection[str]) -> dict[str, Conduct]:
    """The record of calls of each of these players who has one."""
    return {did: _conduct_from(saved) for did, saved in db.conduct(players).items()}


def _conduct_from(saved: str) -> Conduct:
    """Fields that a later release has added are skipped."""
    known_fields = json.loads(saved)[: len(Conduct._fields)]
    return Conduct(*known_fields)
