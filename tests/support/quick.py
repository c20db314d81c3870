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


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[2])
    skip_disk_syncs()
    for constant, value in json.loads(os.environ.get("SHORTEN", "{}")).items():
        module, _, name = constant.rpartition(".")
        assert hasattr(import_module(module), name), constant
        setattr(import_module(module), name, value)
    sys.exit(import_module("main").main())
