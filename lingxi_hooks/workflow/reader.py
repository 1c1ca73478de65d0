"""Reading past conversations for the init skill, in a process that outlasts a tool call."""

import asyncio
import os
import sys
import time

from lingxi_hooks import posix
from lingxi_hooks.learn import past
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.logs import Failure
from lingxi_hooks.state.opening import open_place

_WAIT_SECONDS = 40
"""A host may give up on a tool call after a minute."""
_POLL_SECONDS = 0.2


def is_reading(place: Place) -> bool:
    lock = place.lock("reader")
    return os.path.exists(lock) and posix.is_held(lock)


async def read(place: Place) -> None:
    """Start the reading, unless it runs, and wait a while for its end."""
    place.prepare()
    posix.detach(place.lock("reader"), __name__, place.root)
    deadline = time.monotonic() + _WAIT_SECONDS
    while is_reading(place) and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)


def main(root: str) -> None:
    os.chdir("/")  # so that the checkout can be removed or unmounted
    os.nice(10)
    place = open_place(root)
    try:
        store = Store(place)
        past.read(store, past.offer(store).estimate, lambda: None)
    except Exception as error:
        failure = Failure.of("init", error)
        failure.replace(error=scrub(failure.error)).log(place)


if __name__ == "__main__":
    main(*sys.argv[1:])
