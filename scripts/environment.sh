#!/bin/sh
# Make the virtual environment $1, unless it works already, and install the remaining arguments into it.
set -eu

fail() { echo "$*" >&2; exit 1; }
is_recent() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

venv=$1
shift

if ! is_recent "$venv/bin/python"; then
    for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11} ""; do
        [ -n "$python" ] || fail "Python 3.11 or later is needed. Install it, or name it in \$PYTHON."
        is_recent "$python" && break
    done
    if command -v uv >/dev/null; then
        uv venv --quiet --allow-existing --python "$(command -v "$python")" "$venv"
    elif ! "$python" -m venv "$venv"; then
        rm -f "$venv/bin/python"
        fail "Python cannot make an environment. Install its venv package (python3-venv), or uv."
    fi
fi
"$venv/bin/python" -c 'import sqlite3; sqlite3.connect(":memory:").execute("CREATE VIRTUAL TABLE t USING fts5(a)")' \
    2>/dev/null || fail "This Python's SQLite lacks FTS5. Remove $venv and name another Python in \$PYTHON."

if command -v uv >/dev/null; then
    uv pip install --quiet --python "$venv/bin/python" --reinstall-package lingxi-hooks "$@"
else
    "$venv/bin/python" -m pip --version >/dev/null 2>&1 || "$venv/bin/python" -m ensurepip >/dev/null
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile "$@"
fi || fail "The packages could not be installed; the reason is above. Check your network, and run this again."
