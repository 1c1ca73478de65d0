"""A hook's input and output, in one form for both hosts."""

from __future__ import annotations

import json
import os

from lingxi_hooks.place import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Event:
    def __init__(self, host: str, payload: dict[str, Any]) -> None:
        self.payload = payload
        self.name = self.text("hook_event_name")
        self.session = self.text("session_id")
        self.transcript = self.text("transcript_path")
        self.cwd = self.text("cwd") or "."
        self.agent = self.text("agent_id")
        self.tool = self.text("tool_name")
        self.host = host or (
            "codex" if "turn_id" in payload or "/rollout-" in self.transcript else "claude"
        )

    def text(self, key: str) -> str:
        value = self.payload.get(key)
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    @property
    def from_memory_agent(self) -> bool:
        """Codex's own memory agent fires the repository's hooks too."""
        return self.host == "codex" and not self.transcript and self.cwd.endswith("/memories")

    @property
    def attended(self) -> bool:
        """False where the host says that nobody will read a message."""
        return self.host != "claude" or os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"

    @property
    def fingerprint(self) -> str:
        """The same for every hook that this one event fires."""
        keys = (
            "hook_event_name",
            "source",
            "prompt_id",
            "turn_id",
            "tool_use_id",
            "agent_id",
            "prompt",
        )
        return digest("".join(self.text(key)[:2000] for key in keys))

    def answers(self) -> list[str]:
        """What the user answered, if the tool asked questions."""
        response = self.payload.get("tool_response")
        if self.tool == "AskUserQuestion" and isinstance(response, dict):
            return [str(answer) for answer in response.get("answers", {}).values()]
        if (
            self.tool == "request_user_input"
            and isinstance(response, str)
            and response.startswith("{")
        ):
            asked = json.loads(response).get("answers", {}).values()
            return [str(answer) for question in asked for answer in question["answers"]]
        return []

    def denial(self, reason: str) -> dict[str, Any]:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": self.name, **decision}}

    def reply(self, context: str = "", message: str = "") -> dict[str, Any]:
        """Context for the model, and a message for the user. Codex discards output with any other field."""
        output: dict[str, Any] = {"systemMessage": message} if message else {}
        if context:
            output["hookSpecificOutput"] = {
                "hookEventName": self.name,
                "additionalContext": context,
            }
        return output
