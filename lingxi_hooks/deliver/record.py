"""One conversation's record: where its transcript is, and what each of its agents has been given."""

from __future__ import annotations

import json
import time

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_state, write_state
from lingxi_hooks.place import Place, digest
from lingxi_hooks.posix import Lock
from lingxi_hooks.search.index import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONG_STRETCH = 150
"""After this many turns of work, a note is too far back to count as known."""
_CURRENT_TURNS = 5
_MOST_AGENTS = 50
_ECHO_SECONDS = 15


def ledger_path(place: Place, conversation: str) -> str:
    plain = "".join(c for c in conversation[:64] if c.isascii() and (c.isalnum() or c == "-"))
    return place.at("ledgers", (plain if plain == conversation else digest(conversation)) + ".json")


class Ledger:
    """Use as a context manager. Where the state cannot be written, it still works, without a memory."""

    def __init__(self, place: Place, conversation: str, agent: str = "") -> None:
        self._place = place
        self._path = ledger_path(place, conversation)
        self._agent = agent
        self._lock: Lock | None = None

    def __enter__(self) -> Ledger:
        try:
            self._place.prepare()
            self._lock = Lock(
                self._place.at("locks", "ledger-" + digest(self._path)[0]), wait=1
            ).__enter__()
        except (OSError, LingxiError):
            pass
        self.facts: dict[str, Any] = read_state(self._path)
        self._read = json.dumps(self.facts)
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            if json.dumps(self.facts) != self._read:
                write_state(self._path, self.facts, durable=False)
        except OSError:
            pass
        finally:
            if self._lock:
                self._lock.__exit__()

    def answered_by(self, event: str, via: str) -> str:
        """Which of our registrations was the first to see this event."""
        now = time.time()
        recent = {
            key: seen
            for key, seen in self.facts.get("events", {}).items()
            if abs(now - seen[1]) < _ECHO_SECONDS
        }
        self.facts["events"] = recent
        return str(recent.setdefault(event, (via, round(now)))[0])

    def before(self, request: str) -> str:
        """The request before this one, whether or not this one has been recorded yet."""
        return next(
            (text for text in reversed(self.facts.get("requests", [])) if text != request), ""
        )

    def next_turn(self, request: str, called_for: list[str]) -> None:
        self.facts["requests"] = [self.before(request), request]
        self.facts["turn"] = self.facts.get("turn", 0) + 1
        self.mark_current(called_for)

    def mark_current(self, notes: list[str]) -> None:
        """These notes bear on the work now, whether or not they had to be sent."""
        turn = self.facts.get("turn", 0)
        older = {
            name: at
            for name, at in self.facts.get("work", {}).items()
            if turn - at < _CURRENT_TURNS
        }
        self.facts["work"] = dict.fromkeys(notes, turn) | {
            n: at for n, at in older.items() if n not in notes
        }

    def current_work(self) -> list[str]:
        """The ids of the notes that the last turns called for, the latest first."""
        return list(self.facts.get("work", {}))

    def waive(self, note_ids: list[str]) -> None:
        self.facts["waived"] = sorted(
            {*self.facts.get("waived", ()), *(name.upper() for name in note_ids)}
        )

    def is_waived(self, note_id: str) -> bool:
        return note_id.upper() in self.facts.get("waived", ())

    def has_had(self, note_id: str) -> bool:
        return note_id in self.facts.get("first_given", ())

    def is_news(self, rule: Rule) -> bool:
        given = self.facts.get("given", {}).get(self._agent, {})
        if self.is_waived(rule.id) or any(name in given for name in rule.rivals):
            return False
        wording, turn = given.get(rule.id, ("", 0))
        return bool(
            wording != digest(rule.text) or self.facts.get("turn", 0) - turn >= LONG_STRETCH
        )

    def record(self, rule: Rule) -> None:
        self.facts.setdefault("first_given", {}).setdefault(rule.id, time.time())
        agents = self.facts.setdefault("given", {})
        agents.setdefault(self._agent, {})[rule.id] = (digest(rule.text), self.facts.get("turn", 0))
        if len(agents) > _MOST_AGENTS:
            del agents[next(agent for agent in agents if agent)]

    def reset(self) -> None:
        """The agent's context was dropped."""
        self.facts.get("given", {}).pop(self._agent, None)
