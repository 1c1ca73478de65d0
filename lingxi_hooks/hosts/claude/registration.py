"""Claude Code's settings."""

import json
import shlex
from pathlib import Path
from typing import Any

from lingxi_hooks.files import read_text
from lingxi_hooks.hosts.claude import home
from lingxi_hooks.hosts.launcher import mcp_command
from lingxi_hooks.hosts.plan import Plan
from lingxi_hooks.hosts.plugin import FULL_NAME, MARKETPLACE, Plugin
from lingxi_hooks.hosts.registration import Registration, hooks
from lingxi_hooks.hosts.settings import Settings

# Unlike settings.json, the local file also counts in subdirectories and worktrees.
_LOCAL_SETTINGS = ".claude/settings.local.json"

# An agent may read, and may write, since a write is checked. It may not approve, edit or forget.
_COMMANDS = ("write", "recall", "list", "show", "why", "status", "vet")
_TOOLS = ("write", "record_taste", "recall_taste", "get_coaching_brief", "vet", "inbox")
_ALLOWED_COMMANDS = [f"Bash(lingxi {name} *)" for name in _COMMANDS]
_ALLOWED_TOOLS = [f"mcp__lingxi__{name}" for name in _TOOLS]


class ClaudeRegistration(Registration):
    trust_step = "start `claude` here and trust the folder"
    shared_paths = (".claude/skills/", ".mcp.json")
    private_paths = (_LOCAL_SETTINGS,)

    @property
    def hooks_file(self) -> Path:
        return self.locate(_LOCAL_SETTINGS, Path(home(), "settings.json"))

    def skill_file(self, name: str) -> Path:
        return self.locate(f".claude/skills/{name}", Path(home(), "skills", name))

    def plan_settings(self, plan: Plan) -> None:
        server_is_ours = False

        def set_server(settings: Settings) -> None:
            nonlocal server_is_ours
            server_is_ours = settings.set_server("mcpServers", mcp_command())

        def set_hooks_and_permissions(settings: Settings) -> None:
            # It has no dialog that needs the names, and would flash them in its spinner.
            settings.set_hooks(hooks(self.command, named=False))
            settings.set_members(("permissions", "allow"), _ALLOWED_COMMANDS)
            # Only the user may approve another server that goes by our name.
            if server_is_ours:
                settings.set_members(("permissions", "allow"), _ALLOWED_TOOLS)
                if not self.user:
                    settings.set_members(("enabledMcpjsonServers",), ["lingxi"])

        plan.settings(self.locate(".mcp.json", _user_servers_file()), set_server)
        plan.settings(self.hooks_file, set_hooks_and_permissions)

    def uses_the_main_checkouts_hooks(self) -> bool:
        return True

    def find_plugin(self) -> Plugin | None:
        if not _read("settings.json")["enabledPlugins"][FULL_NAME]:
            return None
        source = _read("plugins/known_marketplaces.json")[MARKETPLACE]["source"]
        if source["source"] == "directory":  # it is read there, and not from the cached copy
            return Plugin.at(
                Path(source["path"]), shlex.join(["git", "-C", source["path"], "pull"])
            )
        installed = _read("plugins/installed_plugins.json")["plugins"][FULL_NAME]
        folders = {entry["scope"]: entry["installPath"] for entry in installed}
        fetch = f"claude plugin marketplace update {MARKETPLACE}"
        return Plugin.at(Path(folders["user"]), f"{fetch} && claude plugin update {FULL_NAME}")


def _read(name: str) -> Any:
    return json.loads(read_text(Path(home(), name)))


def _user_servers_file() -> Path:
    """It lies beside the default folder of settings, but inside any other."""
    folder = Path(home())
    if folder == Path.home() / ".claude":
        return Path.home() / ".claude.json"
    return folder / ".claude.json"


REGISTRATION = ClaudeRegistration
