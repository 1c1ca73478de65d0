"""The one line that tells the user, at the next start, what was learned and what waits."""

from __future__ import annotations

from lingxi_hooks.files import read_state, remove, write_state
from lingxi_hooks.place import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lingxi_hooks.memory.note import Note


def add(place: Place, notes: list[Note]) -> None:
    if visible := [note for note in notes if note.active or note.overlay.review]:
        news = read_state(place.at("news.json"))
        learned = news.get("learned", []) + [note.id for note in visible if note.active]
        write_state(place.at("news.json"), news | {"learned": learned[-100:]})


def announce(place: Place, waiting: list[str]) -> None:
    """It is news, too, when the inbox has something that the user has not been told of."""
    path = place.at("announced.json")
    told = read_state(path).get("waiting", [])
    if not set(waiting) <= set(told):
        write_state(
            place.at("news.json"),
            {"learned": []} | read_state(place.at("news.json")) | {"waiting": len(waiting)},
        )
    if waiting != told:
        write_state(path, {"waiting": waiting})


def unread(place: Place) -> dict[str, Any]:
    """The ids `learned` since the user was last told, and how many are `waiting`; empty if there is no news."""
    return read_state(place.at("news.json"))


def mark_read(place: Place) -> None:
    remove(place.at("news.json"))


def line(learned: list[str], waiting: int) -> str:
    parts = []
    if learned:
        first = learned[0] if len(learned[0]) <= 100 else learned[0][:99] + "…"
        parts.append(
            f'learned "{first}"' + (f" and {len(learned) - 1} more" if len(learned) > 1 else "")
        )
    if waiting:
        parts.append(f"{waiting} to review with `lingxi inbox`")
    return "lingxi: " + "; ".join(parts) if parts else ""
