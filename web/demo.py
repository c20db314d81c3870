"""The demo: the real bot on the embedded network, seen as a follower sees it."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from flask import Flask, Response, abort, request

import solver
from posts.richtext import MAX_BYTES, MAX_GRAPHEMES, graphemes
from sandbox.crowd import Crowd
from sandbox.world import World
from service import leaderboard, outbox
from service.bot import view_of
from service.operator.analysis import summary
from service.preview import live_vote
from service.schedule import WEEK
from service.tick import tick
from votes import parse_reply
from web import server
from wire import records
from wire.network import Json
from wire.views import dig

MODES = {
    "voting": {"KNOCKOUT": "0", "MINE_BEHAVIOR": "classic"},
    "knockout": {"KNOCKOUT": "1", "MINE_BEHAVIOR": "classic"},
    "telegraphed": {"KNOCKOUT": "0", "MINE_BEHAVIOR": "telegraphed"},
}
_SETTINGS = {"POLL_SECONDS": "1", "BIG_BOARD_DAY": "off", "MILESTONES": "10 25 50 100 250 500 1000"}
_VISITOR = "you"
_CROWD = Crowd(voters=3, skill=0.9, flaggers=1)
_FOLLOWS = 0.5  # how often a crowd member backs the visitor, so that the visitor's call matters
_POSTS_SHOWN = 12


class Demo:
    def __init__(self, home: Path, seed: int | None = None) -> None:
        self.mode = "voting"
        self.world = World(home, _SETTINGS, time.time(), seed)
        self._visitor = self.world.network.register(f"{_VISITOR}.test")
        self._crowd_answered = ""  # the board post that the crowd last replied to
        self.world.next_post()

    def reply(self, text: str) -> None:
        """The crowd waits for the visitor's move, or it would give the puzzle away."""
        world = self.world
        world.say(_VISITOR, text)
        state, rules, _ = world.saved
        cell = parse_reply(text, rules.rows, rules.cols).vote
        if cell and state.playing and state.board.is_hidden(cell):
            sane = solver.analyse(state.board.position()).risk(cell) < 1
            self._let_crowd_reply(f"+1 for {cell}" if sane and not rules.knockout else "")
        world.poll()

    def end_turn(self) -> None:
        self._let_crowd_reply("")
        self.world.next_post()
        self.world.network.forget(self.world.clock.time - WEEK)

    def new_board(self, mode: str) -> None:
        self.mode = mode
        self.world.restart(**MODES[mode])
        self.world.bot.db.set("new_board", True)
        tick(self.world.bot)

    def post_standings(self) -> None:
        leaderboard.queue_now(self.world.bot)
        outbox.send(self.world.bot)

    def _let_crowd_reply(self, agreement: str) -> None:
        world = self.world
        if self._crowd_answered != world.live_post:
            self._crowd_answered = world.live_post
            for name, text in world.crowd_replies(_CROWD):
                world.say(name, agreement if agreement and world.rng.random() < _FOLLOWS else text)

    def feed(self) -> Json:
        world = self.world
        state, rules, _ = world.saved
        posts = list(world.network.posts.values())
        children: dict[str, list[Json]] = {}
        for post in posts:
            children.setdefault(dig(post, "value", "reply", "parent", "uri"), []).append(post)

        def under(post: Json, depth: int) -> Iterator[Json]:
            for reply in children.get(post["uri"], ()):
                shown = self._shown(reply)
                if reply["did"] != world.did:
                    shown["read"] = summary(
                        parse_reply(reply["value"]["text"], rules.rows, rules.cols)
                    )
                yield {**shown, "depth": depth}
                yield from under(reply, depth + 1)

        tops = [
            {**self._shown(p), "replies": list(under(p, 0))} for p in children[""][-_POSTS_SHOWN:]
        ]
        answers = [
            {**self._shown(answer), "to": post["value"]["text"]}
            for post in posts
            if post["did"] == self._visitor
            for answer in children.get(post["uri"], ())
        ]
        leaders = world.bot.db.leaders("move")
        tally, seen = live_vote(world.bot.db, world.saved, None)
        mine = [reply for reply in seen if reply.handle == f"{_VISITOR}.test"]
        return {
            "chosen": next((str(c.cell) for c in tally.calls if self._visitor in c.backers), None),
            "standing": mine[-1].standing if mine else "",
            "mode": self.mode,
            "playing": state.playing,
            "live": records.key_of(world.live_post),
            "board": server.geometry(view_of(state, rules)),
            "posts": tops[::-1],
            "answer": max(answers, key=lambda answer: answer["key"], default=None),
            "scores": [[world.bot.player(did).name(short=True), points] for did, points in leaders],
        }

    def _shown(self, post: Json) -> Json:
        record, key = post["value"], records.key_of(post["uri"])
        data, at, pieces = record["text"].encode(), 0, []
        for facet in record.get("facets", ()):
            start, end = facet["index"]["byteStart"], facet["index"]["byteEnd"]
            pieces += [data[at:start].decode(), data[start:end].decode()]
            at = end
        return {
            "key": key,
            "handle": self.world.network.accounts[post["did"]].handle,
            "who": {self.world.did: "bot", self._visitor: "you"}.get(post["did"], "crowd"),
            "pieces": [*pieces, data[at:].decode()],  # plain text and facets by turns
            "alt": records.alt_of(record),
        }


def make_app(demo: Demo) -> Flask:
    app = server.local_app("demo.html")
    one_at_a_time = Lock()

    @app.get("/api/feed")
    def feed() -> Json:
        with one_at_a_time:
            return demo.feed()

    @app.post("/api/<action>")
    def act(action: str) -> tuple[Json, int]:
        body = request.get_json()  # insisting on JSON keeps other sites' forms out
        text, mode = dig(body, "text").encode(errors="replace").decode().strip(), dig(body, "mode")
        with one_at_a_time:
            if action == "reply":
                if not 0 < graphemes(text) <= MAX_GRAPHEMES or len(text.encode()) > MAX_BYTES:
                    return {"error": f"A reply has 1 to {MAX_GRAPHEMES} characters."}, 400
                demo.reply(text)
            elif action == "new-board":
                if mode not in MODES:
                    return {"error": f"The modes are {', '.join(MODES)}."}, 400
                demo.new_board(mode)
            elif action == "end-turn":
                demo.end_turn()
            elif action == "standings":
                demo.post_standings()
            else:
                abort(404)
            return demo.feed(), 200

    @app.get("/picture/<key>.png")
    def picture(key: str) -> Response:
        network = demo.world.network
        post = network.posts.get(records.post_uri(demo.world.did, key)) or abort(404)
        png = network.picture(post["value"]) or abort(404)
        return Response(png, mimetype="image/png", headers={"Cache-Control": "max-age=3600"})

    return app


def serve(port: int, seed: int | None) -> int:
    with TemporaryDirectory(prefix="minesweeper-demo-") as home:
        return server.run(make_app(Demo(Path(home), seed)), port, "The demo")
