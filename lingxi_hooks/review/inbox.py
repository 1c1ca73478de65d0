"""The inbox: notes that wait for a review that only the user may give."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from lingxi_hooks.deliver.repository import matches_today
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory import exposure, lifecycle
from lingxi_hooks.memory.note import STATED, Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.rivals import Relation
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.review.asking import Asking
from lingxi_hooks.review.doubts import doubts

Review = Literal["publish", "keep", "reject", "block", "replace"]


@dataclass
class Item:
    note: Note
    reason: str

    def public(self, store: Store) -> dict[str, Any]:
        note = self.note
        names = ("id", "one_liner", "scope", "evidence", "confidence", "supersedes")
        shown = {name: getattr(note, name) for name in names}
        if note.check:
            shown |= {"check": note.check, "matches_today": matches_today(store.place, note)}
        if note.triggers:
            shown["triggers"] = note.triggers
        shown |= Asking.of(note).public()
        is_live = note.state is State.LIVE
        return shown | {"active": is_live, "state": note.state.value, "reason": self.reason}


def items(store: Store) -> list[Item]:
    notes = sorted(store.notes.values(), key=lambda note: (note.updated_at, note.id))
    reasons = {
        note.id: [note.overlay.review]
        for note in notes
        if note.overlay.review and not note.state.is_retired
    }
    for note, doubt in doubts(store):
        reasons.setdefault(note.id, []).append(doubt)
    return [Item(store.notes[name], _as_one(parts)) for name, parts in reasons.items()]


def _as_one(reasons: list[str]) -> str:
    """A model's reason is a sentence, whose full stop would stand before the semicolon."""
    return "; ".join([*(reason.rstrip(".。") for reason in reasons[:-1]), reasons[-1]])


def decide(
    store: Store, note_id: str, review: Review, *, quote: bool = True, own_act: bool = True
) -> str:
    """Carry out the user's review, and say what was done. `quote` publishes their words too."""
    with store.writing() as writer:
        note = store.get(note_id)
        if note.state.is_retired:
            advice = f"Bring it back first: lingxi restore {note.id}"
            raise LingxiError(f"{note.id} is {note.state}. {advice}")
        if not own_act:
            lifecycle.refuse_to_lift(_at_stake(store, note, review))
        note = writer.annotate(note, reviewed_at=time.time())
        reviewer = _Reviewer(store, writer, own_act)
        match review:
            case "publish":
                return reviewer.publish(note, quote)
            case "keep":
                return reviewer.keep(note)
            case "reject":
                return reviewer.reject(note)
            case "block":
                return reviewer.block(note)
            case "replace":
                return reviewer.replace(note)


def reword(
    store: Store, note_id: str, one_liner: str, *, own_act: bool = True, is_typed: bool = False
) -> None:
    """`is_typed` says that the user gave these words themselves, and not through an agent."""
    rule = Payload.of_words(one_liner).one_liner
    with store.writing() as writer:
        note = store.get(note_id)
        if is_typed:
            writer.spare(rule)
        note = writer.change(note, "edit", f"was: {note.one_liner}", one_liner=rule)
        lifecycle.mark_said(writer, note, time.time(), own_act=own_act)


def contested(store: Store, note: Note) -> list[Note]:
    """The notes that this one may contradict, and has not prevailed over."""
    return [
        other
        for other, rivalry in store.rivals_of(note)
        if rivalry.note == note.id and rivalry.relation is not Relation.DUPLICATE
    ]


def open_reviews(store: Store, note: Note) -> list[Review]:
    """Those that can be given for the note."""
    reviews: list[Review] = ["keep", "publish", "reject"]
    if note.check.get("forbid") and not note.blocks:
        reviews.append("block")
    if contested(store, note):
        reviews.append("replace")
    return reviews


def outlasts_rejection(note: Note) -> bool:
    """Whether it is in the inbox only for what was proposed as an addition to its tracked file."""
    return note.tracked and bool(note.overlay.review) and note.state is State.LIVE


def replaced_by(store: Store, note: Note) -> list[Note]:
    """What the note takes the place of, or would once it is admitted."""
    named = filter(None, map(store.notes.get, note.supersedes))
    return [old for old in named if old.active or old.id == note.supersedes[0]]


def _at_stake(store: Store, note: Note, review: Review) -> list[Note]:
    """The notes that the review would retire."""
    if review == "reject":
        return [note]
    superseded = lifecycle.guarding(store.notes, note.supersedes)
    return superseded + contested(store, note) if review == "replace" else superseded


@dataclass
class _Reviewer:
    store: Store
    writer: Writer
    own_act: bool

    def publish(self, note: Note, quote: bool) -> str:
        scope = "share" if note.overlay.destination == "share" else "project"
        if note.tracked:
            scope = note.scope
            if not note.overlay.review:  # it is here for a doubt, which this answers
                self.keep(note)
        note = self.store.get(note.id)
        note = lifecycle.confirm(self.writer, note, scope, own_act=self.own_act, quote=quote)
        quoted = ", with your words in it" if self.writer.on_disk(note).evidence else ""
        path = self.store.place.relative(note.path)
        done = f"Published {note.id}{quoted}. Commit {path} to share it."
        return " ".join([done, *exposure.warnings(note)])

    def keep(self, note: Note) -> str:
        for other, rivalry in self.store.rivals_of(note):
            # One that it outranks is an item of its own; so is a doubt that was not shown with it.
            if rivalry.note == note.id or not (rivalry.is_decided or note.overlay.review):
                lifecycle.judge_pair(self.writer, note, other, Relation.NONE)
        return self._confirm(self.store.get(note.id))

    def replace(self, note: Note) -> str:
        old = [other.id for other in contested(self.store, note)]
        if note.state is State.WAITING:
            old += [name for name in note.supersedes if name in self.store.notes]
        if not old:
            raise LingxiError(f"{note.id} contradicts no note. `--keep` confirms it as it is.")
        self._confirm(note)
        note = self.store.get(note.id)
        note = lifecycle.mark_said(self.writer, note, time.time(), own_act=self.own_act)
        lifecycle.supersede(self.writer, note, old)
        return f"{note.id} now replaces {', '.join(old)}. Undo with: lingxi restore {old[0]}"

    def reject(self, note: Note) -> str:
        if outlasts_rejection(note):
            self.writer.annotate(note, review="", evidence=[], examples=[], confidence=0, check={})
            stays = f"The note stays; `lingxi forget {note.id}` archives it."
            return f"Dropped what was proposed for {note.id}. {stays}"
        lifecycle.withdraw(self.writer, note, "rejected in the inbox")
        return f"Rejected {note.id}. It will not be learned again."

    def block(self, note: Note) -> str:
        if not note.check.get("forbid"):
            advice = f"Add one with `lingxi edit {note.id}`."
            raise LingxiError(f"{note.id} has no check that forbids something. {advice}")
        check = note.check | {"mode": "block"}
        self.keep(self.writer.change(note, "edit", "its check blocks", check=check))
        return f"The check of {note.id} now blocks."

    def _confirm(self, note: Note) -> str:
        if not note.overlay.review:
            note = self.writer.annotate(note, confirmed_at=time.time())
        if note.tracked or note.is_copy:
            self.writer.annotate(note, review="", confidence=max(note.confidence, STATED))
            return f"Kept {note.id} as it is."
        scope = "personal" if "personal" in (note.scope, note.overlay.destination) else "local"
        lifecycle.confirm(self.writer, note, scope, own_act=self.own_act)
        return f"Kept {note.id} in your {scope} notes."
