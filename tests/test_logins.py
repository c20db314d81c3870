"""Logging in within the ration, finding the account's host, and labelling the account."""

import json

import httpx
import pytest

from bluesky import Bluesky
from engines.network.network import NetworkError
from sandbox.world import BOT_HANDLE, BOT_PASSWORD
from service.commands import post_now
from support.boards import boards_posted, rig
from support.meddling import Meddler, failing, run_for

pytestmark = pytest.mark.usefixtures("undrawn")


HOUR, DAY = 3600, 86_400


class Entryway(httpx.BaseTransport):
    """A login service that sends the account on to `host`. Only those two answer."""

    def __init__(self, world, service, host):
        self.world, self.service, self.host = world, service, host
        self.requests = []
        self.gone = None  # what any other host says; by default it takes no connection

    def client(self):
        session = self.world.bot.settings.at_home("entryway.json")
        url, now = f"https://{self.service}", self.world.clock.now
        return Bluesky(url, BOT_HANDLE, BOT_PASSWORD, session, now, self)

    def handle_request(self, request):
        self.requests.append(request)
        if request.url.host not in (self.service, self.host):
            if self.gone:
                return self.gone
            raise httpx.ConnectError("no such host")
        response = self.world.network.handle_request(request)
        pds = {"id": "#atproto_pds", "serviceEndpoint": f"https://{self.host}"}
        answer = {**response.json(), "didDoc": {"service": [pds]}}
        return httpx.Response(response.status_code, json=answer)

    def count(self, method):
        return sum(request.url.path.endswith(method) for request in self.requests)


def most_in_a_day(times):
    return max(sum(start <= at < start + DAY for at in times) for start in times)


@pytest.mark.parametrize("server_flaps", [False, True])
def test_logins_that_keep_failing_cost_at_most_ten_in_any_day(make_world, server_flaps):
    world, logins, probes = make_world(), [], []

    def rule(method, *_):
        if method == "createSession":
            logins.append(world.clock.time)
            return httpx.Response(502)
        probes.append(method)
        return httpx.Response(502) if server_flaps and len(probes) % 2 else None

    meddler = Meddler(world, rule)
    for _ in range(6):
        run_for(world, DAY // 2, step=600)
        world.restart()
    assert 4 <= most_in_a_day(logins) <= 10
    meddler.stop()
    run_for(world, DAY, step=6 * HOUR)
    assert boards_posted(world)


@pytest.mark.parametrize(
    "gone",
    [None, httpx.Response(502), httpx.Response(400, json={"error": "AccountDeactivated"})],
    ids=["no such host", "502", "deactivated there"],
)
@pytest.mark.parametrize("session_survives", [True, False])
def test_an_account_that_has_moved_is_followed_to_its_new_host(make_world, gone, session_survives):
    world = make_world()
    entryway = Entryway(world, "login.invalid", "old.invalid")
    entryway.client().check_login()
    entryway.host, entryway.gone = "new.invalid", gone
    if not session_survives:
        world.network.tokens.clear()
    assert entryway.client().check_login() == BOT_HANDLE
    assert entryway.requests[-1].url.host == "new.invalid"
    assert entryway.count("createSession") == (1 if session_survives else 2)


def test_a_wait_for_the_login_ration_is_no_rate_limit_and_a_new_password_ends_it(make_world):
    world = make_world()
    world.next_post()
    world.network.tokens.clear()
    meddler = Meddler(world, failing(["createSession"]))
    run_for(world, 600)
    assert "rationed" in world.bot.trouble
    meddler.stop()
    world.network.accounts[world.did].password = "a new one"
    session = world.bot.settings.at_home("session.json")
    service = world.bot.settings.bluesky_service
    client = Bluesky(service, BOT_HANDLE, "a new one", session, world.clock.now, world.network)
    assert client.check_login() == BOT_HANDLE


def test_a_host_that_is_only_down_costs_no_login_and_few_questions(make_world):
    world = make_world()
    entryway = Entryway(world, "login.invalid", "pds.invalid")
    client = entryway.client()
    client.check_login()
    answer = entryway.handle_request
    entryway.handle_request = lambda request: (
        httpx.Response(502) if request.url.host == "pds.invalid" else answer(request)
    )
    for _ in range(60):
        world.clock.sleep(60)
        with pytest.raises(NetworkError, match=r"pds\.invalid"):
            client.notifications(0)
    assert (entryway.count("createSession"), entryway.count("refreshSession")) == (1, 6)


@pytest.mark.parametrize(
    ("service", "host", "proxy"),
    [
        ("bsky.social", "morel.us-east.host.bsky.network", "did:web:api.bsky.app#bsky_appview"),
        ("pds.invalid", "pds.invalid", None),
        ("notbsky.social", "notbsky.social", None),
    ],
)
def test_only_a_hosted_accounts_reads_name_blueskys_appview(make_world, service, host, proxy):
    entryway = Entryway(make_world(), service, host)  # it answers in process: nothing is dialled
    client = entryway.client()
    client.notifications(0)
    client.find("3mnm6ozs3sn22")
    assert [r.headers.get("atproto-proxy") for r in entryway.requests] == [None, proxy, None]


def test_a_session_file_from_a_later_release_is_still_used(make_world):
    world = rig(make_world())
    file = world.bot.settings.at_home("session.json")
    file.write_text(json.dumps({**json.loads(file.read_text()), "added_later": 1}))
    meddler = Meddler(world, lambda *_: None)
    world.next_post()
    assert world.saved.state.turn == 1 and "createSession" not in meddler.calls


def own_labels(world):
    profile = world.network.accounts[world.did].repo["app.bsky.actor.profile"].get("self")
    return profile["value"]["labels"]["values"] if profile else []


@pytest.mark.parametrize("by_hand", [False, True])
def test_the_bot_label_goes_on_before_the_first_board_and_only_once(make_world, by_hand):
    world = make_world()
    meddler = Meddler(world, lambda *_: None)
    if by_hand:
        post_now.turn(world.bot)
    else:
        world.next_post()
    assert meddler.calls.index("putRecord") < meddler.calls.index("createRecord")
    assert own_labels(world) == [{"val": "bot"}]
    world.network.accounts[world.did].repo["app.bsky.actor.profile"].clear()
    world.restart()
    world.next_post()
    assert not own_labels(world)


def test_a_label_that_was_taken_off_stays_off_after_a_reset_or_with_an_older_database(make_world):
    world = rig(make_world())
    world.network.accounts[world.did].repo["app.bsky.actor.profile"].clear()
    world.bot.db.clear_game(world.clock.time)  # it leaves no word of the label, as formats 1-3 do
    world.restart()
    world.next_post()
    assert not own_labels(world)


def test_a_label_that_will_not_go_on_blocks_nothing_and_is_tried_again(make_world):
    world = make_world()
    meddler = Meddler(world, failing({"putRecord"}))
    world.next_post()
    assert boards_posted(world) and not world.bot.trouble and not own_labels(world)
    meddler.stop()
    world.next_post()
    assert own_labels(world)
