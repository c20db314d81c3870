#!/bin/bash
# Builds or refreshes .venv from requirements.txt, then runs main.py with the same arguments.
#   ./run.sh test [PYTEST ARGS]   the tests
#   ./run.sh --build              only build
#   ./run.sh --ready              build nothing; succeed if .venv is up to date
# PYTHON names the interpreter to build with, and MINESWEEPER_VENV another place for the venv.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
venv=${MINESWEEPER_VENV:-$here/.venv}

say() { echo "run.sh: $*" >&2; }
fail() { say "$*"; exit 1; }
suits() { "$1" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14))' 2>/dev/null; }
ready() { [ -x "$venv/bin/python" ] && cmp -s "$here/requirements.txt" "$venv/.requirements"; }

find_python() {
  for name in "${PYTHON:-python3}" python3.13 python3.12 python3.11 python3.14; do
    # launchd's PATH leaves out Homebrew and python.org.
    for folder in "" /opt/homebrew/bin/ /usr/local/bin/; do
      if suits "$folder$name"; then echo "$folder$name"; return; fi
    done
  done
  command -v python3 >/dev/null || fail "no Python found. On a Mac, run: xcode-select --install"
  say "no Python from 3.11 to 3.14 here, so uv will fetch one"
  { python3 -m venv "$here/.uv" && "$here/.uv/bin/python" -m pip install --quiet uv &&
    "$here/.uv/bin/uv" python install 3.13; } >&2 ||
    fail "uv could not fetch Python. Check the network, or install Python 3.13 yourself"
  "$here/.uv/bin/uv" python find --system --no-project 3.13
}

works() { suits "$venv/bin/python" && "$venv/bin/python" -m pip --version >/dev/null 2>&1; }

create() {
  say "creating $venv"
  if "$1" -m venv --clear "$venv" >&2 && works; then return; fi
  # Through a link, one of uv's Pythons can make a venv that does not find its own library.
  real=$("$1" -c 'import os, sys; print(os.path.realpath(sys.executable))')
  if "$real" -m venv --clear "$venv" >&2 && works; then return; fi
  fail "$1 could not create a working venv. Name another Python in PYTHON"
}

build() {
  # A link belongs to a deploy, which may need those packages unchanged to roll back.
  if [ -L "$venv" ]; then rm "$venv"; fi
  if ! works; then
    python=$(find_python)
    create "$python"
  fi
  say "installing the requirements"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
    -r "$here/requirements.txt" >&2 || fail "the requirements did not install; pip says why above"
  cp "$here/requirements.txt" "$venv/.requirements"
}

if [ "${1:-}" = --ready ]; then ready; exit; fi
ready || build
case ${1:-} in
  --build) ;;
  test)
    shift
    cd "$here"
    exec "$venv/bin/python" -m pytest -q -n auto --maxprocesses 4 "$@"
    ;;
  *) exec "$venv/bin/python" "$here/main.py" "$@" ;;
esac
