"""The inbox: notes that wait for a decision that only the user may make."""

from dataclasses import dataclass
from typing import Any, Literal

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.recall.library import Library

Decision = Literal["publish", "keep", "reject"]


@dataclass
class Item:
    note: Note
    reason: str

    def public(self) -> dict[str, Any]:
        shown = {name: getattr(self.note, name) for name in ("id", "one_liner", "scope", "evidence", "confidence")}
        return shown | {"active": self.note.active, "supersedes": self.note.supersedes, "reason": self.reason}


def items(library: Library) -> list[Item]:
    notes = sorted(library.notes.values(), key=lambda note: (note.updated_at, note.id))
    return [Item(note, note.overlay.review) for note in notes if note.overlay.review and note.status == "active"]


def decide(library: Library, note_id: str, decision: Decision, *, quote: bool = True) -> str:
    """Carry out the user's decision, and say what was done. Without `quote`, their words are not published."""
    with library.writing() as writer:
        note = library.get(note_id)
        if note.status != "active":
            raise LingxiError(f"{note.id} is {note.status}. Bring it back first: lingxi restore {note.id}")
        if decision == "publish":
            scope = note.scope if note.tracked else "share" if note.overlay.destination == "share" else "project"
            note = lifecycle.settle(writer, note, scope, library.notes, quote=quote)
            return f"Published {note.id}. Commit {library.place.relative(note.path)} to share it."
        if decision == "keep":
            return _keep(writer, note, library)
        return _reject(writer, note, library)


def reword(library: Library, note_id: str, one_liner: str) -> None:
    rule = Payload.of_words(one_liner).one_liner
    with library.writing() as writer:
        note = library.get(note_id)
        writer.change(note, "edit", f"was: {note.one_liner}", one_liner=rule)


def _keep(writer: Writer, note: Note, library: Library) -> str:
    if note.tracked:
        writer.annotate(note, review="")
        return f"Kept {note.id} as it is."
    scope = "personal" if "personal" in (note.scope, note.overlay.destination) else "local"
    lifecycle.settle(writer, note, scope, library.notes)
    return f"Kept {note.id} in your {scope} notes."


def _reject(writer: Writer, note: Note, library: Library) -> str:
    if note.tracked:
        writer.annotate(note, review="", evidence=[], examples=[], confidence=0)
        return f"Dropped what was added to {note.id}. The note stays; `lingxi forget {note.id}` archives it."
    lifecycle.withdraw(writer, note, library.notes, "rejected in the inbox")
    return f"Rejected {note.id}. It will not be learned again."
