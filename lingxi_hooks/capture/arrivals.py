"""Notes that arrived by a merge, a pull or the share folder, compared with their neighbours by a model."""

from typing import Literal

from pydantic import BaseModel

from lingxi_hooks.capture import prompts
from lingxi_hooks.capture.govern import describe, neighbours
from lingxi_hooks.files import read_state, write_state
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import Request
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.standing import rule_digest
from lingxi_hooks.recall.library import Library

_BATCH = 10


class Pair(BaseModel):
    first: str
    second: str
    verdict: Literal["duplicate", "contradiction"]


class Comparison(BaseModel):
    pairs: list[Pair]


def _seen(library: Library) -> list[str] | None:
    return read_state(library.place.at("compared.json")).get("rules")


def _mark_seen(library: Library, notes: list[Note]) -> None:
    rules = dict.fromkeys([*(_seen(library) or ()), *map(rule_digest, notes)])
    write_state(library.place.at("compared.json"), {"rules": list(rules)[-40_000:]})


def begin(library: Library) -> None:
    """What is there at the first pass has not arrived: comparing a whole store would cost too much."""
    if _seen(library) is None:
        _mark_seen(library, library.active())


def wanting(library: Library) -> list[Note]:
    seen, active = _seen(library), library.active()
    known = set(seen or ())
    new = [note for note in active if note.tracked and not note.overlay.said_at and not note.overlay.imported]
    return [note for note in new if rule_digest(note) not in known] if seen is not None and len(active) > 1 else []


def request(library: Library) -> Request:
    arrived = wanting(library)[:_BATCH]
    near = {note.id: note for note in neighbours(library, arrived) if note.active and note not in arrived}
    data = {"arrived": list(map(describe, arrived)), "notes": list(map(describe, near.values()))}
    return model.request("compare", prompts.load("compare"), data, Comparison)


def run(asker: model.Model, library: Library) -> int:
    """One call, for one batch. Returns how many pairs of rivals it found."""
    arrived, found = wanting(library)[:_BATCH], 0
    pairs = asker.ask(request(library), Comparison).pairs
    with library.writing() as writer:
        for pair in pairs:
            first, second = library.notes.get(pair.first), library.notes.get(pair.second)
            if first and second and first is not second:
                lifecycle.judge_pair(writer, first, second, pair.verdict)
                found += 1
    _mark_seen(library, arrived)
    return found
