"""Each note, with all that the page says of it."""

import os
from dataclasses import dataclass
from datetime import date

from lingxi_hooks.memory.note import INFERRED_THRICE, Note
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review import doubts, habits, inbox
from lingxi_hooks.review.asking import Asking, Quote, day_of
from lingxi_hooks.review.portrait import commands, moments
from lingxi_hooks.review.portrait.commands import Command
from lingxi_hooks.review.portrait.moments import Moment
from lingxi_hooks.state.usage import Usage
from lingxi_hooks.text import epoch

_STATES = {
    State.LIVE: "",
    State.DUPLICATE: "Not delivered: a live note says the same.",
    State.OUTRANKED: "Not delivered: it lost to a rival.",
    State.UNSURE: f"Not delivered: its confidence is {INFERRED_THRICE:.2f} or less.",
    State.WAITING: "Not delivered: you have not admitted it.",
    State.SUPERSEDED: "Not delivered: another note has taken its place.",
    State.ARCHIVED: "Not delivered: it was forgotten or rejected.",
}
_PERSONAL_PROBLEM = "Something is wrong among your personal notes."


@dataclass
class Entry:
    note: Note
    usage: Usage
    asking: Asking
    moments: list[Moment]
    rivalries: list[str]
    """Those that the inbox does not bring up."""
    successors: list[Note]
    why_in_the_inbox: str

    @property
    def repeated(self) -> int:
        return len(self.note.overlay.repeated_in)

    @property
    def quotes(self) -> list[Quote]:
        """Without one that is only the rule over again."""
        rule = self.note.one_liner
        return [quote for quote in self.asking.quotes if quote.date or quote.text != rule]

    @property
    def is_habit(self) -> bool:
        return habits.is_habit(self.note)

    @property
    def why_silent(self) -> str:
        if self.note.state is State.LIVE and self.note.overlay.muted:
            return "You muted its reminders. It stays in the summary."
        return _STATES[self.note.state]

    @property
    def changed(self) -> date | None:
        return day_of(epoch(self.note.updated_at))

    @property
    def uses(self) -> list[str]:
        """What the filter can find it by."""
        holds = {
            "habit": self.is_habit,
            "repeated": self.repeated,
            "delivered": self.usage.delivered,
            "guarded": self.note.check,
            "unused": not (self.usage.delivered or self.usage.guard_hits),
        }
        return [name for name, is_so in holds.items() if is_so]

    @property
    def commands(self) -> list[Command]:
        return commands.to_change(self.note)


@dataclass
class Decision:
    """A note in the inbox."""

    entry: Entry
    moments: list[Moment]
    replaces: list[Note]
    commands: list[Command]


class Shelf:
    """The notes that the page may show. Of the others, no word comes through another note."""

    def __init__(self, store: Store, *, personal: bool) -> None:
        self._store, self._shows_personal = store, personal
        self.hidden = {
            note.id: note for note in store.notes.values() if _is_personal(note) and not personal
        }
        self._reasons = {item.note.id: item.reason for item in inbox.items(store)}
        self.hidden_in_the_inbox = len(self._reasons.keys() & self.hidden.keys())
        self._usage = Usage.read_all(store.place)
        live = store.index.with_ids(store.notes)
        self._waiting_for_lines = {rule.id for rule in live if rule.waits_for_added_lines}
        shown = [note for note in store.notes.values() if note.id not in self.hidden]
        self._superseding = [note for note in shown if note.supersedes and note.active]
        self.entries = {
            entry.note.id: entry for entry in sorted(map(self._entry, shown), key=_rank)
        }

    def decisions(self) -> list[Decision]:
        """In the inbox's order, but first those that no agent gets until the user decides."""
        entries = [self.entries[name] for name in self._reasons if name in self.entries]
        entries.sort(key=lambda entry: entry.note.state is State.LIVE)
        return list(map(self._decision, entries))

    def problems(self) -> list[str]:
        """Those of the notes' files. A file's name holds words of its rule."""
        paths = [note.path for note in self.hidden.values()]
        if not self._shows_personal:
            paths.append(self._store.place.folder("personal") + os.sep)
        return [
            _PERSONAL_PROBLEM if any(path in problem for path in paths) else problem
            for problem in self._store.problems
        ]

    def _entry(self, note: Note) -> Entry:
        reason = self._reasons.get(note.id, "")
        lost = [
            doubts.describe(self._store, rivalry)
            for _, rivalry in self._store.rivals_of(note)
            if rivalry.note == note.id
        ]
        successors = [new for new in self._superseding if note.id in new.supersedes]
        return Entry(
            note=note,
            usage=self._usage.get(note.id, Usage()),
            asking=Asking.of(note),
            moments=moments.in_force(
                note, waits_for_added_lines=note.id in self._waiting_for_lines
            ),
            rivalries=[self._without_the_hidden(text) for text in lost if text not in reason],
            successors=successors if note.state is State.SUPERSEDED else [],
            why_in_the_inbox=self._without_the_hidden(reason),
        )

    def _decision(self, entry: Entry) -> Decision:
        note, store = entry.note, self._store
        return Decision(
            entry=entry,
            moments=entry.moments if note.state is State.LIVE else moments.written(note),
            replaces=inbox.replaced_by(store, note),
            commands=commands.to_decide(store, note),
        )

    def _without_the_hidden(self, reason: str) -> str:
        for note in self.hidden.values():
            reason = reason.replace(f'"{note.one_liner}"', "a personal note")
        return reason


def _is_personal(note: Note) -> bool:
    return note.scope == "personal" or (
        note.scope == "inbox" and note.overlay.destination == "personal"
    )


def _rank(entry: Entry) -> tuple[bool, bool, int, int, str]:
    """What was asked for most comes first, then what was used most; the retired come last."""
    note, usage = entry.note, entry.usage
    used = usage.delivered + usage.guard_hits
    return note.state.is_retired, not note.active, -entry.asking.conversations, -used, note.id
