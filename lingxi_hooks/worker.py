"""The background worker. SessionStart detaches it, holding the worker's lock; it does one pass and ends."""

import asyncio
import math
import os
import sys
import time

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_state, remove
from lingxi_hooks.learn.requests import store_requests
from lingxi_hooks.learn.run import Run
from lingxi_hooks.place import Place
from lingxi_hooks.review import confirmations, inbox, matrix
from lingxi_hooks.review.questions import Questions
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state import expiry, news
from lingxi_hooks.state.activity import has_passed, last_run, remember_run

_MOST_PASSES, _MATRIX_SECONDS = 3, 120


def work(place: Place, host: str) -> None:
    run = Run(place)
    for _ in range(_MOST_PASSES):
        # What ends after the start that woke us is left to the next one.
        woken_at = read_state(place.at("queue", "woken")).get("at", math.inf)
        remove(place.at("queue", "woken"))
        store_requests(run.store)
        if has_passed(run.config.interval_minutes, last_run(place).get("called_at", 0)):
            if read_state(place.at("queue", "work")).get("at", 0) <= woken_at:
                remove(place.at("queue", "work"))
            paths = run.due(ended_by=woken_at)
            run.enqueue(paths)
            run.distill(paths)
            run.tend(host)
            remember_run(place, ran_at=time.time())
        if run.budget.calls:
            remember_run(place, called_at=time.time())
        if run.budget.calls or not os.path.exists(place.at("queue", "woken")):
            break
    expiry.tidy(place)
    run.store.refresh()
    news.announce(place, [item.note.id for item in inbox.items(run.store)])
    if matrix.is_set_up(run.config):
        if run.config.matrix_inbox:
            confirmations.open_questions(run.store)
        try:
            asyncio.run(
                asyncio.wait_for(matrix.exchange(run.config, Questions(place)), _MATRIX_SECONDS)
            )
        except (LingxiError, TimeoutError) as error:
            place.log("errors", where="matrix", error=str(error) or "The server took too long.")


def main(root: str, host: str) -> None:
    os.chdir("/")  # so that the checkout can be removed or unmounted
    os.nice(10)
    place = Place(root)
    try:
        work(place, host)
    except Exception as error:
        place.log("errors", where="worker", error=scrub(f"{type(error).__name__}: {error}")[:500])
        remember_run(place, ran_at=time.time(), called_at=time.time())


if __name__ == "__main__":
    main(*sys.argv[1:])
