"""The account as a stranger sees it, and its login by today's password. Field cases 94 and 95."""

import httpx
import pytest

import config
from engines.network import records
from sandbox.world import BOT_HANDLE, BOT_PASSWORD
from service.health import account
from support.boards import rig, write
from support.servers import Install, eventually
from support.supervised import HOUR, MINUTE, Daemon

pytestmark = pytest.mark.usefixtures("undrawn")

EVERYONE = {"include": "all", "list": True, "push": True}


@pytest.fixture
def daemon(make_world):
    """It has a live board, and has answered a player."""
    daemon = Daemon(rig(make_world()))
    daemon.asked = daemon.world.say("ann", "help")
    daemon.run_for(4 * MINUTE, step=2 * MINUTE)
    daemon.answer = daemon.world.bot_posts()[-1]["uri"]
    assert daemon.answer != daemon.world.live_post and not daemon.complaints()
    return daemon


def is_anonymous_read(request):
    return "app.bsky" in request.url.path and "authorization" not in request.headers


@pytest.mark.parametrize("subject", ["account", "board", "answer"])
@pytest.mark.parametrize(("label", "remedy"), [("spam", "Appeal"), ("needs-review", "support")])
def test_a_label_is_named_across_a_restart_until_it_is_taken_off(daemon, subject, label, remedy):
    world = daemon.world
    labelled = {"account": world.did, "board": world.live_post, "answer": daemon.answer}[subject]
    world.network.labels[labelled] = [label]
    daemon.run_for(MINUTE)
    daemon.restart()
    assert all(word in daemon.alarm() for word in (f"({label})", subject, remedy))
    world.network.labels.clear()
    daemon.run_for(MINUTE)
    assert not daemon.complaints()


def test_a_hold_whose_label_is_never_shown_is_found_in_the_thread(daemon):
    def without_the_header(_, request, __):
        request.headers.pop("atproto-accept-labelers", None)

    daemon.meddler.rule = without_the_header
    daemon.world.network.labels[daemon.world.did] = ["needs-review"]
    daemon.run_for(20 * MINUTE, step=5 * MINUTE)
    assert "latest answer" in daemon.alarm()


@pytest.mark.parametrize("what", ["reply deleted", "answer deleted", "bot blocked"])
def test_an_answer_that_is_gone_for_an_ordinary_reason_calls_nobody(daemon, what):
    world = daemon.world
    if what == "bot blocked":
        write(world, "ann", {"subject": world.did}, "app.bsky.graph.block")
    else:
        world.network.delete(daemon.asked if what == "reply deleted" else daemon.answer)
    daemon.run_for(30 * MINUTE, step=5 * MINUTE)
    assert not daemon.complaints()


@pytest.mark.parametrize("status", [502, 429, 403])
def test_anonymous_reads_that_fail_hold_up_nothing_and_are_named_only_if_that_lasts(daemon, status):
    daemon.meddler.rule = lambda _, request, __: (
        httpx.Response(status, headers={"retry-after": str(9 * HOUR)})
        if is_anonymous_read(request)
        else None
    )
    for _ in range(3):
        daemon.run_for(4 * MINUTE, step=4 * MINUTE)
        assert not daemon.complaints()
    daemon.run_for(HOUR, step=10 * MINUTE)
    assert "BLUESKY_APPVIEW" in daemon.alarm() and daemon.world.saved.state.turn == 1
    daemon.meddler.stop()
    daemon.run_for(MINUTE)
    assert not daemon.complaints()


@pytest.mark.parametrize(
    ("service", "appview", "asked"),
    [
        ("https://pds.invalid", "", "https://public.api.bsky.app"),
        ("http://127.0.0.1:9", "", "http://127.0.0.1:9"),
        ("http://127.0.0.1:9", "https://appview.invalid", "https://appview.invalid"),
    ],
)
def test_a_test_networks_account_is_not_looked_for_on_bluesky(monkeypatch, service, appview, asked):
    monkeypatch.setenv("BLUESKY_SERVICE", service)
    monkeypatch.setenv("BLUESKY_APPVIEW", appview)
    assert config.load().public_appview == asked


