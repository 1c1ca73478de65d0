"""Which host sent a hook's input. Other agents run Claude Code's hooks too, its name and all.

Variables alone prove nothing: one agent may be started from inside another, and inherits its own.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

UNKNOWN = ""

_BORROWED = ("", "claude", "codex")
"""What the commands name that another agent may run. The plugin's guesses between the two."""
# Cursor's payload; that of Grok or VS Code.
_STRANGERS_KEYS = ("cursor_version", "hookEventName")
_STRANGERS_VARIABLES = ("DEVIN_PROJECT_DIR", "GROK_HOOK_EVENT")


def sender(payload: dict[str, Any], named: str) -> str:
    """`named` is the host in the hook's command, if there is one."""
    if any(key in payload for key in _STRANGERS_KEYS):
        return UNKNOWN
    transcript = str(payload.get("transcript_path") or "")
    if named == "copilot":  # VS Code reads the same folder of hooks
        return named if _may_be_copilots(transcript) or "timestamp" not in payload else UNKNOWN
    if named not in _BORROWED:
        return named
    if "turn_id" in payload or "/rollout-" in transcript:
        return named or "codex"
    if "/.gemini/tmp/" in transcript:
        return "gemini"
    if not _is_claudes_session(payload):
        if "timestamp" in payload:  # which neither Claude Code nor Codex sends
            return _borrower(transcript)
        if any(name in os.environ for name in _STRANGERS_VARIABLES):
            return UNKNOWN
    return named or "claude"


def _borrower(transcript: str) -> str:
    if _may_be_copilots(transcript) and (transcript or "COPILOT_CLI" in os.environ):
        return "copilot"
    return UNKNOWN


def _may_be_copilots(transcript: str) -> bool:
    return not transcript or transcript.endswith("/events.jsonl")


def _is_claudes_session(payload: dict[str, Any]) -> bool:
    session = os.environ.get("CLAUDE_CODE_SESSION_ID")
    return bool(session) and session == payload.get("session_id")
