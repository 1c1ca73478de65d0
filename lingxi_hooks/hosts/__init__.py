"""All that differs per host, and the registry through which the rest of lingxi reaches it.

`protocol` says what a host is. Each host is the package of its name, loaded when it is asked for.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lingxi_hooks.hosts.protocol import Event, Host

HOSTS = ("claude", "codex", "gemini")
DEFAULT = "claude"
"""Owns the events and transcripts that bear no other host's mark."""


def load(name: str) -> Host:
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host


def every() -> list[Host]:
    return [load(name) for name in HOSTS]


def backends() -> list[str]:
    """The backends that are a host's own client."""
    return [host.backend for host in every() if host.backend]


def read_event(payload: dict[str, Any], arguments: list[str]) -> Event:
    """The event in a hook's input. Only the host that sent it is loaded."""
    name = _sender(payload, arguments)
    return load(name).event_type(name, payload)


def _sender(payload: dict[str, Any], arguments: list[str]) -> str:
    for argument in arguments:
        if argument in HOSTS:
            return argument
    # The plugin has one registration for all hosts, so its arguments name none.
    if "turn_id" in payload or "/rollout-" in str(payload.get("transcript_path")):
        return "codex"
    if "/.gemini/tmp/" in str(payload.get("transcript_path")):
        return "gemini"
    return DEFAULT
