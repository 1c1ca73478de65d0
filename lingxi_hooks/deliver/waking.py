"""When a hook wakes the worker: for a conversation that asks to be read, or for the sweep."""

from __future__ import annotations

import time

from lingxi_hooks import posix
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.state.activity import Activity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.deliver.moment import Moment

BATCH_TURNS = 30


def asks_to_be_read(prompt: str, unread_turns: int) -> bool:
    """Whether the end of this prompt's turn wakes the worker. The count includes that turn."""
    from lingxi_hooks.search.turn import sounds_like_a_rule

    return unread_turns >= BATCH_TURNS or sounds_like_a_rule(prompt)


def wake(moment: Moment) -> None:
    """Have a pass begin from now on: a new worker's, or one more of the worker that runs."""
    with Activity.changing(moment.place) as activity:
        activity.woken_at = time.time()
        _start_if_idle(moment, activity)


def wake_if_due(moment: Moment, activity: Activity) -> None:
    """For the sweep, or for a wake that nobody answered. `activity` was read without its lock."""
    if _is_due(moment, activity):
        with Activity.changing(moment.place) as current:
            if _is_due(moment, current):
                _start_if_idle(moment, current)


def note_the_interval(moment: Moment, activity: Activity) -> None:
    minutes = moment.index.settings.interval_minutes
    if minutes != activity.interval_minutes:
        with Activity.changing(moment.place) as current:
            current.interval_minutes = activity.interval_minutes = minutes


def _is_due(moment: Moment, activity: Activity) -> bool:
    sweeps = activity.is_sweep_due_for(has_a_backend=bool(moment.host.backend))
    return (activity.wants_a_worker or sweeps) and not activity.is_resting


def _start_if_idle(moment: Moment, activity: Activity) -> None:
    """Under the activity's lock, which a worker also takes to look for a wake and to finish."""
    place = moment.place
    try:
        if place.can_write and not activity.is_resting and not posix.is_held(place.lock("worker")):
            start_worker(moment, activity)
    except (OSError, LingxiError) as error:  # the brief is still good
        from lingxi_hooks.state.logs import Failure

        Failure.of(moment.event.name, error).log(place)


def start_worker(moment: Moment, activity: Activity) -> None:
    place = moment.place
    activity.started_at, activity.unfinished = time.time(), activity.unfinished + 1
    # A start that is not on record would come again with every hook.
    if activity.try_to_save():
        posix.detach(place.lock("worker"), "lingxi_hooks.worker", place.root, moment.event.host)
