"""Measure how much the bot says to thirty regulars, and to a chatty crowd under write limits."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
sys.path.insert(0, str(ROOT / "tests"))

from engines.network.records import author_of
from engines.network.views import dig
from sandbox.crowd import Crowd
from sandbox.world import World
from support.boards import TUESDAY
from support.limits import WriteLimits
from support.says import says

DAY = 86_400
CHATTER = ("help", "stats", "Z9", "A1 or A2", "lovely game", "no")
TURNS_BETWEEN_RESTARTS = 25


def answers_by_player(world: World) -> dict[str, list[str]]:
    told: dict[str, list[str]] = {}
    for post in world.bot_posts():
        player = author_of(dig(post["value"], "reply", "parent", "uri"))
        if player not in ("", world.did):
            told.setdefault(world.network.accounts[player].handle, []).append(post["value"]["text"])
    return told


def regulars(home: Path, args: argparse.Namespace) -> None:
    """Thirty knockout players for 24 turns. `heron` has said quiet, and `late` joins half way."""
    world = World(home, {"KNOCKOUT": "1"}, TUESDAY, args.seed)
    world.next_post()
    world.say("heron", "quiet")
    turns = 0
    while turns < 24:
        replies = world.crowd_replies(Crowd(30, skill=0.875, flaggers=10))
        for at, (name, text) in enumerate(replies):
            world.say("late" if at == 5 and turns >= 12 else name, text)
        turns += bool(replies)
        world.poll()
        world.next_post()
    told = answers_by_player(world)
    for name in args.read:
        print(f"\n{name}:", *(" ".join(text.split()) for text in told[f"{name}.test"]), sep="\n- ")
    texts = Counter(text for theirs in told.values() for text in theirs)
    read_backs = sum(times for text, times in texts.items() if says(text, "ask.read_back"))
    print(
        f"{texts.total()} replies on {world.saved.state.number} boards, {read_backs} of them"
        f" read-backs; the commonest text went out {max(texts.values())} times"
    )


def chatty(home: Path, args: argparse.Namespace) -> None:
    """Two hundred players who move and chat on every two-minute turn, through restarts."""
    settings = {"KNOCKOUT": "1", "TURN_MINUTES": "2", "RESTART_DELAY_SECONDS": "120"}
    world = World(home, settings, TUESDAY, args.seed)
    server, rng = WriteLimits(world), world.rng
    world.next_post()
    posts = late = choices = ignored = 0
    while world.clock.time < TUESDAY + args.days * DAY:
        due, before = world.saved.deadline, world.live_post
        for name, text in world.crowd_replies(Crowd(200, skill=0.9, flaggers=20)):
            world.say(name, rng.choice(CHATTER) if rng.random() < 0.25 else text)
        leaver, stops = f"player{rng.randrange(8, 28)}", rng.random() < 0.5
        world.say(leaver, "stop" if stops else "start")
        world.poll()
        choices += 1
        ignored += world.bot.player(world.network.register(f"{leaver}.test")).opted_out != stops
        world.next_post()
        posts += 1
        late += world.live_post == before or world.bot.db.board_posts(1)[0].created_at > due + 1
        if posts % TURNS_BETWEEN_RESTARTS == 0:
            world.restart()
            world.network.forget(world.clock.time - 1800)
    most_an_hour, most_a_day = server.most.values()
    print(
        f"{posts:,} board posts, {late} late; {len(server.refused)} writes refused; at most"
        f" {most_an_hour:,} points an hour and {most_a_day:,} a day; {ignored} of {choices:,}"
        " stops and starts ignored"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    runs = {run.__name__: run for run in (regulars, chatty)}
    parser.add_argument("what", choices=runs)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=float, default=2, help="of the chatty crowd")
    parser.add_argument("--read", nargs="*", default=[], help="regulars whose answers to print")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        runs[args.what](Path(home), args)


if __name__ == "__main__":
    main()
