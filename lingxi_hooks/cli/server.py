"""The MCP server. It runs outside Codex's sandbox, which is how the skills write from there."""

import json
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any, ParamSpec

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from lingxi_hooks import __version__
from lingxi_hooks.capture import agents
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.payload import validate
from lingxi_hooks.place import Place
from lingxi_hooks.recall.library import Library

Arguments = ParamSpec("Arguments")

server = MCPServer("lingxi", version=__version__, log_level="ERROR")

# Codex runs a tool without asking only if it is marked as neither destructive nor open to the world.
_ADDS = ToolAnnotations(destructive_hint=False, open_world_hint=False)


def _tool(annotations: ToolAnnotations) -> Callable[[Callable[Arguments, Awaitable[Any]]], object]:
    def register(function: Callable[Arguments, Awaitable[Any]]) -> object:
        @wraps(function)
        async def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
            try:
                return json.dumps(await function(*args, **kwargs), ensure_ascii=False)
            except (LingxiError, OSError) as error:
                raise ToolError(str(error)) from None

        return server.tool(annotations=annotations, structured_output=False)(guarded)

    return register


@_tool(_ADDS)
async def write(payloads: list[dict[str, Any]]) -> Any:
    """Store rules in the repository's memory. Each payload needs scene, choice, one_liner and source
    ("remember"), and should have evidence (the user's exact words; without them it waits in the inbox) and
    about 14 examples (requests where the rule applies). The reply lists near neighbours: to merge with or
    supersede one, send the payload again with action and target."""
    return agents.write(Library(Place()), validate(payloads), by_agent=True)
