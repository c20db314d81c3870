"""The `minesweeper-bot` command of an installed copy."""

import runpy
import sys
from pathlib import Path


def run() -> None:
    """The modules import each other as they do in a checkout, so their folder goes on the path."""
    folder = str(Path(__file__).resolve().parent.parent)
    sys.path.insert(0, folder)
    sys.exit(runpy.run_module("main")["main"]())
