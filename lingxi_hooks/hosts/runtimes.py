"""Which installation the launchers should name, where there is more than one."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from lingxi_hooks.hosts.launcher import named_pythons, write_launchers

_PROJECT_MARKS = (".git", "pyproject.toml", "setup.py", "requirements.txt", "Pipfile")
_SECONDS = 60


def point_launchers(home: str, state_format: int) -> str:
    """At this installation, unless it may not last and another does. Returns any warning."""
    if is_lasting(sys.executable, home):
        write_launchers(home)
        return ""
    for python in dict.fromkeys([*named_pythons(home), os.path.join(home, "venv/bin/python")]):
        if is_lasting(python, home) and _takes_over(python, home, state_format):
            return (
                f"The hooks use the lingxi in {_environment_of(python)}, "
                f"since {_environment_of(sys.executable)} may not last."
            )
    write_launchers(home)
    return (
        f"The hooks of all your repositories now depend on {_environment_of(sys.executable)}, "
        "and stop if it is deleted. For a runtime that lasts, run ./install.sh in a clone of "
        "lingxi-hooks, or install the package with pipx or `uv tool`."
    )


def is_lasting(python: str, home: str) -> bool:
    """Not so a virtual environment that is activated, or lies in a project or in a cache."""
    folder = _environment_of(python)
    if folder == Path(home, "venv").resolve() or not (folder / "pyvenv.cfg").exists():
        return True
    activated = os.environ.get("VIRTUAL_ENV")
    if activated and folder == Path(activated).resolve():
        return False
    caches = [
        tempfile.gettempdir(),
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache",
        Path.home() / "Library/Caches",
    ]
    if any(folder.is_relative_to(Path(cache).resolve()) for cache in caches):
        return False
    # tox and nox keep theirs one level down. A home folder may be a repository of dotfiles.
    around = set(folder.parents[:2]) - {Path.home().resolve()}
    return not any(os.path.exists(parent / mark) for parent in around for mark in _PROJECT_MARKS)


def _environment_of(python: str) -> Path:
    return Path(python).parent.parent.resolve()


def _takes_over(python: str, home: str, state_format: int) -> bool:
    """Have it write the launchers, if it works and can read the state that we write."""
    code = (
        "import sys; from lingxi_hooks.state.label import FORMAT; "
        "from lingxi_hooks.hosts.launcher import write_launchers; "
        f"write_launchers(sys.argv[1]) if FORMAT >= {state_format} else sys.exit(1)"
    )
    with suppress(OSError, subprocess.TimeoutExpired):
        command = [python, "-I", "-c", code, home]
        return subprocess.run(command, capture_output=True, timeout=_SECONDS).returncode == 0
    return False
