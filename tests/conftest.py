import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import config
from bluesky import Bluesky
from sandbox.embedded import EmbeddedNetwork
from sandbox.world import World
from service.jobs import WITHIN, deploy
from support.boards import TUESDAY
from support.browser import LAPTOP, PHONE, watched
from support.follower import undrawn_picture
from support.quick import skip_disk_syncs
from support.servers import Loopback, Servers

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch, tmp_path):
    """No test sees the operator's `.env`, environment or database."""
    for name in (*config.NAMES, WITHIN):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MINESWEEPER_HOME", str(tmp_path / "home"))


@pytest.fixture(autouse=True)
def no_real_jobs(request, monkeypatch, tmp_path):
    """No test that gates a deploy sees the operator's jobs, or reaches their systemd."""
    if not request.node.get_closest_marker("system"):  # pip and Chromium need the real home
        monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)


@pytest.fixture(autouse=True)
def no_real_deploys(monkeypatch, tmp_path):
    """No test sees how the last deploy of this checkout went."""
    monkeypatch.setattr(deploy, "WORK", tmp_path / "deploy")
    monkeypatch.setattr(deploy, "_GIT_LOCK", tmp_path / "index.lock")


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
    with Loopback(EmbeddedNetwork(time.time)) as server:
        yield Servers(server.url, server.url)


@pytest.fixture
def reference(testnet):
    return Servers(testnet["pds"], testnet["appview"], main=config.CODE / "main.py")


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
