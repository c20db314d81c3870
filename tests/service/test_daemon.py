"""The daemon as a process: it calls for help, never hangs, and can always be stopped."""

import fcntl
import json
import resource
import socket
import sys
import time
from contextlib import closing
from threading import Event, Thread

import httpx
import psutil
import pytest

import config
import main
from bluesky import PublicView
from engines.network.deadline import Deadline
from engines.network.network import NetworkError, NotDone
from sandbox.embedded import EmbeddedNetwork
from service.health import checks
from service.heartbeat import Heartbeat
from support.servers import Install, Loopback, Pings, Servers, eventually
from web.dashboard import app

# A reference run uses the real times.
PROMPT = {"service.daemon._REPORT_EVERY_SECONDS": 0.1, "main._TICK_SECONDS": 0.2}


@pytest.fixture
def install(servers, tmp_path, pings):
    return Install(
        servers, tmp_path, HEALTHCHECK_URL=pings.url, POLL_SECONDS="1", SHORTEN=json.dumps(PROMPT)
    )


def assert_address_is_nowhere(install, *printed):
    settings = config.load(install.settings)
    page = app.make_app(settings, PublicView(settings.bluesky_appview)).test_client()
    routes = [rule.rule for rule in page.application.url_map.iter_rules() if not rule.arguments]
    texts = [page.get(route).get_data() for route in routes]
    texts += [file.read_bytes() for file in install.home.rglob("*") if file.is_file()]
    texts += [text.encode() for text in printed]
    assert not any(Pings.PATH.encode() in text for text in texts)


def test_it_pings_while_well_then_reports_a_halt_and_its_end(install, pings):
    with install.daemon() as daemon, closing(database_once_begun(install)) as db:
        pings.await_well()
        assert pings.heard == [""]
        elsewhere = {**install.boards()[-1]}  # a second machine posts a board
        del elsewhere["ref"]
        install.account.write(elsewhere.pop("$type"), elsewhere)
        db.set_deadline(1, time.time())
        pings.await_failure("posting has stopped")
        db.meta.new_board = True
        pings.await_well()
        daemon.terminate()
        assert_address_is_nowhere(install, *daemon.communicate())


def database_once_begun(install):
    eventually(install.boards)
    return install.bot().db


def test_a_refused_login_is_reported_as_the_bot_exits(install, pings):
    done = install.run(BLUESKY_APP_PASSWORD="wrong")
    (reason,) = pings.heard
    assert done.returncode == 1 and "refused the login" in reason
    assert "refused the login" in Heartbeat.read(install.home).trouble
    assert Pings.PATH not in done.stderr


def test_a_monitor_that_does_not_know_the_address_is_named(embedded, tmp_path):
    not_found = httpx.MockTransport(lambda _: httpx.Response(200, text="OK (not found)"))
    with Loopback(not_found) as server:
        url = server.url + Pings.PATH
        install = Install(embedded, tmp_path, HEALTHCHECK_URL=url, SHORTEN=json.dumps(PROMPT))
        with install.daemon():
            eventually(lambda: "OK (not found). No alert can arrive" in complaints(install))
            assert Pings.PATH not in complaints(install)


def complaints(install):
    found = checks.gather(config.load(install.settings), time.time())
    return "\n".join(finding.text for finding in found if not finding.ok)


@pytest.mark.parametrize(("mode", "pinged"), [("live", True), ("dry", False)])
def test_an_invalid_env_file_is_reported_to_the_monitor_that_it_names(pings, capsys, mode, pinged):
    config.home().mkdir()
    lines = [f"HEALTHCHECK_URL={pings.url}", f"POST_MODE={mode}", "TURN_MINUTES=soon", "junk"]
    (config.home() / ".env").write_text("\n".join(lines))
    assert main.main([]) == 1 and "TURN_MINUTES=soon" in capsys.readouterr().err
    assert ["TURN_MINUTES=soon" in reason for reason in pings.heard] == [True] * pinged


@pytest.mark.reference
def test_a_deactivated_account_is_named_to_the_monitor(reference, tmp_path, pings):
    install = Install(reference, tmp_path, HEALTHCHECK_URL=pings.url, POLL_SECONDS="1")
    with install.daemon():
        pings.await_well()
        install.account.call("com.atproto.server.deactivateAccount")
        pings.await_failure("is deactivated")
    assert "is deactivated" in install.run("doctor").stdout


