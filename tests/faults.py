"""Play the real tick while any network call or database write may fail, then audit the result."""

import argparse
import logging
import re
import sqlite3
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path
from random import Random

sys.path[:0] = [str(Path(__file__).resolve().parents[up]) for up in (0, 1)]

import httpx
from tqdm import tqdm

from position import Cell
from renderer import display_grid, grid_in
from sandbox.crowd import Crowd
from sandbox.world import World
from service.tick import tick
from support.boards import boards_posted, facets_of, pacific
from wire.network import LoginRefused
from wire.records import alt_of

MODES = [
    {},
    {"KNOCKOUT": "1"},
    {"MINE_BEHAVIOR": "telegraphed"},
    {"KNOCKOUT": "1", "MINE_BEHAVIOR": "telegraphed"},
]
NETWORK_FAULTS = (
    *("refusal", "4xx", "timeout before", "timeout after", "late arrival", "429", "5xx before"),
    *("5xx after", "cut-off JSON", "expired token", "short read", "clock jump"),
    *("crash before", "crash after"),
)
DISK_FAULTS = ("full disk", "locked database", "clock jump", "crash before", "crash after")
TURNS_A_RUN = 50


class Crash(BaseException):
    """The process dies here."""


class Trial(httpx.BaseTransport):
    def __init__(self, home, seed, journal=True):
        self.rng, self.rate, self.journal = Random(seed), 0, journal
        self.injected = Counter()
        self.in_flight = []
        self.votes = []  # board, turn, player, cell, and whether every read that turn was whole
        self.skew = 0
        settings = {**MODES[seed % len(MODES)], "MILESTONES": "5 20 60", "POLL_SECONDS": "900"}
        world = self.world = World(home, settings, pacific(2026, 6, 6, 1), seed)
        world.network.now = lambda: world.clock.time - self.skew  # only the bot's clock jumps
        world.transport = self
        self.restart()

    def restart(self):
        self.world.restart()
        db = self.world.bot.db
        db._run = partial(self.write, db, db._run)
        if not self.journal:
            db.write_intent = lambda **intent: None

    def draw(self, faults, rate):
        if self.rng.random() >= rate:
            return None
        fault = self.rng.choice(faults)
        self.injected[fault] += 1
        if fault == "clock jump":
            jump = self.rng.uniform(-2, 9) * 3600 if not self.skew else -self.skew
            self.world.clock.time += jump
            self.skew += jump
        if fault == "crash before":
            raise Crash
        return fault

    def write(self, db, run, statement, *values):
        commits = statement == "COMMIT" or not (
            statement.lstrip().startswith(("SELECT", "PRAGMA")) or db._sql.in_transaction
        )
        fault = self.draw(DISK_FAULTS, self.rate * commits)
        if fault in ("full disk", "locked database"):
            raise sqlite3.OperationalError(fault)
        cursor = run(statement, *values)
        if fault == "crash after":
            raise Crash
        return cursor

    def handle_request(self, request):
        network = self.world.network
        while self.in_flight and self.rng.random() < 0.15:
            network.handle_request(self.in_flight.pop(0))
        posting = request.url.path.endswith("createRecord")
        fault = self.draw(NETWORK_FAULTS, self.rate * (4 if posting else 1))
        if fault == "refusal":
            raise httpx.ConnectError("refused")
        if fault == "late arrival":
            self.in_flight.append(request)
        if fault in ("timeout before", "late arrival"):
            raise httpx.ReadTimeout("timed out")
        if fault == "429":
            return httpx.Response(429, headers={"ratelimit-reset": str(int(network.now()) + 600)})
        if fault in ("4xx", "5xx before"):
            return httpx.Response(400 if fault == "4xx" else self.rng.choice((500, 502, 503)))
        if fault == "expired token":
            network.tokens.update(
                {t: (did, 0) for t, (did, _) in network.tokens.items() if "access" in t}
            )

        response = network.handle_request(request)
        if fault == "crash after":
            raise Crash
        if fault == "timeout after":
            raise httpx.ReadTimeout("timed out")
        if fault == "5xx after":
            return httpx.Response(500)
        if fault == "cut-off JSON":
            return httpx.Response(
                200, content=response.content[:-1], headers={"content-type": "application/json"}
            )
        if fault == "short read" and response.is_success:
            answer = response.json()
            for holder, name in (
                (answer.get("thread", {}), "replies"),
                (answer, "notifications"),
                (answer, "posts"),
            ):
                if name in holder:
                    holder[name] = holder[name][: self.rng.choice((0, 1))]
            return httpx.Response(200, json=answer)
        return response

    def until_next_post(self):
        world = self.world
        before = world.bot.db.board_posts(1)
        for _ in range(2_000):
            try:
                tick(world.bot)
            except (Crash, LoginRefused):
                self.restart()
            if world.bot.db.board_posts(1) != before or world.bot.db.get("halted"):
                return
            world.clock.sleep(self.rng.choice((5, 60, 1200, 1800)))
        raise AssertionError("play did not go on")

    def play(self, turns, rate):
        world = self.world
        for number in range(turns):
            cast = []
            if world.bot.db.latest_board():
                state = world.saved.state
                for at, (_, text) in enumerate(world.crowd_replies(Crowd(3, 0.9, flaggers=1))):
                    name = f"player{(number * 3 + at) % 12}"  # each rests while a late vote is due
                    did = world.network.posts[world.say(name, text)]["did"]
                    if (move := re.match(r"[^🚩]*?([A-P]\d+)", text)) and not text.startswith(
                        ("flag", "mine")
                    ):
                        cast += [(state.number, state.turn, did, move[1])] * (
                            did not in state.benched
                        )
                if number % 7 == 0:
                    world.say("asker", "stats")
            short_reads, self.rate = self.injected["short read"], rate
            self.until_next_post()
            self.rate = 0
            self.votes += [(*vote, short_reads == self.injected["short read"]) for vote in cast]
            if world.bot.db.get("halted"):
                return

    def audit(self):
        """Every broken promise, in words."""
        world, db = self.world, self.world.bot.db
        broken = [f"halted: {db.get('halted')}"] if db.get("halted") else []
        posts = {}
        for record in boards_posted(world):
            board = int(re.search(r"board (\d+)", alt_of(record))[1])
            turn = re.search(r"(?:[Tt]urn|took) (\d+)", record["text"])
            at = (board, int(turn[1]) if turn else 0)
            broken += [f"posted twice: {at}"] * (at in posts)
            posts[at] = grid_in(alt_of(record))
        for (before, old), (after, new) in pairwise(posts.items()):
            if after == (before[0], before[1] + 1):
                pairs = list(zip("".join(old), "".join(new), strict=True))
                if any(a != b for a, b in pairs if a.isdigit() or a == "*") or old == new:
                    broken.append(f"{after} does not extend {before}")
            elif after != (before[0] + 1, 0):
                broken.append(f"{after} follows {before}")
        state = world.saved.state
        if list(posts.items())[-1] != ((state.number, state.turn), display_grid(state.board)):
            broken.append("the saved state is not the last post")

        moves = {tuple(row) for row in db._rows("SELECT board, turn, player, cell FROM moves")}
        for board, turn, player, cell, whole in self.votes:
            if not any(
                (board, turn + late, player, cell) in moves
                for late in (1, 2, 3)[: 1 if whole else 3]
            ):
                # Missed by a short read, it is excused only if it could no longer be played.
                row, col = Cell.named(cell)
                later = [posts.get((board, turn + late)) for late in (1, 2, 3)]
                if whole or all(grid and grid[row][col] in "?FC" for grid in later):
                    broken.append(f"lost vote: {cell} on {board, turn}")

        said = Counter()
        for record in (post["value"] for post in world.bot_posts()):
            if "reply" in record:
                said[record["reply"]["parent"]["uri"]] += 1
            elif record["text"].startswith("🏅"):
                said[facets_of(record)[0][2], record["text"].split()[4]] += 1
            elif record["text"].startswith("🏆"):
                said[alt_of(record).partition("\n")[0]] += 1
        broken += [f"said twice: {what}" for what, times in said.items() if times > 1]
        return broken + scores_that_do_not_add_up(db)


