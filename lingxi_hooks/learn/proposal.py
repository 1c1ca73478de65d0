"""A proposed note, where it may go given who stands behind it, and what became of it."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal

from lingxi_hooks.memory.note import INFERRED_THRICE, Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.place import TRACKED
from lingxi_hooks.state.overlay import Overlay

Trust = Literal["user", "asked", "heard", "none"]
"""The user wants it now; they asked for it earlier; code found their words; an agent says so."""

_VERBS = {
    "created": "Remembered",
    "merged": "Merged into",
    "waiting": "Put in the inbox",
    "skipped": "Skipped",
}


@dataclass
class Proposal:
    payload: Payload
    trust: Trust
    conversation: str = ""
    said_at: float = field(default_factory=time.time)
    verbatim: bool = False
    doubt: str = "an agent wrote it without words that you typed"
    """Why it waits, if nobody stands behind it."""
    by_model: bool = False
    """A model wrote it up. Its check may warn; only the user makes one block."""
    by_agent: bool = False
    """An agent ran the command, so it is not known to be what the user wanted."""
    held: str = ""
    """Why it waits, although the user's words stand behind it."""
    rewords: bool = False
    """It says all that its target says, in better words or with a better moment."""
    further_targets: list[str] = field(default_factory=list)
    """Notes whose place it takes as well."""
    is_compared: bool = True
    """False if no model has set it against the notes, where one should."""

    @property
    def explicit(self) -> bool:
        return self.trust in ("user", "asked")

    @property
    def stated(self) -> bool:
        return self.payload.confidence > INFERRED_THRICE

    @property
    def is_own_act(self) -> bool:
        """Only such an act may weaken a blocking check."""
        is_theirs = self.trust == "user" and self.payload.source != "import"
        return is_theirs and not self.by_model and not self.by_agent

    @property
    def is_typed(self) -> bool:
        """Whether its words are just those that the user gave to a command."""
        return self.is_own_act and self.verbatim

    def made(self, note: Note) -> bool:
        """Whether the note comes from whoever proposes this, in the same conversation."""
        is_from_here = bool(note.overlay.said_at) and note.overlay.origin == self.conversation
        return is_from_here and note.is_own_act == self.is_own_act

    def placement(self, autonomy: str) -> tuple[str, Overlay]:
        """The folder for a new note, and what this user's state should know of it."""
        wanted = self.payload.scope or "project"
        overlay = Overlay(verbatim=self.verbatim, origin=self.conversation)
        if self.is_own_act:
            overlay.acted_at = self.said_at
        if self.conversation:
            overlay.conversations = [self.conversation]
        if self.payload.source != "import":
            overlay.said_at = self.said_at
        if self.trust == "user":
            return wanted, overlay
        if self.trust == "none":
            return "inbox", overlay.replace(review=self.doubt, destination=wanted, said_at=0)
        if not self.stated:
            return "inbox", overlay.replace(destination=wanted)
        if self.held:
            return "inbox", overlay.replace(review=self.held, destination=wanted)
        overlay.review = self.payload.durability_reason or "learned from your words"
        if autonomy == "review" and not self.explicit:
            return "inbox", overlay.replace(destination=wanted)
        if autonomy == "publish" and wanted in TRACKED:
            return "project", overlay.replace(review="")
        return "personal" if wanted == "personal" else "local", overlay


@dataclass
class Outcome:
    action: Literal["created", "merged", "waiting", "skipped"]
    note: Note
    reason: str = ""
    is_reworded: bool = False

    def add_reason(self, reason: str) -> None:
        self.reason = f"{self.reason}; {reason}" if self.reason else reason

    def __str__(self) -> str:
        where = f" {self.note.id} ({self.note.scope})" if self.note.id else ""
        reason = f" [{self.reason}]" if self.reason else ""
        return f"{_VERBS[self.action]}{where}: {self.note.one_liner}{reason}"

    def public(self) -> dict[str, Any]:
        names = ("id", "scope", "one_liner", "supersedes")
        shown = {name: getattr(self.note, name) for name in names}
        return {"action": self.action, **shown, "reason": self.reason}
