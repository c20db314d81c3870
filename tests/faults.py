"""Play the real tick while any call or write may fail, briefly or for hours, and audit it."""

import argparse
import gc
import logging
import math
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest.mock import patch

TESTS = Path(__file__).resolve().parent
sys.path.insert(0, str(TESTS.parent))
sys.path.insert(0, str(TESTS))

from tqdm import tqdm

import renderer
from bot import forgetting
from bot.tick import OVERDUE_SECONDS
from engines.position import Cell
from play.caution import Risks, is_sound
from sandbox.crowd import Crowd
from sandbox.world import World
from service.health import checks, findings
from service.jobs import deploy
from support import audit, follower, spells
from support.audit import Vote
from support.boards import pacific
from support.follower import Follower
from support.havoc import EVERY_ENDPOINT, HOUR, Havoc
from support.says import says
from votes import parse_reply

MODES = [
    {},
    {"KNOCKOUT": "1"},
    {"MINE_BEHAVIOR": "telegraphed"},
    {"KNOCKOUT": "1", "MINE_BEHAVIOR": "telegraphed"},
    {"KNOCKOUT": "1", "KNOCKOUT_SPARES": "3", "MINE_BEHAVIOR": "chain"},
]
TURNS_A_RUN = 50
CALM_TURNS = 3
FAULT_RATE = 0.04  # a call or a commit
SPELL_RATE = 0.03  # a turn
SPELL_HOURS = (1, 14)
RUNS_TO_ONE_THROUGH_HTTPX = 10
IN_MEMORY = "/dev/shm" if Path("/dev/shm").is_dir() else None
SKILL = 0.9
POLL_SECONDS = 900
GAPS_BETWEEN_TICKS = (5, 60, 1200, 1800)
MOST_TICKS_A_TURN = 2_000
RUNS_BETWEEN_REPORTS = 20
OBJECTS_BETWEEN_COLLECTIONS = 20_000
VOTERS = 3
PLAYERS = 12  # each rests while a late vote of theirs could still count
UNSURE = "{} for me, zebra fans"
UNCLEAR = "is {} safe?"
EDIT = "edit"
ASKS = ("stats", "remind me", "why {}", "what do the numbers mean?", "hint")
ASIDES = (UNSURE, UNCLEAR, EDIT, "ask", "ask", "switch", "leave", None)
BY_THE_OPERATOR = "by the operator"
DAYS_TO_A_LIVELY_ONE = 5
DAY = 24 * HOUR
MOVE_IN_A_REPLY = re.compile(r"(?!flag|mine)[^🚩]*?([A-P]\d+)")  # as the synthetic crowd writes


class FollowUp(NamedTuple):
    """A reply whose writer will edit it, or will answer the bot's read-back or question."""

    name: str
    uri: str
    word: str
    votes: tuple = ()  # as they then stand


