"""The two scripts in the user's home through which the hosts reach this installation.

An upgrade changes only these scripts and never what a host has registered, so the user's approval
of the hooks survives it.
"""

import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import lingxi_hooks
from lingxi_hooks import runtime
from lingxi_hooks.files import remove, write_text

BIN = '"${LINGXI_HOME:-$HOME/.lingxi}/bin'

_GONE = (
    "lingxi: its runtime is gone, so nothing is recalled or learned. "
    "Run ./install.sh in a clone of lingxi-hooks, or install the package and run `lingxi install`."
)
_TOLD = ".told"
# With no Python left, the shell stands in for each host's `Event.attended`.
_SAY_ONCE = f"""\
event=$(cat)
has() {{ printf %s "$event" | grep -Eq "$1"; }}
[ -e "$0{_TOLD}" ] || [ "$CLAUDE_CODE_SESSION_ATTENDED" = 0 ] && exit 0
case "$*" in *second-look*) exit 0 ;; esac
has '"hook_event_name": *"(SessionStart|UserPromptSubmit|Stop)"' || exit 0
has '"agent_id": *"|"transcript_path": *null' && exit 0
transcript=$(printf %s "$event" | sed -n 's/.*"transcript_path": *"\\([^"]*\\)".*/\\1/p')
head -n 1 "$transcript" 2>/dev/null | grep -q '"codex_exec"' && exit 0
(set -C; : >"$0{_TOLD}") 2>/dev/null && echo '{{"systemMessage": "{_GONE}"}}'
exit 0
"""


def hook_command(*arguments: str) -> str:
    """Silent and successful where lingxi is not installed: exit status 2 would block the prompt."""
    return f'{BIN}/lingxi-hook" {" ".join(arguments)} 2>/dev/null || true'


def mcp_command() -> dict[str, object]:
    return {"command": "sh", "args": ["-c", f'PATH={BIN}:$PATH" exec lingxi mcp']}


def hook_script(home: str) -> Path:
    return Path(home, "bin", "lingxi-hook")


def write_launchers(home: str) -> None:
    code = (
        f"import gc, sys; gc.disable(); sys.path += {runtime.libraries()!a}; "
        "from lingxi_hooks.hook.main import main; main(sys.argv[1:])"
    )
    os.makedirs(home, 0o700, exist_ok=True)
    # The hook does without `site`, a fifth of an interpreter's start.
    hook = _if_it_is_there([sys.executable, runtime.FLAGS, "-c", code])
    _write_script(hook_script(home), hook + _SAY_ONCE)
    remove(f"{hook_script(home)}{_TOLD}")
    _write_command_script(home)


def renew_command_script(home: str) -> None:
    """The first release's let the project's Python environment in, and an upgrade leaves it."""
    with suppress(OSError):
        unisolated = _exec([sys.executable, "-P", "-m", "lingxi_hooks"])
        if _command_script(home).read_bytes().endswith(os.fsencode(f"\n{unisolated}")):
            _write_command_script(home)


def named_python(home: str) -> str:
    """The interpreter that the launchers run now, if there are any."""
    with suppress(OSError, ValueError, IndexError):
        words = shlex.split(_command_script(home).read_text(encoding="utf-8"))
        return words[words.index("exec") + 1]
    return ""


def _command_script(home: str) -> Path:
    return Path(home, "bin", "lingxi")


def _write_command_script(home: str) -> None:
    run = _if_it_is_there(runtime.command("lingxi_hooks"))
    _write_script(_command_script(home), f"{run}echo {shlex.quote(_GONE)} >&2\nexit 1\n")


def _if_it_is_there(command: list[str]) -> str:
    entry = shlex.quote(str(Path(lingxi_hooks.__file__).parent / "hook" / "main.py"))
    return f"[ -x {shlex.quote(sys.executable)} ] && [ -f {entry} ] && {_exec(command)}"


def _exec(command: list[str]) -> str:
    return f'exec {shlex.join(command)} "$@"\n'


def _write_script(path: Path, body: str) -> None:
    write_text(path, f"#!/bin/sh\n{body}", mode=0o755)
