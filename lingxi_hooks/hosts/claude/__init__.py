"""Claude Code."""

from __future__ import annotations

import os

from lingxi_hooks.hosts.protocol import Event, Host
from lingxi_hooks.place import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_GOES_ON_AFTER_CONTEXT_SINCE = (2, 1, 163)
_CLOUDS = (
    "BEDROCK",
    "VERTEX",
    "FOUNDRY",
    "MANTLE",
    "GATEWAY",
    "ANTHROPIC_AWS",
    "ANTHROPIC_GOOGLE_CLOUD",
)
_SERVICES = ("", "BEDROCK_", "BEDROCK_MANTLE_", "VERTEX_", "FOUNDRY_", "AWS_", "GOOGLE_CLOUD_")


def home() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def folder_name(directory: str) -> str:
    """The folder under `projects` for conversations that were held in a directory."""
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in directory[:200])


def _version() -> tuple[int, ...]:
    """That of the client that runs this hook. Empty if it does not say."""
    match os.environ.get("AI_AGENT", "").split("_"):
        case ["claude-code", version, "harness"]:
            return tuple(int(part) for part in version.split("-") if part.isdecimal())
    return ()


class ClaudeEvent(Event):
    @property
    def attended(self) -> bool:
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"

    def answers(self) -> list[str]:
        response = self.payload.get("tool_response")
        if self.tool == "AskUserQuestion" and isinstance(response, dict):
            return [str(answer) for answer in response.get("answers", {}).values()]
        return []

    def continuation(self, reason: str) -> dict[str, Any]:
        """A block is shown as a hook's problem, so it is only for clients that know no better."""
        if _version() >= _GOES_ON_AFTER_CONTEXT_SINCE:
            return self.reply(reason)
        return super().continuation(reason)


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    event_type = ClaudeEvent
    schedules_prompts = True

    agent_variables = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID")
    session_variables = r"CLAUDE_(PID|ENV_FILE|PROJECT_DIR|CODE_(SESSION|MESSAGING|ENTRYPOINT).*)"
    backend = "claude"
    endpoint_variables = (
        *(f"CLAUDE_CODE_USE_{cloud}" for cloud in _CLOUDS),
        *(f"ANTHROPIC_{service}BASE_URL" for service in _SERVICES),
        "ANTHROPIC_FOUNDRY_RESOURCE",
        "ANTHROPIC_UNIX_SOCKET",
    )

    instruction_files = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
    private_instruction_files = ("CLAUDE.local.md",)
    rules_folder = ".claude/rules"

    def user_folder(self) -> str:
        return home()

    def memory_folder(self, place: Place) -> str:
        return os.path.join(home(), "projects", folder_name(place.main_root), "memory")

    def was_scheduled(self, transcript: str, turn_id: str) -> bool | None:
        from lingxi_hooks.hosts.claude import scheduling

        return scheduling.was_scheduled(transcript, turn_id)


HOST = Claude()
