"""Prompts that an agent scheduled. Their hook input is that of a typed one."""

from __future__ import annotations

from lingxi_hooks import quickjson


def was_scheduled(transcript: str, prompt_id: str) -> bool | None:
    """None if the transcript does not hold the prompt."""
    mark, is_there = prompt_id.encode(), False
    try:
        with open(transcript, "rb") as file:
            for line in file:
                record = _parsed(line) if mark in line else {}
                if record.get("promptId") != prompt_id:
                    continue
                if "turnOrigin" in record:
                    return record["turnOrigin"] == "scheduled"
                is_there = True
    except (OSError, ValueError):
        return None
    return False if is_there else None


def _parsed(line: bytes) -> dict[str, object]:
    try:
        record = quickjson.loads(line.decode(errors="replace"))
    except ValueError:  # it is still being written
        return {}
    return record if isinstance(record, dict) else {}
