#!/bin/bash
# Tests origin's newest commit apart from the running bot, then switches to it. See --help.
set -eu
here=$(cd "$(dirname "$0")" && pwd)

# Not through run.sh when a venv exists: a deploy must never change the running packages.
[ -x "$here/.venv/bin/python" ] || "$BASH" "$here/run.sh" --build
exec "$here/.venv/bin/python" "$here/main.py" deploy "$@"
