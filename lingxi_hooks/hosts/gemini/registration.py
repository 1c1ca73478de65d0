"""Gemini CLI's settings."""

from pathlib import Path

from lingxi_hooks.hosts.gemini import EVENTS, TOOLS, home, user_home
from lingxi_hooks.hosts.launcher import mcp_command
from lingxi_hooks.hosts.plan import Plan
from lingxi_hooks.hosts.registration import Registration, hooks
from lingxi_hooks.hosts.settings import Settings, Table

_SETTINGS = ".gemini/settings.json"
# What could not be said before a tool comes after it, so both events see the same tools.
_MATCHER = f"^({'|'.join(TOOLS)}|ask_user|mcp_.*)$"


class GeminiRegistration(Registration):
    trust_step = "start `gemini` in the repository's root and trust the folder"
    notice = (
        "Gemini CLI reads a project's settings only from the folder that it starts in, "
        "and only if you trust that folder."
    )
    shared_paths = (_SETTINGS, ".agents/")

    @property
    def hooks_file(self) -> Path:
        return self.locate(_SETTINGS, Path(home(), "settings.json"))

    def skill_file(self, name: str) -> Path:
        """It reads this folder in any case, and would warn of second copies in its own."""
        return self.locate(f".agents/skills/{name}", Path(user_home(), ".agents/skills", name))

    def plan_settings(self, plan: Plan) -> None:
        def set_hooks_and_server(settings: Settings) -> None:
            settings.set_hooks(self._hooks())
            settings.set_server("mcpServers", mcp_command())

        plan.settings(self.hooks_file, set_hooks_and_server, ".jsonc")

    def _hooks(self) -> dict[str, list[Table]]:
        """It waits for every hook, so the second look, which follows the first, is left out."""
        common, groups = hooks(self.command), {}
        for event in ("SessionStart", *EVENTS, "SessionEnd"):
            (group,) = common[EVENTS.get(event, event)]
            first = group["hooks"][0]
            handler = {
                "name": first["statusMessage"],
                "type": "command",
                "command": first["command"],
                "timeout": 1000 * first["timeout"],
            }
            matcher = {"matcher": _MATCHER} if "matcher" in group else {}
            groups[event] = [{**matcher, "hooks": [handler]}]
        return groups


REGISTRATION = GeminiRegistration