class Trial:
    """One seeded world, played by a talkative crowd while `Havoc` injects faults."""

    def __init__(self, home, seed, journal=True):
        (home / "hashtags.txt").write_text("#Puzzle\n")
        settings = {
            **MODES[seed % len(MODES)],
            "MILESTONES": "5 20 60",
            "POLL_SECONDS": str(POLL_SECONDS),
        }
        self.world = World(home, settings, pacific(2026, 6, 6, 1), seed)
        shortcut = seed // len(MODES) % RUNS_TO_ONE_THROUGH_HTTPX > 0
        self.havoc = Havoc(self.world, seed, journal, shortcut)
        self.spells, self.follower = self.havoc.spells, Follower(self.havoc.spells)
        self.rng = Random(f"{seed}/talk")
        self.votes = []  # each with whether every read that turn was whole
        self.follow_up = None
        self.leaver = None  # plays a turn, and is forgotten in the next
        self.forgotten = []
        self.last_words = []  # each yes to being forgotten: its writer and its URI
        self.unseen = set()  # board posts that were removed or hidden
        self.impaired = set()  # the sources of replies that have failed this turn
        self.set_back_before_tick = 0  # the clock may go back just after a deadline is set
        self.last_look = (0, 0)  # when, and how far the clock had been set back
        self.opted_out = False  # as the player who says stop and start last asked
        self.seen = Counter()
        self.broken = []

    def play(self, turns, rate):
        world, havoc = self.world, self.havoc
        for number in range(turns):
            if rate and not self.spells.kind and self.rng.random() < SPELL_RATE:
                self.cast_a_spell()
            cast = self.talk(number) if world.bot.db.latest_board() else []
            short_reads = havoc.injected["short read"]
            self.impaired = set()
            cast += self.until_next_turn(rate)
            self.keep_for_the_audit(cast, short_reads != havoc.injected["short read"])
            if world.bot.db.meta.halted:
                return

    def cast_a_spell(self):
        rng = self.rng
        kind, seconds = rng.choice(spells.KINDS), rng.uniform(*SPELL_HOURS) * HOUR
        self.spells.cast(kind, seconds, rng.choice(spells.ENDPOINTS), rng.random() < 0.5)
        self.havoc.injected[kind] += 1
        del self.follower.looks[follower.UNSEEN]  # a spell like the last is not the same one
        self.follower.unanswered_mentions = 0

    def keep_for_the_audit(self, votes, short_read):
        """No bot could know of a vote that neither its thread nor the notifications showed."""
        if self.impaired and (short_read or len(self.impaired) > 1):
            self.seen["votes that no source showed"] += len(votes)
        else:
            self.votes += [(vote, not short_read) for vote in votes]

    def talk(self, number):
        """Write one turn's replies, and return the votes among them."""
        world, (state, rules, _) = self.world, self.world.saved
        self.follow_up, cast = None, []
        if self.spells.kind:
            self.follower.mention_the_bot()
        else:
            self.follower.unanswered_mentions = 0
        if world.live_post not in world.network.posts:
            return cast
        for at, (_, text) in enumerate(world.crowd_replies(Crowd(VOTERS, SKILL, flaggers=1))):
            uri = world.say(f"player{(number * VOTERS + at) % PLAYERS}", text)
            did = world.network.posts[uri]["did"]
            move = MOVE_IN_A_REPLY.match(text)
            if move and did not in state.benched:
                risks = Risks(state.board.position())
                sure = parse_reply(text, rules.rows, rules.cols).sure
                vote = Vote(state.number, state.turn, did, move[1])
                counts = sure or is_sound(risks.needless(Cell.named(vote.cell)))
                cast.append(vote._replace(wanted=counts, may_be_late=counts))
        aside = self.rng.choice(ASIDES)
        if self.leaver:
            self.leave()
        elif aside == "ask":
            self.ask()
        elif aside == "switch":
            self.opted_out = not self.opted_out
            world.say("switcher", "stop" if self.opted_out else "start")
        elif aside == "leave" and cast:
            self.leaver = f"leaver{len(world.network.accounts)}"
            world.say(self.leaver, cast[0].cell)
            world.say(self.leaver, self.rng.choice(("remind me", "why?", "🍀")))
        elif aside and cast:
            self.write_a_doubt(f"doubter{number % PLAYERS}", aside, cast[0])
        return cast

    def ask(self):
        board = self.world.saved.state.board
        opened = [cell for cell in board.shape.cells if not board.is_hidden(cell)]
        self.world.say("asker", self.rng.choice(ASKS).format(self.rng.choice(opened)))

    def leave(self):
        name, self.leaver = self.leaver, None
        if self.rng.random() < 0.5:
            self.follow_up = FollowUp(name, self.world.say(name, "forget me"), "yes")
        else:
            self.follow_up = FollowUp(name, "", BY_THE_OPERATOR)

    def write_a_doubt(self, name, form, like):
        world, state = self.world, self.world.saved.state
        did = world.network.register(f"{name}.test")
        if did in state.benched:
            return
        vote = like._replace(player=did, may_be_late=False, wanted=True)
        if form == EDIT:
            first = str(self.rng.choice(state.board.position().hidden()))
            dropped = [vote._replace(cell=first, wanted=False)] * (first != vote.cell)
            self.follow_up = FollowUp(name, world.say(name, first), EDIT, (vote, *dropped))
            return
        text, wanted = form.format(like.cell), form == UNCLEAR
        reading = parse_reply(text, world.saved.rules.rows, world.saved.rules.cols)
        assert not reading.sure and reading.unclear == wanted, text
        votes = (vote._replace(wanted=wanted),)
        self.follow_up = FollowUp(name, world.say(name, text), "yes" if wanted else "no", votes)

    def follow_it_up(self):
        """Do so once the bot has asked, if the turn is still open. Returns the votes it settles."""
        if not self.follow_up:
            return ()
        world, (name, uri, word, votes) = self.world, self.follow_up
        did = world.network.register(f"{name}.test")
        if word == BY_THE_OPERATOR:
            if not world.bot.db.intent() and self.rng.random() < 0.8:
                return ()  # so that it often meets a post in the making
            forgetting.forget(world.bot.db, did, world.clock.time)
            self.forgotten.append(did)
        elif world.bot.db.intent():
            return ()
        elif word == EDIT:
            world.network.edit(uri, votes[0].cell)
        elif not (asked := world.network._replies_to(uri)):
            return ()
        elif votes:
            world.say(name, word, asked[0]["uri"])
        else:
            self.last_words.append((did, world.say(name, word, asked[0]["uri"])))
        self.follow_up = None
        self.seen[word if votes else "forgotten"] += 1
        return votes

    def until_next_turn(self, rate):
        """Tick until a new position is confirmed, and return the votes settled meanwhile."""
        world, havoc = self.world, self.havoc
        before = live = world.bot.db.live_post()
        settled = []
        began, set_back = havoc.true_time(), self.set_back_before_tick
        for _ in range(MOST_TICKS_A_TURN):
            self.set_back_before_tick = havoc.seconds_set_back
            self.note_what_is_hidden(live)
            havoc.rate = rate
            lived = havoc.tick()
            havoc.rate = 0
            self.note_what_is_hidden(live)
            self.follower.read_the_feed()
            earlier, live = live, world.bot.db.live_post()
            is_new = live and (not before or (live.board, live.turn) != (before.board, before.turn))
            if is_new or world.bot.db.meta.halted:
                return settled
            if live != earlier or world.bot.db.meta.waiting:
                began, set_back = havoc.true_time(), self.set_back_before_tick
            if lived:
                self.audit_verdict(havoc.true_time() - began, havoc.seconds_set_back - set_back)
            else:
                self.last_look = (havoc.true_time(), havoc.seconds_set_back)
            settled += self.follow_it_up()
            if live:
                self.spells.remove(live.uri)
            world.clock.sleep(havoc.rng.choice(GAPS_BETWEEN_TICKS))
        raise AssertionError("play did not go on")

    def note_what_is_hidden(self, live):
        spell = self.spells
        if live and (
            live.uri not in self.world.network.posts
            or spell.kind == spells.HIDDEN
            or spell.affects("getPosts")
        ):
            self.unseen.add(live.uri)
            self.impaired.add("threads")
        if spell.kind == spells.EMPTY and spell.affects("getPostThread"):
            self.impaired.add("threads")
        if spell.affects("listNotifications") or self.havoc.down_for("listNotifications"):
            self.impaired.add("notifications")

    def findings(self):
        return checks.gather(self.world.bot.settings, self.world.clock.time)

    def complaints(self):
        return [finding.text for finding in self.findings() if not finding.ok]

    def count_a_look(self, grievances):
        """A look counts only if the bot has had the time since the last one to itself."""
        now, set_back = self.havoc.true_time(), self.havoc.seconds_set_back
        if set_back != self.last_look[1]:
            self.last_look = (now, set_back)
        elif now - self.last_look[0] >= follower.LOOK_EVERY:
            self.last_look = (now, set_back)
            self.follower.looks.update(grievances)

    def audit_verdict(self, waited, set_back):
        """Note a verdict that is better than what can be seen from outside, in true time."""
        self.count_a_look(self.follower.grievances())
        looks = self.follower.looks
        wrong = [what for what in looks if looks[what] >= follower.LOOKS_TO_ATTENTION]
        if waited - set_back > HOUR + OVERDUE_SECONDS or not self.follower.boards:
            wrong.append("a board post is overdue")
        if (self.havoc.down_for(EVERY_ENDPOINT) or 0) - set_back > POLL_SECONDS:
            wrong.append("the bot is cut off")
        if not wrong:
            return
        self.seen.update(f"verdicts while {what}" for what in wrong)
        found = self.findings()
        if all(finding.ok for finding in found):
            self.broken.append(f"OK while {wrong[0]} ({self.spells.spell})")
        elif max(looks.values(), default=0) >= follower.LOOKS_TO_ALARM:
            if not findings.alarm(found):
                self.broken.append(f"no alarm while {wrong[0]} ({self.spells.spell})")

    def was_told_goodbye(self, yes):
        """After a day of faults the offer has lapsed, and the player is told that instead."""
        answers = self.world.network._replies_to(yes)
        return any(says(answer["value"]["text"], "command.forgotten") for answer in answers)

    def audit(self):
        """Every broken promise, in words. The faults must have stopped."""
        world, boards = self.world, self.follower.boards
        db, switcher = world.bot.db, world.network.register("switcher.test")
        broken = [*self.broken, *self.havoc.broken]
        broken += [f"not OK again: {complaint}" for complaint in self.complaints()]
        if world.bot.player(switcher).opted_out != self.opted_out:
            broken.append("the last stop or start was lost")
        grids = {post.at: post.grid for post in boards}
        broken += audit.posted_twice(boards, self.unseen)
        broken += audit.breaks_in(world, grids)
        broken += audit.lost_votes(world, self.votes, grids)
        broken += audit.repeats(world, self.spells.published.values(), boards, self.seen)
        told = [did for did, yes in self.last_words if self.was_told_goodbye(yes)]
        self.seen["offers to erase that lapsed"] += len(self.last_words) - len(told)
        broken += audit.traces_of(db, self.forgotten + told)
        self.seen["votes"] += len(self.votes)
        return broken + audit.scores_that_do_not_add_up(db)