@pytest.fixture
def edit_env(daemon, monkeypatch):
    def edit(password, handle=BOT_HANDLE):
        settings = daemon.settings
        monkeypatch.setenv("MINESWEEPER_HOME", str(settings.minesweeper_home))
        settings.at_home(".env").write_text(
            f"BLUESKY_SERVICE={settings.bluesky_service}\n"
            f"BLUESKY_HANDLE={handle}\nBLUESKY_APP_PASSWORD={password}\n"
        )
        account.take_up_password(daemon.world.bot)
        daemon.run_for(1, step=1)

    return edit


def test_a_mistyped_password_is_named_at_once_costs_one_login_and_stops_no_turn(daemon, edit_env):
    edit_env("a typo")
    assert "refused the login" in daemon.complaints() and "refused the login" in daemon.alarm()
    daemon.run_for(HOUR, step=10 * MINUTE)
    assert "refused the login" in daemon.alarm() and daemon.world.saved.state.turn == 1
    edit_env(BOT_PASSWORD)
    assert not daemon.complaints() and daemon.meddler.calls.count("createSession") == 1


def test_another_accounts_password_is_not_tried_on_this_one(daemon, edit_env):
    edit_env("theirs", handle="other.test")
    assert "createSession" not in daemon.meddler.calls


def test_a_password_that_is_revoked_is_named_while_its_token_still_works(daemon, edit_env):
    network, did = daemon.world.network, daemon.world.did
    edit_env(network.xrpc_create_app_password(did, {"name": "old"})["password"])
    network.xrpc_revoke_app_password(did, {"name": "old"})
    daemon.run_for(15 * MINUTE, step=5 * MINUTE)
    assert "refused the login" in daemon.alarm()
    edit_env(network.xrpc_create_app_password(did, {"name": "new"})["password"])
    assert not daemon.complaints()


def test_checking_the_password_costs_no_login_however_often_the_bot_restarts(daemon):
    for _ in range(10):
        daemon.restart()
    assert "createSession" not in daemon.meddler.calls and not daemon.complaints()


def test_mentions_that_are_turned_off_are_named_until_they_are_on(daemon):
    preferences = daemon.world.network.accounts[daemon.world.did].preferences
    preferences["mention"] = {**EVERYONE, "list": False}
    daemon.run_for(MINUTE)
    assert "mention notifications" in daemon.alarm()
    preferences["mention"] = {**EVERYONE, "push": False}
    daemon.run_for(MINUTE)
    assert not daemon.complaints()


@pytest.mark.reference
def test_a_real_daemon_calls_for_help_with_each_fault_until_it_is_mended(
    reference, tmp_path, pings
):
    install = Install(reference, tmp_path, HEALTHCHECK_URL=pings.url, POLL_SECONDS="1")
    owner = install.account
    del install.settings["BLUESKY_APP_PASSWORD"]

    def set_password(password):
        (tmp_path / ".env").write_text(f"BLUESKY_APP_PASSWORD={password}\n")

    def prefer(mention):
        owner.call("app.bsky.notification.putPreferencesV2", mention=mention)

    def complaints(command):
        lines = install.run(command).stdout.splitlines()
        return "\n".join(line for line in lines if line.startswith("!"))

    def is_reported(*words, until):
        pings.await_failure(words[0])
        for said in (pings.last(), complaints("status"), complaints("doctor")):
            assert all(word in said for word in words), said
        until()
        pings.await_well()
        eventually(lambda: words[0] not in complaints("status"))

    set_password(install.password)
    with install.daemon():
        pings.await_well()
        board = install.boards()[0]["ref"].uri
        reference.label(owner.did, "needs-review")
        is_reported("for review", "support", until=lambda: reference.label(owner.did))
        reference.label(board, "spam")
        is_reported(
            "(spam)", records.web_url(board), "Appeal", until=lambda: reference.label(board)
        )
        prefer({**EVERYONE, "include": "follows"})
        is_reported("mention notifications", "Settings", until=lambda: prefer(EVERYONE))
        owner.revoke(install.password)
        set_password("aaaa-bbbb-cccc-dddd")
        is_reported(
            "refused the login", "PASSWORD", until=lambda: set_password(owner.app_password())
        )
