"""The inbox: notes that wait for a decision that only the user may make."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from lingxi_hooks.deliver.repository import matches_today
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import STATED, Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.store import Store
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.review import doubts

Decision = Literal["publish", "keep", "reject", "block"]


@dataclass
class Item:
    note: Note
    reason: str

    def public(self, store: Store) -> dict[str, Any]:
        note = self.note
        shown = {
            name: getattr(note, name)
            for name in ("id", "one_liner", "scope", "evidence", "confidence", "supersedes")
        }
        if note.check:
            shown |= {"check": note.check, "matches_today": matches_today(store.place, note)}
        return shown | {"active": store.states[note.id] == "live", "reason": self.reason}


def items(store: Store) -> list[Item]:
    notes = sorted(store.notes.values(), key=lambda note: (note.updated_at, note.id))
    reasons = {
        note.id: [note.overlay.review]
        for note in notes
        if note.overlay.review and note.status == "active"
    }
    for note, doubt in doubts.doubts(store):
        reasons.setdefault(note.id, []).append(doubt)
    return [Item(store.notes[name], "; ".join(parts)) for name, parts in reasons.items()]


def decide(store: Store, note_id: str, decision: Decision, *, quote: bool = True) -> str:
    """Carry out the user's decision, and say what was done. Without `quote`, their words are not published."""
    with store.writing() as writer:
        note = store.get(note_id)
        if note.status != "active":
            raise LingxiError(
                f"{note.id} is {note.status}. Bring it back first: lingxi restore {note.id}"
            )
        if decision == "publish":
            if note.tracked and not note.overlay.review:  # here for a doubt, which this answers
                _keep(writer, note, store)
            scope = (
                note.scope
                if note.tracked
                else "share"
                if note.overlay.destination == "share"
                else "project"
            )
            note = lifecycle.settle(writer, note, scope, store.notes, quote=quote)
            return f"Published {note.id}. Commit {store.place.relative(note.path)} to share it."
        return {"keep": _keep, "reject": _reject, "block": _block}[decision](writer, note, store)


def reword(store: Store, note_id: str, one_liner: str) -> None:
    rule = Payload.of_words(one_liner).one_liner
    with store.writing() as writer:
        note = store.get(note_id)
        writer.change(note, "edit", f"was: {note.one_liner}", one_liner=rule)


def _keep(writer: Writer, note: Note, store: Store) -> str:
    for weaker, stronger, _ in store.rivals:
        if note is weaker:
            lifecycle.judge_pair(writer, weaker, stronger, "none")
    if not note.overlay.review:
        note = writer.annotate(note, confirmed_at=time.time())
    if note.tracked:
        writer.annotate(note, review="", confidence=max(note.confidence, STATED))
        return f"Kept {note.id} as it is."
    scope = "personal" if "personal" in (note.scope, note.overlay.destination) else "local"
    lifecycle.settle(writer, note, scope, store.notes)
    return f"Kept {note.id} in your {scope} notes."


def _reject(writer: Writer, note: Note, store: Store) -> str:
    if note.tracked and note.overlay.review and store.states[note.id] == "live":
        writer.annotate(note, review="", evidence=[], examples=[], confidence=0, check={})
        return f"Dropped what was proposed for {note.id}. The note stays; `lingxi forget {note.id}` archives it."
    lifecycle.withdraw(writer, note, store.notes, "rejected in the inbox")
    return f"Rejected {note.id}. It will not be learned again."


def _block(writer: Writer, note: Note, store: Store) -> str:
    if not note.check.get("forbid"):
        raise LingxiError(
            f"{note.id} has no check that forbids something. Add one with `lingxi edit {note.id}`."
        )
    note = writer.change(note, "edit", "its check blocks", check=note.check | {"mode": "block"})
    _keep(writer, note, store)
    return f"The check of {note.id} now blocks."
