"""The background worker. A hook detaches it, holding its lock; it makes a pass for each wake."""

import asyncio
import os
import sys
import time

from lingxi_hooks import hosts, posix
from lingxi_hooks.config import Config
from lingxi_hooks.deliver.leftovers import was_uninstalled
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts.launcher import renew_launchers
from lingxi_hooks.hosts.protocol import Host
from lingxi_hooks.learn import outages
from lingxi_hooks.learn.requests import store_requests
from lingxi_hooks.learn.run import Run
from lingxi_hooks.memory.cache import index_path
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.review import confirmations, inbox, matrix, weeks
from lingxi_hooks.review.questions import Questions
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.expiry import expire
from lingxi_hooks.state.logs import Failure
from lingxi_hooks.state.opening import open_place

_MATRIX_SECONDS = 120
_LAG_SECONDS = 0.5
"""A host writes its transcript a moment after the hook that woke us."""


def work(place: Place, host: str) -> None:
    """One pass. It reads the conversations that asked for it and, when that is due, sweeps."""
    store = Store(place)
    _begin(place)
    outcomes = store_requests(store)  # it needs nothing else of the state, so it comes first
    waker = hosts.load(host)
    if was_uninstalled(place, waker):
        return
    run = Run(store)
    run.start_from(waker)
    sweeps = _takes_the_sweep(run, waker)
    _capture(run, waker, sweeps=sweeps)
    outcomes += run.report.outcomes
    if not (sweeps or outcomes):
        return
    if sweeps:
        expire(place, index_path(place), run.progress)
        weeks.keep_tally(place)
    store.refresh()
    waiting = [item.note.id for item in inbox.items(store)]
    with Activity.changing(place) as activity:
        activity.announce(waiting, just_learned=[outcome.note.id for outcome in outcomes])
    if matrix.is_set_up(run.config):
        _exchange_with_matrix(store, run.config)


def _begin(place: Place) -> None:
    with Activity.changing(place) as activity:
        activity.woken_at = 0
        outages.forget_if_over(activity)


def _takes_the_sweep(run: Run, host: Host) -> bool:
    with Activity.changing(run.place) as activity:
        activity.interval_minutes = run.config.interval_minutes
        if is_due := activity.is_sweep_due_for(has_a_backend=bool(host.backend)):
            activity.work_at, activity.is_sweep_owed = 0, False
    return is_due


def _capture(run: Run, host: Host, *, sweeps: bool) -> None:
    failed_before = {job.path for job in run.progress.having("failed")}
    paths = run.due(sweep=sweeps)
    run.enqueue(paths)
    run.distill(paths)
    if sweeps:
        run.improve_notes(host.name)
    with Activity.changing(run.place) as activity:
        if sweeps:
            activity.ran_at = time.time()
        if run.budget.calls:
            activity.called_at = time.time()
        if not host.backend and (sweeps or paths):
            activity.is_sweep_owed |= run.config.backend == "auto" or bool(run.report.failures)
        outages.note(run, activity, failed_before)


def _exchange_with_matrix(store: Store, config: Config) -> None:
    if config.matrix_inbox:
        confirmations.open_questions(store)
    try:
        asyncio.run(matrix.exchange(config, Questions(store.place), _MATRIX_SECONDS))
    except LingxiError as error:
        Failure.of("matrix", error).replace(error=scrub(str(error))).log(store.place)


def _finishes(place: Place, answered: float) -> bool:
    """Unless it was woken again. A hook wakes under this lock too, so no wake falls in between."""
    with Activity.changing(place) as activity:
        if activity.woken_at not in (0, answered):
            return False
        activity.unfinished, activity.told_of_crashes = 0, False
        posix.release_inherited_lock()
    return True


def main(root: str, host: str) -> None:
    os.chdir("/")  # so that the checkout can be removed or unmounted
    os.nice(10)
    place = Place(root)
    renew_launchers(place.home)
    try:
        while True:
            woken_at = Activity.recover(place).woken_at
            time.sleep(max(_LAG_SECONDS - abs(time.time() - woken_at), 0))
            work(open_place(root), host)
            if _finishes(place, answered=woken_at):
                break
    except Exception as error:  # it stays on record as unfinished, which the hooks act on
        failure = Failure.of("worker", error)
        failure.replace(error=scrub(failure.error)).log(place)


if __name__ == "__main__":
    main(*sys.argv[1:])
