"""The two scripts in the user's home through which the hosts reach this installation.

A new runtime changes only these scripts and never what a host has registered, so the user's
approval of the hooks survives it.
"""

import os
import shlex
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import lingxi_hooks
from lingxi_hooks import runtime
from lingxi_hooks.files import remove, write_text

BIN = '"${LINGXI_HOME:-$HOME/.lingxi}/bin'

_GONE = (
    "lingxi: its runtime is gone, so nothing is recalled or learned. "
    "Run ./install.sh in a clone of lingxi-hooks, or install the package and run `lingxi install`."
)
_HAS_PYTHON = "[ -x "
_MOST_RUNTIMES = 8
_TOLD = ".told"
# With no Python left, the shell stands in for each host's `Event.attended`.
_SAY_ONCE = f"""\
event=$(cat)
has() {{ printf %s "$event" | grep -Eq "$1"; }}
[ -e "$0{_TOLD}" ] || [ "$CLAUDE_CODE_SESSION_ATTENDED" = 0 ] && exit 0
[ -n "$COPILOT_PROJECT_DIR" ] && exit 0
case "$*" in *second-look*) exit 0 ;; esac
has '"hook_event_name": *"(SessionStart|UserPromptSubmit|Stop)"' || exit 0
has '"agent_id": *"|"transcript_path": *null' && exit 0
transcript=$(printf %s "$event" | sed -n 's/.*"transcript_path": *"\\([^"]*\\)".*/\\1/p')
head -n 1 "$transcript" 2>/dev/null | grep -q '"codex_exec"' && exit 0
(set -C; : >"$0{_TOLD}") 2>/dev/null && echo '{{"systemMessage": "{_GONE}"}}'
exit 0
"""
_NO_TOOLS = {
    '"initialize"': (
        '"result":{"protocolVersion":"2025-06-18","capabilities":{"prompts":{}},'
        '"serverInfo":{"name":"lingxi is not installed","version":"0"}}'
    ),
    '"tools.list"': '"result":{"tools":[]}',
    # Some hosts warn of a server that offers nothing at all. No model sees a prompt.
    '"prompts.list"': '"result":{"prompts":[{"name":"lingxi-is-not-installed"}]}',
    '"method"': '"error":{"code":-32601,"message":"lingxi is not installed"}',
}
"""An MCP server's reply to a request, by the first of these patterns that the request matches."""
_REQUEST_ID = '.*"id": *([0-9]+|"[^"]*").*'


def hook_command(*arguments: str) -> str:
    """Silent and successful where lingxi is not installed: exit status 2 would block the prompt."""
    return f'{BIN}/lingxi-hook" {" ".join(arguments)} 2>/dev/null || true'


def mcp_command() -> dict[str, object]:
    """Where lingxi is not installed, a server with no tools spares the teammate a warning."""
    replies = [
        rf"""-e '/{pattern}/s/{_REQUEST_ID}/{{"jsonrpc":"2.0","id":\1,{reply}}}/p'"""
        for pattern, reply in _NO_TOOLS.items()
    ]
    ours = f'PATH={BIN}:$PATH"; command -v lingxi >/dev/null && exec lingxi mcp'
    return {"command": "sh", "args": ["-c", f"{ours}; exec sed -nuE {' '.join(replies)}"]}


def hook_script(home: str) -> Path:
    return Path(home, "bin", "lingxi-hook")


def write_launchers(home: str) -> None:
    code = (
        f"import gc, sys; gc.disable(); sys.path += {runtime.libraries()!a}; "
        "from lingxi_hooks.hook.main import main; main(sys.argv[1:])"
    )
    os.makedirs(home, 0o700, exist_ok=True)
    # The hook does without `site`, a fifth of an interpreter's start.
    _write_script(hook_script(home), [sys.executable, runtime.FLAGS, "-c", code], _SAY_ONCE)
    remove(f"{hook_script(home)}{_TOLD}")
    fail = f"echo {shlex.quote(_GONE)} >&2\nexit 1\n"
    _write_script(_command_script(home), runtime.command("lingxi_hooks"), fail)


def renew_launchers(home: str) -> None:
    """The first release's let the project's Python environment in, and an upgrade leaves them."""
    with suppress(OSError):
        unisolated = _exec([sys.executable, "-P", "-m", "lingxi_hooks"])
        if _command_script(home).read_bytes().endswith(os.fsencode(f"\n{unisolated}")):
            write_launchers(home)


def named_pythons(home: str) -> list[str]:
    """The interpreters that the launchers try, in order."""
    with suppress(OSError, ValueError):
        words = shlex.split(_command_script(home).read_text(encoding="utf-8"))
        return [word for before, word in pairwise(words) if before == "exec"]
    return []


def _command_script(home: str) -> Path:
    return Path(home, "bin", "lingxi")


def _exec(command: list[str]) -> str:
    return f'exec {shlex.join(command)} "$@"\n'


def _write_script(path: Path, command: list[str], last_resort: str) -> None:
    """It runs the command or, once this installation is deleted, the latest one that is left."""
    has_python = f"{_HAS_PYTHON}{shlex.quote(sys.executable)} ]"
    entry = shlex.quote(str(Path(lingxi_hooks.__file__).parent / "hook" / "main.py"))
    own = f"{has_python} && [ -f {entry} ] && {_exec(command)}"
    earlier = [line for line in _runtime_lines(path) if not line.startswith(has_python)]
    lines = [own, *earlier][:_MOST_RUNTIMES]
    write_text(path, "".join(["#!/bin/sh\n", *lines, last_resort]), mode=0o755)


def _runtime_lines(script: Path) -> list[str]:
    with suppress(OSError, ValueError), script.open(encoding="utf-8") as lines:
        return [line for line in lines if line.startswith(_HAS_PYTHON) and line.endswith('"$@"\n')]
    return []
