"""The `voice` command: print or write the voice in force, try it out, and name its faults."""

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
from engines.network.files import write_private
from engines.network.network import Json
from engines.store.backups import keep_copy
from engines.voice import texts
from engines.voice.entries import Entry
from sandbox.crowd import Crowd
from sandbox.dry import write_post
from sandbox.world import World
from service.commands import post_now
from service.commands.every_key import every_key

_BOARDS = {
    "voting": {"MILESTONES": "2", "REPLY_BUDGET": "100"},
    "knockout": {"KNOCKOUT": "1", "MINE_BEHAVIOR": "telegraphed"},
    "drifting": {"KNOCKOUT": "1", "MINE_BEHAVIOR": "drifting"},
}
_CROWD = Crowd(voters=4, skill=0.85, flaggers=1)
# What each visitor says, in order. {} is a hidden cell.
_VISITS = (
    ("help", "stats", "numbers"),
    ("marks", "voting", "points"),
    ("standings", "board", "about"),
    ("why", "hint", "why {}"),
    ("Z9", "is {} safe?", "{} for me, folks"),
    ("quiet", "loud", "stop", "start", "no tags", "tag me"),
    ("remind me", "no reminders", "remind me"),
    ("forget me", "no", "forget me", "yes"),
)
_TURNS_SHOWN = 3  # of each board, besides its last
_SEED = 1


def voice(settings: Settings, *, preview: bool, write: bool) -> int:
    """Exit 1 if the operator's file has a fault. A warning alone is no fault."""
    in_force = texts.load(settings.voice_file)
    folder = settings.at_home(settings.dry_dir) / "voice" if preview else None
    if folder:
        shutil.rmtree(folder, ignore_errors=True)
    if folder or in_force.overrides:
        for board in _BOARDS:
            in_force = in_force.without(_play_sample(board, settings.voice_file, folder))
    if folder:
        (folder / "every-key.txt").write_text(every_key(in_force), encoding="utf-8")
        print(f"The samples are in {folder}. every-key.txt has each text, filled in")
    for warning in in_force.plural_warnings() + renderer.voice_warnings(in_force):
        print(f"Warning: {warning}", file=sys.stderr)
    for fault in in_force.faults:
        print(fault, file=sys.stderr)
    if write:
        _write(settings, in_force)
    elif not folder:
        sys.stdout.buffer.write(as_toml(in_force).encode())  # TOML is UTF-8, whatever the locale
    return 1 if in_force.faults else 0


def as_toml(in_force: texts.Voice) -> str:
    """The shipped file, comments and all, with the operator's texts in place of its own."""
    document = tomlkit.parse(texts.SHIPPED_TOML)
    for key, entry in in_force.overrides.items():
        *tables, name = key.split(".")
        table: Any = document
        for part in tables:
            table = table[part]
        table[name] = _toml_value(entry)
    return tomlkit.dumps(document)


def _toml_value(entry: Entry) -> object:
    """Plural forms stay on their key's line, and each wording of a list gets a line."""
    if isinstance(entry, dict):
        forms = tomlkit.inline_table()
        forms.update(entry)
        return forms
    if isinstance(entry, list):
        wordings = tomlkit.array().multiline(True)
        wordings.extend(map(_toml_value, entry))
        return wordings
    return entry


def _write(settings: Settings, in_force: texts.Voice) -> None:
    file = settings.voice_file
    if in_force.faults:
        print(f"{file} is unchanged, or its faulty texts would be lost. Mend them", file=sys.stderr)
        return
    if file.exists():
        print(
            f"Your file as it was, with its comments: {keep_copy(file, settings.minesweeper_home)}"
        )
    file.parent.mkdir(parents=True, exist_ok=True)
    write_private(file.resolve(), as_toml(in_force))  # a link to the file stays a link
    print(f"Wrote the whole voice to {file}")


def _play_sample(board: str, voice_file: Path, folder: Path | None) -> Mapping[str, Entry]:
    """Play one board in this voice. Returns the texts of which no post could be made."""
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
    first_turns: list[Json] = []
    before_last_turn = 0
    while world.saved.state.playing:
        turn = world.saved.state.turn
        if with_extras and turn == 1:
            _visit(world)
        before_last_turn = len(world.bot_posts())
        if turn <= _TURNS_SHOWN:
            first_turns = world.bot_posts()
        world.play_turn(_CROWD)
    if with_extras:
        world.next_post()  # the next board, with its reminder
        world.bot.with_texts_that_fit(weekly_standings.queue_now)
        world.bot.with_texts_that_fit(post_now.queue_tutorial)
        world.bot.with_texts_that_fit(post_now.queue_announcement)
        outbox.send(world.bot)
    return first_turns + world.bot_posts()[before_last_turn:]


def _visit(world: World) -> None:
    cell = world.saved.state.board.position().hidden()[0]
    for step in range(max(map(len, _VISITS))):
        for number, requests in enumerate(_VISITS):
            if step < len(requests):
                world.say(f"visitor{number}", requests[step].format(cell))
        world.poll()
