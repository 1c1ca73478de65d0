"""Copilot calls an MCP tool `SERVER-TOOL`, and both names may hold hyphens."""

import os

from lingxi_hooks import quickjson
from lingxi_hooks.hosts.copilot import home
from lingxi_hooks.hosts.tree import settings_text

_BUILT_IN = ("github-mcp-server",)


def common_name(tool: str, cwd: str) -> str:
    """As a trigger names it. A server that no settings name is taken to hold no hyphen."""
    fitting = [server for server in _servers(cwd) if tool.startswith(f"{server}-")]
    server = max(fitting, key=len, default=tool.partition("-")[0])
    return f"mcp__{server}__{tool.removeprefix(f'{server}-')}"


def _servers(cwd: str) -> list[str]:
    paths = [os.path.join(home(), "mcp-config.json")]
    for folder in {cwd, os.environ.get("COPILOT_PROJECT_DIR") or cwd}:
        paths += [os.path.join(folder, name) for name in (".mcp.json", ".github/mcp.json")]
    return [*_BUILT_IN, *(server for path in paths for server in _servers_in(path))]


def _servers_in(path: str) -> list[str]:
    try:
        data = quickjson.loads(settings_text(path) or "{}")
        return list(data.get("mcpServers", data).keys())
    except (ValueError, AttributeError):
        return []
