import io
import sys
import time

import pytest

import main


@pytest.fixture
def run(capsys, monkeypatch):
    """`main.py ARGS` in this process: its status, stdout and stderr."""

    def call(*args, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return (main.main(list(map(str, args))), *capsys.readouterr())

    return call


@pytest.fixture
def operated(make_world, monkeypatch):
    """Make a world whose home and clock are those of the commands that `run` runs."""

    def make(**settings):
        world = make_world(**settings)
        monkeypatch.setenv("MINESWEEPER_HOME", world.environ["MINESWEEPER_HOME"])
        monkeypatch.setattr(time, "time", world.clock.now)
        return world

    return make
