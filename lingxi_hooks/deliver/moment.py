"""One event, with all that its handler works with."""

from __future__ import annotations

import os

from lingxi_hooks import hosts
from lingxi_hooks.hosts.protocol import Event
from lingxi_hooks.memory.cache import open_index
from lingxi_hooks.place import Place
from lingxi_hooks.search.index import Index, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.hosts.instructions import Instructions
    from lingxi_hooks.state.conversation import ConversationRecord

Offer = tuple[Rule, str]
"""A rule, and the reason that `lingxi why` gives for it."""


class EchoError(Exception):
    """The plugin, the user's settings and the repository's may all fire. Another one was first."""


class Moment:
    """Most events get no answer, so what only an answer needs is imported when it is due."""

    def __init__(self, event: Event, place: Place, arguments: list[str]) -> None:
        self.event = event
        self.host = hosts.load(event.host)
        self.place = place
        self.arguments = arguments
        self._index: Index | None = None
        self._instructions: Instructions | None = None

    @property
    def index(self) -> Index:
        self._index = self._index or open_index(self.place)
        return self._index

    @property
    def recipients(self) -> tuple[str, ...]:
        """The names that this agent answers to."""
        own = os.environ.get("LINGXI_RECIPIENT") or self.index.settings.recipient
        return (own or self.event.host).lower(), self.event.agent_type.lower()

    @property
    def is_second_look(self) -> bool:
        return "second-look" in self.arguments

    def record(self) -> ConversationRecord:
        """For a `with` block. Raises EchoError if this event has been answered."""
        from lingxi_hooks.state.conversation import ConversationRecord

        event = self.event.fingerprint + ("-again" if self.is_second_look else "")
        via = next((name for name in ("plugin", "user") if name in self.arguments), "repository")
        record = ConversationRecord.changing(self.place, self.event.session)
        if record.answered_by(event, via) != via:
            record.__exit__()
            raise EchoError
        return record

    def unknown_among(self, rules: list[Rule], record: ConversationRecord) -> list[Rule]:
        """Those that the agent has neither been given nor read in its own instruction files."""
        agent = self.event.agent
        rules = [rule for rule in rules if not record.knows(agent, rule.id, rule.text)]
        rules = [rule for rule in rules if not record.is_waived(rule.id)]
        if not rules:
            return []
        if not self._instructions:
            from lingxi_hooks.hosts.instructions import Instructions

            self._instructions = Instructions(self.place, self.host, self.event.cwd)
        return [rule for rule in rules if not self._instructions.hold(rule.bullet)]

    def deliver(
        self, record: ConversationRecord, offers: list[Offer], limit: int, prompt: str = ""
    ) -> str:
        """The brief of the offered rules that this agent does not know."""
        if not offers:
            self.log([], prompt)
            return ""
        from lingxi_hooks.deliver import brief
        from lingxi_hooks.state.usage import count_deliveries

        offered: dict[str, Offer] = {}
        for rule, reason in offers:
            offered.setdefault(rule.id, (rule, reason))
        rules = brief.fit(self.unknown_among([rule for rule, _ in offered.values()], record), limit)
        for rule in rules:
            record.give(self.event.agent, rule.id, rule.text, instead_of=rule.replaces)
        count_deliveries(self.place, [rule.id for rule in rules])
        withheld = [name for name, (rule, _) in offered.items() if rule not in rules]
        self.log([offered[rule.id] for rule in rules], prompt, withheld)
        return brief.render(rules)

    def log(self, given: list[Offer], prompt: str = "", withheld: list[str] | None = None) -> None:
        """For `lingxi why`."""
        if not given and not prompt:
            return
        from lingxi_hooks.state.logs import Delivery, Given

        Delivery(
            event=self.event.name,
            host=self.event.host,
            conversation=self.event.session,
            prompt=prompt,
            given=[Given(id=rule.id, reason=reason) for rule, reason in given],
            withheld=withheld or [],
        ).log(self.place)
