"""The operator's page. It cannot write, and it draws only views that were posted."""

import json
import time
from contextlib import closing
from http import HTTPStatus

from flask import Flask, Response, abort, request

import config
import renderer
import solver
from bluesky import PublicView
from bot import days_played, schedule
from bot.bot import Saved, load_board, load_voice
from bot.posts.words import board_name
from config import Settings
from db import Database, DatabaseError, Error
from engines.network.network import Json
from engines.store.rows import TurnRow
from engines.voice.texts import Voice
from play import saving
from service.commands import report
from web import server
from web.dashboard.health import condition
from web.dashboard.live_votes import Watcher
from web.dashboard.standings import standings

_REPLIES_SHOWN = 200  # unless the page asks for more
_BOARDS_SHOWN = 60
_CHART_POINTS = 200
_WEEKS_SHOWN = 8


def make_app(settings: Settings, appview: PublicView | None, *, follow_env: bool = False) -> Flask:
    """With `follow_env`, it takes up each change to the settings, and names an invalid one."""
    app = server.local_app("dashboard.html")
    watcher = Watcher(appview)

    def database() -> closing[Database]:
        return closing(Database(settings.database, time.time(), read_only=True))

    @app.before_request
    def take_up_changed_settings() -> None:
        nonlocal settings, appview, watcher
        if follow_env and request.path.startswith("/api/") and (fresh := config.load()) != settings:
            settings, appview = fresh, report.public_view(fresh)
            watcher = Watcher(appview)

    @app.errorhandler(config.ConfigError)
    @app.errorhandler(DatabaseError)
    @app.errorhandler(Error)
    def nothing_to_show(error: Exception) -> tuple[Json, int]:
        return {"error": str(error)}, HTTPStatus.SERVICE_UNAVAILABLE

    @app.get("/api/health")
    def health() -> Json:
        return condition(settings, time.time(), watcher.last_read)

    @app.get("/api/board")
    def board() -> Json:
        with database() as db:
            state, rules, _ = _saved(db)
            turn, voice = db.turns(state.number)[-1], load_voice(db, settings)
        return {
            **_turn(turn, voice),
            "title": f"Board {state.number}: {board_name(rules)}",
            "playing": state.playing,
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
            return watcher.turn(db, _saved(db), most, settings)

    @app.get("/api/history")
    def past() -> Json:
        with database() as db:
            return history(db, settings, time.time())

    @app.get("/api/standings")
    def tables() -> Json:
        with database() as db:
            return standings(db, settings, appview, time.time())

    @app.get("/api/report")
    def week() -> Json:
        with database() as db:
            lists = report.gather(db, settings, appview, time.time())
        return {
            "zone": settings.leaderboard_tz,
            "notice": report.unchecked(lists),
            "lists": list(report.in_words(lists).items()),
        }

    @app.get("/api/replay/<int(max=999999999):number>")
    def replay(number: int) -> Json:
        with database() as db:
            voice = load_voice(db, settings)
            return {"turns": [_turn(row, voice) for row in db.turns(number)]}

    @app.get("/picture/<int(max=999999999):number>/<int:turn>.png")
    def picture(number: int, turn: int) -> Response:
        with database() as db:
            views = [server.posted_view(row) for row in db.turns(number) if row.turn == turn]
            handle, voice = db.meta.handle, load_voice(db, settings)
        if not views:
            abort(HTTPStatus.NOT_FOUND)
        return Response(renderer.board_picture(views[0], handle, voice).png, mimetype="image/png")

    return app


def serve(settings: Settings, port: int | None) -> int:
    app = make_app(settings, report.public_view(settings), follow_env=True)
    return server.run(app, settings.dashboard_port if port is None else port, "The dashboard")


def _saved(db: Database) -> Saved:
    saved = load_board(db)
    if saved is None:
        raise DatabaseError("there is no board yet; the first turn starts one")
    return saved


def _turn(row: TurnRow, voice: Voice) -> Json:
    view = server.posted_view(row)
    return {
        "turn": row.turn,
        "text": row.text,
        "picture": f"/picture/{row.board}/{row.turn}.png?at={row.at}",
        "alt": renderer.describe(view),
        "board": server.geometry(view, voice),
    }


def history(db: Database, settings: Settings, now: float) -> Json:
    this_week = schedule.week_start(now, settings)
    # Thinned from the newest backwards, so that the latest count is always there.
    newest_first = list(reversed(db.follower_counts()))
    thinned = newest_first[:: len(newest_first) // _CHART_POINTS + 1]
    boards = db.boards(limit=_BOARDS_SHOWN)
    return {
        "followers": [[row.at, row.followers] for row in reversed(thinned)],
        "participation": [
            [row.number, round(100 * row.crowd_turns / row.turns)]
            for row in reversed(boards)
            if row.turns
        ],
        "cohorts": [
            {
                "week": schedule.date_of(cohort.week_start, settings.leaderboard_tz),
                "new": cohort.new,
                "returned": cohort.returned,
                "current": cohort.week_start == this_week,
            }
            for cohort in days_played.cohorts(db, settings)[-_WEEKS_SHOWN:]
        ],
        "finished": [
            [row.number, f"{row.status}, {saving.load_rules(json.loads(row.rules)).size}"]
            for row in boards
            if row.status != "playing"
        ],
    }
