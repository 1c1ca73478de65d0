"""GitHub Copilot CLI."""

from __future__ import annotations

import os

from lingxi_hooks import quickjson
from lingxi_hooks.hosts.protocol import Event, Host
from lingxi_hooks.place import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lingxi_hooks.hosts.actions import Action

TRANSCRIPT = "events.jsonl"
HEADLESS = "You are running in non-interactive mode"
"""Only its system prompt tells a run of `copilot -p` from a conversation."""

_TOOLS = {"skill": "Skill", "exit_plan_mode": "ExitPlanMode"}
"""It gives the other tools their common names itself."""
_SKILL_OPENING = 'The user explicitly invoked the "'
_INIT_OPENING = "Analyze this codebase and create a .github/copilot-instructions.md file"
_FEEDBACK = "Stop hook feedback:"
_HEAD_BYTES = 256_000
_TAIL_BYTES = 64_000


def home() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")


def file_action(cwd: str, given: Any) -> Action:
    """A file tool, known by its input: for some models, one tool reads, creates and edits."""
    from lingxi_hooks.hosts import actions

    if not isinstance(given, dict):
        return actions.Action(cwd, edits=actions.patch_edits(str(given)))
    if patch := given.get("input") or given.get("patch"):
        return file_action(cwd, str(patch))
    path = str(given.get("path") or "")
    old, new = str(given.get("old_str") or ""), str(given.get("new_str") or "")
    if "file_text" in given:
        return actions.Action(cwd, edits=[actions.Edit(path, None, str(given["file_text"]))])
    if old or new:
        return actions.Action(cwd, edits=[actions.Edit(path, old, new, in_place=bool(old))])
    return actions.Action(cwd, read=[path])


def answer_in(result: str) -> str:
    """What the user replied to `ask_user`, without what hooks appended to the result."""
    opening, _, rest = result.partition(":")
    if opening not in ("User responded", "User selected"):
        return ""
    return rest.partition('\n\nTool "ask_user" succeeded.')[0].strip()


def _reason_in(line: str) -> str:
    try:
        return str(quickjson.loads(line)["data"]["output"]["reason"]).strip()
    except (ValueError, LookupError, TypeError):
        return ""


def _as_typed(prompt: str) -> str:
    """The command behind a prompt that the interface has expanded."""
    if prompt.startswith(_INIT_OPENING):
        return "/init"
    if not prompt.startswith(_SKILL_OPENING):
        return prompt
    command = prompt.removeprefix(_SKILL_OPENING).partition('"')[0]
    _, found, rest = prompt.rpartition("\n\nARGUMENTS: ")
    arguments = rest.rpartition("\n</skill-context>")[0] if found else ""
    return f"{command} {arguments}".strip()


class CopilotEvent(Event):
    def __init__(self, host: str, payload: dict[str, Any]) -> None:
        super().__init__(host, payload)
        if not self.name and "agentName" in payload:  # this one event comes in camel case
            self.name, self.session = "SubagentStart", self.text("sessionId")
        elif self.agent:  # a subagent gives its own id as the session's
            self.session = self.text("parent_agent_id") or self.session
        if self.session and not self.transcript:
            folder = os.path.basename(self.session)
            self.transcript = os.path.join(home(), "session-state", folder, TRANSCRIPT)
        self.source = "startup" if self.source == "new" else self.source
        if self.prompt:  # it has no id; `was_scheduled` finds it by these
            self.turn_id = f"{digest(self.prompt.strip())} {self.text('timestamp')}"
        self.prompt = _as_typed(self.prompt)
        self.tool = _TOOLS.get(self.tool, self.tool)
        if "-" in self.tool and not self.tool.startswith("mcp__"):
            from lingxi_hooks.hosts.copilot.servers import common_name

            self.tool = common_name(self.tool, self.cwd)

    @property
    def is_internal(self) -> bool:
        """A subagent's task comes as a prompt, as does a Stop hook's reason."""
        if self.agent:
            return self.name in ("UserPromptSubmit", "Stop")
        return bool(self.prompt) and self._is_a_hooks_reason()

    def _is_a_hooks_reason(self) -> bool:
        """Ours is marked. That of another's hook shows only in the transcript, which may lag."""
        stops = (line for line in self._read(-_TAIL_BYTES).split("\n") if '"agentStop"' in line)
        return self.text("prompt").strip() in filter(None, map(_reason_in, stops))

    @property
    def attended(self) -> bool:
        """A reply is a message or context, never both, and only Stop has no context to give."""
        return self.name == "Stop" and HEADLESS not in self._read(_HEAD_BYTES)

    def _read(self, size: int) -> str:
        """So many bytes of the transcript's start or, if negative, of its end."""
        try:
            with open(self.transcript, "rb") as file:
                if size < 0:
                    file.seek(max(os.path.getsize(self.transcript) + size, 0))
                return file.read(abs(size)).decode(errors="replace")
        except (OSError, ValueError):
            return ""

    @property
    def fingerprint(self) -> str:
        """It has no ids, but all hooks of one event get one time. So do calls made together."""
        call = (self.payload.get("timestamp"), self.tool, self.payload.get("tool_input"))
        return digest(f"{super().fingerprint}{call}")

    def action(self) -> Action:
        if self.tool in ("Read", "Write", "Edit"):
            return file_action(self.cwd, self.payload.get("tool_input"))
        return super().action()

    @property
    def _result(self) -> str:
        result = self.payload.get("tool_result")
        return str(result.get("text_result_for_llm") or "") if isinstance(result, dict) else ""

    @property
    def failure(self) -> str | None:
        """A command that ran is a success to it. The exit status ends the output."""
        if self.name != "PostToolUse" or self.tool != "Bash":
            return super().failure
        output, found, ending = self._result.rpartition(" with exit code ")
        status = ending.partition(">")[0]
        if not (found and status.isdigit()) or status == "0":
            return None
        return output.rpartition("<")[0].removesuffix("\n")

    def answers(self) -> list[str]:
        answer = answer_in(self._result) if self.tool == "AskUserQuestion" else ""
        return [answer] if answer else []

    def reply(self, context: str = "", message: str = "") -> dict[str, Any]:
        """It drops nested context and `systemMessage`, but shows a line of progress."""
        if context:
            return {"additionalContext": context}
        return {"type": "progress", "message": message} if message else {}

    def continuation(self, reason: str) -> dict[str, Any]:
        """The reason comes back as a prompt, so it opens as one that no human typed."""
        return super().continuation(f"{_FEEDBACK}\n{reason}")


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    event_type = CopilotEvent
    is_usual = False
    takes_a_second_look = False
    schedules_prompts = True

    agent_variables = ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID")
    session_variables = r"COPILOT_(PROJECT_DIR|HOOK_DIR|LOADER_PID)"
    endpoint_variables = ("COPILOT_PROVIDER_BASE_URL",)

    instruction_files = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")

    def was_scheduled(self, transcript: str, turn_id: str) -> bool | None:
        """Whether it was a Stop hook's reason, which the transcript may show only later."""
        mark, _, at = turn_id.partition(" ")
        latest = ""
        try:
            with open(transcript, encoding="utf-8", errors="replace") as file:
                for line in file:
                    if '"agentStop"' in line and digest(_reason_in(line)) == mark:
                        return True
                    _, found, rest = line.rpartition('"timestamp":"')
                    latest = rest if found else latest
        except (OSError, ValueError):
            return None
        return False if latest >= at else None

    def user_folder(self) -> str:
        return home()


HOST = Copilot()