@pytest.mark.reference
@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_a_disk_that_takes_no_write_is_reported_until_it_does(reference, tmp_path, pings):
    install = Install(reference, tmp_path, HEALTHCHECK_URL=pings.url, TURN_MINUTES="0.05")
    with install.daemon() as daemon:
        pings.await_well()
        usual = resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        pings.await_failure("disk space")
        assert not checks.gather(config.load(install.settings), time.time())[0].ok
        posted = len(install.boards())
        resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, usual)
        eventually(lambda: len(install.boards()) > posted)
        pings.await_well()
    texts = [post["text"] for post in install.boards()]
    assert len(texts) == len(set(texts))


@pytest.mark.reference
def test_a_killed_bot_falls_silent_and_is_not_called_well(reference, tmp_path, pings):
    every_second = {**PROMPT, "service.health.uptime_monitor._PING_EVERY_SECONDS": 1}
    install = Install(
        Servers(reference.pds, reference.appview),
        tmp_path,
        HEALTHCHECK_URL=pings.url,
        SHORTEN=json.dumps(every_second),
    )
    with install.daemon() as daemon:
        eventually(lambda: pings.heard.count("") >= 3)
        assert not psutil.Process(daemon.pid).children()  # so nothing is left that could ping
        daemon.kill()
    assert daemon.returncode and not Heartbeat.read(tmp_path).running


@pytest.mark.reference
def test_a_monitor_that_hangs_holds_up_no_turn_and_no_exit(reference, tmp_path, pings):
    install = Install(reference, tmp_path, HEALTHCHECK_URL=pings.url)
    pings.answering.clear()
    with install.daemon(TURN_MINUTES="0.01", TIERS="16x16:40", NO_GUESS="1") as daemon:
        eventually(lambda: pings.heard)
        posted = len(install.boards())
        eventually(lambda: len(install.boards()) >= posted + 2)
        assert pings.heard == [""]  # all within the one ping, which is still unanswered
    assert daemon.returncode == 0


class Dripping(httpx.BaseTransport):
    """The embedded network, but each answer about a post's record comes a byte at a time."""

    def __init__(self):
        self.network, self.begun = EmbeddedNetwork(time.time), Event()
        self.dripping = True

    def handle_request(self, request):
        response = self.network.handle_request(request)
        if self.dripping and request.url.path.endswith("createRecord"):
            return httpx.Response(200, content=self.drip())
        return response

    def drip(self):
        self.begun.set()
        while self.dripping:
            yield b" "
            time.sleep(0.05)


def test_sigterm_stops_a_bot_in_mid_request_and_the_next_start_adopts_the_post(tmp_path):
    network = Dripping()
    with Loopback(network) as server:
        install = Install(Servers(server.url, server.url), tmp_path)
        with install.daemon(SHORTEN=json.dumps({"service.daemon._STOP_SECONDS": 0.2})) as daemon:
            assert network.begun.wait(30)
            daemon.terminate()
            assert daemon.wait(30) == 0
        network.dripping = False
        install.succeed("turn")
        assert len(install.boards()) == 1


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 200 OK\r\nx: "])
def test_a_dripping_body_or_header_is_given_up_and_its_connection_cut(start):
    seconds, cut = [0], Event()

    def drip(listener):
        with listener.accept()[0] as connection:
            try:
                connection.sendall(start)
                while not time.sleep(0.01):
                    connection.sendall(b"x")
                    seconds[0] += 20
            except OSError:
                cut.set()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=drip, args=[listener], daemon=True).start()
        view = PublicView(f"http://127.0.0.1:{listener.getsockname()[1]}")
        Deadline.__init__(view._deadline, clock=lambda: seconds[0], look_every_seconds=0.01)
        with pytest.raises(NetworkError) as given_up:
            view.posts(["at://a/b/c"])
        assert not isinstance(given_up.value, NotDone) and cut.wait(10)


def test_a_hung_tick_ends_the_process_and_says_where(embedded, tmp_path):
    install = Install(embedded, tmp_path)
    with (tmp_path / "session.json.lock").open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        done = install.run(SHORTEN=json.dumps({"service.daemon._STALLED_SECONDS": 0.5}))
    assert done.returncode == 1 and "hung" in Heartbeat.read(tmp_path).trouble
    assert "fcntl.flock" in (tmp_path / "minesweeper.log").read_text()
