"""The one line that tells the user, at the next start, what was learned and what waits."""

from __future__ import annotations

from lingxi_hooks.files import read_state, remove, write_state
from lingxi_hooks.place import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.memory.note import Note


def add(place: Place, notes: list[Note]) -> None:
    if visible := [note for note in notes if note.active or note.overlay.review]:
        learned = read_state(place.at("news.json")).get("learned", [])
        write_state(place.at("news.json"), {"learned": learned + [note.id for note in visible if note.active]})


def unread(place: Place) -> list[str] | None:
    """The ids of the notes learned since the user was last told; None if there is no news at all."""
    return read_state(place.at("news.json")).get("learned")


def mark_read(place: Place) -> None:
    remove(place.at("news.json"))


def line(learned: list[str], waiting: int) -> str:
    parts = []
    if learned:
        first = learned[0] if len(learned[0]) <= 100 else learned[0][:99] + "…"
        parts.append(f'learned "{first}"' + (f" and {len(learned) - 1} more" if len(learned) > 1 else ""))
    if waiting:
        parts.append(f"{waiting} to review with `lingxi inbox`")
    return "lingxi: " + "; ".join(parts) if parts else ""
