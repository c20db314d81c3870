"""A release and this code take turns with one database, as in a deploy that rolls back."""

import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import config
from support.site import copy_previous_release

pytestmark = pytest.mark.system

# Each stint plays a few turns, and is stopped with a board post unconfirmed and an answer queued.
STINT = """
import pickle, sys
from pathlib import Path
import httpx
from sandbox.crowd import Crowd
from sandbox.world import World

POSTS = "app.bsky.feed.post"

home = Path(sys.argv[1])
carried = home / "carried.pickle"
clock, posts = pickle.loads(carried.read_bytes()) if carried.exists() else (1_780_416_000, [])
settings = {"KNOCKOUT": "1", "TIERS": "20x20:60", "BIG_BOARD_DAY": "off"}
world = World(home, settings, clock + 600, seed=len(posts))
names = "otter heron lynx newt wren vole ibis moth asker player8 player9 player10 player11"
for name in names.split():
    world.network.register(f"{name}.test")
upload, put = world.network.xrpc_upload_blob, world.network.xrpc_put_record
for did, key, record, picture in posts:
    if picture:
        upload(did, {"data": picture})
    put(did, {"collection": POSTS, "rkey": key, "record": record})

crowd = Crowd(12, skill=1, flaggers=2)
world.next_post()
for _ in range(2):
    world.play_turn(crowd)
assert not world.bot.trouble and not world.bot.db.outbox(), world.bot.trouble

def fail_to_post(request):
    if request.url.path.endswith("createRecord"):
        return httpx.Response(502)
    return world.network.handle_request(request)

world.transport = httpx.MockTransport(fail_to_post)
world.restart()
world.say("asker", "help")
world.poll()
world.poll()
world.play_turn(crowd)
assert world.bot.db.intent() and world.bot.db.outbox()
posts = [
    (post["did"], uri.rpartition("/")[2], post["value"], world.network.picture(post["value"]))
    for uri, post in world.network.posts.items()
]
carried.write_bytes(pickle.dumps((world.clock.time, posts)))
print(world.saved.state.number, world.saved.state.turn)
"""


def test_a_board_plays_on_through_an_upgrade_a_rollback_and_another_upgrade(tmp_path):
    released, home = tmp_path / "released", tmp_path / "home"
    copy_previous_release(released)
    reached = [
        subprocess.check_output([sys.executable, "-c", STINT, home], cwd=tree, text=True).split()
        for tree in (released, config.CODE, released, config.CODE)
    ]
    assert reached == [["1", str(turn)] for turn in (2, 5, 8, 11)]
    _, posts = pickle.loads((home / "carried.pickle").read_bytes())
    asked = [key for _, key, record, _ in posts if record["text"] == "help"]
    answered = [str(record.get("reply", {}).get("parent")) for _, _, record, _ in posts]
    assert [sum(key in parent for parent in answered) for key in asked] == [1, 1, 1, 0]


def test_a_player_whom_the_release_forgets_leaves_nothing_in_the_newer_tables(tmp_path):
    released = tmp_path / "released"
    copy_previous_release(released)
    file = shutil.copyfile(config.CODE / "tests/data/format-4.db", tmp_path / "minesweeper.db")
    with closing(sqlite3.connect(file)) as sql:
        (did,) = sql.execute("SELECT player FROM dropped_moves").fetchone()
    command = [sys.executable, "main.py", "forget", did]
    environment = {**os.environ, "MINESWEEPER_HOME": str(tmp_path)}
    subprocess.run(command, cwd=released, env=environment, input=b"yes\n", check=True)
    with closing(sqlite3.connect(file)) as sql:
        assert did not in "".join(sql.iterdump())
