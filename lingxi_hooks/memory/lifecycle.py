"""What happens to a note after it is written. Nothing is deleted."""

import time
from dataclasses import replace
from typing import Any

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory import exposure
from lingxi_hooks.memory.note import STATED, Note
from lingxi_hooks.memory.rivals import Relation
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.triggers import joint_triggers
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.place import TRACKED
from lingxi_hooks.text import union

MOST_QUOTES, MOST_EXAMPLES = 10, 40
_NO_ADDITIONS: dict[str, Any] = {
    "examples": [],
    "evidence": [],
    "confidence": 0,
    "gist": "",
    "triggers": {},
    "check": {},
}


def extend(
    writer: Writer,
    note: Note,
    why: str,
    *,
    by_user: bool = False,
    evidence: list[str] | None = None,
    examples: list[str] | None = None,
    confidence: float = 0,
    gist: str = "",
    triggers: dict[str, list[str]] | None = None,
    check: dict[str, Any] | None = None,
) -> Note:
    """Add to a note. A copy gets it in its overlay; so does a tracked note, unless `by_user`."""
    in_overlay = note.is_copy or (note.tracked and not by_user)
    held = note.overlay if in_overlay else writer.on_disk(note)
    fields: dict[str, Any] = {}
    if added := _additions(note.evidence, evidence or [], MOST_QUOTES):
        fields["evidence"] = held.evidence + added
    if added := _additions(note.examples, examples or [], MOST_EXAMPLES):
        fields["examples"] = held.examples + added
    if confidence > note.confidence:
        fields["confidence"] = confidence
    if gist and not note.gist:
        fields["gist"] = gist
    if triggers and not note.triggers:
        fields["triggers"] = triggers
    if check and not note.check:
        fields["check"] = check
    if not fields:
        return note
    if in_overlay:
        if fields.keys() & {"gist", "triggers"} and not note.overlay.moments_for:
            fields["moments_for"] = note.rule_digest
        writer.log(note, "overlay", why)
        return writer.annotate(note, **fields)
    if not evidence:  # examples do not make a rule newer
        fields["updated_at"] = note.updated_at
    return writer.change(note, "merge", why, **fields)


def add_triggers(writer: Writer, note: Note, triggers: dict[str, list[str]]) -> Note:
    """In the overlay, where they count for as long as the file has none."""
    joint = joint_triggers(note.triggers, triggers)
    if joint == note.triggers or writer.on_disk(note).triggers:
        return note
    writer.log(note, "overlay", "sharpened")
    gist = note.overlay.gist if note.overlay.moments_for == note.rule_digest else ""
    return writer.annotate(note, triggers=joint, gist=gist, moments_for=note.rule_digest)


def _additions(known: list[str], new: list[str], most: int) -> list[str]:
    known = union(known)
    return union(known, new)[len(known) : most]


def mark_said(writer: Writer, note: Note, at: float, *, own_act: bool) -> Note:
    """The user stands behind the rule, as it is worded now."""
    acted_at = max(at, note.acted_at) if own_act else note.acted_at
    at = max(at, note.said_at)
    return writer.annotate(note, said_at=at, said=note.rule_digest, acted_at=acted_at)


def supersede(writer: Writer, new: Note, old_ids: list[str]) -> Note:
    """Let the note take the place of these, too."""
    supersedes = [name for name in dict.fromkeys(new.supersedes + old_ids) if name != new.id]
    if supersedes != new.supersedes:
        new = writer.change(new, "edit", "supersedes more", supersedes=supersedes)
    for old in filter(None, map(writer.notes.get, old_ids)):
        if new.id in old.supersedes:  # it had been the other way round
            _stop_superseding(writer, old, new.id)
    retire(writer, new)
    return new


def retire(writer: Writer, new: Note) -> None:
    """Mark what `new` supersedes. A note of a wider scope is superseded only here, by `resolve`."""
    for old in filter(None, map(writer.notes.get, new.supersedes)):
        if old.status != "active":
            continue
        if _is_as_wide(new, old):
            writer.change(old, "supersede", f"by {new.id}", status="superseded")
        else:
            writer.notes[old.id] = replace(old, state=State.SUPERSEDED)


