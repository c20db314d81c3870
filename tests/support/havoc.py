"""A world in which any network call or database write may fail, and the clock may jump."""

import sqlite3
from collections import Counter
from functools import partial
from random import Random
from threading import Event
from types import SimpleNamespace

import httpx

from engines.network.deadline import Deadline
from engines.network.network import LoginRefused
from service.daemon import first_beat
from service.supervised_tick import supervised_tick
from support.spells import Spells, cut

HOUR = 3600
EITHER = ["clock forward", "clock back", "crash before", "crash after"]
DISK_FAULTS = [*EITHER, "full disk", "locked database"]
NETWORK_FAULTS = [
    *EITHER,
    "refusal",
    "4xx",
    "429",
    "5xx before",
    "5xx after",
    "timeout before",
    "timeout after",
    "late arrival",
    "cut-off JSON",
    "expired token",
    "short read",
    "endpoint down",
    "outage",
]
STALLS, STALL_SHARE = ["hang", "drip"], 0.1  # of the rate
EVERY_ENDPOINT = "*"
LONGEST_SPELL = 4 * HOUR
LONGEST_JUMP = 9 * HOUR
DRIP_SECONDS, LONGEST_REQUEST = 20, 60


class Crash(BaseException):
    """The process dies here."""


class Params(dict):
    def get_list(self, name):
        return self.get(name, [])


class Shortcut:
    """Takes the place of the SDK's httpx client, whose URL parsing is a third of a turn's cost."""

    def __init__(self, transport):
        self.transport = transport

    def request(self, method, url, headers, params=None, content=b"", **_):
        query = Params(
            (name, str(value).lower() if isinstance(value, bool) else value)
            for name, value in (params or {}).items()
        )
        request = SimpleNamespace(
            url=SimpleNamespace(path=url, params=query),
            headers={name.lower(): value for name, value in headers.items()},
            read=lambda: content,
        )
        response = self.transport.handle_request(request)
        response.read()
        response.headers.pop("content-type", None)  # as the bot's own hook does
        return response


