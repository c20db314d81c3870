"""`main.py` for tests that are not about durability: its database does not wait for the disk.

SHORTEN may hold constants to change, as JSON: {"service.daemon._STOP_SECONDS": 1}.
"""

import json
import os
import sys
from importlib import import_module
from pathlib import Path


def skip_disk_syncs(patch=setattr):
    from engines.store.connection import Connection

    patch(Connection, "_set_durability", lambda _, sql: sql.execute("PRAGMA synchronous = OFF"))


def keep_deploys_in(folder, patch=setattr):
    """Hide how this checkout's own deploys have gone, and their lock."""
    from service.jobs import deploy

    patch(deploy, "WORK", folder / "deploy")
    patch(deploy, "_GIT_LOCK", folder / "index.lock")


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[2])
    skip_disk_syncs()
    keep_deploys_in(Path(os.environ["MINESWEEPER_HOME"]))
    for constant, value in json.loads(os.environ.get("SHORTEN", "{}")).items():
        module, _, name = constant.rpartition(".")
        assert hasattr(import_module(module), name), constant
        setattr(import_module(module), name, value)
    sys.exit(import_module("main").main())
