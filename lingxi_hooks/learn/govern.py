"""Step 4: a model sets each payload against the nearest notes."""

from pydantic import BaseModel

from lingxi_hooks.learn import prompts
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import ModelError
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.payload import Operation, Payload
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store

_SHOWN_WHOLE, _NEAREST = 20, 8


class Decision(BaseModel):
    candidate: int
    action: Operation
    target: str | None = None
    reason: str = ""


class Governance(BaseModel):
    decisions: list[Decision]


def govern(asker: model.Model, store: Store, payloads: list[Payload]) -> None:
    """Set each payload's action and target. With nothing to compare with, no call is made."""
    notes = {
        note.id: note
        for note in neighbours(store, [payload.note() for payload in payloads])
        if note.state is not State.SUPERSEDED
    }
    if not notes or not payloads:
        return
    shown = {"one_liner", "when_to_load", "paths", "evidence"}
    data = {
        "candidates": [
            {"candidate": n, **p.model_dump(include=shown)} for n, p in enumerate(payloads, 1)
        ],
        "notes": [describe(note) for note in notes.values()],
    }
    answer = asker.ask(
        model.request("govern", prompts.load("govern"), data, Governance), Governance
    )
    decisions = {decision.candidate: decision for decision in answer.decisions}
    for number, payload in enumerate(payloads, 1):
        decision = decisions.get(number)
        needs_target = decision and decision.action in ("merge_into_existing", "supersede")
        if not decision or (needs_target and decision.target not in notes):
            raise ModelError(
                "reply", f"{asker.backend.name} gave no usable decision for a candidate."
            )
        payload.action = decision.action
        payload.target = decision.target if needs_target and decision.target else ""
        if decision.action == "skip_as_not_durable":
            payload.durability_reason = decision.reason


def describe(note: Note) -> dict[str, object]:
    """A note as a model sees it."""
    shown = {
        "id": note.id,
        "one_liner": note.one_liner[:1000],
        "when_to_load": [situation[:200] for situation in note.when_to_load[:3]],
        "paths": note.paths[:5],
        "rejected": note.state is State.ARCHIVED,
    }
    return {key: value for key, value in shown.items() if value}


def neighbours(store: Store, notes: list[Note]) -> list[Note]:
    if len(store.notes) <= _SHOWN_WHOLE:
        return sorted(store.notes.values(), key=lambda note: note.one_liner)
    return [near for note in notes for near in store.nearest(note, _NEAREST)]
