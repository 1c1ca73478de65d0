"""What happens to a note after it is written. Nothing is deleted."""

import time
from typing import Any

from lingxi_hooks.memory import notefile
from lingxi_hooks.memory.note import STATED, Note
from lingxi_hooks.memory.resolve import Verdict, rule_digest
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.state.overlay import read_overlay
from lingxi_hooks.text import union

MOST_QUOTES, MOST_EXAMPLES = 10, 40


def extend(
    writer: Writer,
    note: Note,
    why: str,
    *,
    by_user: bool = False,
    evidence: list[str] | None = None,
    examples: list[str] | None = None,
    confidence: float = 0,
    check: dict[str, str] | None = None,
) -> Note:
    """Add to a note: in its file, or in the overlay where the file is tracked and the act not the user's."""
    in_overlay = note.tracked and not by_user
    held = note.overlay if in_overlay else notefile.read(writer.place, note.path, note.scope)
    fields: dict[str, Any] = {}
    for name, new, most in (
        ("evidence", evidence, MOST_QUOTES),
        ("examples", examples, MOST_EXAMPLES),
    ):
        known = union(getattr(note, name))
        if added := union(known, new or [])[len(known) :][: max(most - len(known), 0)]:
            fields[name] = getattr(held, name) + added
    if confidence > note.confidence:
        fields["confidence"] = confidence
    if check and check != note.check and (by_user or not note.check):
        fields["check"] = check
    if not fields:
        return note
    if in_overlay:
        writer.place.log("memory-ops", op="overlay", id=note.id, scope=note.scope, why=why)
        return writer.annotate(note, **fields)
    if not evidence:  # examples do not make a rule newer
        fields["updated_at"] = note.updated_at
    return writer.change(note, "merge", why, **fields)


def retire(writer: Writer, new: Note, notes: dict[str, Note], *, by_user: bool) -> None:
    """Mark what `new` supersedes. A note of a wider scope is only suspended here, by the index."""
    for old in filter(None, map(notes.get, new.supersedes)):
        within_reach = (
            new.scope == "personal" if old.scope == "personal" else by_user or not old.tracked
        )
        if old.status != "archived" and within_reach:
            notes[old.id] = writer.change(old, "supersede", f"by {new.id}", status="superseded")


def judge_pair(writer: Writer, note: Note, other: Note, verdict: Verdict) -> None:
    """Record whether two notes are rivals. It overrules what their words suggest."""
    for one, two in ((note, other), (other, note)):
        verdicts = read_overlay(writer.place, one.id).verdicts
        writer.annotate(
            one, verdicts=verdicts | {two.id: [verdict, rule_digest(one) + rule_digest(two)]}
        )


def forget(writer: Writer, note: Note, why: str = "") -> Note:
    return writer.change(writer.annotate(note, review=""), "forget", why, status="archived")


def withdraw(writer: Writer, note: Note, notes: dict[str, Note], why: str) -> Note:
    """Archive a note that should not have been made. What it superseded stands again."""
    for old in filter(None, map(notes.get, note.supersedes if note.active else [])):
        if old.status == "superseded" and not old.tracked:
            writer.change(
                old,
                "restore",
                f"{note.id} was withdrawn",
                status="active",
                updated_at=old.updated_at,
            )
    return forget(writer, note, why)


def restore(writer: Writer, note: Note, notes: dict[str, Note]) -> Note:
    """Make a note active again, whatever superseded it."""
    for other in notes.values():
        if note.id in other.supersedes and other.active:
            rest = [name for name in other.supersedes if name != note.id]
            writer.change(other, "edit", f"no longer supersedes {note.id}", supersedes=rest)
    note = writer.change(writer.annotate(note, said_at=time.time()), "restore", status="active")
    if note.scope == "inbox":
        return writer.move(note, "local", confidence=max(note.confidence, STATED))
    return note


def settle(
    writer: Writer, note: Note, scope: str, notes: dict[str, Note], *, quote: bool = True
) -> Note:
    """The user confirms a note and gives it a scope. What its overlay added goes into the file."""
    fields: dict[str, Any] = {"confidence": max(note.confidence, STATED), "check": note.check}
    fields["examples"] = note.publishable().examples
    if quote:
        fields["evidence"] = note.evidence
    else:  # what is published already stays so
        fields["evidence"] = (
            notefile.read(writer.place, note.path, note.scope).evidence if note.tracked else []
        )
    note = (
        writer.change(note, "confirm", **fields)
        if scope == note.scope
        else writer.move(note, scope, **fields)
    )
    note = writer.annotate(
        note, review="", destination="", examples=[], evidence=[], confidence=0, check={}
    )
    retire(writer, note, notes, by_user=note.tracked)
    return note
