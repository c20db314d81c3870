"""The oldest SQLite that the docs name, which is RHEL 9's. Field case 96."""

import os
import shutil
import subprocess
import sys

import psutil
import pytest

import config

pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(sys.platform != "linux", reason="it swaps a library with LD_PRELOAD"),
    pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba"),
]

OLDEST = "3.34.0"


def test_a_board_is_played_and_old_databases_are_opened(tmp_path):
    usual = [lib.path for lib in psutil.Process().memory_maps() if "libsqlite3" in lib.path]
    if not usual:
        pytest.skip("this Python has SQLite built in")
    old = tmp_path / "old"
    create = ["micromamba", "create", "-qy", "-p", old, "--override-channels", "-c", "conda-forge"]
    subprocess.run([*create, f"sqlite={OLDEST}"], check=True)
    # The usual library comes second, for the newer functions that Python links and never calls.
    env = {**os.environ, "LD_PRELOAD": f"{old}/lib/libsqlite3.so.0 {usual[0]}"}

    def python(*args):
        command = [sys.executable, *args]
        return subprocess.check_output(command, env=env, cwd=config.CODE, text=True)

    assert python("-c", "import sqlite3; print(sqlite3.sqlite_version)").strip() == OLDEST
    assert "The board was" in python("tests/dryrun.py", "--seed", "1", "--out", tmp_path / "posts")
    python("-m", "pytest", "-q", f"--basetemp={tmp_path / 'tests'}", "tests/test_db.py")
