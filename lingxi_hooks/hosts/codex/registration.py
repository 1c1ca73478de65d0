"""Codex's settings."""

import os
from contextlib import suppress
from pathlib import Path

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts.codex import approvals, home
from lingxi_hooks.hosts.codex.endpoints import user_settings
from lingxi_hooks.hosts.launcher import mcp_command
from lingxi_hooks.hosts.plan import Plan
from lingxi_hooks.hosts.plugin import FULL_NAME, MARKETPLACE, NAME, Plugin
from lingxi_hooks.hosts.registration import Registration, hooks
from lingxi_hooks.hosts.settings import Table

_SERVER_VARIABLES = (
    "LINGXI_HOME",
    "LINGXI_DISABLE",
    "LINGXI_RECIPIENT",
    "MATRIX_HOMESERVER_URL",
    "MATRIX_USER_ID",
    "MATRIX_ACCESS_TOKEN",
    "MATRIX_DEFAULT_ROOM",
)


def mcp_server() -> Table:
    """Unless told, Codex gives a server next to no environment, and a tool only a minute."""
    return mcp_command() | {"env_vars": list(_SERVER_VARIABLES), "tool_timeout_sec": 330}


class CodexRegistration(Registration):
    trust_step = (
        "start `codex` here, trust the folder, "
        'and approve the hooks when it says "Hooks need review"'
    )
    needs_trust_after_a_change = True
    notice = f"Codex skips new or changed hooks until you approve them: {trust_step}."
    shared_paths = (".codex/", ".agents/")
    skill_extras = ("agents/openai.yaml",)

    @property
    def hooks_file(self) -> Path:
        return self.locate(".codex/hooks.json", Path(home(), "hooks.json"))

    def skill_file(self, name: str) -> Path:
        return self.locate(f".agents/skills/{name}", Path.home() / ".agents/skills" / name)

    def plan_settings(self, plan: Plan) -> None:
        plan.settings(self.hooks_file, lambda settings: settings.set_hooks(hooks(self.command)))
        plan.settings(
            self.locate(".codex/config.toml", Path(home(), "config.toml")),
            lambda settings: settings.set_server("mcp_servers", mcp_server()),
        )

    def is_trusted(self) -> bool:
        with suppress(OSError, LingxiError, ValueError, LookupError, TypeError, AttributeError):
            return approvals.are_approved(self.hooks_file)
        return False

    def uses_the_main_checkouts_hooks(self) -> bool:
        return Path(self.place.root, ".codex").is_dir()

    def find_plugin(self) -> Plugin | None:
        settings = user_settings()
        if not settings["plugins"][FULL_NAME]["enabled"]:
            return None
        update = f"codex plugin add {FULL_NAME}"
        if settings["marketplaces"][MARKETPLACE]["source_type"] == "git":
            update = f"codex plugin marketplace upgrade {MARKETPLACE}"
        copies = Path(home(), "plugins/cache", MARKETPLACE, NAME).iterdir()
        return Plugin.at(max(copies, key=os.path.getmtime), update)


REGISTRATION = CodexRegistration
