"""The demo: the real bot on the embedded network, seen as a follower sees it."""

import time
from collections.abc import Collection
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from flask import Flask, Response, abort, request
from werkzeug.exceptions import BadRequest

import config
import solver
from bot.posts.richtext import MAX_BYTES
from bot.publishing import outbox, weekly_standings
from bot.replies import answers_per_turn
from bot.replies.turn_so_far import NetworkRead, TurnSoFar, look, read_turn_so_far
from bot.schedule import DAY, WEEK, latest_slot
from bot.tick import tick
from engines.network import records
from engines.network.network import Json
from engines.network.views import dig
from engines.position import Cell
from engines.voice.texts import FILE_NAME, MAX_GRAPHEMES, Voice, graphemes
from play.modes import mode_of
from play.replies import Act
from play.waiting import Wait
from sandbox.crowd import Crowd
from sandbox.world import World
from web import server, turn_in_words
from web.demo.feed import Feed
from web.demo.visitor import TOOLS, Hand, status

_VOTING = {"KNOCKOUT": "0", "MINE_BEHAVIOR": "classic", "BIG_BOARD_DAY": "off", "HARD_STEPS": "0"}
MODES = {
    "voting": _VOTING,
    "knockout": {**_VOTING, "KNOCKOUT": "1"},
    "telegraphed": {**_VOTING, "MINE_BEHAVIOR": "telegraphed"},
    "drifting": {**_VOTING, "MINE_BEHAVIOR": "drifting"},
    "chain": {**_VOTING, "KNOCKOUT": "1", "KNOCKOUT_SPARES": "3", "MINE_BEHAVIOR": "chain"},
    "hard": {**_VOTING, "HARD_STEPS": "5"},
    "big": {**_VOTING, "BIG_BOARD_DAY": "mon"},
}
_ZONE = "UTC"
_SETTINGS = {
    **_VOTING,
    "POLL_SECONDS": "1",
    "MILESTONES": "10 25 50 100 250 500 1000",
    "LEADERBOARD_TZ": _ZONE,
}
_CROWDS = {
    "small": Crowd(voters=3, skill=0.9, flaggers=1),
    "large": Crowd(voters=24, skill=0.95, flaggers=4),
}
_VISITOR = "you"
_FOLLOWS = 0.5  # how often a crowd member backs the visitor, so that the visitor's call matters

_MOVED_ON = "That was not sent, since the game had already moved on. This is the newest board."
_NO_MORE_ANSWERS = "The bot has answered you as often as it will this turn. End the turn for more."


