#!/bin/bash
# Says whether the bot is well, and changes nothing. The last line starts with OK or ATTENTION.
set -eu
here=$(cd "$(dirname "$0")" && pwd)

if [ ! -x "$here/.venv/bin/python" ]; then
  echo "ATTENTION: not set up yet. Run ./setup.sh"
  exit 1
fi
PYTHONDONTWRITEBYTECODE=1 exec "$here/.venv/bin/python" "$here/main.py" status "$@"