def scores_that_do_not_add_up(db):
    query = """SELECT did FROM players WHERE
        move_points != (SELECT total(points) FROM moves WHERE player = did) OR
        move_points != (SELECT total(points) FROM scores WHERE player = did AND kind = 'move') OR
        flag_points != (SELECT total(points) FROM scores WHERE player = did AND kind = 'flag')"""
    return [f"the scores of {row[0]} do not add up" for row in db._rows(query)]


def run(seed, turns=TURNS_A_RUN, rate=0.04, journal=True):
    """The broken promises of one seeded run, and the faults that it met."""
    with tempfile.TemporaryDirectory() as home:
        trial = Trial(Path(home), seed, journal)
        trial.play(turns, rate)
        while trial.in_flight:
            trial.world.network.handle_request(trial.in_flight.pop())
        trial.play(3, rate=0)
        broken = trial.audit()
        trial.world.bot.db.close()
    return [f"seed {seed}: {what}" for what in broken], trial.injected


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--rate", type=float, default=0.04, help="of faults, a call or commit")
    parser.add_argument("--no-journal", action="store_true", help="show that the audit can fail")
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + -(-args.turns // TURNS_A_RUN))
    broken, injected = [], Counter()
    with ProcessPoolExecutor(initializer=logging.disable, initargs=(logging.ERROR,)) as pool:
        runs = pool.map(partial(run, rate=args.rate, journal=not args.no_journal), seeds)
        for found, met in tqdm(runs, total=len(seeds), disable=None):
            broken += found
            injected += met
    print(f"{len(seeds) * TURNS_A_RUN:,} turns, {injected.total():,} faults: {dict(injected)}")
    print("\n".join([*broken[:20], f"{len(broken)} violations"]))
    return bool(broken)


if __name__ == "__main__":
    sys.exit(main())
