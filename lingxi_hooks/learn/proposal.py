"""A proposed note, where it may go given who stands behind it, and what became of it."""

import time
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from lingxi_hooks.memory.note import INFERRED_THRICE, Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.place import TRACKED
from lingxi_hooks.state.overlay import Overlay

Trust = Literal["user", "asked", "heard", "none"]
"""The user's own act; their request to remember, met later; their words, found by code; an agent's say-so."""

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

    @property
    def explicit(self) -> bool:
        return self.trust in ("user", "asked")

    @property
    def stated(self) -> bool:
        return self.payload.confidence > INFERRED_THRICE

    def placement(self, autonomy: str) -> tuple[str, Overlay]:
        """The folder for a new note, and what the inbox should know of it."""
        wanted = self.payload.scope or "project"
        overlay = Overlay(conversations=[self.conversation][: bool(self.conversation)])
        overlay.verbatim, overlay.origin = self.verbatim, self.conversation
        if self.payload.source != "import":
            overlay.said_at = self.said_at
        if self.trust == "user":
            return wanted, overlay
        if self.trust == "none":
            return "inbox", replace(overlay, review=self.doubt, destination=wanted, said_at=0)
        if not self.stated:
            return "inbox", replace(overlay, destination=wanted)
        overlay.review = self.payload.durability_reason or "learned from your words"
        if autonomy == "review" and not self.explicit:
            return "inbox", replace(overlay, destination=wanted)
        if autonomy == "publish" and wanted in TRACKED:
            return "project", replace(overlay, review="")
        return "personal" if wanted == "personal" else "local", overlay


@dataclass
class Outcome:
    action: Literal["created", "merged", "waiting", "skipped"]
    note: Note
    reason: str = ""

    def __str__(self) -> str:
        where = f" {self.note.id} ({self.note.scope})" if self.note.id else ""
        return f"{_VERBS[self.action]}{where}: {self.note.one_liner}" + (
            f" [{self.reason}]" if self.reason else ""
        )

    def public(self) -> dict[str, Any]:
        shown = {
            name: getattr(self.note, name) for name in ("id", "scope", "one_liner", "supersedes")
        }
        return {"action": self.action, **shown, "reason": self.reason}
