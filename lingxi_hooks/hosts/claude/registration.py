"""Claude Code's settings."""

from functools import partial
from pathlib import Path

from lingxi_hooks.hosts.claude import home
from lingxi_hooks.hosts.launcher import mcp_command
from lingxi_hooks.hosts.registration import Registration, hooks
from lingxi_hooks.hosts.settings import Settings, put, set_hooks, set_members, set_server

# Unlike settings.json, the local file also counts in subdirectories and worktrees.
_LOCAL_SETTINGS = ".claude/settings.local.json"

# An agent may read, and may write, since a write is checked. It may not approve, edit or forget.
_COMMANDS = ("write", "recall", "list", "show", "why", "status", "vet")
_TOOLS = ("write", "record_taste", "recall_taste", "get_coaching_brief", "vet", "inbox")
_ALLOWED = [
    *(f"Bash(lingxi {name} *)" for name in _COMMANDS),
    *(f"mcp__lingxi__{name}" for name in _TOOLS),
]


class ClaudeRegistration(Registration):
    trust_step = "start `claude` here and trust the folder"
    shared_paths = (".claude/skills/", ".mcp.json")
    private_paths = (_LOCAL_SETTINGS,)

    @property
    def hooks_file(self) -> Path:
        return self.locate(_LOCAL_SETTINGS, Path(home(), "settings.json"))

    def skill_file(self, name: str) -> Path:
        return self.locate(f".claude/skills/{name}", Path(home(), "skills", name))

    def plan_settings(self, *, wanted: bool) -> None:
        self.edit(self.hooks_file, partial(self._set_hooks_and_permissions, wanted=wanted))
        self.edit(
            self.locate(".mcp.json", _user_servers_file()),
            lambda settings: set_server(settings, "mcpServers", mcp_command(), wanted=wanted),
        )

    def _set_hooks_and_permissions(self, settings: Settings, *, wanted: bool) -> None:
        # It has no dialog that needs the names, and would flash them in its spinner.
        set_hooks(settings, hooks(self.command, named=False) if wanted else {})
        permissions = settings.get("permissions", {})
        set_members(permissions, "allow", _ALLOWED, wanted=wanted)
        put(settings, "permissions", permissions)
        set_members(settings, "enabledMcpjsonServers", ["lingxi"], wanted=wanted and not self.user)


def _user_servers_file() -> Path:
    """It lies beside the default folder of settings, but inside any other."""
    folder = Path(home())
    if folder == Path.home() / ".claude":
        return Path.home() / ".claude.json"
    return folder / ".claude.json"


REGISTRATION = ClaudeRegistration
