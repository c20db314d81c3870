"""Load measurements: a year of turns, one crowded turn, and a crowd on the reference servers."""

import argparse
import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from random import Random
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
sys.path.insert(0, str(ROOT / "tests"))

import httpx

import config
from bluesky import Bluesky
from bot.bot import load_board
from bot.replies import inbox
from db import Database
from engines.network import records
from engines.network.network import POSTS
from faults import MODES
from game import Board
from sandbox.crowd import Crowd
from sandbox.embedded import EmbeddedNetwork
from sandbox.world import World
from service.commands import post_now, report
from support.audit import scores_that_do_not_add_up
from support.boards import TUESDAY
from support.servers import PASSWORD, Install, Loopback, Servers, eventually
from votes import parse_reply

DAY = 86_400
SABOTAGES = ("paced", "paced-sly", "fresh", "fresh-sly")
WAYS = (
    "{}",
    "I vote {} #{n}",
    "flag {other}, then open {}",
    "not {other}! {} looks safe, take {n}",
)
# An unsure move with no yes is dropped unless it is sound.
SURE_WAYS = ("{}", "I vote {}", "flag {other}, open {}")


def megabytes(field: str, pid: int | str = "self") -> float:
    """Resident memory now (VmRSS) or at its peak (VmHWM). Linux only."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) / 1024


def one_year(mode: dict[str, str]) -> str:
    with tempfile.TemporaryDirectory() as home:
        world = World(Path(home), {**mode, "POLL_SECONDS": "1200"}, TUESDAY, seed=1)
        world.next_post()
        months, days = [], []
        for _ in range(12):
            costs = []
            for hour in range(730):
                for name, text in world.crowd_replies(Crowd(6, 0.9, flaggers=2)):
                    world.say(name, text)
                started = time.process_time()
                world.poll()
                world.next_post()
                costs.append(time.process_time() - started)
                if hour % 24 == 23:
                    today = world.clock.time - DAY
                    days.append(sum(post["arrived"] > today for post in world.bot_posts()))
                    world.network.forget(today)
            assert not world.bot.trouble, world.bot.trouble
            months.append((median(costs) * 1000, megabytes("VmRSS")))
        assert not scores_that_do_not_add_up(world.bot.db)
        started = time.perf_counter()
        report.gather(world.bot.db, world.bot.settings, None, world.clock.time, days=366)
        report_seconds = time.perf_counter() - started
        world.bot.db.close()
        size = world.bot.db.path.stat().st_size / 1e6
    (first_ms, first_mb), (_, second_mb), (last_ms, last_mb) = months[0], months[1], months[-1]
    return (
        f"{mode or 'voting'}: a turn takes {first_ms:.0f} ms in month 1, {last_ms:.0f} in 12;"
        f" memory {first_mb:.0f}, {second_mb:.0f}, {last_mb:.0f} MB in months 1, 2, 12;"
        f" database {size:.0f} MB; at most {3 * max(days):,} write points a day;"
        f" a report on all of it takes {report_seconds:.2f} s"
    )


def year(_: argparse.Namespace) -> None:
    with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
        for line in pool.map(one_year, MODES):
            print(line, flush=True)


def suspects(_: argparse.Namespace) -> None:
    """Whom `report` names after a month of six clumsy players and one saboteur."""
    for seed, (sabotage, knockout) in enumerate(product(SABOTAGES, "01"), 100):
        with tempfile.TemporaryDirectory() as home:
            world = World(Path(home), {"KNOCKOUT": knockout, "REPLY_BUDGET": "0"}, TUESDAY, seed)
            world.next_post()
            while world.clock.time < TUESDAY + 30 * DAY:
                world.play_turn(Crowd(6, 0.7, slips=0.02, saboteurs=1, sabotage=sabotage))
            db = world.bot.db
            accounts = sum(row.handle.startswith("saboteur") for row in db.players())
            for days in (30, 7):
                listed = report.gather(db, world.bot.settings, None, world.clock.time, days)[
                    "suspects"
                ]
                named = [row["handle"] for row in listed]
                caught = sum(handle.startswith("saboteur") for handle in named)
                print(
                    f"{sabotage}, KNOCKOUT={knockout}, --days {days}: {caught} of the month's"
                    f" {accounts} saboteur accounts, and {len(named) - caught} honest players",
                    flush=True,
                )
            db.close()


def live_board(db: Database) -> Board:
    saved = load_board(db)
    assert saved, "a board has been posted"
    return saved.state.board


def crowd_texts(board: Board, count: int, ways: Sequence[str] = WAYS) -> Iterator[str]:
    rng = Random(1)
    safe = [cell for cell in board.position().hidden() if cell not in board.mines]
    for number in range(count):
        cell, other = rng.sample(safe, 2)
        yield rng.choice(ways).format(cell, other=other, n=number + 100)


def crowd(args: argparse.Namespace) -> None:
    """The real daemon, with the servers in another process. No poll has read any reply before."""
    for count in (0, *args.replies):
        network = EmbeddedNetwork(time.time)
        with Loopback(network) as server, tempfile.TemporaryDirectory() as home:
            # With no replies, a board that needs a guess would wait hours for a player.
            settings = {"TIERS": "16x16:40", "GUESS_WAIT_HOURS": "0"}
            install = Install(Servers(server.url, server.url), home, **settings)
            install.succeed("turn")
            db = install.bot().db
            live = db.board_posts(1)[0].uri
            for number, text in enumerate(crowd_texts(live_board(db), count)):
                network.reply(network.register(f"p{number}.test"), text, live)
            db.set_deadline(1, time.time() + 6)
            db.set("retry_at", time.time() + 6)  # idle until then: one tick does all the reading
            with install.daemon() as daemon:
                time.sleep(5)
                before = cpu_seconds(daemon.pid)
                eventually(lambda db=db: db.turns(1)[1:] and not db.outbox(), 300)
                cpu, peak = cpu_seconds(daemon.pid) - before, megabytes("VmHWM", daemon.pid)
            print(
                f"{count:6,} replies: {db.turns(1)[1].voters:,} counted,"
                f" {cpu:.2f} s of CPU, peak {peak:.0f} MB;"
                f" {min(outside_the_network(count) for _ in range(3)):.2f} s outside the network"
            )


def outside_the_network(count: int) -> float:
    """The CPU for the same turn in this process, less what the transport takes."""
    with tempfile.TemporaryDirectory() as home:
        world, serving = World(Path(home), {"TIERS": "16x16:40"}, TUESDAY, seed=1), []

        def serve(request: httpx.Request) -> httpx.Response:
            started = time.process_time()
            response = world.network.handle_request(request)
            serving.append(time.process_time() - started)
            return response

        world.next_post()
        world.transport = httpx.MockTransport(serve)
        world.restart()
        for number, text in enumerate(crowd_texts(world.saved.state.board, count)):
            world.say(f"p{number}", text)
        parse_reply.cache_clear()
        # As the daemon does; here the freeze also sets aside the servers' data.
        gc.freeze()
        gc.set_threshold(20_000)
        started = time.process_time()
        world.next_post()
        return time.process_time() - started - sum(serving)


def against(args: argparse.Namespace) -> None:
    """The crowded turn's CPU here and in another commit, by turns, each in a fresh process."""
    script = "import load; print(min(load.outside_the_network({}) for _ in range(3)))"
    with tempfile.TemporaryDirectory() as other:
        archive = subprocess.check_output(["git", "archive", args.commit], cwd=config.CODE)
        subprocess.run(["tar", "-x", "-C", other], input=archive, check=True)
        for count in args.replies:
            command = [sys.executable, "-c", script.format(count)]
            rounds = [
                [
                    float(
                        subprocess.check_output(
                            command, cwd=next(Path(tree).glob("*/load.py")).parent
                        )
                    )
                    for tree in (config.CODE, other)
                ]
                for _ in range(5)
            ]
            here, there = map(min, zip(*rounds, strict=True))
            print(f"{count:6,} replies: {here:.2f} s against {there:.2f} s, or {here / there:.2f}x")


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


