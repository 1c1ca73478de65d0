"""Notes that may no longer be true. The inbox brings them up; none is dropped in silence."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from lingxi_hooks.deliver import changes, repository
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.resolve import Rivalry
from lingxi_hooks.memory.rivals import Relation
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review.asking import day_of
from lingxi_hooks.review.outdated import outdated
from lingxi_hooks.text import epoch

_DAY = 86400
_STALE_DAYS, _STALE_PER_WEEK = 90, 3
_VERBS = {
    Relation.DUPLICATE: "duplicates",
    Relation.OPPOSITE: "contradicts",
    Relation.CONTRADICTION: "contradicts",
    Relation.CROSSED: "may reverse",
    Relation.SUSPECT: "may repeat or contradict",
}


def doubts(store: Store) -> Iterator[tuple[Note, str]]:
    for rivalry in open_rivalries(store):
        yield store.notes[rivalry.note], describe(store, rivalry)
    yield from _changed_elsewhere(store)
    live = store.live()
    # Shared and personal notes are for other repositories too, and a copy for another branch.
    of_here = [note for note in live if note.scope in ("project", "local") and not note.is_copy]
    for note in _orphans(store, of_here):
        yield note, "its paths match no file in this checkout"
    for note, name, at in outdated(store.place, of_here):
        yield note, f"`{name}` was removed from the repository on {day_of(at)}; is it still true?"
    week_ago = time.time() - 7 * _DAY
    confirmed = [note for note in store.notes.values() if note.overlay.confirmed_at > week_ago]
    stale = [note for note in live if _age(note) > _STALE_DAYS]
    stale.sort(key=lambda note: (note.confidence, -_age(note)))
    for note in stale[: max(_STALE_PER_WEEK - len(confirmed), 0)]:
        yield note, f"unconfirmed for {_age(note):.0f} days; is it still true?"


def open_rivalries(store: Store) -> list[Rivalry]:
    """All but the duplicates that have a purpose."""
    return [rivalry for rivalry in store.rivalries if not _is_meant(store, rivalry)]


def _is_meant(store: Store, rivalry: Rivalry) -> bool:
    if rivalry.relation is not Relation.DUPLICATE:
        return False
    note, other = store.notes[rivalry.note], store.notes[rivalry.other]
    has_other_readers = note.scope != other.scope and not (note.tracked and other.tracked)
    return has_other_readers or (bool(note.check) and note.check != other.check)


def describe(store: Store, rivalry: Rivalry) -> str:
    other = store.notes[rivalry.other]
    if not rivalry.is_decided:
        outcome = "and both are delivered"
    elif other.blocks and rivalry.relation is not Relation.DUPLICATE:
        outcome = "whose check blocks, and which is delivered instead"
    else:
        outcome = "which is delivered instead"
    return f'it {_VERBS[rivalry.relation]} {other.id} ("{other.one_liner}"), {outcome}'


def _changed_elsewhere(store: Store) -> Iterator[tuple[Note, str]]:
    """Tracked notes whose copy the user changed while it stood in."""
    for copy in store.notes.values():
        note = store.notes.get(copy.shared_id)
        if not note or not note.active or not note.overlay.copy or copy.scope != "local":
            continue
        if note.overlay.confirmed_at < epoch(copy.updated_at):
            what = f"changed your copy, now {copy.id}" if copy.active else "forgot it"
            yield note, f"where its file was missing you {what}; the file is as it was"


def _age(note: Note) -> float:
    with suppress(OSError):
        written = epoch(note.updated_at) or os.path.getmtime(note.path)
        return (time.time() - max(written, note.overlay.said_at, note.overlay.confirmed_at)) / _DAY
    return 0


def _orphans(store: Store, notes: list[Note]) -> list[Note]:
    long_ago = time.time() - _STALE_DAYS * _DAY
    notes = [note for note in notes if note.paths and note.overlay.confirmed_at < long_ago]
    if not notes or not store.place.git:
        return []
    with suppress(LingxiError):
        names = changes.files(store.place)
        present = [name for name in names if os.path.lexists(os.path.join(store.place.root, name))]
        return [note for note in notes if not any(repository.under(note.paths, present))]
    return []
