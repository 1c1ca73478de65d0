"""The two scripts in the user's home through which the hosts reach this installation.

What a host has registered never changes, so Codex's approval survives upgrades; only these scripts do.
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


def mcp_command_for_codex() -> dict[str, object]:
    """Codex gives a server next to no environment, and waits only a minute for a tool unless told."""
    matrix = [
        f"MATRIX_{name}" for name in ("HOMESERVER_URL", "USER_ID", "ACCESS_TOKEN", "DEFAULT_ROOM")
    ]
    return mcp_command() | {
        "env_vars": ["LINGXI_HOME", "LINGXI_RECIPIENT", *matrix],
        "tool_timeout_sec": 330,
    }


def hook_script(home: str) -> Path:
    return Path(home, "bin", "lingxi-hook")


def write_launchers(home: str) -> None:
    # -S skips `site`, a fifth of an interpreter's start; -I keeps the repository off the import path.
    folders = [
        str(Path(lingxi_hooks.__file__).parents[1]),
        sysconfig.get_path("purelib"),
        *sys.path,
    ]
    libraries = [f for f in dict.fromkeys(folders) if f == folders[0] or f.endswith("-packages")]
    code = f"import gc, sys; gc.disable(); sys.path += {libraries!a}"
    code += "; from lingxi_hooks.hook.main import main; main(sys.argv[1:])"
    os.makedirs(home, 0o700, exist_ok=True)
    for path, arguments in (
        (hook_script(home), ["-IS", "-c", code]),
        (Path(home, "bin", "lingxi"), ["-P", "-m", "lingxi_hooks"]),
    ):
        write_text(
            path, f'#!/bin/sh\nexec {shlex.join([sys.executable, *arguments])} "$@"\n', mode=0o755
        )