class Havoc(httpx.BaseTransport):
    """Runs a world's bot as the daemon does. Only the bot's clock jumps; `true_time` does not."""

    def __init__(self, world, seed, journal=True, shortcut=False):
        self.world, self.rng = world, Random(seed)
        self.journal, self.shortcut = journal, shortcut
        self.spells = Spells(world)
        self.rate = 0  # of faults, a call or a commit
        self.injected = Counter()
        self.in_flight = []
        self.down = {}  # by endpoint: since and until when
        self.skew = 0
        self.seconds_set_back = 0
        self.deadline = Deadline(clock=self.true_time, look_every_seconds=0.005)
        self.stalling = None
        self.tick_over = Event()
        self.broken = []
        world.network.now = self.true_time
        world.transport = self
        self.restart()

    def true_time(self):
        return self.world.clock.time - self.skew

    def restart(self):
        self.world.restart()
        bot = self.world.bot
        self.beat = first_beat(bot.settings, "", bot.now())
        bot.network._deadline.run = self.make_request
        if self.shortcut:
            bot.network._client.request._client = Shortcut(self)
        bot.db._run = partial(self.write, bot.db, bot.db._run)
        if not self.journal:
            bot.db.write_intent = lambda **intent: None

    def tick(self):
        """Whether the process lived through it."""
        self.tick_over = Event()
        try:
            self.beat = supervised_tick(self.world.bot, self.beat)
        except (Crash, LoginRefused):
            self.restart()
            return False
        finally:
            self.tick_over.set()
        if self.beat.crashed:
            self.broken.append(self.beat.trouble)
        return True

    def calm(self):
        """Stop every fault, and let what was delayed arrive."""
        self.rate = 0
        self.down.clear()
        self.spells.end()
        while self.in_flight:
            self.spells.handle_request(self.in_flight.pop())

    def down_for(self, endpoint):
        """The seconds for which it has been down, or None if it is up."""
        since, until = self.down.get(endpoint, (0, 0))
        return self.true_time() - since if self.true_time() < until else None

    def draw(self, faults, rate):
        if self.rng.random() >= rate:
            return None
        fault = self.rng.choice(faults)
        self.injected[fault] += 1
        if fault == "crash before":
            raise Crash
        if fault in ("clock forward", "clock back"):
            self.jump(1 if fault == "clock forward" else -1)
        return fault

    def jump(self, direction):
        """A clock that is wrong the other way is put right; any other gets more wrong."""
        is_correction = self.skew * direction < 0
        seconds = abs(self.skew) if is_correction else self.rng.uniform(0, LONGEST_JUMP)
        self.world.clock.time += direction * seconds
        self.skew = 0 if is_correction else self.skew + direction * seconds
        if direction < 0:
            self.seconds_set_back += seconds

    def write(self, db, run, statement, *values, **named):
        if statement.lstrip().startswith(("SELECT", "PRAGMA")):
            return run(statement, *values, **named)
        commits = statement == "COMMIT" or not db._sql.in_transaction
        fault = self.draw(DISK_FAULTS, self.rate) if commits else None
        if fault in ("full disk", "locked database"):
            raise sqlite3.OperationalError(fault)
        cursor = run(statement, *values, **named)
        if fault == "crash after":
            raise Crash
        return cursor

    def make_request(self, request):
        """Only one that will stall goes through the deadline, whose thread is slow to start."""
        self.stalling = self.draw(STALLS, self.rate * STALL_SHARE)
        return self.deadline.run(request) if self.stalling else request()

    def handle_request(self, request):
        network = self.spells
        while self.in_flight and self.rng.random() < 0.15:
            network.handle_request(self.in_flight.pop(0))
        endpoint = request.url.path.rpartition(".")[2]
        if any(self.down_for(name) is not None for name in (endpoint, EVERY_ENDPOINT)):
            return httpx.Response(502)
        rate = self.rate * (4 if endpoint == "createRecord" else 1)
        fault = self.stalling or self.draw(NETWORK_FAULTS, rate)
        instead = self.before_the_server(fault, request, endpoint)
        return instead or self.after_the_server(fault, network.handle_request(request))

    def before_the_server(self, fault, request, endpoint):
        now = self.true_time()
        if fault == "refusal":
            raise httpx.ConnectError("refused")
        if fault in ("late arrival", "hang"):
            self.in_flight.append(request)
        if fault == "hang":
            self.stall(LONGEST_REQUEST)
        if fault in ("timeout before", "late arrival"):
            raise httpx.ReadTimeout("timed out")
        if fault == "429":
            return httpx.Response(429, headers={"ratelimit-reset": str(int(now) + 600)})
        if fault == "4xx":
            return httpx.Response(400)
        if fault in ("endpoint down", "outage"):
            spell = (now, now + self.rng.uniform(0, LONGEST_SPELL))
            self.down[EVERY_ENDPOINT if fault == "outage" else endpoint] = spell
        if fault in ("5xx before", "endpoint down", "outage"):
            return httpx.Response(self.rng.choice((500, 502, 503)))
        if fault == "expired token":
            tokens = self.world.network.tokens
            tokens.update({t: (did, 0) for t, (did, _) in tokens.items() if "access" in t})
        return None

    def after_the_server(self, fault, response):
        if fault == "crash after":
            raise Crash
        if fault == "timeout after":
            raise httpx.ReadTimeout("timed out")
        if fault == "5xx after":
            return httpx.Response(500)
        if fault == "drip":
            return httpx.Response(response.status_code, content=self.drip(response.content))
        if fault == "cut-off JSON":
            return httpx.Response(200, content=response.content[:-1])
        if fault == "short read" and response.is_success:
            if "records" not in (answer := response.json()):  # the PDS does not lag
                return httpx.Response(200, json=cut(answer, self.rng.choice((0, 1))))
        return response

    def drip(self, content):
        for at in range(LONGEST_REQUEST // DRIP_SECONDS - 1):
            self.world.clock.sleep(DRIP_SECONDS)
            yield content[at : at + 1]
        self.stall(DRIP_SECONDS)

    def stall(self, seconds):
        """Reach the longest that a request may take. Only the bot's own deadline gets it out."""
        tick_over = self.tick_over
        self.world.clock.sleep(seconds)
        if not tick_over.wait(timeout=120):
            self.broken.append("a request outlasted its deadline")
        raise httpx.ReadError("given up")
