"""The `voice` command: print the voice in force, try it on sample boards, and name its faults."""

import shutil
import sys
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomlkit

import renderer
from bot.publishing import outbox, weekly_standings
from config import Settings
from engines.network.network import Json
from engines.voice import texts
from sandbox.crowd import Crowd
from sandbox.dry import write_post
from sandbox.world import World
from service.commands import post_now

_BOARDS = {
    "voting": {"MILESTONES": "2"},
    "knockout": {"KNOCKOUT": "1", "MINE_BEHAVIOR": "telegraphed"},
    "drifting": {"KNOCKOUT": "1", "MINE_BEHAVIOR": "drifting"},
}
_CROWD = Crowd(voters=4, skill=0.85, flaggers=1)
_REQUESTS = ("help", "stats", "quiet", "stop", "forget me", "Z9", "is {} safe?", "{} for me, folks")
_TURNS_SHOWN = 3  # of each board, besides its last
_SEED = 1


def voice(settings: Settings, *, preview: bool) -> int:
    """Exit 1 if the operator's file has a fault. A warning alone is no fault."""
    in_force = texts.load(settings.voice_file)
    folder = settings.at_home(settings.dry_dir) / "voice" if preview else None
    if folder:
        shutil.rmtree(folder, ignore_errors=True)
    if folder or in_force is not texts.SHIPPED:
        for board in _BOARDS:
            in_force = in_force.without(_play_sample(board, settings.voice_file, folder))
    if folder:
        print(f"The samples are in {folder}")
    else:
        sys.stdout.buffer.write(as_toml(in_force).encode())  # TOML is UTF-8, whatever the locale
    for warning in renderer.voice_warnings(in_force):
        print(f"Warning: {warning}", file=sys.stderr)
    for fault in in_force.faults:
        print(fault, file=sys.stderr)
    return 1 if in_force.faults else 0


def as_toml(in_force: texts.Voice) -> str:
    """The shipped file, comments and all, with the operator's texts in place of its own."""
    document = tomlkit.parse(texts.SHIPPED_TOML)
    for key, entry in in_force.overrides.items():
        *tables, name = key.split(".")
        table: Any = document
        for part in tables:
            table = table[part]
        table[name] = entry
    return tomlkit.dumps(document)


def _play_sample(board: str, voice_file: Path, folder: Path | None) -> Mapping[str, texts.Entry]:
    """Play one board in this voice. Returns the texts for which a post had no room."""
    with TemporaryDirectory() as home:
        if voice_file.is_file():
            shutil.copy(voice_file, home)
        world = World(Path(home), _BOARDS[board], time.time(), _SEED)
        with closing(world.bot.db) as db:
            samples = _play(world, with_extras=board == "voting")
            for number, post in enumerate(samples, 1):
                record = post["value"]
                name = f"{board}-{number:02}-{'answer' if 'reply' in record else 'post'}"
                if folder:
                    write_post(folder / name, record, world.network.picture(record))
            return db.meta.texts_too_long


def _play(world: World, *, with_extras: bool) -> list[Json]:
    """The posts of a board's first turns and its last. The extras are the other kinds of post."""
    world.next_post()
    if with_extras:
        cell = world.saved.state.board.position().hidden()[0]
        for number, request in enumerate(_REQUESTS):
            world.say(f"visitor{number}", request.format(cell))
        world.poll()
    first_turns: list[Json] = []
    before_last_turn = 0
    while world.saved.state.playing:
        before_last_turn = len(world.bot_posts())
        if world.saved.state.turn <= _TURNS_SHOWN:
            first_turns = world.bot_posts()
        world.play_turn(_CROWD)
    if with_extras:
        world.bot.with_texts_that_fit(weekly_standings.queue_now)
        world.bot.with_texts_that_fit(post_now.queue_tutorial)
        outbox.send(world.bot)
    return first_turns + world.bot_posts()[before_last_turn:]
