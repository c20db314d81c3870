"""Play whole boards through the real loop with a synthetic crowd, and write their posts to disk.

Game settings come from the environment, as in MILESTONES="5 20" or KNOCKOUT=1. `.env` is not read.
"""

import argparse
import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from engines.python_check import exit_unless_suitable

if __name__ == "__main__":
    exit_unless_suitable()

import config
from bot.publishing import outbox, weekly_standings
from engines.voice.texts import FILE_NAME
from game import add_behavior_folder
from play.ladder import NextBoard
from sandbox import options
from sandbox.crowd import Crowd
from sandbox.dry import write_post
from sandbox.world import World

NOT_OF_THE_GAME = ("POST_MODE", "DB_PATH", "LOG_PATH", "DRY_DIR")
USUAL_CROWD = Crowd(skill=0.85, flaggers=2)
NIGHT_FALLS = 2  # turns into each board
QUOTED = 60  # characters of a reply that are printed above its answer


def build_parser():
    parser = argparse.ArgumentParser(description=__doc__)
    default = config.home() / os.environ.get("DRY_DIR", "dry-run") / "board"
    parser.add_argument("--out", type=Path, default=default)
    parser.add_argument("--seed", type=int)
    parser.add_argument(
        "--boards", type=options.Number(int, 1), default=1, metavar="N", help="default: 1"
    )
    parser.add_argument("--big", action="store_true", help="start with the big board")
    parser.add_argument(
        "--night",
        type=options.Number(int, 0),
        default=0,
        metavar="TURNS",
        help=f"nobody replies for this long, from {NIGHT_FALLS} turns into each board",
    )
    for name, flag in options.CROWD_FLAGS.items():
        usual = getattr(USUAL_CROWD, name)
        parser.add_argument(
            options.option(name),
            type=flag.read,
            default=None if name == "flaggers" else usual,  # which depends on the voters
            metavar=flag.metavar,
            help=f"{flag.meaning}; default: {usual}",
        )
    return parser


def play_board(world, crowd, night):
    """Open the next board and play it out. Each turn is polled once, for its immediate answers."""
    nobody = replace(crowd, turnout=0, saboteurs=0)
    world.next_post()
    while (state := world.saved.state).playing:
        asleep = NIGHT_FALLS <= state.turn < NIGHT_FALLS + night
        for name, text in world.crowd_replies(nobody if asleep else crowd):
            world.say(name, text)
        deadline = world.saved.deadline
        if world.clock.now() + world.bot.settings.poll_seconds < deadline:
            world.poll()
        world.next_post()
    return state.board.status


def write_posts(world, folder):
    """Write each of the bot's posts to the folder, and print them as a follower would meet them."""
    for old in folder.glob("[0-9][0-9][0-9][0-9]-*.*"):
        old.unlink()
    for number, post in enumerate(world.bot_posts(), 1):
        record = post["value"]
        kind = "reply" if "reply" in record else "post"
        write_post(folder / f"{number:04}-{kind}", record, world.network.picture(record))
        if kind == "reply":
            parent = world.network.posts[record["reply"]["parent"]["uri"]]
            handle = world.network.accounts[parent["did"]].handle
            print(f"\n    @{handle}: {parent['value']['text'][:QUOTED]!r}")
            print("      ↳ " + " ".join(record["text"].split()))
        else:
            print(f"\n{'─' * 30} {number:04}\n{record['text']}")


def main():
    parser = build_parser()
    args = parser.parse_args()
    if args.flaggers is None:
        args.flaggers = min(USUAL_CROWD.flaggers, args.voters)
    try:
        crowd = options.crowd_from(vars(args))
    except ValueError as error:
        parser.error(str(error))
    settings = {name: value for name, value in os.environ.items() if name not in NOT_OF_THE_GAME}
    add_behavior_folder(config.home())

    with tempfile.TemporaryDirectory() as home:
        Path(home, FILE_NAME).symlink_to(config.home() / FILE_NAME)  # the operator's voice
        try:
            world = World(Path(home), settings, time.time(), args.seed)
        except config.ConfigError as error:
            sys.exit(str(error))
        if args.big:
            if world.bot.settings.big_board_day == "off":
                parser.error("--big: BIG_BOARD_DAY=off turns the big board off")
            world.bot.db.meta.next_board = NextBoard(big=True)
        endings = [play_board(world, crowd, args.night) for _ in range(args.boards)]
        weekly_standings.queue_now(world.bot)
        outbox.send(world.bot)
        world.bot.db.close()

    write_posts(world, args.out)
    print(f"\nThe board was {', and the next '.join(endings)}. Its posts are in {args.out}")


if __name__ == "__main__":
    main()
