"""How often each note was delivered or met a guard. Never kept in its file."""

from __future__ import annotations

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_state, write_state
from lingxi_hooks.place import Place
from lingxi_hooks.posix import Lock

NOTHING = {"delivered": 0, "guard_hits": 0}


def count(place: Place, note_ids: list[str], what: str) -> None:
    if not note_ids:
        return
    try:
        with Lock(place.at("locks", "usage"), wait=0.5):
            for path in (place.at("usage", note_id + ".json") for note_id in note_ids):
                counts = NOTHING | read_state(path)
                write_state(path, counts | {what: counts[what] + 1}, durable=False)
    except (OSError, LingxiError):  # a count is not worth a brief
        pass


def of(place: Place, note_id: str) -> dict[str, int]:
    return NOTHING | read_state(place.at("usage", note_id + ".json"))