class Demo:
    def __init__(self, home: Path, seed: int | None = None, behavior: str = "") -> None:
        """The designer's `behavior` is offered in both modes, and is on the first board."""
        self.behavior, self.modes = behavior, dict(MODES)
        if behavior:
            self.modes["own"] = {**MODES["voting"], "MINE_BEHAVIOR": behavior}
            self.modes["own-knockout"] = {**MODES["chain"], "MINE_BEHAVIOR": behavior}
        self.crowd = "small"
        # Early in a day and in a week, so that neither ends by chance on the first board.
        start = latest_slot(time.time(), day="sun", hour=0, zone=_ZONE)
        self.world = world = World(home, _SETTINGS | self.modes.get("own", {}), start, seed)
        world.bot.is_a_demo = True
        self._visitor = world.network.register(f"{_VISITOR}.test")
        self._crowd_answered = ""  # the board post that the crowd last replied to
        world.next_post()
        self._drawn = (world.live_post, world.bot.voice)

    @property
    def mode(self) -> str:
        """The mode of the latest board."""
        rules = self.world.saved.rules
        if rules.big:
            return "big"
        if rules.behavior == self.behavior:
            return "own-knockout" if rules.knockout else "own"
        if rules.hard_steps:
            return "hard"
        return rules.behavior if rules.behavior in MODES else mode_of(rules).name

    def reply(self, text: str, under: str = "") -> str:
        """Reply to the live board, or to the bot's post with the key `under`.

        The crowd waits for the visitor's move, or it would give the puzzle away. It also waits
        while that move is unconfirmed, or its copies would outlive a "no". Returns a notice, or "".
        """
        world = self.world
        parent = records.post_uri(world.did, under) if under else world.live_post
        if parent not in world.network.posts:
            raise BadRequest("That post is gone. Reply to the board instead.")
        unanswered = self.has_had_every_answer()
        world.say(_VISITOR, text, parent)
        world.poll()
        count = self._snapshot()[0].count
        if count and (move := Hand(count, self._visitor).sure_move()):
            self._let_crowd_reply(move)
        return _NO_MORE_ANSWERS if unanswered else ""

    def has_had_every_answer(self) -> bool:
        return answers_per_turn.is_used_up(self.world.bot, self._visitor)

    def tap(self, tool: str, cell: Cell) -> str:
        """Move or mark, or undo that. Returns what there is to say, if no new reply says it."""
        count = turn_in_words.as_players_see_it(self._snapshot()[0]).count
        if count is None:
            raise BadRequest("This board is over. Start the next one.")
        hand = Hand(count, self._visitor)
        if uri := hand.reply_to_delete(TOOLS[tool], cell):
            text = self.world.network.posts[uri]["value"]["text"]
            self.world.network.delete(uri)
            return f'Undone: you deleted your reply "{text}".'
        self.reply(hand.reply_for(TOOLS[tool], cell))
        if tool == "open" and cell in hand.held(Act.MOVE):
            return f"You have taken back {cell}. Any other player's call of it stands."
        if tool == "flag" and hand.has_earlier_bet(cell):
            return f"Taking back your earlier bet on {cell} costs a point. Tap again to keep it."
        return ""

    def end_turn(self, delay: float = 0) -> None:
        """End the turn or start the next board, at the deadline or after `delay` seconds."""
        world = self.world
        self._let_crowd_reply()
        world.clock.sleep(delay)
        world.next_post()
        world.network.forget(world.clock.time - WEEK)

    def finish_board(self) -> None:
        while self.world.saved.state.playing:
            self.end_turn()

    def new_board(self, mode: str) -> None:
        self.world.restart(**self.modes[mode])
        meta = self.world.bot.db.meta
        tier, _ = meta.next_board
        meta.next_board, meta.new_board = (tier, mode == "big"), True
        tick(self.world.bot)

    def post_standings(self) -> bool:
        """False if the week has no points, and so nothing to post."""
        keys = weekly_standings.queue_now(self.world.bot)
        outbox.send(self.world.bot)
        return bool(keys)

    def feed(self) -> Json:
        world, db = self.world, self.world.bot.db
        state = world.saved.state
        actual, network_read = self._snapshot()
        snapshot = turn_in_words.as_players_see_it(actual)
        you = status(world, self._visitor)
        cautioned = [self._visitor] if you["cautioned"] else []
        seen = turn_in_words.replies_seen(db, snapshot, network_read, cautioned)
        hand = Hand(snapshot.count, self._visitor).shown() if snapshot.count else None
        view = server.posted_view(db.turns(state.number)[-1])
        feed = Feed(world, self._visitor, seen)
        return {
            "hand": hand,
            "forecast": turn_in_words.forecast(snapshot, for_player=True)._asdict(),
            "tally": turn_in_words.votes_by_cell(snapshot),
            "mode": self.mode,
            "crowd": self.crowd,
            "playing": state.playing,
            "turn": state.turn,
            "live": records.key_of(world.live_post),
            "now": world.clock.time,
            "you": you,
            "waiting": _why_waiting(db.meta.waiting, snapshot),
            "behavior": self.behavior,
            "behaviorFault": db.meta.behavior_fault,
            "voiceFaults": world.bot.voice.faults,
            "board": server.geometry(view, self._voice_of_live_post()),
            "posts": feed.threads(),
            "exchanges": feed.exchanges(),
            "scores": self._leaders("move"),
            "flagScores": self._leaders("flag"),
        }

    def _voice_of_live_post(self) -> Voice:
        """The picture keeps the colours that it was posted in, whatever has been edited since."""
        post, _ = self._drawn
        if post != self.world.live_post:
            self._drawn = (self.world.live_post, self.world.bot.voice)
        return self._drawn[1]

    def _leaders(self, kind: str) -> list[tuple[str, int]]:
        bot = self.world.bot
        return [(bot.player(did).name(short=True), points) for did, points in bot.db.leaders(kind)]

    def _snapshot(self) -> tuple[TurnSoFar, NetworkRead]:
        bot = self.world.bot
        thread = bot.network.thread(self.world.live_post)
        filed = [row.uri for row in bot.db.unused_replies()]
        network_read = look([thread] if thread else [], filed, bot.network.posts)
        return read_turn_so_far(bot.db, self.world.saved, bot.now(), network_read), network_read

    def _let_crowd_reply(self, visitors_move: Cell | None = None) -> None:
        """Once a turn. In a vote, some back the visitor, unless they can see that it is a mine."""
        world = self.world
        if self._crowd_answered == world.live_post:
            return
        self._crowd_answered = world.live_post
        state, rules, _ = world.saved
        persuasive = (
            visitors_move is not None
            and not rules.knockout
            and solver.analyse(state.board.position()).risk(visitors_move) < 1
        )
        for name, text in world.crowd_replies(_CROWDS[self.crowd]):
            follows = persuasive and world.rng.random() < _FOLLOWS
            world.say(name, f"+1 for {visitors_move}" if follows else text)
        world.poll()


