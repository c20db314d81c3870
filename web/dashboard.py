"""The operator's page. It cannot write, and it draws only views that were posted."""

from __future__ import annotations

import json
import time
from contextlib import closing
from threading import Lock

from flask import Flask, Response, abort

import renderer
import solver
from bluesky import PublicView
from config import Settings
from db import Database, DatabaseError, Row
from play import saving
from posts.words import board_name
from service import inbox, leaderboard, schedule
from service.bot import Saved, load_board
from service.operator import health
from service.operator.analysis import summary
from service.preview import live_vote
from service.process import Heartbeat
from web import server
from wire.network import Json, NetworkError, Thread

_FRESH_SECONDS = 3
_REPLIES_SHOWN, _BOARDS_SHOWN, _CHART_POINTS = 200, 60, 200


class Threads:
    """Anonymous reads, shared between tabs. A large thread is read less often."""

    def __init__(self, appview: PublicView) -> None:
        self._appview = appview
        self._lock = Lock()
        self._uris: list[str] = []
        self._threads: list[Thread] = []
        self._fresh_until = 0.0

    def of(self, uris: list[str]) -> list[Thread]:
        with self._lock:
            if uris != self._uris or time.monotonic() > self._fresh_until:
                self._threads = list(filter(None, map(self._appview.thread, uris)))
                replies = sum(len(thread.replies) for thread in self._threads)
                self._uris = uris
                self._fresh_until = time.monotonic() + _FRESH_SECONDS + replies / 20
            return self._threads


def make_app(settings: Settings, appview: PublicView) -> Flask:
    app = server.local_app("dashboard.html")
    threads = Threads(appview)

    def database() -> closing[Database]:
        return closing(Database(settings.database, time.time(), read_only=True))

    @app.errorhandler(DatabaseError)
    def no_database(error: DatabaseError) -> tuple[Json, int]:
        return {"error": str(error)}, 503

    @app.get("/api/board")
    def board() -> Json:
        now = time.time()
        with database() as db:
            state, rules, deadline = _saved(db)
            turn = db.turns(state.number)[-1]
            pulse = health.pulse(Heartbeat.read(settings.minesweeper_home), now)
            return {
                **_turn(turn),
                "title": f"Board {state.number}: {board_name(rules)}",
                "playing": state.playing,
                "secondsLeft": deadline - now,
                "health": [pulse, *health.game(db, settings, now)],
            }

    @app.get("/api/odds")
    def odds() -> Json:
        with database() as db:
            state = _saved(db).state
        analysis = solver.analyse(state.board.position())
        return {"odds": analysis.odds, "exact": analysis.exact}

    @app.get("/api/votes")
    def votes() -> Json:
        with database() as db:
            online = inbox.open_posts(db) if settings.post_mode == "live" else []
            try:
                read, notice = threads.of([post["uri"] for post in online]), ""
            except NetworkError:
                read, notice = (
                    [],
                    "Bluesky cannot be reached. These are the replies that the bot has saved.",
                )
            tally, seen = live_vote(db, _saved(db), read or None)
        calls = sorted(tally.calls, key=lambda call: -len(call.backers))
        return {
            "notice": notice,
            "tally": [[str(call.cell), len(call.backers)] for call in calls],
            "replies": [
                {**reply._asdict(), "reading": summary(reply.reading)}
                for reply in seen[-_REPLIES_SHOWN:]
            ],
        }

    @app.get("/api/history")
    def history() -> Json:
        now = time.time()
        with database() as db:
            tables = leaderboard.standings_between(db, schedule.week_start(now, settings), now + 1)
            counts = db.follower_counts()
            boards = db.boards(limit=_BOARDS_SHOWN)
        step = len(counts) // _CHART_POINTS + 1
        return {
            "standings": [
                [heading, [[player.name(), points] for player, points in table]]
                for heading, table in tables.headed().items()
            ],
            "followers": [[row["at"], row["followers"]] for row in counts[::-step][::-1]],
            "participation": [
                [row["number"], round(100 * row["crowd_turns"] / row["turns"])]
                for row in reversed(boards)
                if row["turns"]
            ],
            "finished": [
                [
                    row["number"],
                    f"{row['status']}, {saving.load_rules(json.loads(row['rules'])).size}",
                ]
                for row in boards
                if row["status"] != "playing"
            ],
            "errors": health.logged_errors(settings, now - schedule.DAY)[-5:],
        }

    @app.get("/api/replay/<int(max=999999999):number>")
    def replay(number: int) -> Json:
        with database() as db:
            return {"turns": [_turn(row) for row in db.turns(number)]}

    @app.get("/picture/<int(max=999999999):number>/<int:turn>.png")
    def picture(number: int, turn: int) -> Response:
        with database() as db:
            rows = [row for row in db.turns(number) if row["turn"] == turn] or abort(404)
        png = renderer.board_picture(renderer.View.load(json.loads(rows[0]["view"]))).png
        return Response(png, mimetype="image/png")

    return app


def serve(settings: Settings, port: int | None) -> int:
    app = make_app(settings, PublicView(settings.bluesky_appview, timeout=5))
    return server.run(app, settings.dashboard_port if port is None else port, "The dashboard")


def _saved(db: Database) -> Saved:
    saved = load_board(db)
    if saved is None:
        raise DatabaseError("there is no board yet; the first turn starts one")
    return saved


def _turn(row: Row) -> Json:
    view = renderer.View.load(json.loads(row["view"]))
    return {
        "text": row["text"],
        "picture": f"/picture/{row['board']}/{row['turn']}.png?at={row['at']}",
        "alt": renderer.describe(view),
        "board": server.geometry(view),
    }
