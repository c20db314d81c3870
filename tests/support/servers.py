"""Accounts, a bot process and a fault proxy, for either network served on loopback."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from threading import Event, Thread

import httpx

import config
import solver
from bluesky import Bluesky
from bot.bot import Bot
from db import Database
from engines.network import records
from engines.network.network import POSTS, Ref
from support.boards import board_posts

PASSWORD = "test-only-password"  # every account's own. A bot logs in with an app password
QUICK_MAIN = Path(__file__).with_name("quick.py")


def eventually(check, seconds=30):
    """The check's first true result. The AppView trails the PDS, and processes take time."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Loopback(ThreadingTCPServer):
    """Serves an httpx transport on 127.0.0.1. If that raises, the connection is dropped.

    It is no `HTTPServer`, which looks up its own name: that takes seconds on some Macs.
    """

    daemon_threads = True

    def __init__(self, transport):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(handler):
                body = handler.rfile.read(int(handler.headers.get("content-length", 0)))
                headers = {k: v for k, v in handler.headers.items() if k.lower() != "host"}
                request = httpx.Request(
                    handler.command, self.url + handler.path, headers=headers, content=body
                )
                with suppress(httpx.TransportError, OSError, RuntimeError):
                    response = transport.handle_request(request)
                    handler.send_response(response.status_code)
                    handler.send_header("content-type", "application/json")
                    if labelers := response.headers.get("atproto-content-labelers"):
                        handler.send_header("atproto-content-labelers", labelers)
                    if response.is_closed:  # else it is a stream, sent as it comes
                        handler.send_header("content-length", str(len(response.content)))
                    handler.end_headers()
                    for chunk in response.iter_bytes():
                        handler.wfile.write(chunk)

            do_POST = do_GET

            def log_message(handler, *args):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.server_port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.server_port}"
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *args):
        self.shutdown()
        self.server_close()


class Proxy(httpx.BaseTransport):
    """Forwards to a server. `on_board_post(forward)` takes over each attempt to post a board."""

    def __init__(self, url):
        self.client = httpx.Client(base_url=url, timeout=30)
        self.on_board_post = None
        self.calls = []

    def handle_request(self, request):
        def forward():
            path = request.url.raw_path.decode()
            return self.client.request(
                request.method, path, headers=headers, content=request.content
            )

        headers = {k: v for k, v in request.headers.items() if k != "host"}
        self.calls.append(request.url.path.rpartition(".")[2])
        if self.on_board_post and self.calls[-1] == "createRecord":
            if board_posts([json.loads(request.content)["record"]]):
                return self.on_board_post(forward)
        return forward()


class Person:
    def __init__(self, url, name):
        self.handle = f"{name}{uuid.uuid4().hex[:8]}.test"
        self.http = httpx.Client(base_url=f"{url}/xrpc/", timeout=60)
        made = self.call(
            "com.atproto.server.createAccount",
            handle=self.handle,
            email=f"{self.handle}@mail.test",
            password=PASSWORD,
        )
        self.did, self._password_names = made["did"], {}
        self.http.headers["authorization"] = f"Bearer {made['accessJwt']}"

    def call(self, method, **body):
        response = self.http.post(method, json=body)
        assert response.is_success, response.text
        return response.json() if response.content else {}

    def app_password(self):
        made = self.call("com.atproto.server.createAppPassword", name=uuid.uuid4().hex)
        self._password_names[made["password"]] = made["name"]
        return made["password"]

    def revoke(self, password):
        self.call("com.atproto.server.revokeAppPassword", name=self._password_names[password])

    def ask(self, method, **params):
        return self.http.get(method, params=params).json()

    def write(self, collection, record, **options):
        record = {"$type": collection, "createdAt": records.timestamp(time.time()), **record}
        made = self.call(
            "com.atproto.repo.createRecord",
            repo=self.did,
            collection=collection,
            record=record,
            **options,
        )
        return Ref(made["uri"], made["cid"])

    def post(self, text):
        return self.write(POSTS, {"text": text})

    def reply(self, text, parent, root=None, **fields):
        record = records.as_reply({"text": text, **fields}, root or parent, parent)
        ref = self.write(POSTS, record, validate=False)
        eventually(lambda: self.ask("app.bsky.feed.getPosts", uris=[ref.uri])["posts"])
        return ref

    def delete(self, ref):
        self.call(
            "com.atproto.repo.deleteRecord",
            repo=self.did,
            collection=POSTS,
            rkey=records.key_of(ref.uri),
        )
        eventually(lambda: not self.ask("app.bsky.feed.getPosts", uris=[ref.uri])["posts"])

    def records(self):
        """This account's posts, oldest first, each with its `ref`."""
        found, cursor = [], {}
        while page := self.ask(
            "com.atproto.repo.listRecords",
            repo=self.did,
            collection=POSTS,
            limit=100,
            reverse=True,
            **cursor,
        )["records"]:
            found += [{**item["value"], "ref": Ref(item["uri"], item["cid"])} for item in page]
            cursor = {"cursor": records.key_of(page[-1]["uri"])}
        return found


