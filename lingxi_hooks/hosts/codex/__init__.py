"""Codex."""

from __future__ import annotations

import json
import os

from lingxi_hooks.hosts.protocol import Event, Host

_ANSWERS_TAG = "<send_user_message_question_reply>"


def home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def answers_in(prompt: str) -> list[tuple[str, str]]:
    """The questions and answers in a prompt that Codex made from the user's answers."""
    if not prompt.startswith(_ANSWERS_TAG):
        return []
    try:
        entries, _ = json.JSONDecoder().raw_decode(prompt.removeprefix(_ANSWERS_TAG).strip())
        return [(str(entry["question"]), str(entry["answer"])) for entry in entries]
    except (ValueError, KeyError, TypeError):
        return []


class CodexEvent(Event):
    @property
    def is_internal(self) -> bool:
        """Its memory agent fires the repository's hooks too."""
        return not self.transcript and self.cwd.endswith("/memories")

    def answers(self) -> list[str]:
        if self.tool != "request_user_input":
            return [answer for _, answer in answers_in(self.prompt)]
        response = self.text("tool_response")
        if not response.startswith("{"):
            return []
        questions = json.loads(response).get("answers", {}).values()
        return [str(answer) for question in questions for answer in question["answers"]]


class Codex(Host):
    name = "codex"
    title = "Codex"
    event_type = CodexEvent
    skill_prefix = "$"

    agent_variables = ("CODEX_THREAD_ID",)
    backend = "codex"

    instruction_files = ("AGENTS.md",)
    instruction_characters = 32 * 1024


HOST = Codex()