class Metered(httpx.HTTPTransport):
    """Counts the JSON that is downloaded, before any compression."""

    downloaded = 0

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        request.headers["accept-encoding"] = "identity"
        response = super().handle_request(request)
        self.downloaded += len(response.read())
        return response


def reference(args: argparse.Namespace) -> None:
    """Replies arrive over sixty polls, as they would in an hour."""
    urls = json.loads(
        os.environ.get("TESTNET")
        or sys.exit("Set TESTNET to the line that tests/testnet/up.sh prints.")
    )
    servers, count = Servers(urls["pds"], urls["appview"]), args.replies[0]
    people = [servers.person() for _ in range(count)]
    with tempfile.TemporaryDirectory() as home:
        install, meter = Install(servers, home, TIERS="16x16:40"), Metered()
        bot = install.bot()
        bot.network = Bluesky(
            urls["pds"],
            install.account.handle,
            PASSWORD,
            Path(home, "session.json"),
            transport=meter,
        )
        post_now.turn(bot)
        live, texts = (
            install.boards()[0]["ref"],
            list(crowd_texts(live_board(bot.db), count, SURE_WAYS)),
        )
        eventually(lambda: bot.network.posts([live.uri]))
        meter.downloaded = 0
        for poll in range(60):
            for at in range(poll, count, 60):
                last = people[at].write(POSTS, records.as_reply({"text": texts[at]}, live, live))
            eventually(
                lambda last=last: people[0].ask("app.bsky.feed.getPosts", uris=[last.uri])["posts"]
            )
            bot.now = lambda poll=poll: time.time() + 60 * poll
            inbox.poll(bot)
        polling, bot.now = meter.downloaded, time.time
        post_now.turn(bot)
        closing = meter.downloaded - polling
        print(
            f"{bot.db.turns(1)[1].voters:,} of {count:,} votes counted;"
            f" 60 polls downloaded {polling / 1e6:.1f} MB and closing {closing / 1e6:.1f} MB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    runs = {run.__name__: run for run in (year, suspects, crowd, against, reference)}
    parser.add_argument("what", choices=runs)
    parser.add_argument("--replies", type=int, nargs="+")
    parser.add_argument("--commit", default="HEAD~1", help="to measure against")
    args = parser.parse_args()
    usual = {"crowd": [500, 5000, 20_000], "against": [5000]}
    args.replies = args.replies or usual.get(args.what, [1000])
    runs[args.what](args)


if __name__ == "__main__":
    main()