class Servers:
    """A network's addresses, and the script that runs a bot against it."""

    def __init__(self, pds, appview, main=QUICK_MAIN, set_labels=None):
        self.pds, self.appview, self.main, self._set_labels = pds, appview, main, set_labels

    def label(self, subject, *labels):
        """As a moderator, give an account or a post these labels and no others."""
        self._set_labels(subject, labels)

    def person(self, name="player"):
        return Person(self.pds, name)


class Install:
    """A bot's account and home folder, driven as an operator would or from within."""

    def __init__(self, servers, home, service=None, **settings):
        self.account = servers.person("bot")
        self.password = self.account.app_password()
        self.home, self.main = Path(home), servers.main
        self.settings = {
            "MINESWEEPER_HOME": str(home),
            "BLUESKY_SERVICE": service or servers.pds,
            "BLUESKY_APPVIEW": servers.appview,
            "BLUESKY_HANDLE": self.account.handle,
            "BLUESKY_APP_PASSWORD": self.password,
            "BIG_BOARD_DAY": "off",
            "LEADERBOARD_DAY": "off",
            **settings,
        }

    def start(self, *args, **settings):
        return subprocess.Popen(
            [sys.executable, self.main, *args],
            env={**os.environ, **self.settings, **settings},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *args, **settings):
        with self.start(*args, **settings) as process:
            out, err = process.communicate(timeout=120)
        return subprocess.CompletedProcess(args, process.returncode, out, err)

    def succeed(self, *args):
        done = self.run(*args)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def daemon(self, **settings):
        with self.start(**settings) as process:
            try:
                yield process
            finally:
                process.terminate()

    def bot(self, **parts):
        settings = config.load(self.settings)
        session = self.home / "session.json"
        client = Bluesky(settings.bluesky_service, self.account.handle, self.password, session)
        return Bot(settings, Database(settings.database, time.time()), client, **parts)

    def boards(self):
        return board_posts(self.account.records())

    def answers_to(self, ref):
        mine = self.account.records()
        return [
            r["text"] for r in mine if r.get("reply", {}).get("parent", {}).get("uri") == ref.uri
        ]

    def shown(self):
        return json.loads(self.succeed("show", "--json"))


def best_move(grid, mines):
    return str(solver.safest_cell(solver.Position.from_grid(grid, mines)))


class Pings(httpx.BaseTransport):
    """A monitor, to serve on loopback. Its `heard` has "" for a ping, and each `/fail`'s reason."""

    PATH = "/ping/5ecret-check-id"

    def __init__(self):
        self.heard = []
        self.answering = Event()
        self.answering.set()

    def handle_request(self, request):
        failing = request.url.path == f"{self.PATH}/fail"
        assert (failing and request.content) or request.url.path == self.PATH
        self.heard.append(request.content.decode())
        self.answering.wait()
        return httpx.Response(200, text="OK")

    def last(self):
        return self.heard[-1] if self.heard else None

    def await_well(self):
        eventually(lambda: self.last() == "")

    def await_failure(self, reason):
        eventually(lambda: reason in (self.last() or ""), seconds=60)
