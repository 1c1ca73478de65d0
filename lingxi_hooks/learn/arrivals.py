"""Notes that no model has set against the others: teammates', and those in the user's raw words."""

from typing import Literal

from pydantic import BaseModel

from lingxi_hooks.learn import prompts
from lingxi_hooks.learn.neighbours import describe, neighbours
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import Request
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.rivals import Relation
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.progress import Progress

_BATCH = 10


class Pair(BaseModel):
    first: str
    second: str
    verdict: Literal["duplicate", "contradiction"]


class Comparison(BaseModel):
    pairs: list[Pair]


def begin(store: Store, progress: Progress) -> None:
    """What is there at the first pass has not arrived: a whole store would cost too much."""
    if not progress.comparing:
        progress.mark_compared([note.rule_digest for note in store.active()])
        progress.save(store.place)


def wanting(store: Store, progress: Progress) -> list[Note]:
    active, compared = store.active(), set(progress.compared)

    def has_arrived(note: Note) -> bool:
        is_a_teammates = note.tracked and not note.overlay.said_at and not note.overlay.imported
        return progress.comparing and is_a_teammates and note.rule_digest not in compared

    if len(active) < 2:
        return []
    return [note for note in active if note.overlay.to_compare or has_arrived(note)]


def request(store: Store, progress: Progress) -> Request:
    arrived = wanting(store, progress)[:_BATCH]
    near = {n.id: n for n in neighbours(store, arrived) if n.active and n not in arrived}
    data = {"arrived": list(map(describe, arrived)), "notes": list(map(describe, near.values()))}
    return model.request("compare", prompts.load("compare"), data, Comparison)


def run(asker: model.Model, store: Store, progress: Progress) -> None:
    """One call, for one batch."""
    arrived = wanting(store, progress)[:_BATCH]
    asked = {note.id: note.rule_digest for note in store.active()}
    pairs = asker.ask(request(store, progress), Comparison).pairs
    with store.writing() as writer:
        unchanged = {n.id: n for n in store.active() if asked.get(n.id) == n.rule_digest}
        for pair in pairs:
            first, second = unchanged.get(pair.first), unchanged.get(pair.second)
            if first and second and _is_open(store, first, second):
                lifecycle.judge_pair(writer, first, second, Relation(pair.verdict))
        for note in filter(None, (store.notes.get(note.id) for note in arrived)):
            if note.overlay.to_compare:
                writer.annotate(note, to_compare=False)
    progress.mark_compared([note.rule_digest for note in arrived])
    progress.save(store.place)


def _is_open(store: Store, first: Note, second: Note) -> bool:
    """Whether the model's word counts. The user's comes first, and so do unambiguous rules."""
    by_user = (Relation.NONE.value, first.rule_digest + second.rule_digest)
    if first is second or first.overlay.verdicts.get(second.id) == by_user:
        return False
    known = {rivalry.relation for other, rivalry in store.rivals_of(first) if other.id == second.id}
    return known.isdisjoint({Relation.OPPOSITE, Relation.DUPLICATE})
