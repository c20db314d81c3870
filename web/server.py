"""What the two pages share: a server that answers only this machine."""

import json
import logging
import signal
import socket
from contextlib import suppress
from http import HTTPStatus

from flask import Flask, Response, abort, request
from werkzeug.exceptions import BadRequest
from werkzeug.serving import make_server

from engines.drawing.board import Layout
from engines.network.network import Json
from engines.position import Cell
from engines.store.rows import TurnRow
from engines.voice.texts import Voice
from renderer import View
from service.commands import Failure

_HOST = "127.0.0.1"
_MOST_REQUEST_BYTES = 20_000
_CELL_COLOURS = ("hidden", "hidden_name", "hidden_shade", "flag", "dark")
_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"


def local_app(page: str) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES

    @app.before_request
    def refuse_other_hosts() -> None:
        """A site that rebinds its own name to this address still sends that name as the Host."""
        if request.host.partition(":")[0] not in (_HOST, "localhost"):
            abort(HTTPStatus.FORBIDDEN, f"This page is served only at {_HOST}.")

    @app.after_request
    def allow_no_outside_assets(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = _POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    @app.errorhandler(BadRequest)
    def explain(error: BadRequest) -> tuple[Json, int]:
        return {"error": error.description}, HTTPStatus.BAD_REQUEST

    app.add_url_rule("/", "page", lambda: app.send_static_file(page))
    return app


def run(app: Flask, port: int, name: str) -> int:
    try:
        listener = socket.create_server((_HOST, port))
    except (OSError, OverflowError) as error:
        raise Failure(f"port {port} cannot be used ({error}). Choose another with --port") from None
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, suppress(KeyboardInterrupt):
        server = make_server(_HOST, port, app, threaded=True, fd=listener.fileno())
        print(
            f"{name} is at http://{_HOST}:{listener.getsockname()[1]}/ (Ctrl-C stops it)",
            flush=True,
        )
        server.serve_forever()
    return 0


def posted_view(turn: TurnRow) -> View:
    return View.load(json.loads(turn.view))


def geometry(view: View, voice: Voice) -> Json:
    """Where the cells are in the view's picture, and their colours, for drawing over them."""
    layout = Layout.of(view)
    left, top = layout.corner(Cell(0, 0))
    right, bottom = layout.corner(Cell(view.rows, view.cols))
    width, height = layout.width, layout.height
    box = (left / width, top / height, (right - left) / width, (bottom - top) / height)
    return {
        "grid": view.grid,
        "box": box,
        "width": width,
        "height": height,
        "played": list(map(str, view.played)),
        "changed": sorted(map(str, view.changed)),
        "colours": {name: voice.colour(name) for name in _CELL_COLOURS},
    }
