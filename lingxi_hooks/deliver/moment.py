"""What every handler works with."""

from __future__ import annotations

import os

from lingxi_hooks import hosts
from lingxi_hooks.deliver import brief, usage
from lingxi_hooks.deliver.record import Ledger
from lingxi_hooks.hosts.protocol import Event
from lingxi_hooks.place import Place
from lingxi_hooks.search.index import Index, Rule, open_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.hosts.instructions import Instructions


class EchoError(Exception):
    """The plugin, the user's settings and the repository's may each fire for one event. Another one was first."""


class _EventLedger(Ledger):
    def __init__(self, context: Context) -> None:
        super().__init__(context.place, context.event.session, context.event.agent)
        self._event = context.event.fingerprint + "-again" * ("second-look" in context.arguments)
        self._via = next(
            (name for name in ("plugin", "user") if name in context.arguments), "repository"
        )

    def __enter__(self) -> Ledger:
        super().__enter__()
        if self.answered_by(self._event, self._via) != self._via:
            self.__exit__()
            raise EchoError
        return self


class Context:
    def __init__(self, event: Event, place: Place, arguments: list[str]) -> None:
        self.event = event
        self.host = hosts.load(event.host)
        self.place = place
        self.arguments = arguments
        self._index: Index | None = None
        self._loaded: Instructions | None = None

    @property
    def index(self) -> Index:
        self._index = self._index or open_index(self.place)
        return self._index

    @property
    def recipients(self) -> tuple[str, ...]:
        """The names that this agent answers to."""
        own = (
            os.environ.get("LINGXI_RECIPIENT")
            or self.index.settings.get("recipient")
            or self.event.host
        )
        return (own.lower(), self.event.agent_type.lower())

    @property
    def brief_bytes(self) -> int:
        return int(self.index.settings.get("brief_bytes", brief.BRIEF_BYTES))

    @property
    def most_notes(self) -> int:
        return int(self.index.settings.get("max_notes", brief.MOST_NOTES))

    def ledger(self) -> Ledger:
        return _EventLedger(self)

    def news_among(self, rules: list[Rule], ledger: Ledger) -> list[Rule]:
        """Those that the agent has neither been given nor read in its own instruction files."""
        if not (rules := [rule for rule in rules if ledger.is_news(rule)]):
            return []
        from lingxi_hooks.hosts.instructions import Instructions

        self._loaded = self._loaded or Instructions(self.place, self.host, self.event.cwd)
        return [rule for rule in rules if not self._loaded.hold(rule.bullet)]

    def deliver(
        self, ledger: Ledger, offers: list[tuple[Rule, str]], limit: int, prompt: str = ""
    ) -> str:
        """The brief of the offered rules that are news to this agent. Each comes with its reason, for `why`."""
        offered = {rule.id: (rule, reason) for rule, reason in offers}
        rules = brief.fit(self.news_among([rule for rule, _ in offered.values()], ledger), limit)
        for rule in rules:
            ledger.record(rule)
        usage.count(self.place, [rule.id for rule in rules], "delivered")
        withheld = [name for name, (rule, _) in offered.items() if rule not in rules]
        self.log([offered[rule.id] for rule in rules], prompt, withheld)
        return brief.render(rules)

    def log(
        self, given: list[tuple[Rule, str]], prompt: str = "", withheld: list[str] | None = None
    ) -> None:
        """For `lingxi why`."""
        if given or prompt:
            self.place.log(
                "deliveries",
                event=self.event.name,
                host=self.event.host,
                conversation=self.event.session,
                prompt=prompt,
                given=[{"id": rule.id, "reason": reason} for rule, reason in given],
                withheld=withheld or [],
            )
