"""Which notes a model is shown, and how."""

from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store

_SHOWN_WHOLE, _NEAREST = 20, 8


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


def neighbours(store: Store, notes: list[Note], all_up_to: int = _SHOWN_WHOLE) -> list[Note]:
    if len(store.notes) <= all_up_to:
        return sorted(store.notes.values(), key=lambda note: note.one_liner)
    return [near for note in notes for near in store.nearest(note, _NEAREST)]
