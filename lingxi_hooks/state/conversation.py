"""A conversation's record: where its transcript is, and what each of its agents was given."""

import os
import time

from lingxi_hooks.place import Place, digest
from lingxi_hooks.state.stored import SET_ASIDE, HookFile, Stored

_CURRENT_TURNS = 5
_MOST_AGENTS = 50
_ECHO_SECONDS = 15
_MOST_HELD_CALLS = 50
_MOST_TIMES = 2
_MOST_CLAIMS = 10
_MOST_ENDPOINTS = 10
_MOST_VISITED = 20


class Submission(Stored):
    """Where to look up who submitted a prompt. Empty if it can only have been the user."""

    host: str = ""
    transcript: str = ""
    turn_id: str = ""
    at: float = 0


class Postponed(Stored):
    """A reminder with its reason, or a warning with the line that it is about."""

    id: str = ""
    reason: str = ""
    path: str = ""
    line: str = ""
    origin: str = ""


class ConversationRecord(HookFile):
    NAME = "ledgers/{}.json"

    transcript: str = ""
    started: bool = False
    ended: float = 0
    private: bool = False
    """lingxi was paused during it."""
    paused_prompts: list[float] = []
    paused_until: float = 0
    """The times of its prompts and its last event in a pause. A fork's copies are known by them."""
    is_disabled: bool = False
    """Its host runs with LINGXI_DISABLE, which it may not hand on to the MCP server."""
    forked_at: float = 0
    events: dict[str, tuple[str, float]] = {}
    """The last events: which registration answered each, and when."""

    host: str = ""
    endpoints: list[dict[str, str]] = []
    """The settings by which its host chose a provider, as each start and end saw them."""
    visited: list[str] = []
    """The roots of the other checkouts whose notes it has met. Each repository has a record."""

    unread_turns: int = 0
    """Since it last asked to be read."""
    asks_after_the_turn: bool = False
    asked_at: float = 0
    """When it last asked the worker to read it."""

    turn: int = 0
    opening: tuple[str, str] = ("", "")
    """The host's name for the last turn, and the event that opened it."""
    requests: list[str] = []
    """The last two."""
    work: dict[str, int] = {}
    """The notes that the last turns called for, the latest first, each with its turn."""
    given: dict[str, dict[str, tuple[str, int]]] = {}
    """By agent and note: a digest of the wording, and the turn. The main agent's name is empty."""
    first_given: dict[str, float] = {}
    named: dict[str, str] = {}
    """The notes in the main agent's summary, each with a digest of its wording."""
    loaded: dict[str, str] = {}
    """Likewise, those that the host read from its own files at the beginning."""
    summarized_until: float = 0
    """When the notes had last changed, as that summary knew them."""
    held: dict[str, list[str]] = {}
    """By agent, the notes whose trigger has held a call."""
    held_calls: list[str] = []
    """Digests of the calls that were held in this turn and have not been tried again."""
    postponed: dict[str, list[Postponed]] = {}
    """By the digest of a call of this turn: what is to come with its result."""

    waived: list[str] = []
    claimed_waivers: dict[str, list[Submission]] = {}
    """By note: the prompts that waive it, until it is known whether one was the user's."""
    owed: list[str] = []
    """The notes that ask for a command."""
    owed_unchecked: list[str] = []
    """Those that ask for something that code cannot check."""
    owed_edits: list[str] = []
    """The notes that ask for an edit elsewhere."""
    made_edits: dict[str, int] = {}
    """Those whose files have had one in this turn or the last, each with that turn."""
    reminded: list[str] = []
    """Those that the agent has been told are owed, since the last edit."""
    times_reminded: dict[str, int] = {}
    """How often it has been told so, since it last did what the note asks."""

    @property
    def open_obligations(self) -> set[str]:
        return {*self.owed, *self.owed_edits, *self.owed_unchecked}

    @property
    def owes(self) -> bool:
        """Whether there is anything to settle."""
        return not self.open_obligations <= set(self.reminded) or bool(self.made_edits)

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

    @classmethod
    def set_aside(cls, place: Place) -> list[str]:
        """The conversations with a record that was damaged."""
        folder = os.path.dirname(cls.location(place))
        names = os.listdir(folder) if os.path.isdir(folder) else []
        return [name.partition(".")[0] for name in names if name.endswith(SET_ASIDE)]

    def note_the_start(self, source: str) -> None:
        self.is_disabled = False
        if source == "fork":
            self.forked_at = time.time()

    def answered_by(self, event: str, registration: str) -> str:
        """Which of our registrations was the first to see this event."""
        now = time.time()
        recent = self.events.items()
        self.events = {key: seen for key, seen in recent if abs(now - seen[1]) < _ECHO_SECONDS}
        return self.events.setdefault(event, (registration, round(now)))[0]

    def before(self, request: str) -> str:
        """The request before this one, whether or not this one has been recorded yet."""
        return next((text for text in reversed(self.requests) if text != request), "")

    def is_mid_turn(self, turn_id: str, event: str) -> bool:
        """Whether another prompt opened this one's turn. If none did, this one is on record."""
        if not turn_id:
            return False
        if turn_id != self.opening[0]:
            self.opening = turn_id, event
        return event != self.opening[1]

    def next_turn(self) -> None:
        self.turn += 1
        self.held_calls, self.postponed = [], {}
        recent = self.made_edits.items()
        self.made_edits = {name: turn for name, turn in recent if self.turn - turn <= 1}

    def add_endpoint(self, host: str, variables: dict[str, str]) -> None:
        self.host = host
        if variables not in self.endpoints:
            self.endpoints = [*self.endpoints, variables][-_MOST_ENDPOINTS:]

    def visit(self, root: str) -> None:
        if root not in self.visited:
            self.visited = [*self.visited, root][-_MOST_VISITED:]

    def follow(self, other: "ConversationRecord") -> None:
        """Take over the turn and the waivers from the record in the working folder's repository."""
        if other.turn > self.turn:
            self.turn = other.turn - 1
            self.next_turn()
        self.waive(other.waived)
        for name, submissions in other.claimed_waivers.items():
            known = [claim.turn_id for claim in self.claimed_waivers.get(name, ())]
            for submission in submissions:
                if submission.turn_id not in known and not self.is_waived(name):
                    self.claim_waivers([name], submission)

    def ask_to_be_read(self) -> None:
        self.asked_at, self.asks_after_the_turn, self.unread_turns = time.time(), False, 0

    def add_request(self, request: str, called_for: list[str]) -> None:
        self.requests = [self.before(request), request]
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

    def claim_waivers(self, note_ids: list[str], submission: Submission) -> None:
        for name in map(str.upper, note_ids):
            claims = [*self.claimed_waivers.get(name, ()), submission]
            self.claimed_waivers[name] = claims[-_MOST_CLAIMS:]

    def is_waived(self, note_id: str) -> bool:
        return note_id.upper() in self.waived

    def turns_since(self, agent: str, note_id: str, rule: str) -> int | None:
        """Since the agent was given the rule in these words; None if it never was."""
        wording, turn = self.given.get(agent, {}).get(note_id, ("", 0))
        return self.turn - turn if wording == digest(rule) else None

    def give(self, agent: str, note_id: str, rule: str, instead_of: str = "") -> None:
        self.first_given.setdefault(note_id, time.time())
        self.given.setdefault(agent, {})[note_id] = (digest(rule), self.turn)
        self.given[agent].pop(instead_of, None)
        if not agent:
            self.named.pop(instead_of, None)
            self.loaded.pop(instead_of, None)
        if len(self.given) > _MOST_AGENTS:
            oldest_subagent = next(name for name in self.given if name)
            self.drop_context(oldest_subagent)

    def take_back(self, agent: str, note_id: str) -> None:
        self.given.get(agent, {}).pop(note_id, None)
        if not agent:
            self.named.pop(note_id, None)

    def name(self, note_id: str, rule: str) -> None:
        self.named[note_id] = digest(rule)
        self.given.get("", {}).pop(note_id, None)  # that was another wording

    def load(self, note_id: str, wording: str) -> None:
        self.loaded[note_id] = digest(wording)

    def was_loaded(self, note_id: str, wording: str) -> bool:
        return self.loaded.get(note_id) == digest(wording)

    def was_named(self, note_id: str, rule: str) -> bool:
        return self.named.get(note_id) == digest(rule)

    def hold(self, agent: str, call: str, note_ids: list[str]) -> None:
        self.held_calls = [*self.held_calls, call][-_MOST_HELD_CALLS:]
        self.held.setdefault(agent, []).extend(note_ids)

    def is_tried_again(self, call: str) -> bool:
        """Whether this call was held. It is then no longer on record."""
        was_held = call in self.held_calls
        self.held_calls = [other for other in self.held_calls if other != call]
        return was_held

    def postpone(self, call: str, what: list[Postponed]) -> None:
        self.postponed = dict([*self.postponed.items(), (call, what)][-_MOST_HELD_CALLS:])

    def remind(self, note_ids: list[str]) -> None:
        self.reminded += note_ids
        for note_id in note_ids:
            self.times_reminded[note_id] = self.times_reminded.get(note_id, 0) + 1

    def may_remind_again(self, note_id: str) -> None:
        """Unless the agent has been told twice in vain: it then has its reasons."""
        if note_id in self.reminded and self.times_reminded.get(note_id, 0) < _MOST_TIMES:
            self.reminded.remove(note_id)

    def drop_context(self, agent: str) -> None:
        self.given.pop(agent, None)
        self.held.pop(agent, None)
        if not agent:
            self.named, self.summarized_until = {}, 0
