"""A conversation's record: where its transcript is, and what each of its agents was given."""

import os
import time

from lingxi_hooks.place import Place, digest
from lingxi_hooks.state.stored import SET_ASIDE, HookFile

LONG_STRETCH = 150
"""After this many turns of work, a note is too far back to count as known."""
_CURRENT_TURNS = 5
_MOST_AGENTS = 50
_ECHO_SECONDS = 15


class ConversationRecord(HookFile):
    NAME = "ledgers/{}.json"

    transcript: str = ""
    started: bool = False
    ended: float = 0
    private: bool = False
    """lingxi was paused during it."""
    events: dict[str, tuple[str, float]] = {}
    """The last events: which registration answered each, and when."""

    turn: int = 0
    requests: list[str] = []
    """The last two."""
    work: dict[str, int] = {}
    """The notes that the last turns called for, the latest first, each with its turn."""
    given: dict[str, dict[str, tuple[str, int]]] = {}
    """By agent and note: a digest of the wording, and the turn. The main agent's name is empty."""
    first_given: dict[str, float] = {}

    waived: list[str] = []
    owed: list[str] = []
    reminded: list[str] = []

    @classmethod
    def location(cls, place: Place, key: str = "") -> str:
        plain = "".join(c for c in key[:64] if c.isascii() and (c.isalnum() or c == "-"))
        return super().location(place, key if plain == key else digest(key))

    @classmethod
    def latest(cls, place: Place) -> str:
        """The conversation that was last heard of, if any."""
        keys = cls.keys(place)
        return max(keys, key=lambda key: os.path.getmtime(cls.location(place, key)), default="")

    @classmethod
    def was_damaged(cls, place: Place, conversation: str) -> bool:
        """Whether an earlier record of this conversation was set aside."""
        folder, name = os.path.split(cls.location(place, conversation))
        names = os.listdir(folder) if os.path.isdir(folder) else []
        return any(other.startswith(name) and other.endswith(SET_ASIDE) for other in names)

    def answered_by(self, event: str, registration: str) -> str:
        """Which of our registrations was the first to see this event."""
        now = time.time()
        recent = self.events.items()
        self.events = {key: seen for key, seen in recent if abs(now - seen[1]) < _ECHO_SECONDS}
        return self.events.setdefault(event, (registration, round(now)))[0]

    def before(self, request: str) -> str:
        """The request before this one, whether or not this one has been recorded yet."""
        return next((text for text in reversed(self.requests) if text != request), "")

    def next_turn(self, request: str, called_for: list[str]) -> None:
        self.requests = [self.before(request), request]
        self.turn += 1
        self.mark_current(called_for)

    def mark_current(self, notes: list[str]) -> None:
        """These notes bear on the work now, whether or not they had to be sent."""
        work = dict.fromkeys(notes, self.turn)
        for name, turn in self.work.items():
            if self.turn - turn < _CURRENT_TURNS:
                work.setdefault(name, turn)
        self.work = work

    def waive(self, note_ids: list[str]) -> None:
        self.waived = sorted({*self.waived, *(name.upper() for name in note_ids)})

    def is_waived(self, note_id: str) -> bool:
        return note_id.upper() in self.waived

    def knows(self, agent: str, note_id: str, rule: str) -> bool:
        """Whether the agent was given the rule, in these words and not too long ago."""
        wording, turn = self.given.get(agent, {}).get(note_id, ("", 0))
        return wording == digest(rule) and self.turn - turn < LONG_STRETCH

    def give(self, agent: str, note_id: str, rule: str, instead_of: str = "") -> None:
        self.first_given.setdefault(note_id, time.time())
        self.given.setdefault(agent, {})[note_id] = (digest(rule), self.turn)
        self.given[agent].pop(instead_of, None)
        if len(self.given) > _MOST_AGENTS:
            oldest_subagent = next(name for name in self.given if name)
            del self.given[oldest_subagent]

    def drop_context(self, agent: str) -> None:
        self.given.pop(agent, None)
