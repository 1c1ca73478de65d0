"""The inbox: notes that wait for a decision that only the user may make."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.gate import upkeep
from lingxi_hooks.guard.repository import matches_today
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import STATED, Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.recall.library import Library

Decision = Literal["publish", "keep", "reject", "block"]


@dataclass
class Item:
    note: Note
    reason: str

    def public(self, library: Library) -> dict[str, Any]:
        note = self.note
        shown = {
            name: getattr(note, name) for name in ("id", "one_liner", "scope", "evidence", "confidence", "supersedes")
        }
        if note.check:
            shown |= {"check": note.check, "matches_today": matches_today(library.place, note)}
        return shown | {"active": library.states[note.id] == "live", "reason": self.reason}


def items(library: Library) -> list[Item]:
    notes = sorted(library.notes.values(), key=lambda note: (note.updated_at, note.id))
    reasons = {note.id: [note.overlay.review] for note in notes if note.overlay.review and note.status == "active"}
    for note, doubt in upkeep.doubts(library):
        reasons.setdefault(note.id, []).append(doubt)
    return [Item(library.notes[name], "; ".join(parts)) for name, parts in reasons.items()]


def decide(library: Library, note_id: str, decision: Decision, *, quote: bool = True) -> str:
    """Carry out the user's decision, and say what was done. Without `quote`, their words are not published."""
    with library.writing() as writer:
        note = library.get(note_id)
        if note.status != "active":
            raise LingxiError(f"{note.id} is {note.status}. Bring it back first: lingxi restore {note.id}")
        if decision == "publish":
            if note.tracked and not note.overlay.review:  # here for a doubt, which this answers
                _keep(writer, note, library)
            scope = note.scope if note.tracked else "share" if note.overlay.destination == "share" else "project"
            note = lifecycle.settle(writer, note, scope, library.notes, quote=quote)
            return f"Published {note.id}. Commit {library.place.relative(note.path)} to share it."
        return {"keep": _keep, "reject": _reject, "block": _block}[decision](writer, note, library)


def reword(library: Library, note_id: str, one_liner: str) -> None:
    rule = Payload.of_words(one_liner).one_liner
    with library.writing() as writer:
        note = library.get(note_id)
        writer.change(note, "edit", f"was: {note.one_liner}", one_liner=rule)


def _keep(writer: Writer, note: Note, library: Library) -> str:
    for weaker, stronger, _ in library.rivals:
        if note is weaker:
            lifecycle.judge_pair(writer, weaker, stronger, "none")
    if not note.overlay.review:
        note = writer.annotate(note, confirmed_at=time.time())
    if note.tracked:
        writer.annotate(note, review="", confidence=max(note.confidence, STATED))
        return f"Kept {note.id} as it is."
    scope = "personal" if "personal" in (note.scope, note.overlay.destination) else "local"
    lifecycle.settle(writer, note, scope, library.notes)
    return f"Kept {note.id} in your {scope} notes."


def _reject(writer: Writer, note: Note, library: Library) -> str:
    if note.tracked and note.overlay.review and library.states[note.id] == "live":
        writer.annotate(note, review="", evidence=[], examples=[], confidence=0, check={})
        return f"Dropped what was proposed for {note.id}. The note stays; `lingxi forget {note.id}` archives it."
    lifecycle.withdraw(writer, note, library.notes, "rejected in the inbox")
    return f"Rejected {note.id}. It will not be learned again."


def _block(writer: Writer, note: Note, library: Library) -> str:
    if not note.check.get("forbid"):
        raise LingxiError(f"{note.id} has no check that forbids something. Add one with `lingxi edit {note.id}`.")
    note = writer.change(note, "edit", "its check blocks", check=note.check | {"mode": "block"})
    _keep(writer, note, library)
    return f"The check of {note.id} now blocks."
