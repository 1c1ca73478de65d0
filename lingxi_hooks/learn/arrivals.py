"""Notes that arrived by a merge, a pull or the share folder, compared with their neighbours by a model."""

from typing import Literal

from pydantic import BaseModel

from lingxi_hooks.files import read_state, write_state
from lingxi_hooks.learn import prompts
from lingxi_hooks.learn.govern import describe, neighbours
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import Request
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.resolve import rule_digest
from lingxi_hooks.memory.store import Store

_BATCH = 10


class Pair(BaseModel):
    first: str
    second: str
    verdict: Literal["duplicate", "contradiction"]


class Comparison(BaseModel):
    pairs: list[Pair]


def _seen(store: Store) -> list[str] | None:
    return read_state(store.place.at("compared.json")).get("rules")


def _mark_seen(store: Store, notes: list[Note]) -> None:
    rules = dict.fromkeys([*(_seen(store) or ()), *map(rule_digest, notes)])
    write_state(store.place.at("compared.json"), {"rules": list(rules)[-40_000:]})


def begin(store: Store) -> None:
    """What is there at the first pass has not arrived: comparing a whole store would cost too much."""
    if _seen(store) is None:
        _mark_seen(store, store.active())


def wanting(store: Store) -> list[Note]:
    seen, active = _seen(store), store.active()
    known = set(seen or ())
    new = [
        note
        for note in active
        if note.tracked and not note.overlay.said_at and not note.overlay.imported
    ]
    return (
        [note for note in new if rule_digest(note) not in known]
        if seen is not None and len(active) > 1
        else []
    )


def request(store: Store) -> Request:
    arrived = wanting(store)[:_BATCH]
    near = {
        note.id: note for note in neighbours(store, arrived) if note.active and note not in arrived
    }
    data = {"arrived": list(map(describe, arrived)), "notes": list(map(describe, near.values()))}
    return model.request("compare", prompts.load("compare"), data, Comparison)


def run(asker: model.Model, store: Store) -> int:
    """One call, for one batch. Returns how many pairs of rivals it found."""
    arrived, found = wanting(store)[:_BATCH], 0
    pairs = asker.ask(request(store), Comparison).pairs
    with store.writing() as writer:
        for pair in pairs:
            first, second = store.notes.get(pair.first), store.notes.get(pair.second)
            if first and second and first is not second:
                lifecycle.judge_pair(writer, first, second, pair.verdict)
                found += 1
    _mark_seen(store, arrived)
    return found
