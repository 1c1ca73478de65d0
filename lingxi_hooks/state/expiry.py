"""Keeping the state bounded."""

import os
import time
from contextlib import suppress
from pathlib import Path

from lingxi_hooks.errors import DamagedError
from lingxi_hooks.place import Place
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.progress import Progress
from lingxi_hooks.state.queue import Checkpoint

_DAY = 86400
_RECORD_DAYS, _CHECKOUT_DAYS, _CHECKPOINT_DAYS = 30, 90, 90
_DAYS_KEPT = {"index/*.db": 14, "**/.*.tmp": 0.05}


def expire(place: Place, index_in_use: str, progress: Progress) -> None:
    for pattern, days in _DAYS_KEPT.items():
        for path in Path(place.state).glob(pattern):
            with suppress(OSError):
                if _is_older(path, days) and str(path) != index_in_use:
                    path.unlink()
    for key in ConversationRecord.keys(place):
        with suppress(OSError, DamagedError):
            if _is_older(ConversationRecord.location(place, key), _RECORD_DAYS):
                _expire_record(place, key)
    for key in Checkpoint.keys(place):
        with suppress(OSError):
            if _is_older(Checkpoint.location(place, key), _CHECKPOINT_DAYS):
                _expire_checkpoint(place, key, progress)
    with Activity.changing(place) as activity:
        activity.checkouts = {
            root: at
            for root, at in activity.checkouts.items()
            if time.time() - at < _CHECKOUT_DAYS * _DAY or os.path.exists(root)
        }


def _is_older(path: Path | str, days: float) -> bool:
    return time.time() - os.path.getmtime(path) > days * _DAY


def _expire_checkpoint(place: Place, key: str, progress: Progress) -> None:
    # Its turns may count as read, so that what was found in them would not be found again.
    with suppress(DamagedError):
        transcript = Path(Checkpoint.read(place, key).transcript)
        if progress.can_go_on(transcript):
            return
    Checkpoint.remove(place, key)


def _expire_record(place: Place, key: str) -> None:
    # A paused conversation stays marked for as long as a backfill could find it, or a fork of it.
    record = ConversationRecord.read(place, key)
    if not (record.paused_prompts or (record.private and os.path.isfile(record.transcript))):
        ConversationRecord.remove(place, key)
