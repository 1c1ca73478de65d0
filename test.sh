#!/bin/sh
# Run the tests. Installs what they need into .venv and .cache. Arguments go to pytest.
# With --coverage first, also measure branch coverage, and fail below the floor in pyproject.toml.
# With --online, run instead those that install the project, and so need a package index.
set -eu
cd -- "$(dirname -- "$0")"
venv=${VENV:-.venv}

sh scripts/environment.sh "$venv" -e '.[dev]'
if command -v npm >/dev/null; then
    mkdir -p .cache/clients
    cp tests/support/package.json .cache/clients/
    npm install --prefix .cache/clients --ignore-scripts --no-audit --no-fund --silent
else
    echo "npm is not on PATH, so the tests with the real clients are skipped."
fi

# Where the system allows it, the tests see no network but loopback.
offline() { "$@"; }
for flags in -n -rn; do
    if unshare $flags "$venv/bin/python" tests/support/offline.py true 2>/dev/null; then
        offline() { unshare $flags "$venv/bin/python" tests/support/offline.py "$@"; }
        break
    fi
done

if [ "${1:-}" = --online ]; then
    exec "$venv/bin/python" -m pytest -q -n 2 -m packaging
fi

measured=
if [ "${1:-}" = --coverage ]; then
    measured=yes
    shift
fi
[ $# -gt 0 ] || set -- -q -n auto --maxprocesses 6 --dist loadgroup -m 'not packaging'

if [ -n "$measured" ]; then
    rm -rf .cache/coverage
    offline "$venv/bin/python" -m coverage run -m pytest "$@"
    "$venv/bin/python" -m coverage combine --quiet
    "$venv/bin/python" -m coverage report
else
    offline "$venv/bin/python" -m pytest "$@"
fi