class Result(NamedTuple):
    broken: list  # promises
    injected: Counter  # faults
    seen: Counter  # what the audit had to go on


@contextmanager
def scratch_home():
    """A home that is quick to write, where no picture is drawn and no real deploy is seen."""
    with (
        tempfile.TemporaryDirectory(dir=IN_MEMORY) as home,
        patch.object(renderer, "board_picture", follower.undrawn_picture),
        patch.object(deploy, "WORK", Path(home, "deploy")),
    ):
        yield Path(home)


def audited_run(seed, turns=TURNS_A_RUN, rate=FAULT_RATE, journal=True):
    with scratch_home() as home:
        trial = Trial(home, seed, journal)
        trial.play(turns, rate)
        trial.havoc.calm()
        trial.play(CALM_TURNS, rate=0)
        broken = trial.audit()
        trial.world.bot.db.close()
    return Result([f"seed {seed}: {what}" for what in broken], trial.havoc.injected, trial.seen)


def run(seed, turns=TURNS_A_RUN, rate=FAULT_RATE, journal=True):
    """The broken promises of one seeded run, and the faults that it met."""
    broken, injected, _ = audited_run(seed, turns, rate, journal)
    return broken, injected


def false_alarms(days, seed=0, step=60):
    """Every complaint about a bot with no fault, quiet hours, and a crowd that is mostly silent."""
    complaints, seen, rng = [], Counter(), Random(seed)
    with scratch_home() as home:
        settings = {**MODES[seed % len(MODES)], "QUIET_HOURS": "23-7"}
        world = World(home, settings, pacific(2026, 10, 17, 12), seed)  # daylight saving will end
        havoc = Havoc(world, seed, shortcut=True)
        for tick in range(days * DAY // step):
            havoc.tick()
            found = checks.gather(world.bot.settings, world.clock.time)
            complaints += [f"seed {seed}, tick {tick}: {one.text}" for one in found if not one.ok]
            seen[f"ticks waiting for {world.bot.db.meta.waiting or 'a deadline'}"] += 1
            if tick * step // DAY % DAYS_TO_A_LIVELY_ONE == 1 and rng.random() < step / HOUR:
                for name, text in world.crowd_replies(Crowd(VOTERS, SKILL, flaggers=1)):
                    world.say(name, text)
            world.clock.sleep(step)
        seen["posts"] = len(havoc.spells.published)
        world.bot.db.close()
    return complaints + havoc.broken, seen


def prepare_a_worker():
    logging.disable()
    gc.freeze()  # as the daemon does
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument(
        "--rate", type=float, default=FAULT_RATE, help="of faults, a call or commit"
    )
    parser.add_argument("--minutes", type=float, default=math.inf, help="stop early after these")
    parser.add_argument("--jobs", type=int, help="processes; default: one a core")
    parser.add_argument("--no-journal", action="store_true", help="show that the audit can fail")
    parser.add_argument(
        "--healthy-days", type=int, help="instead, look for false alarms over this many days"
    )
    args = parser.parse_args()
    if args.healthy_days:
        complaints, seen = false_alarms(args.healthy_days, args.seed)
        print(*complaints, f"Audited: {dict(seen)}", f"{len(complaints)} false alarms", sep="\n")
        return bool(complaints)
    seeds = range(args.seed, args.seed + math.ceil(args.turns / TURNS_A_RUN))
    one_run = partial(audited_run, rate=args.rate, journal=not args.no_journal)
    violations = 0
    injected, seen = Counter(), Counter()
    began = time.monotonic()
    with ProcessPoolExecutor(args.jobs, initializer=prepare_a_worker) as pool:
        results = tqdm(pool.map(one_run, seeds), total=len(seeds), disable=None)
        for runs, result in enumerate(results, 1):
            violations += len(result.broken)
            injected += result.injected
            seen += result.seen
            for promise in result.broken:
                tqdm.write(promise)
            time_is_up = time.monotonic() - began > args.minutes * 60
            if runs % RUNS_BETWEEN_REPORTS == 0 or runs == len(seeds) or time_is_up:
                tqdm.write(
                    f"{runs * TURNS_A_RUN:,} turns, {injected.total():,} faults,"
                    f" {violations} violations, {time.monotonic() - began:.0f} s"
                )
                sys.stdout.flush()
            if time_is_up:
                print(f"To go on from here: --seed {args.seed + runs}")
                pool.shutdown(cancel_futures=True)
                break
    print(f"Faults: {dict(injected)}\nAudited: {dict(seen)}\n{violations} violations")
    return bool(violations)


if __name__ == "__main__":
    sys.exit(main())
