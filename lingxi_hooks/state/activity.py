"""The hook's share of capture: waking the worker when it is due."""

from __future__ import annotations

import os
import time

from lingxi_hooks.files import read_state, write_state
from lingxi_hooks.place import Place, digest
from lingxi_hooks.posix import detach
from lingxi_hooks.state import queue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def last_run(place: Place) -> dict[str, Any]:
    """When the worker last ran (`ran_at`) and called a model (`called_at`), and its last `failure`."""
    return read_state(place.at("worker.json"))


def remember_run(place: Place, **facts: object) -> None:
    write_state(place.at("worker.json"), last_run(place) | facts)


def has_passed(minutes: float, since: float) -> bool:
    """Also true when the clock was set back."""
    return not 0 <= time.time() - since < 60 * minutes


def wake(place: Place, host: str, interval_minutes: float) -> None:
    """Detach the worker if it is due."""
    last = last_run(place)
    since = last.get("called_at" if os.path.exists(place.at("queue", "work")) else "ran_at", 0)
    if has_passed(interval_minutes, since) or queue.requests(place):
        # A worker that is already running sees this, and looks once more.
        write_state(place.at("queue", "woken"), {"at": time.time()}, durable=False)
        detach(place.at("locks", "worker"), "lingxi_hooks.worker", place.root, host)


def register_checkout(place: Place) -> None:
    """Remember this checkout, so that its conversations are still found after it is removed."""
    path = place.at("checkouts", digest(place.root))
    if not os.path.exists(path):
        write_state(path, {"root": place.root}, durable=False)
