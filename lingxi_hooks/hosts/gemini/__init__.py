"""Gemini CLI."""

from __future__ import annotations

import os

from lingxi_hooks import quickjson
from lingxi_hooks.hosts.protocol import Event, Host
from lingxi_hooks.place import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lingxi_hooks.hosts.actions import Action

EVENTS = {
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
}
TOOLS = {
    "run_shell_command": "Bash",
    "read_file": "Read",
    "replace": "Edit",
    "write_file": "Write",
    "web_fetch": "WebFetch",
    "google_web_search": "WebSearch",
    "exit_plan_mode": "ExitPlanMode",
    "activate_skill": "Skill",
    "invoke_agent": "Agent",
}
"""Its names, and the common ones, in which a note's trigger is written."""

FEEDBACK = "Stop hook feedback:"
_OUR_FEEDBACK = f"{FEEDBACK} from lingxi\n"
_REFERENCED = "\n--- Content from referenced files ---"
_TAIL_BYTES = 200_000


def user_home() -> str:
    return os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")


def home() -> str:
    return os.path.join(user_home(), ".gemini")


def beside_the_chats(transcript: str, name: str) -> str:
    """A file that it keeps about the folder in which the conversation was held."""
    return os.path.join(os.path.dirname(os.path.dirname(transcript)), name)


def spoken(prompt: str) -> str:
    """A prompt without the hooks' context before it and the files of `@name` after it."""
    if prompt.startswith("<hook_context>"):
        prompt = prompt.partition("</hook_context>")[2].lstrip()
    if f"\n{_OUR_FEEDBACK}" in prompt:  # it joins the reasons of all hooks
        return f"{FEEDBACK}\n{prompt}"
    return prompt.partition(_REFERENCED)[0]


def answers_in(output: str) -> dict[str, str]:
    """Those in the result of `ask_user`, by the number of their question."""
    if not output.startswith('{"answers":'):
        return {}
    answers = quickjson.loads(output.partition("\n")[0])["answers"]
    return {number: str(answer) for number, answer in answers.items()}


def _tail(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def _began_before(transcript: str, timestamp: str) -> bool:
    try:
        with open(transcript, encoding="utf-8") as file:
            header = _object(file.readline(_TAIL_BYTES))
    except (OSError, ValueError):
        return False
    return str(header.get("startTime", timestamp)) < timestamp


def _object(text: str) -> dict[str, Any]:
    try:
        value = quickjson.loads(text)
    except ValueError:  # it is being written, or its beginning was not read
        return {}
    return value if isinstance(value, dict) else {}


class GeminiEvent(Event):
    def __init__(self, host: str, payload: dict[str, Any]) -> None:
        super().__init__(host, payload)
        self.name = EVENTS.get(self.name, self.name)
        self.tool = TOOLS.get(self.tool, self.tool)
        if isinstance(mcp := payload.get("mcp_context"), dict):
            self.tool = f"mcp__{mcp.get('server_name')}__{mcp.get('tool_name')}"
        # The end of a turn repeats its prompt.
        self.prompt = self._as_typed(spoken(self.prompt)) if self.name == "UserPromptSubmit" else ""

    def _as_typed(self, prompt: str) -> str:
        """It takes a skill's name off the prompt, and passes any hook's reason off as one."""
        typed = self._last_typed()
        if not typed or typed == prompt:
            return prompt
        if self._is_a_hooks_reason(prompt):
            return f"{FEEDBACK}\n{prompt}"
        name, *arguments = typed.split(None, 1)
        is_its_text = arguments[0] in prompt if arguments else prompt == f"Use the skill {name[1:]}"
        return typed if name.startswith("/") and is_its_text else prompt

    def _last_typed(self) -> str:
        """Its interface logs each entry before it acts on it. A headless run logs none."""
        log = _tail(beside_the_chats(self.transcript, "logs.json")) if self.transcript else ""
        entry = _object(log[log.rfind("\n  {") :].rstrip().removesuffix("]"))
        # After `/clear` or `/resume`, the log goes on naming the conversation before.
        is_this_ones = entry.get("sessionId") == self.session or (
            entry and _began_before(self.transcript, str(entry.get("timestamp", "")))
        )
        return str(entry.get("message", "")).strip() if is_this_ones else ""

    def _is_a_hooks_reason(self, prompt: str) -> bool:
        warning = f"Agent execution blocked: {prompt.strip()}"
        lines = _tail(self.transcript).split("\n")[-8:]
        return any(str(_object(line).get("content")).strip() == warning for line in lines)

    @property
    def attended(self) -> bool:
        return bool(self._last_typed())

    @property
    def fingerprint(self) -> str:
        """It has no ids, but gives all hooks of an event one time."""
        call = repr(self.tool_input)[:2000]
        return digest(super().fingerprint + self.text("timestamp") + self.tool + call)

    def action(self) -> Action:
        from lingxi_hooks.hosts import actions

        if self.tool == "Bash" and (folder := self.tool_input.get("dir_path")):
            cwd = os.path.normpath(os.path.join(self.cwd, str(folder)))
            return actions.shell_action(cwd, str(self.tool_input.get("command", "")))
        action = super().action()
        for edit in action.edits:
            edit.everywhere = bool(self.tool_input.get("allow_multiple"))
        return action

    @property
    def failure(self) -> str | None:
        """A command's exit status stands only in its result's text, after the output."""
        if self.name != "PostToolUse":
            return None
        result = self._result()
        if self.tool == "Bash":
            lines = result.removesuffix("\n</untrusted_context>").split("\n")
            has_failed = False
            while lines and lines[-1].startswith(("Process Group PGID: ", "Background PIDs: ")):
                lines.pop()
            while lines and lines[-1].startswith(("Exit Code: ", "Signal: ")):
                has_failed = bool(lines.pop())
            if has_failed:
                return "\n".join(lines).partition("Output: ")[2]
            if result.removeprefix("<untrusted_context>\n").startswith("Command was "):
                return ""  # cancelled, by the user or by its time-out
        return "" if self._response().get("error") else None

    def _response(self) -> dict[str, Any]:
        response = self.payload.get("tool_response")
        return response if isinstance(response, dict) else {}

    def _result(self) -> str:
        result = self._response().get("llmContent")
        return result if isinstance(result, str) else ""

    def answers(self) -> list[str]:
        return list(answers_in(self._result()).values()) if self.tool == "ask_user" else []

    def reply(self, context: str = "", message: str = "") -> dict[str, Any]:
        output = super().reply(context, message)
        if context:
            output["hookSpecificOutput"]["hookEventName"] = self.text("hook_event_name")
        return output

    def denial(self, reason: str) -> dict[str, Any]:
        return {"decision": "deny", "reason": reason}

    def continuation(self, reason: str) -> dict[str, Any]:
        """The reason comes back as a prompt, and is known by its first line."""
        return super().continuation(_OUR_FEEDBACK + reason)


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    event_type = GeminiEvent
    is_usual = False
    takes_context_before_a_tool = False
    takes_a_second_look = False
    takes_lists_from_mcp = False

    agent_variables = ("GEMINI_CLI",)
    session_variables = r"GEMINI_(SESSION_ID|PROJECT_DIR|PLANS_DIR|CWD)"

    instruction_files = ("GEMINI.md",)

    def user_folder(self) -> str:
        return home()


HOST = Gemini()
