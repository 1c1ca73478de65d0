"""The hook's boundary: whatever happens inside, it prints valid output or nothing, and exits 0."""

from __future__ import annotations

import codecs
import os
import sys

from lingxi_hooks import quickjson
from lingxi_hooks.deliver.moment import EchoError, Moment
from lingxi_hooks.hosts import read_event
from lingxi_hooks.place import Place
from lingxi_hooks.state.opening import is_paused, open_place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PAYLOAD_BYTES = 16_000_000
_HANDLERS = {
    "SessionStart": ("session", "start"),
    "SubagentStart": ("session", "start_subagent"),
    "SessionEnd": ("session", "end"),
    "PreCompact": ("session", "compact"),
    "UserPromptSubmit": ("prompt", "submit"),
    "PreToolUse": ("tools", "before"),
    "PostToolUse": ("tools", "after"),
    "PostToolUseFailure": ("tools", "after"),
    "Stop": ("finish", "stop"),
}
"""By event: a module of `deliver`, which is imported only then, and its function."""
_WHILE_PAUSED = ("pause", "mark")


def respond(data: bytes, arguments: list[str]) -> dict[str, Any]:
    """The output for one event. `arguments` may name the host, and how the hook was registered."""
    cwd, name = ".", "hook"
    try:
        if len(data) > PAYLOAD_BYTES:
            raise ValueError(f"the payload is larger than {PAYLOAD_BYTES:,} bytes")
        if b'"UserPromptSubmit"' in data:  # it needs `json` anyway, and is spared a second parser
            import json  # noqa: F401
        text = data.removeprefix(codecs.BOM_UTF8).decode(errors="replace")
        event = read_event(quickjson.loads(text), arguments)
        if event.name not in _HANDLERS or event.is_internal or os.environ.get("LINGXI_INTERNAL"):
            return {}
        cwd, name = event.cwd, event.name
        place = open_place(cwd)
        try:
            return _handle(Moment(event, place, arguments))
        except Exception as error:
            if not _discards_the_index(place, error):
                raise
            return _handle(Moment(event, place, arguments))
    except EchoError:
        return {}
    except Exception as error:
        _log(error, name, cwd)
        return {}


def _handle(moment: Moment) -> dict[str, Any]:
    module, function = _WHILE_PAUSED if is_paused(moment.place) else _HANDLERS[moment.event.name]
    handler = getattr(__import__(f"lingxi_hooks.deliver.{module}", fromlist=[function]), function)
    return handler(moment) or {}


def _discards_the_index(place: Place, error: Exception) -> bool:
    """Does so if the error comes from it. Many events never open it, and are spared the import."""
    import sqlite3

    from lingxi_hooks.memory.cache import discard_index

    if isinstance(error, sqlite3.DatabaseError):
        discard_index(place)
    return isinstance(error, sqlite3.DatabaseError)


def _log(error: Exception, where: str, cwd: str) -> None:
    from lingxi_hooks.state.logs import Failure

    try:
        place = Place(cwd)
    except (OSError, ValueError):
        place = Place()
    if os.path.isdir(place.state):
        Failure.of(where, error).log(place)


def main(arguments: list[str]) -> None:
    try:
        if output := respond(sys.stdin.buffer.read(PAYLOAD_BYTES + 1), arguments):
            sys.stdout.write(quickjson.dumps(output) + "\n")
            sys.stdout.flush()
    finally:
        os._exit(0)  # also spares the host the interpreter's shutdown
