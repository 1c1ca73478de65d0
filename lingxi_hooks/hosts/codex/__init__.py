"""Codex."""

from __future__ import annotations

import os

from lingxi_hooks import quickjson
from lingxi_hooks.hosts.protocol import Event, Host
from lingxi_hooks.place import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.hosts.allowance import Allowance

_ANSWERS_TAG = "<send_user_message_question_reply>"
_HEAD_BYTES = 1_000_000
BEHIND_A_LINK = "settings that lead outside the repository"


def home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def config_files(folders: list[str]) -> list[str]:
    """The user's, then those of a project's folders. A later one prevails."""
    homes = [home(), *(os.path.join(folder, ".codex") for folder in folders)]
    return [os.path.join(folder, "config.toml") for folder in homes]


def answers_in(prompt: str) -> list[tuple[str, str]]:
    """The questions and answers in a prompt that Codex made from the user's answers."""
    if not prompt.startswith(_ANSWERS_TAG):
        return []
    try:
        import json

        entries, _ = json.JSONDecoder().raw_decode(prompt.removeprefix(_ANSWERS_TAG).strip())
        return [(str(entry["question"]), str(entry["answer"])) for entry in entries]
    except (ValueError, KeyError, TypeError):
        return []


class CodexEvent(Event):
    @property
    def failure(self) -> str | None:
        """The payload is the same whatever the exit status; only the rollout has that."""
        if self.name != "PostToolUse" or self.tool != "Bash":
            return None
        from lingxi_hooks.hosts.codex.outcome import has_failed

        output = self.text("tool_response")
        return output if has_failed(self.transcript, self.text("tool_use_id")) else None

    @property
    def is_internal(self) -> bool:
        """Its memory agent fires the repository's hooks too."""
        return not self.transcript and self.cwd.endswith("/memories")

    @property
    def attended(self) -> bool:
        """`codex exec` shows no message. Only its rollout tells, and an ephemeral run has none."""
        try:
            with open(self.transcript, "rb") as file:
                return b'"codex_exec"' not in file.readline(_HEAD_BYTES)
        except (OSError, ValueError):
            return self.payload.get("transcript_path", "") is not None

    def answers(self) -> list[str]:
        if self.tool != "request_user_input":
            return [answer for _, answer in answers_in(self.prompt)]
        response = self.text("tool_response")
        if not response.startswith("{"):
            return []
        questions = quickjson.loads(response).get("answers", {}).values()
        return [str(answer) for question in questions for answer in question["answers"]]


class Codex(Host):
    name = "codex"
    title = "Codex"
    event_type = CodexEvent
    skill_prefix = "$"
    conversation_keys = ("threadId", "sessionId")

    agent_variables = ("CODEX_THREAD_ID",)
    backend = "codex"
    endpoint_variables = ("OPENAI_BASE_URL", "CODEX_OSS_BASE_URL", "CODEX_OSS_PORT")

    instruction_files = ("AGENTS.md",)

    def allowance(self, place: Place, name: str, tracked: list[str]) -> Allowance | None:
        from lingxi_hooks.hosts.codex.sharing import allowance

        return allowance(place, name, tracked)

    def user_folder(self) -> str:
        return home()

    def endpoint_in_hook(self, place: Place, cwd: str) -> dict[str, str]:
        from lingxi_hooks.hosts.tree import folders_down_to, settings_text

        variables = super().endpoint_in_hook(place, cwd)
        users, *projects = config_files(folders_down_to(place, cwd))
        for path in projects:
            if os.path.isfile(path) and not place.relative(path):  # it is not ours to read
                return variables | {BEHIND_A_LINK: path}
        files = [users, *projects]
        if not any("base_url" in settings_text(path) for path in files):
            return variables  # most users are spared the TOML parser's import
        from lingxi_hooks.hosts.codex.endpoints import urls_in

        return variables | urls_in(files)


HOST = Codex()
