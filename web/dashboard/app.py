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
from bot.publishing import weekly_standings
from config import Settings
from db import Database, DatabaseError, Error
from engines.network.network import Json
from engines.store.rows import TurnRow
from play import saving
from service.commands import report
from web import server
from web.dashboard.health import condition
from web.dashboard.live_votes import Watcher

_READ_SECONDS = 5
_REPLIES_SHOWN = 200  # unless the page asks for more
_BOARDS_SHOWN = 60
_CHART_POINTS = 200
_WEEKS_SHOWN = 8


def make_app(settings: Settings, appview: PublicView, *, follow_env: bool = False) -> Flask:
    """With `follow_env`, it takes up each change to the settings, and names an invalid one."""
    app = server.local_app("dashboard.html")
    watcher = Watcher(appview, online=settings.post_mode == "live")

    def database() -> closing[Database]:
        return closing(Database(settings.database, time.time(), read_only=True))

    @app.before_request
    def take_up_changed_settings() -> None:
        nonlocal settings, watcher
        if follow_env and request.path.startswith("/api/") and (fresh := config.load()) != settings:
            settings = fresh
            watcher = Watcher(_public_view(settings), online=settings.post_mode == "live")

    @app.errorhandler(config.ConfigError)
    @app.errorhandler(DatabaseError)
    @app.errorhandler(Error)
    def nothing_to_show(error: Exception) -> tuple[Json, int]:
        return {"error": str(error)}, HTTPStatus.SERVICE_UNAVAILABLE

    @app.get("/api/health")
    def health() -> Json:
        return condition(settings, time.time())

    @app.get("/api/board")
    def board() -> Json:
        with database() as db:
            state, rules, _ = _saved(db)
            turn = db.turns(state.number)[-1]
        return {
            **_turn(turn),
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

    @app.get("/api/replay/<int(max=999999999):number>")
    def replay(number: int) -> Json:
        with database() as db:
            return {"turns": [_turn(row) for row in db.turns(number)]}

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
    app = make_app(settings, _public_view(settings), follow_env=True)
    return server.run(app, settings.dashboard_port if port is None else port, "The dashboard")


def _public_view(settings: Settings) -> PublicView:
    return PublicView(settings.bluesky_appview, timeout=_READ_SECONDS)


def _saved(db: Database) -> Saved:
    saved = load_board(db)
    if saved is None:
        raise DatabaseError("there is no board yet; the first turn starts one")
    return saved


def _turn(row: TurnRow) -> Json:
    view = server.posted_view(row)
    return {
        "turn": row.turn,
        "text": row.text,
        "picture": f"/picture/{row.board}/{row.turn}.png?at={row.at}",
        "alt": renderer.describe(view),
        "board": server.geometry(view),
    }


def history(db: Database, settings: Settings, now: float) -> Json:
    this_week, until = schedule.week_so_far(now, settings)
    tables = weekly_standings.standings_between(db, this_week, until)
    # Thinned from the newest backwards, so that the latest count is always there.
    newest_first = list(reversed(db.follower_counts()))
    thinned = newest_first[:: len(newest_first) // _CHART_POINTS + 1]
    boards = db.boards(limit=_BOARDS_SHOWN)
    return {
        "standings": [
            [heading, [[player.name(), points] for player, points in table]]
            for heading, table in tables.headed().items()
        ],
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
        "report": list(report.in_words(report.gather(db, now)).items()),
        "finished": [
            [row.number, f"{row.status}, {saving.load_rules(json.loads(row.rules)).size}"]
            for row in boards
            if row.status != "playing"
        ],
    }
