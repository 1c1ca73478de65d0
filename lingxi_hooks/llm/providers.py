"""Who held a conversation. Unless the user has chosen a backend, nobody else may read it."""

from functools import cached_property

from lingxi_hooks import hosts
from lingxi_hooks.config import Config
from lingxi_hooks.hosts.conversation import Conversation
from lingxi_hooks.hosts.protocol import Host
from lingxi_hooks.place import Place
from lingxi_hooks.state.conversation import ConversationRecord


class Providers:
    def __init__(self, place: Place, config: Config) -> None:
        self.place = place
        self.is_chosen = config.backend != "auto"
        """The user has said who reads all conversations."""

    def of(self, conversation: Conversation) -> str:
        """In words for the user. The same words mean the same provider and endpoint."""
        host = hosts.load(conversation.host)
        seen = ConversationRecord.recover(self.place, conversation.id).endpoints
        possible = seen or self._known_variables(host, conversation.cwd)
        held = (host.endpoint_of(conversation, one, was_seen=bool(seen)) for one in possible)
        return " or ".join(sorted({named(host, endpoint) for endpoint in held}))

    def reason_to_wait(self, conversation: Conversation) -> str:
        host = hosts.load(conversation.host)
        if self.is_chosen:
            return ""
        if not host.backend:
            return (
                f"{host.title} cannot serve as a backend. "
                "To have its conversations read, set `backend` in your config"
            )
        held, reached = self.of(conversation), named(host, host.endpoint_from_here())
        if held == reached:
            return ""
        return (
            f"it was held by {held}, and from here lingxi would reach {reached}. "
            "To have it read, set `backend` in your config"
        )

    def _known_variables(self, host: Host, cwd: str) -> list[dict[str, str]]:
        """For a conversation that no hook saw: ours, and those that others here were held with."""
        others = [record for record in self._records if record.host == host.name]
        known = [host.endpoint_in_hook(self.place, cwd)]
        for variables in (one for record in others for one in record.endpoints):
            if variables not in known:
                known.append(variables)
        return known

    @cached_property
    def _records(self) -> list[ConversationRecord]:
        return list(ConversationRecord.read_all(self.place).values())


def named(host: Host, endpoint: dict[str, str]) -> str:
    if not endpoint:
        return f"{host.title}'s own provider"
    settings = ", ".join(f"{name}={value}" for name, value in sorted(endpoint.items()))
    return f"{host.title} with {settings}"
