"""Write tests/data/format-N.db for the newest format: a busy game, stopped in mid-board.

It holds bets, a bench, warnings, an unconfirmed board post and a queued answer.
"""

import shutil
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from bot import forgetting
from db import MIGRATIONS
from sandbox.crowd import Crowd
from sandbox.world import World
from solver import analyse

START = 1_780_416_000  # a Tuesday morning
SETTINGS = {"KNOCKOUT": "1", "MINE_BEHAVIOR": "telegraphed", "MILESTONES": "20"}
CROWD = Crowd(voters=6, skill=0.8, flaggers=2)
BOARDS = 2


def stop_in_mid_board(world: World) -> bool:
    """Play until the second board has all that a fixture needs. False if it ends first."""
    world.next_post()
    world.say("quiet", "stop")
    world.say("shy", "no tags")
    forgetting.forget(world.bot.db, world.network.register("gone.test"), world.clock.time)
    while (state := world.saved.state).number <= BOARDS:
        if state.number == BOARDS and state.playing and state.bets and state.benched:
            return True
        call_a_proven_mine(world)
        world.play_turn(CROWD)
    return False


def call_a_proven_mine(world: World) -> None:
    """A learner's slip, which leaves a dropped move and a named mine."""
    position = world.saved.state.board.position()
    unwarned = [cell for cell in position.hidden() if cell not in position.warned]
    if mines := [cell for cell in unwarned if analyse(position).risk(cell) == 1]:
        world.say("learner", str(mines[0]))


def leave_posts_unsent(world: World) -> None:
    def fail_to_post(request: httpx.Request) -> httpx.Response:
        if request.url.path.endswith("createRecord"):
            return httpx.Response(httpx.codes.BAD_GATEWAY)
        return world.network.handle_request(request)

    world.transport = httpx.MockTransport(fail_to_post)
    world.restart()
    world.say("curious", "how do points work?")
    world.say("leaving", "forget me")
    world.poll()
    world.play_turn(CROWD)


def main() -> None:
    for seed in count(1):
        with TemporaryDirectory() as home:
            world = World(Path(home), SETTINGS, START, seed)
            if stop_in_mid_board(world):
                leave_posts_unsent(world)
                fixture = ROOT / f"tests/data/format-{len(MIGRATIONS)}.db"
                print(shutil.copyfile(world.bot.db.back_up(world.clock.time), fixture))
                return


if __name__ == "__main__":
    main()
