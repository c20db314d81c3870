import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import httpx
import pytest
from hypothesis import HealthCheck, settings

import config
from bluesky import Bluesky
from sandbox.embedded import EmbeddedNetwork
from sandbox.world import World
from support import fence
from support.boards import TUESDAY
from support.browser import LAPTOP, PHONE, watched
from support.follower import undrawn_picture
from support.quick import keep_deploys_in, skip_disk_syncs
from support.servers import Loopback, Pings, Servers

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def gates_deploys(item):
    """The others need the real home and a package index, for pip, npm and Chromium."""
    return not (item.get_closest_marker("system") or item.get_closest_marker("reference"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """The fence goes up here, so that it also holds the fixtures that tests share."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        fence.hide_the_jobs(patch, Path(folder))
        if gates_deploys(item):
            fence.hide_the_home_and_the_network(patch, Path(folder))
        return (yield)


@pytest.fixture(autouse=True)
def own_folder(request, monkeypatch, tmp_path):
    """Each test has a home of its own, and leaves no process behind."""
    monkeypatch.setenv("MINESWEEPER_HOME", str(tmp_path / "home"))
    keep_deploys_in(tmp_path, monkeypatch.setattr)
    if gates_deploys(request.node):
        monkeypatch.setenv("HOME", str(tmp_path))
    with fence.watching_processes(tmp_path) if gates_deploys(request.node) else nullcontext():
        yield


@pytest.fixture(autouse=True)
def no_disk_syncs(request, monkeypatch):
    """They are slow on a Mac, where this suite gates each deploy. `durable` keeps them."""
    if "durable" not in request.fixturenames:
        skip_disk_syncs(monkeypatch.setattr)


@pytest.fixture(autouse=True)
def no_request_threads(monkeypatch):
    """A world's requests stay in this process, so a thread for each only doubles their cost."""

    def client(*args):
        made = Bluesky(*args)
        made._deadline.run = lambda request: request()
        return made

    monkeypatch.setattr("sandbox.world.Bluesky", client)


@pytest.fixture
def durable():
    """For a test that is about waiting for the disk."""


@pytest.fixture
def undrawn(monkeypatch):
    """For a test that plays many turns and looks at no picture: drawing is most of their cost."""
    monkeypatch.setattr("renderer.board_picture", undrawn_picture)


@pytest.fixture
def make_world(tmp_path):
    worlds = []

    def make(start=TUESDAY, seed=1, **settings):
        worlds.append(World(tmp_path / f"world{len(worlds)}", settings, start, seed))
        return worlds[-1]

    yield make
    for world in worlds:
        world.bot.db.close()


@pytest.fixture(scope="session")
def testnet():
    """Bluesky's reference servers. TESTNET can hold the JSON line of some already running."""
    if os.environ.get("TESTNET"):
        yield json.loads(os.environ["TESTNET"])
        return
    cache = os.environ.get("REALNET_CACHE") or Path(tempfile.gettempdir(), "minesweeper-testnet")
    with subprocess.Popen(
        ["bash", Path(__file__).parent / "testnet/up.sh"],
        env={**os.environ, "REALNET_CACHE": str(cache)},
        stdout=subprocess.PIPE,
    ) as servers:
        try:
            yield json.loads(servers.stdout.readline() or pytest.fail("the servers did not start"))
        finally:
            servers.terminate()


@pytest.fixture
def embedded():
    network = EmbeddedNetwork(time.time)
    with Loopback(network) as server:
        yield Servers(server.url, server.url, set_labels=network.labels.__setitem__)


@pytest.fixture
def reference(testnet):
    def set_labels(uri, labels):
        httpx.post(testnet["moderator"], json={"uri": uri, "labels": labels}).raise_for_status()

    return Servers(testnet["pds"], testnet["appview"], config.CODE / "main.py", set_labels)


@pytest.fixture
def pings():
    monitor = Pings()
    with Loopback(monitor) as server:
        monitor.url = server.url + Pings.PATH
        yield monitor
        monitor.answering.set()


@pytest.fixture(params=["embedded", pytest.param("reference", marks=pytest.mark.reference)])
def servers(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    with watched(browser, viewport=LAPTOP) as page:
        yield page


@pytest.fixture
def phone(browser):
    with watched(browser, viewport=PHONE, has_touch=True, is_mobile=True) as page:
        yield page
