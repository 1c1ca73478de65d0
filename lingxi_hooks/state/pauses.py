"""Pausing, here or everywhere. It is a file, because variables do not reach a host's daemon."""

import os

from lingxi_hooks.files import remove, write_text
from lingxi_hooks.place import Place
from lingxi_hooks.state.logs import Logged
from lingxi_hooks.state.opening import PAUSE_MARKER, is_marked_as_paused


class PauseSwitch(Logged):
    NAME = "pauses.jsonl"
    at: float = 0
    paused: bool = False


def pause(place: Place, *, everywhere: bool) -> None:
    folder = place.home if everywhere else place.state
    os.makedirs(folder, 0o700, exist_ok=True)
    write_text(os.path.join(folder, PAUSE_MARKER), "")
    PauseSwitch(paused=True).append_to(folder)


def resume(place: Place) -> None:
    for folder in filter(is_marked_as_paused, (place.state, place.home)):
        PauseSwitch(paused=False).append_to(folder)
        remove(os.path.join(folder, PAUSE_MARKER))


def spans(place: Place) -> list[tuple[float, float]]:
    """When we were paused. It covers the conversations in which no hook fired to mark them."""
    return spans_in(place.state) + spans_in(place.home)


def spans_in(folder: str) -> list[tuple[float, float]]:
    found, start = [], None
    for switch in filter(None, PauseSwitch.lines(folder)):
        if switch.paused:
            start = start or switch.at
        elif start:
            found.append((start, switch.at))
            start = None
    if start and is_marked_as_paused(folder):
        found.append((start, float("inf")))
    return found
