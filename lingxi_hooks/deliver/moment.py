"""One event, with all that its handler works with."""

from __future__ import annotations

import os

from lingxi_hooks import hosts
from lingxi_hooks.hosts.protocol import Event
from lingxi_hooks.place import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.hosts.actions import Action
    from lingxi_hooks.search.index import Index, Rule
    from lingxi_hooks.state.activity import Activity
    from lingxi_hooks.state.conversation import ConversationRecord

    Offer = tuple[Rule, str]
    """A rule, and the reason that `lingxi why` gives for it."""


class EchoError(Exception):
    """The plugin, the user's settings and the repository's may all fire. Another one was first."""


class Part:
    """What a tool call does in one checkout."""

    def __init__(self, moment: Moment, action: Action, paths: list[str]) -> None:
        self.moment = moment
        self.action = action
        self.paths = paths
        """The files that it touches, from the checkout's root."""


_BEGINNINGS = ("", "startup", "clear")


class Moment:
    """Most events get no answer, so what only an answer needs is imported when it is due."""

    def __init__(self, event: Event, place: Place, arguments: list[str]) -> None:
        self.event = event
        self.host = hosts.load(event.host)
        self.place = place
        self.arguments = arguments
        self.working_place = place
        """That of the working folder. `place` is another where the call touches a file there."""
        self._index: Index | None = None

    def at(self, place: Place) -> Moment:
        """The same event, for the notes of another checkout."""
        moment = Moment(self.event, place, self.arguments)
        moment.working_place = self.working_place
        return moment

    @property
    def is_a_visit(self) -> bool:
        return self.place is not self.working_place

    @property
    def index(self) -> Index:
        if not self._index:
            from lingxi_hooks.memory.cache import open_index

            self._index = open_index(self.place)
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
        if self.event.host not in self.arguments:  # it runs another host's hooks beside its own
            via += ", borrowed"
        working = None
        if self.place.state != self.working_place.state:
            with ConversationRecord.changing(self.working_place, self.event.session) as working:
                working.visit(self.place.root)
        record = ConversationRecord.changing(self.place, self.event.session)
        if working:
            record.follow(working)
        elif self.is_a_visit:  # to another worktree, which shares the record
            record.visit(self.place.root)
        if record.answered_by(event, via) != via:
            record.__exit__()
            raise EchoError
        return record

    def tell_the_visited(self, record: ConversationRecord, *, drops_context: bool = False) -> None:
        """Pass a waiver or a compaction on to the conversation's records in other repositories."""
        from lingxi_hooks.state.conversation import ConversationRecord

        for place in map(Place, filter(os.path.isdir, record.visited)):
            if place.state == self.place.state:
                continue
            with ConversationRecord.changing(place, self.event.session) as other:
                other.follow(record)
                if drops_context:
                    other.drop_context(self.event.agent)

    def binds(self, record: ConversationRecord, rule: Rule) -> bool:
        if not rule.is_for(self.recipients):
            return False
        names = (rule.id.upper(), rule.id.upper().removeprefix("MEM-"))
        return not any(self._is_waived(record, name) for name in names)

    def _is_waived(self, record: ConversationRecord, name: str) -> bool:
        if name not in record.claimed_waivers:
            return record.is_waived(name)
        if self.event.prompt:  # it may not wait for the transcript, and loses only a reminder
            return True
        from lingxi_hooks.deliver.authorship import is_the_users

        if any(map(is_the_users, record.claimed_waivers.pop(name))):
            record.waive([name])
        return record.is_waived(name)

    def news(self, activity: Activity, *, at_a_start: bool = False) -> str:
        """The line for the user. On an ordinary turn there is none."""
        if not activity.has_a_line(at_a_start=at_a_start):
            return ""
        if self.event.agent or not self.event.attended:
            return ""
        from lingxi_hooks.deliver import news

        return news.tell(self.place, activity)

    def was_given(self, record: ConversationRecord, rule: Rule) -> bool:
        return record.turns_since(self.event.agent, rule.id, rule.text) is not None

    def is_due(self, record: ConversationRecord, rule: Rule) -> bool:
        """Whether the agent may be reminded of it now."""
        from lingxi_hooks.deliver import brief

        if rule.muted or not self.binds(record, rule):
            return False
        turns = record.turns_since(self.event.agent, rule.id, rule.text)
        return turns is None or turns >= brief.rest(rule, at_an_act=bool(self.event.tool))

    def not_in_instructions(self, record: ConversationRecord, rules: list[Rule]) -> list[Rule]:
        """Those that the host has not loaded from its own files.

        It is sure to read them only when a conversation begins, and they may have changed since.
        """
        if rules and self.event.name == "SessionStart" and self.event.source in _BEGINNINGS:
            from lingxi_hooks.hosts.instructions import Instructions

            contain = Instructions(self.place, self.host, self.event.cwd).contain
            for rule in rules:
                if contain(rule.text) or all(map(contain, rule.bullet.split("\n"))):
                    record.load(rule.id, rule.text)
                else:
                    record.loaded.pop(rule.id, None)
        return [rule for rule in rules if not record.was_loaded(rule.id, rule.text)]

    def deliver(
        self, record: ConversationRecord, offers: list[Offer], limit: int, prompt: str = ""
    ) -> list[str]:
        """The lines for the offered rules that are due. Beside a prompt, each is whole."""
        if not offers:
            self.log([], prompt)
            return []
        from lingxi_hooks.deliver import brief

        offered: dict[str, Offer] = {}
        for rule, reason in offers:
            offered.setdefault(rule.id, (rule, reason))
        due = [rule for rule, _ in offered.values() if self.is_due(record, rule)]
        known = {rule.id for rule in due if not prompt and self.was_given(record, rule)}
        lines, rules = brief.arrange(due, limit, known)
        withheld = [name for name, (rule, _) in offered.items() if rule not in rules]
        self.count_as_given(record, [offered[rule.id] for rule in rules], prompt, withheld)
        return lines

    def count_as_given(
        self,
        record: ConversationRecord,
        given: list[Offer],
        prompt: str = "",
        withheld: list[str] | None = None,
        effect: str = "",
    ) -> None:
        if given:
            from lingxi_hooks.state.usage import count_deliveries

            count_deliveries(self.place, [rule.id for rule, _ in given])
        for rule, _ in given:
            record.give(self.event.agent, rule.id, rule.text, instead_of=rule.replaces)
        self.log(given, prompt, withheld, effect)

    def log(
        self,
        given: list[Offer],
        prompt: str = "",
        withheld: list[str] | None = None,
        effect: str = "",
    ) -> None:
        """For `lingxi why`, and the weeks in `lingxi status`."""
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
            effect=effect,
        ).log(self.place)
