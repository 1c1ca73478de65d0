"""The two scripts in the user's home through which the hosts reach this installation.

An upgrade changes only these scripts and never what a host has registered, so the user's approval
of the hooks survives it.
"""

import os
import shlex
import sys
import sysconfig
from pathlib import Path

import lingxi_hooks
from lingxi_hooks.files import write_text

BIN = '"${LINGXI_HOME:-$HOME/.lingxi}/bin'


def hook_command(*arguments: str) -> str:
    """Silent and successful where lingxi is not installed: exit status 2 would block the prompt."""
    return f'{BIN}/lingxi-hook" {" ".join(arguments)} 2>/dev/null || true'


def mcp_command() -> dict[str, object]:
    return {"command": "sh", "args": ["-c", f'PATH={BIN}:$PATH" exec lingxi mcp']}


def hook_script(home: str) -> Path:
    return Path(home, "bin", "lingxi-hook")


def write_launchers(home: str) -> None:
    code = (
        f"import gc, sys; gc.disable(); sys.path += {_libraries()!a}; "
        "from lingxi_hooks.hook.main import main; main(sys.argv[1:])"
    )
    os.makedirs(home, 0o700, exist_ok=True)
    # -S skips `site`, a fifth of an interpreter's start. -I and -P keep the repository off the
    # import path.
    _write_script(hook_script(home), ["-IS", "-c", code])
    _write_script(Path(home, "bin", "lingxi"), ["-P", "-m", "lingxi_hooks"])


def _libraries() -> list[str]:
    """The folders that `site` would put on the import path, after our own."""
    own = str(Path(lingxi_hooks.__file__).parents[1])
    folders = [sysconfig.get_path("purelib"), *sys.path]
    installed = [folder for folder in folders if folder.endswith("-packages")]
    return list(dict.fromkeys([own, *installed]))


def _write_script(path: Path, arguments: list[str]) -> None:
    command = shlex.join([sys.executable, *arguments])
    write_text(path, f'#!/bin/sh\nexec {command} "$@"\n', mode=0o755)
