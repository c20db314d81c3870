"""The operator's page. It cannot write, and it draws only views that were posted."""

from __future__ import annotations

import json
import time
from contextlib import closing
from http import HTTPStatus

from flask import Flask, Response, abort, request

import renderer
import solver
from bluesky import PublicView
from config import Settings
from db import Database, DatabaseError, Error, Row
from posts.words import board_name
from service.bot import Saved, load_board
from service.operator import findings
from web import server
from web.condition import condition
from web.history import history
from web.watching import Threads, Watcher
from wire.network import Json

__all__ = ["Threads", "make_app", "serve"]

_REPLIES_SHOWN = 200  # unless the page asks for more
_READ_SECONDS = 5


def make_app(settings: Settings, appview: PublicView) -> Flask:
    app = server.local_app("dashboard.html")
    watcher = Watcher(appview, online=settings.post_mode == "live")

    def database() -> closing[Database]:
        return closing(Database(settings.database, time.time(), read_only=True))

    @app.errorhandler(DatabaseError)
    @app.errorhandler(Error)
    def no_database(error: Exception) -> tuple[Json, int]:
        return {"error": str(error)}, HTTPStatus.SERVICE_UNAVAILABLE

    @app.get("/api/health")
    def health() -> Json:
        return condition(settings, time.time())

    @app.get("/api/board")
    def board() -> Json:
        now = time.time()
        with database() as db:
            state, rules, deadline = _saved(db)
            turn = db.turns(state.number)[-1]
        return {
            **_turn(turn),
            "title": f"Board {state.number}: {board_name(rules)}",
            "playing": state.playing,
            # These two are part of the released interface; the page has them from /api/health.
            "secondsLeft": deadline - now,
            "health": [[found.ok, found.text] for found in findings.gather(settings, now)],
        }

    @app.get("/api/odds")
    def odds() -> Json:
        with database() as db:
            state = _saved(db).state
        analysis = solver.analyse(state.board.position())
        return {"odds": analysis.odds, "exact": analysis.exact}

    @app.get("/api/votes")
    def votes() -> Json:
        most = max(1, request.args.get("replies", _REPLIES_SHOWN, type=int))
        with database() as db:
            return watcher.turn(db, _saved(db), most)

    @app.get("/api/history")
    def past() -> Json:
        with database() as db:
            return history(db, settings, time.time())

    @app.get("/api/replay/<int(max=999999999):number>")
    def replay(number: int) -> Json:
        with database() as db:
            return {"turns": [_turn(row) for row in db.turns(number)]}

    @app.get("/picture/<int(max=999999999):number>/<int:turn>.png")
    def picture(number: int, turn: int) -> Response:
        with database() as db:
            rows = [row for row in db.turns(number) if row["turn"] == turn]
        if not rows:
            abort(HTTPStatus.NOT_FOUND)
        return Response(renderer.board_picture(_view(rows[0])).png, mimetype="image/png")

    return app


def serve(settings: Settings, port: int | None) -> int:
    app = make_app(settings, PublicView(settings.bluesky_appview, timeout=_READ_SECONDS))
    return server.run(app, settings.dashboard_port if port is None else port, "The dashboard")


def _saved(db: Database) -> Saved:
    saved = load_board(db)
    if saved is None:
        raise DatabaseError("there is no board yet; the first turn starts one")
    return saved


def _view(turn: Row) -> renderer.View:
    return renderer.View.load(json.loads(turn["view"]))


def _turn(row: Row) -> Json:
    view = _view(row)
    return {
        "turn": row["turn"],
        "text": row["text"],
        "picture": f"/picture/{row['board']}/{row['turn']}.png?at={row['at']}",
        "alt": renderer.describe(view),
        "board": server.geometry(view),
    }
