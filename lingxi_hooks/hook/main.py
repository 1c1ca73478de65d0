"""The hook's one boundary: whatever happens inside, it prints valid output or nothing, and exits 0."""

from __future__ import annotations

import json
import os
import sqlite3
import sys

from lingxi_hooks.deliver.moment import Context, EchoError
from lingxi_hooks.hosts import read_event
from lingxi_hooks.place import Place
from lingxi_hooks.redact import redact
from lingxi_hooks.search.index import discard_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PAYLOAD_BYTES = 16_000_000
_HANDLERS = {
    "SessionStart": ("session", "start"),
    "SubagentStart": ("session", "start_subagent"),
    "SessionEnd": ("session", "end"),
    "UserPromptSubmit": ("prompt", "submit"),
    "PreToolUse": ("tools", "before"),
    "PostToolUse": ("tools", "after"),
    "PostToolUseFailure": ("tools", "after"),
    "Stop": ("tools", "stop"),
}


def respond(data: bytes, arguments: list[str]) -> dict[str, Any]:
    """The output for one event. `arguments` may name the host, and how the hook was registered."""
    place, name = None, "hook"
    try:
        if len(data) > PAYLOAD_BYTES:
            raise ValueError(f"the payload is larger than {PAYLOAD_BYTES:,} bytes")
        event = read_event(json.loads(data.decode("utf-8-sig", "replace")), arguments)
        if event.name not in _HANDLERS or event.is_internal or os.environ.get("LINGXI_INTERNAL"):
            return {}
        place, name = Place(event.cwd), event.name
        try:
            return _handle(Context(event, place, arguments))
        except sqlite3.DatabaseError:
            discard_index(place)
            return _handle(Context(event, place, arguments))
    except EchoError:
        return {}
    except Exception as error:
        place = place or Place()
        if os.path.isdir(place.state):
            place.log(
                "errors", where=name, error=redact(f"{type(error).__name__}: {error}"[:2000])[:500]
            )
        return {}


def _handle(context: Context) -> dict[str, Any]:
    if context.place.paused:
        with context.ledger() as ledger:
            ledger.facts |= {"private": True, "transcript": context.event.transcript}
        return {}
    module, function = _HANDLERS[context.event.name]
    handler = getattr(__import__(f"lingxi_hooks.deliver.{module}", fromlist=[function]), function)
    return handler(context) or {}


def main(arguments: list[str]) -> None:
    try:
        if output := respond(sys.stdin.buffer.read(PAYLOAD_BYTES + 1), arguments):
            sys.stdout.write(json.dumps(output) + "\n")
            sys.stdout.flush()
    finally:
        os._exit(0)  # also spares the host the interpreter's shutdown
