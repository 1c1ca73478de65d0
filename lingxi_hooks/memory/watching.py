"""Tells an entry point that its own work, and nobody else's, has changed a tracked note."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from lingxi_hooks.memory.scan import scan
from lingxi_hooks.place import TRACKED, Place

_changed: ContextVar[dict[str, Place] | None] = ContextVar("changed", default=None)


@contextmanager
def watching() -> Iterator[dict[str, Place]]:
    """Gathers the checkouts, by their roots, in which the block changes one."""
    changed: dict[str, Place] = {}
    token = _changed.set(changed)
    try:
        yield changed
    finally:
        _changed.reset(token)


@contextmanager
def watched(place: Place) -> Iterator[None]:
    """Around a writer's work, under its lock."""
    changed = _changed.get()
    if changed is None or place.root in changed:
        yield
        return
    before = scan(place)
    try:
        yield
    finally:
        after = scan(place)
        if any(before[scope] != after[scope] for scope in TRACKED):
            changed[place.root] = place
