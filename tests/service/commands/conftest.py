import io
import sys
import time
from functools import partial

import pytest

import main
from bluesky import PublicView


@pytest.fixture
def run(capsys, monkeypatch):
    """`main.py ARGS` in this process: its status, stdout and stderr."""

    def call(*args, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return (main.main(list(map(str, args))), *capsys.readouterr())

    return call


@pytest.fixture
def operated(make_world, monkeypatch):
    """Make a world whose home, clock and public view are those of the commands that `run` runs."""

    def make(**settings):
        world = make_world(**settings)
        monkeypatch.setenv("MINESWEEPER_HOME", world.environ["MINESWEEPER_HOME"])
        monkeypatch.setattr(time, "time", world.clock.now)
        monkeypatch.setenv("BLUESKY_APPVIEW", world.environ["BLUESKY_APPVIEW"])
        appview = partial(PublicView, transport=world.network)
        monkeypatch.setattr("service.commands.report.PublicView", appview)
        return world

    return make
