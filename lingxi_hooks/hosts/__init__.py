"""All that differs per host, and the registry through which the rest of lingxi reaches it.

`protocol` says what a host is. Each host is the package of its name, loaded when it is asked for.
"""

from __future__ import annotations

from lingxi_hooks.hosts import senders
from lingxi_hooks.hosts.protocol import Event, Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HOSTS = ("claude", "codex", "copilot", "gemini")
DEFAULT = "claude"
"""Owns the events and transcripts that bear no other host's mark."""
_FLAGS = ("plugin", "user", "second-look")
"""What a hook's command may say beside the host's name."""


def load(name: str) -> Host:
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host


def every() -> list[Host]:
    return [load(name) for name in HOSTS]


def backends() -> list[str]:
    """The backends that are a host's own client."""
    return [host.backend for host in every() if host.backend]


def read_event(payload: dict[str, Any], arguments: list[str]) -> Event:
    """The event in a hook's input. Only the host that sent it is loaded.

    One that is to get no answer, as from a host that we do not know, has no name.
    """
    if name := _sender(payload, arguments):
        host = load(name)
        if host.takes_a_second_look or "second-look" not in arguments:
            return host.event_type(name, payload)
    return Event(name, {})


def _sender(payload: dict[str, Any], arguments: list[str]) -> str:
    names = [argument for argument in arguments if argument not in _FLAGS]
    if names and names[0] not in HOSTS:
        return senders.UNKNOWN
    return senders.sender(payload, names[0] if names else "")
