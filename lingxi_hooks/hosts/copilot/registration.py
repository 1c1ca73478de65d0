"""Copilot's settings. It reads Claude Code's too, but no file here belongs to both."""

from pathlib import Path

from lingxi_hooks.hosts.copilot import home
from lingxi_hooks.hosts.launcher import mcp_command
from lingxi_hooks.hosts.plan import Plan
from lingxi_hooks.hosts.registration import Registration
from lingxi_hooks.hosts.settings import Settings, Table

_HOOKS, _SERVERS, _SKILLS = ".github/hooks/lingxi.json", ".github/mcp.json", ".github/skills/"

# By event, its matcher. A name with a hyphen is that of an MCP tool.
_EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "SubagentStart": "",
    "PreToolUse": "^(Bash|Read|Edit|Write|WebFetch|WebSearch|Agent|skill|exit_plan_mode|.+-.+)$",
    "PostToolUse": "Bash|Edit|Write|AskUserQuestion",
    "PostToolUseFailure": "Bash",
    "PreCompact": "",
    "Stop": "",
    "SessionEnd": "",
}
_TOOL_MILLISECONDS = 330_000


class CopilotRegistration(Registration):
    trust_step = "start `copilot` here and trust the folder"
    notice = "Copilot CLI runs a repository's hooks only in a folder that you trust."
    shared_paths = (_HOOKS, _SERVERS, _SKILLS)

    @property
    def hooks_file(self) -> Path:
        return self.locate(_HOOKS, Path(home(), "hooks", "lingxi.json"))

    def skill_file(self, name: str) -> Path:
        return self.locate(_SKILLS + name, Path(home(), "skills", name))

    def plan_settings(self, plan: Plan) -> None:
        server = mcp_command() | {"timeout": _TOOL_MILLISECONDS}
        plan.settings(self.hooks_file, self._set_hooks)
        plan.settings(
            self.locate(_SERVERS, Path(home(), "mcp-config.json")),
            lambda settings: settings.set_server("mcpServers", server),
        )

    def _set_hooks(self, settings: Settings) -> None:
        if settings.wanted:
            settings.data.setdefault("version", 1)
        settings.set_hooks({event: [self._group(matcher)] for event, matcher in _EVENTS.items()})
        if list(settings.data) == ["version"]:
            settings.data.clear()

    def _group(self, matcher: str) -> Table:
        # Under `command`, a teammate's PowerShell would run it too, and its error denies a tool.
        group: Table = {"matcher": matcher} if matcher else {}
        return group | {"hooks": [{"type": "command", "bash": self.command(), "timeoutSec": 10}]}


REGISTRATION = CopilotRegistration
