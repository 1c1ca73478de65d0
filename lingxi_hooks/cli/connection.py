"""How the MCP server meets a client: in which version of the protocol, and on whose behalf."""

from typing import Any

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import (
    CLIENT_CAPABILITIES_META_KEY,
    METHOD_NOT_FOUND,
    CallToolResult,
    ErrorData,
    InputRequiredResult,
    JSONRPCError,
    JSONRPCRequest,
)

from lingxi_hooks import hosts
from lingxi_hooks.place import Place
from lingxi_hooks.state.conversation import ConversationRecord

PAUSED = "The user has paused lingxi. Go on without the memory."


class Server(MCPServer[Any]):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if context and _is_from_a_disabled_host(dict(context.request_context.meta or {})):
            raise ToolError(PAUSED)
        return await super().call_tool(name, arguments, context)

    async def run_stdio_async(self) -> None:
        """As the library's, but that a client with dialogs is led to the older protocol."""
        passed_on, accepted = anyio.create_memory_object_stream[SessionMessage | Exception]()
        server = self._lowlevel_server
        async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:

            async def pass_on() -> None:
                async with incoming, passed_on:
                    async for item in incoming:
                        if refusal := _refusal_of_discovery(item):
                            await outgoing.send(refusal)
                        else:
                            await passed_on.send(item)

            tasks.start_soon(pass_on)
            await server.run(accepted, outgoing, server.create_initialization_options())


def _refusal_of_discovery(item: SessionMessage | Exception) -> SessionMessage | None:
    """What a server from before 2026-07-28 would answer, upon which a client shakes hands.

    From that version on, a call hands its question over and ends. Nothing could then close the
    dialog: neither a time-out, nor an answer that was given elsewhere.
    """
    request = item.message if isinstance(item, SessionMessage) else None
    if not isinstance(request, JSONRPCRequest) or request.method != "server/discover":
        return None
    meta = (request.params or {}).get("_meta")
    capabilities = meta.get(CLIENT_CAPABILITIES_META_KEY) if isinstance(meta, dict) else None
    if not isinstance(capabilities, dict) or "elicitation" not in capabilities:
        return None
    error = ErrorData(code=METHOD_NOT_FOUND, message="Method not found")
    return SessionMessage(JSONRPCError(jsonrpc="2.0", id=request.id, error=error))


def _is_from_a_disabled_host(meta: dict[str, Any]) -> bool:
    """A host may keep LINGXI_DISABLE from its servers, but its hooks have seen it."""
    names = [meta.get(key) for host in hosts.every() for key in host.conversation_keys]
    return any(
        ConversationRecord.recover(Place(), name).is_disabled
        for name in names
        if name and isinstance(name, str)
    )
