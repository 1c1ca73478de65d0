"""Notes that may no longer be true. They are brought up in the inbox; none is dropped silently."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from lingxi_hooks.deliver import repository
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.store import Store
from lingxi_hooks.text import epoch

_DAY = 86400
_STALE_DAYS, _STALE_PER_WEEK = 90, 3
_RELATIONS = {
    "duplicate": "duplicates",
    "contradiction": "contradicts",
    "suspect": "may repeat or contradict",
}


def doubts(store: Store) -> Iterator[tuple[Note, str]]:
    for note, other, verdict in store.rivals:
        outcome = (
            "which is delivered instead"
            if store.states[note.id] == "outranked"
            else "and neither wins"
        )
        yield note, f'it {_RELATIONS[verdict]} {other.id} ("{other.one_liner}"), {outcome}'
    live = store.live()
    yield from (
        (note, "its paths match no file in this checkout") for note in _orphans(store, live)
    )
    confirmed = sum(
        time.time() - note.overlay.confirmed_at < 7 * _DAY for note in store.notes.values()
    )
    stale = sorted(
        (note for note in live if _age(note) > _STALE_DAYS),
        key=lambda note: (note.confidence, -_age(note)),
    )
    for note in stale[: max(_STALE_PER_WEEK - confirmed, 0)]:
        yield note, f"unconfirmed for {_age(note):.0f} days; is it still true?"


def _age(note: Note) -> float:
    with suppress(OSError):
        written = epoch(note.updated_at) or os.path.getmtime(note.path)
        return (time.time() - max(written, note.overlay.said_at, note.overlay.confirmed_at)) / _DAY
    return 0


def _orphans(store: Store, notes: list[Note]) -> list[Note]:
    # Shared and personal notes are for other repositories too.
    notes = [note for note in notes if note.paths and note.scope in ("project", "local")]
    notes = [note for note in notes if time.time() - note.overlay.confirmed_at > _STALE_DAYS * _DAY]
    if not notes or not store.place.git:
        return []
    with suppress(LingxiError):
        names = repository.files(store.place)
        present = [name for name in names if os.path.lexists(os.path.join(store.place.root, name))]
        return [note for note in notes if not any(repository.under(note.paths, present))]
    return []
