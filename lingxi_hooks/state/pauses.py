"""Pausing, here or everywhere. It is a file, because variables do not reach Codex's daemon."""

import os

from lingxi_hooks.files import append_log, read_log, remove, write_text
from lingxi_hooks.place import Place


def pause(place: Place, *, everywhere: bool) -> None:
    folder = place.home if everywhere else place.state
    os.makedirs(folder, 0o700, exist_ok=True)
    write_text(os.path.join(folder, "paused"), "")
    append_log(os.path.join(folder, "pauses.jsonl"), paused=True)


def resume(place: Place) -> None:
    for folder in (place.state, place.home):
        if os.path.exists(marker := os.path.join(folder, "paused")):
            append_log(os.path.join(folder, "pauses.jsonl"), paused=False)
            remove(marker)


def spans(place: Place) -> list[tuple[float, float]]:
    """When we were paused. It covers the conversations in which no hook fired to mark them."""
    found = []
    for folder in (place.state, place.home):
        start = None
        for record in read_log(os.path.join(folder, "pauses.jsonl")):
            if record["paused"]:
                start = start or record["at"]
            elif start:
                found.append((start, record["at"]))
                start = None
        if start and os.path.exists(os.path.join(folder, "paused")):
            found.append((start, float("inf")))
    return found
