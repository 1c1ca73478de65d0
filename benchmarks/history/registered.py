"""The hooks in installed settings, read as Claude Code reads them."""

import json
import re
import shlex
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

_MATCHED_FIELDS = {
    "SessionStart": "source",
    "SessionEnd": "reason",
    "PreToolUse": "tool_name",
    "PostToolUse": "tool_name",
    "PostToolUseFailure": "tool_name",
}


class Registered:
    def __init__(self, settings: Path) -> None:
        self._groups = json.loads(settings.read_text("utf-8"))["hooks"]

    def commands(self, event: str, fields: dict[str, Any]) -> list[str]:
        """Those that the client waits for."""
        subject = fields.get(_MATCHED_FIELDS.get(event, ""))
        handlers = [
            handler
            for group in self._groups.get(event, ())
            if subject is None or _matches(group.get("matcher", ""), subject)
            for handler in group["hooks"]
            if not handler.get("async")
        ]
        if any("if" in handler for handler in handlers):
            raise SystemExit("A handler has an `if` condition, which the replay cannot apply.")
        return list(dict.fromkeys(handler["command"] for handler in handlers))


def _matches(matcher: str, subject: str) -> bool:
    if matcher in ("", "*"):
        return True
    if re.fullmatch(r"[\w|]+", matcher):
        return subject in matcher.split("|")
    return bool(re.search(matcher, subject))


@cache
def arguments_of(command: str) -> list[str]:
    """What a registered command passes to the hook."""
    words = shlex.split(command)
    launcher = max(at for at, word in enumerate(words) if word.endswith("lingxi-hook"))
    return list(takewhile(lambda word: re.fullmatch(r"[\w-]+", word), words[launcher + 1 :]))