def _why_waiting(wait: str, snapshot: TurnSoFar) -> str:
    """Why the turn was put off, until somebody moves."""
    if not wait or snapshot.count is None or snapshot.count.tally.voters:
        return ""
    why = turn_in_words.why_wait(Wait(wait), snapshot.saved.state)
    return f"{why} So it waits some hours: make a move, or end more turns."


def _act(demo: Demo, action: str, body: Json) -> str:
    """Do what the page asks. Returns a notice for the visitor, if there is one."""
    match action:
        case "tap":
            return demo.tap(_one_of(TOOLS, "tool", body), _cell_in(body, demo))
        case "reply":
            return demo.reply(_text_in(body), dig(body, "under"))
        case "end-turn":
            demo.end_turn()
        case "tomorrow":
            demo.end_turn(delay=DAY)
            return "A day has gone by. Make a move today, and see what the bot's answer says."
        case "finish":
            demo.finish_board()
        case "new-board":
            demo.new_board(_one_of(demo.modes, "mode", body))
        case "crowd":
            demo.crowd = _one_of(_CROWDS, "crowd", body)
            return f"From its next replies on, the crowd has {_CROWDS[demo.crowd].voters} players."
        case "standings":
            if not demo.post_standings():
                return "Nobody has scored this week, so there are no standings to post."
        case _:
            abort(HTTPStatus.NOT_FOUND)
    return ""


def _one_of(choices: Collection[str], name: str, body: Json) -> str:
    choice: str = dig(body, name)
    if choice not in choices:
        raise BadRequest(f"The {name}s are {', '.join(choices)}.")
    return choice


def _cell_in(body: Json, demo: Demo) -> Cell:
    cells = {str(cell): cell for cell in demo.world.saved.state.board.shape.cells}
    if cell := cells.get(dig(body, "cell")):
        return cell
    raise BadRequest("There is no such cell on this board.")


def _text_in(body: Json) -> str:
    text: str = dig(body, "text").encode(errors="replace").decode().strip()
    if not 0 < graphemes(text) <= MAX_GRAPHEMES or len(text.encode()) > MAX_BYTES:
        raise BadRequest(f"A reply has 1 to {MAX_GRAPHEMES} characters.")
    return text


def make_app(demo: Demo) -> Flask:
    app = server.local_app("demo.html")
    one_at_a_time = Lock()

    @app.get("/api/feed")
    def feed() -> Json:
        with one_at_a_time:
            return demo.feed()

    @app.post("/api/<action>")
    def act(action: str) -> Json:
        body = request.get_json()  # insisting on JSON keeps other sites' forms out
        with one_at_a_time:
            live = records.key_of(demo.world.live_post)
            stale = dig(body, "live", default=live) != live  # a double click, or a second tab
            notice = _MOVED_ON if stale else _act(demo, action, body)
            return {**demo.feed(), "notice": notice, "stale": stale}

    @app.get("/picture/<key>.png")
    def picture(key: str) -> Response:
        network = demo.world.network
        post = network.posts.get(records.post_uri(demo.world.did, key))
        png = network.picture(post["value"]) if post else None
        if not png:
            abort(HTTPStatus.NOT_FOUND)
        return Response(png, mimetype="image/png", headers={"Cache-Control": "max-age=3600"})

    return app


def serve(port: int, seed: int | None, behavior: str = "") -> int:
    with TemporaryDirectory(prefix="minesweeper-demo-") as home:
        # A link, so that an edit shows from the next post. Nothing else of the real home is used.
        Path(home, FILE_NAME).symlink_to(config.home() / FILE_NAME)
        return server.run(make_app(Demo(Path(home), seed, behavior)), port, "The demo")
