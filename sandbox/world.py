"""The real bot on the embedded network, with a clock that moves only when it is told to."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from random import Random

import httpx

import config
from bluesky import Bluesky
from bot.bot import Bot, Saved, load_board, load_conduct
from bot.tick import tick
from db import Database
from engines.network.network import Json
from engines.position import Cell
from play.rules import Rules
from play.state import State
from sandbox.crowd import Crowd
from sandbox.embedded import URL, EmbeddedNetwork
from sandbox.season import sabotage_moves

BOT_HANDLE = "minesweeper.test"
BOT_PASSWORD = "not-a-real-password"

_CROWD_NAMES = ("otter", "heron", "lynx", "newt", "wren", "vole", "ibis", "moth")
_WAYS_TO_MOVE = (
    "{}", "{}", "{}", "{} please", "I vote {}", "going with {} 🤞", "{} looks safe to me",
    "let's try {}", "hmm, {}?", "open {}",
)  # fmt: skip
_WAYS_TO_FLAG = ("flag {}", "🚩 {}", "mine at {}")


class Clock:
    def __init__(self, time: float) -> None:
        self.time = time

    def now(self) -> float:
        return self.time

    def sleep(self, seconds: float) -> None:
        self.time += seconds


class World:
    """Its settings are only those passed in, and all its files are under `home`."""

    def __init__(
        self, home: Path, settings: Mapping[str, str], start: float, seed: int | None = None
    ) -> None:
        self.clock = Clock(start)
        self.network = EmbeddedNetwork(self.clock.now)
        self.transport: httpx.BaseTransport = self.network
        self.did = self.network.register(BOT_HANDLE, BOT_PASSWORD)
        self.environ = {
            **settings,
            "MINESWEEPER_HOME": str(home),
            "BLUESKY_SERVICE": URL,
            "BLUESKY_APPVIEW": URL,
            "BLUESKY_HANDLE": BOT_HANDLE,
            "BLUESKY_APP_PASSWORD": BOT_PASSWORD,
        }
        self.rng, self._secret, self._wording = (
            Random(None if seed is None else f"{seed}/{use}") for use in ("crowd", "mines", "words")
        )
        self.bot = self._start_bot()

    def _start_bot(self) -> Bot:
        settings, now = config.load(self.environ), self.clock.now
        session = settings.at_home("session.json")
        client = Bluesky(URL, BOT_HANDLE, BOT_PASSWORD, session, now, self.transport)
        db = Database(settings.database, now(), durable=False)
        return Bot(settings, db, client, now, self.clock.sleep, self._secret, self._wording)

    def restart(self, **changed: str) -> None:
        self.bot.db.close()
        self.environ.update(changed)
        self.bot = replace(self._start_bot(), is_a_demo=self.bot.is_a_demo)

    @property
    def saved(self) -> Saved:
        saved = load_board(self.bot.db)
        assert saved is not None, "no board has been posted yet"
        return saved

    @property
    def live_post(self) -> str:
        return str(self.bot.db.board_posts(1)[0].uri)

    def bot_posts(self) -> list[Json]:
        return [post for post in self.network.posts.values() if post["did"] == self.did]

    def say(self, name: str, text: str, parent: str | None = None) -> str:
        self.clock.sleep(0.01)
        did = self.network.register(f"{name}.test")
        return self.network.reply(did, text, parent or self.live_post)

    def poll(self) -> None:
        self.clock.sleep(self.bot.settings.poll_seconds)
        tick(self.bot)

    def next_post(self) -> None:
        """Go to the deadline and tick."""
        if board := self.bot.db.latest_board():
            self.clock.time = max(self.clock.time, board.deadline)
        tick(self.bot)

    def crowd_replies(self, crowd: Crowd) -> list[tuple[str, str]]:
        """What each member of the crowd would write under the live post, by name."""
        state, rules, _ = self.saved
        if not state.playing:
            return []
        return self._sabotage(crowd, state, rules) + self._honest_replies(crowd, state, rules)

    def _sabotage(self, crowd: Crowd, state: State, rules: Rules) -> list[tuple[str, str]]:
        """A saboteur writes a bare cell, since an unsure move on a proven mine would be dropped."""
        names = {self.network.register(f"{n}.test"): n for n in crowd.saboteur_names(state.number)}
        records, now = load_conduct(self.bot.db, names), self.clock.now()
        moves = sabotage_moves(crowd, list(names), state, rules, records, now, self.rng)
        return [(names[did], str(cell)) for did, cell in moves.items()]

    def _honest_replies(self, crowd: Crowd, state: State, rules: Rules) -> list[tuple[str, str]]:
        position, rng = state.board.position(), self.rng
        replies = []
        for voter, move in crowd.calls(position, state.board.warnings, rng, state.turn).items():
            name = _CROWD_NAMES[voter] if voter < len(_CROWD_NAMES) else f"player{voter}"
            did = self.network.register(f"{name}.test")
            flags: list[Cell] = []
            if voter < crowd.flaggers:
                own = {*state.bets.get(did, ()), move}
                flags = crowd.flags(position, own, rng.randint(0, rules.flag_cap), rng)
            way_to_move, way_to_flag = rng.choice(_WAYS_TO_MOVE), rng.choice(_WAYS_TO_FLAG)
            lines = []
            if did not in state.benched:
                lines.append(way_to_move.format(move))
            if flags:
                lines.append(way_to_flag.format(" and ".join(map(str, flags))))
            if lines:
                replies.append((name, "\n".join(lines)))
        return replies

    def play_turn(self, crowd: Crowd) -> None:
        for name, text in self.crowd_replies(crowd):
            self.say(name, text)
        self.next_post()
