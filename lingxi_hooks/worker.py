"""The background worker. A start detaches it, holding its lock; it does one pass and ends."""

import asyncio
import math
import os
import sys
import time

from lingxi_hooks.config import Config
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn.requests import store_requests
from lingxi_hooks.learn.run import Run
from lingxi_hooks.memory.cache import index_path
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.review import confirmations, inbox, matrix
from lingxi_hooks.review.questions import Questions
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.activity import Activity, has_passed
from lingxi_hooks.state.expiry import expire
from lingxi_hooks.state.logs import Failure
from lingxi_hooks.state.opening import open_place

_MOST_PASSES, _MATRIX_SECONDS = 3, 120


def work(place: Place, host: str) -> None:
    store = Store(place)
    store_requests(store)  # it needs nothing else of the state, so it comes first
    run = Run(store)
    for _ in range(_MOST_PASSES):
        _make_a_pass(run, host)
        if run.budget.calls or not Activity.recover(place).woken_at:
            break
    expire(place, index_path(place))
    store.refresh()
    waiting = [item.note.id for item in inbox.items(store)]
    with Activity.changing(place) as activity:
        activity.announce(waiting)
    if matrix.is_set_up(run.config):
        _exchange_with_matrix(store, run.config)


def _make_a_pass(run: Run, host: str) -> None:
    with Activity.changing(run.place) as activity:
        # What ends after the start that woke us is left to the next one.
        woken_at, activity.woken_at = activity.woken_at or math.inf, 0
    store_requests(run.store)
    with Activity.changing(run.place) as activity:
        if not has_passed(run.config.interval_minutes, activity.called_at):
            return
        if activity.work_at <= woken_at:
            activity.work_at = 0
    paths = run.due(ended_by=woken_at)
    run.enqueue(paths)
    run.distill(paths)
    run.improve_notes(host)
    with Activity.changing(run.place) as activity:
        activity.ran_at = time.time()
        if run.budget.calls:
            activity.called_at = time.time()


def _exchange_with_matrix(store: Store, config: Config) -> None:
    if config.matrix_inbox:
        confirmations.open_questions(store)
    exchange = matrix.exchange(config, Questions(store.place))
    try:
        asyncio.run(asyncio.wait_for(exchange, _MATRIX_SECONDS))
    except (LingxiError, TimeoutError) as error:
        message = str(error) or "The server took too long."
        Failure.of("matrix", error).replace(error=scrub(message)).log(store.place)


def main(root: str, host: str) -> None:
    os.chdir("/")  # so that the checkout can be removed or unmounted
    os.nice(10)
    place = Place(root)
    try:
        work(open_place(root), host)
    except Exception as error:
        failure = Failure.of("worker", error)
        failure.replace(error=scrub(failure.error)).log(place)
        with Activity.changing(place) as activity:
            activity.ran_at = activity.called_at = time.time()


if __name__ == "__main__":
    main(*sys.argv[1:])
