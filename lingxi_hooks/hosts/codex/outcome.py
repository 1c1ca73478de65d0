"""How a shell command ended, from the record that Codex adds to its rollout before PostToolUse."""

import os

from lingxi_hooks import quickjson

# The record holds the command's output, so it can be long. Most are found by the first read.
_TAIL_BYTES = (32_000, 4_000_000)


def has_failed(rollout: str, call: str) -> bool:
    """False also where there is no record, as in an ephemeral conversation."""
    if not call or not os.path.isfile(rollout):
        return False
    try:
        with open(rollout, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            for tail in _TAIL_BYTES:
                file.seek(max(size - tail, 0))
                if (code := _exit_code(file.read(tail), call)) is not None:
                    return code != 0
    except OSError:
        pass
    return False


def _exit_code(tail: bytes, call: str) -> int | None:
    mark = call.encode()
    for line in reversed(tail.split(b"\n")):
        if mark in line:
            try:
                item = quickjson.loads(line.decode(errors="replace"))["payload"]["item"]
                if item["type"] == "CommandExecution" and item["id"] == call:
                    return int(item["exit_code"])
            except (ValueError, KeyError, TypeError):
                continue
    return None
