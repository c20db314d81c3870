"""Play a whole board through the real loop with a synthetic crowd, and write its posts to disk.

Game settings come from the environment, as in MILESTONES="5 20" or KNOCKOUT=1. `.env` is not read.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import config
from sandbox.crowd import Crowd
from sandbox.dry import write_post
from sandbox.world import World
from service import leaderboard, outbox

NOT_OF_THE_GAME = ("POST_MODE", "DB_PATH", "LOG_PATH", "DRY_DIR")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    default = config.home() / os.environ.get("DRY_DIR", "dry-run") / "board"
    parser.add_argument("--out", type=Path, default=default)
    parser.add_argument("--voters", type=int, default=4)
    parser.add_argument("--skill", type=float, default=0.85)
    parser.add_argument("--seed", type=int)
    args = parser.parse_args()
    settings = {name: value for name, value in os.environ.items() if name not in NOT_OF_THE_GAME}

    with tempfile.TemporaryDirectory() as home:
        try:
            world = World(Path(home), settings, time.time(), args.seed)
        except config.ConfigError as error:
            sys.exit(str(error))
        world.next_post()
        while world.saved.state.playing:
            world.play_turn(Crowd(args.voters, args.skill, flaggers=2))
        leaderboard.queue_now(world.bot)
        outbox.send(world.bot)
        status = world.saved.state.board.status
        world.bot.db.close()

    for old in args.out.glob("[0-9][0-9][0-9][0-9]-*.*"):
        old.unlink()
    for number, post in enumerate(world.bot_posts(), 1):
        record = post["value"]
        kind = "reply" if "reply" in record else "post"
        write_post(args.out / f"{number:04}-{kind}", record, world.network.picture(record))
        if kind == "reply":
            parent = world.network.posts[record["reply"]["parent"]["uri"]]
            handle = world.network.accounts[parent["did"]].handle
            print(f"\n    @{handle}: {parent['value']['text'][:60]!r}")
            print("      ↳ " + " ".join(record["text"].split()))
        else:
            print(f"\n{'─' * 30} {number:04}\n{record['text']}")
    print(f"\nThe board was {status}. Its posts are in {args.out}")


if __name__ == "__main__":
    main()
