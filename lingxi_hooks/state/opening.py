"""Where every entry point starts: which state it is, and whether lingxi is paused there."""

import os

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.place import Place
from lingxi_hooks.state.label import FORMAT, Label

PAUSE_MARKER = "paused"


def open_place(start: str = ".") -> Place:
    """The checkout around `start`, with its state in today's format where that can be written."""
    place = Place(start)
    found = Label.recover(place).format
    if found > FORMAT:
        raise LingxiError(
            f"{place.state} was written by a newer lingxi (format {found}; this one knows "
            f"{FORMAT}). Upgrade lingxi."
        )
    if found < FORMAT and place.can_write:
        from lingxi_hooks.state.migrations import upgrade

        upgrade(place)
    return place


def is_paused(place: Place) -> bool:
    return is_disabled() or is_marked_as_paused(place.state) or is_marked_as_paused(place.home)


def is_disabled() -> bool:
    return os.environ.get("LINGXI_DISABLE", "").lower() in ("1", "true", "yes")


def is_marked_as_paused(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, PAUSE_MARKER))