def _is_as_wide(new: Note, old: Note) -> bool:
    if old.scope == "personal":
        return new.scope == "personal"
    return not old.is_copy and (new.tracked or not old.tracked)


def _stop_superseding(writer: Writer, note: Note, old_id: str) -> None:
    rest = [name for name in note.supersedes if name != old_id]
    writer.change(note, "edit", f"no longer supersedes {old_id}", supersedes=rest)


def judge_pair(writer: Writer, note: Note, other: Note, relation: Relation) -> None:
    """Record how two notes are related. It overrules what their words suggest."""
    for one, two in ((note, other), (other, note)):
        verdict = (relation.value, one.rule_digest + two.rule_digest)
        current = writer.notes[one.id]
        writer.annotate(current, verdicts=current.overlay.verdicts | {two.id: verdict})


def forget(writer: Writer, note: Note, why: str = "") -> Note:
    return writer.change(writer.annotate(note, review=""), "forget", why, status="archived")


def withdraw(writer: Writer, note: Note, why: str) -> Note:
    """Archive a note that should not have been made. What it superseded stands again."""
    for old in filter(None, map(writer.notes.get, note.supersedes if note.active else [])):
        if old.status == "superseded" and not old.tracked:
            reason = f"{note.id} was withdrawn"
            writer.change(old, "restore", reason, status="active", updated_at=old.updated_at)
    return forget(writer, note, why)


def restore(writer: Writer, note: Note, *, own_act: bool) -> Note:
    """Make a note active again, whatever superseded it. It lifts no blocking check by that."""
    for other in list(writer.notes.values()):
        if note.id in other.supersedes and other.status == "active":
            _stop_superseding(writer, other, note.id)
    blocking = [old.id for old in guarding(writer.notes, note.supersedes)]
    supersedes = [name for name in note.supersedes if name not in blocking]
    note = mark_said(writer, note, time.time(), own_act=own_act)
    note = writer.change(note, "restore", status="active", supersedes=supersedes)
    if note.scope == "inbox":
        return writer.move(note, "local", confidence=max(note.confidence, STATED))
    return note


def guarding(notes: dict[str, Note], ids: list[str]) -> list[Note]:
    """Those of the notes whose check blocks now."""
    named = filter(None, map(notes.get, ids))
    return [note for note in named if note.blocks and note.state.guards]


def refuse_to_lift(notes: list[Note]) -> None:
    """For an act that is not the user's own, and that could lift the checks of these."""
    for note in notes:
        if note.blocks and note.state.guards:
            raise LingxiError(
                f"Only the user changes {note.id}, since its check blocks. "
                "They can do this in a terminal of their own."
            )


def confirm(writer: Writer, note: Note, scope: str, *, own_act: bool, quote: bool = True) -> Note:
    """The user confirms a note and gives it a scope. What its overlay added goes into the file."""
    if scope in TRACKED and not (own_act or note.tracked) and exposure.line_with_a_secret(note):
        raise LingxiError(
            f"Only the user publishes {note.id}, since it seems to hold a secret. "
            "They can do this in a terminal of their own."
        )
    fields: dict[str, Any] = {
        "confidence": max(note.confidence, STATED),
        "gist": note.gist,
        "triggers": note.triggers,
        "check": note.check,
        "examples": note.publishable().examples,
        "evidence": note.evidence,
    }
    if not quote:  # what is published already stays so
        fields["evidence"] = writer.on_disk(note).evidence if note.tracked else []
    if not note.tracked:
        note = mark_said(writer, note, note.said_at or time.time(), own_act=own_act)
    if scope == note.scope and not note.is_copy:
        note = writer.change(note, "confirm", **fields)
    else:
        note = writer.move(note, scope, **fields)
    note = writer.annotate(note, review="", destination="", **_NO_ADDITIONS)
    if note.active:
        retire(writer, note)
    return note
