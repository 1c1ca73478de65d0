"""Which conversations are due to be read."""

import os
import time
from contextlib import suppress
from pathlib import Path

from lingxi_hooks.config import Config
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.place import Place
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.logs import Distilled
from lingxi_hooks.state.progress import Entry, Progress, key_of, size_and_time

_UNFINISHED = ("waiting", "open")
"""An open conversation was read while it went on, and is taken up again when it is over."""
_DELETED = "its transcript was deleted"


def due(
    place: Place,
    config: Config,
    progress: Progress,
    *,
    backfill: bool = False,
    sweep: bool = True,
) -> list[Path]:
    """This repository's conversations that are to be read now, newest first.

    These have ended, or asked to be read. A sweep adds the idle ones, and searches the hosts'
    folders for those that no hook has seen.
    """
    records = ConversationRecord.read_all(place).values()
    known = {key_of(Path(record.transcript)): record for record in records if record.transcript}
    roots = checkouts(place)
    paths = [Path(record.transcript) for record in known.values()]
    if sweep:
        paths += [Path(entry.path) for entry in _unfinished(progress)]
        paths += transcripts.find(roots)
    found: dict[str, tuple[float, Path]] = {}
    for path in dict.fromkeys(paths):
        with suppress(OSError, LingxiError):
            key, idle = key_of(path), time.time() - path.stat().st_mtime
            entry, record = progress.sessions.get(key), known.get(key)
            if entry and _is_dealt_with(entry, path, backfill):
                continue
            is_expected = bool(record or (entry and entry.state in _UNFINISHED))
            if idle > config.lookback_days * 86400 and not (backfill or is_expected):
                continue
            has_asked = record and (record.ended or _still_asks(record, entry))
            is_idle = sweep and abs(idle) >= config.idle_minutes * 60
            if (has_asked or is_idle) and (is_expected or _is_ours(path, place, roots)):
                found[key] = (idle, path)
    return [path for _, path in sorted(found.values())]


def _is_dealt_with(entry: Entry, path: Path, backfill: bool) -> bool:
    if entry.state in _UNFINISHED or entry.stamp != size_and_time(path):
        return False
    return entry.state == "done" or not backfill


def _still_asks(record: ConversationRecord, entry: Entry | None) -> bool:
    """An entry's time is that at which its transcript was last taken up."""
    if not record.asked_at:
        return False
    return not entry or entry.state == "waiting" or entry.at < record.asked_at


def _unfinished(progress: Progress) -> list[Entry]:
    return [entry for entry in progress.sessions.values() if entry.state in _UNFINISHED]


def skip_the_deleted(place: Place, progress: Progress) -> None:
    """End the jobs whose transcript is gone. One that was only moved is due when it is found."""
    for entry in _unfinished(progress):
        if not os.path.exists(entry.path):
            entry.state, entry.why, entry.stamp = "skipped", _DELETED, []
            name = key_of(Path(entry.path))
            Distilled(conversation=name, outcome="skipped", reason=_DELETED).log(place)


def checkouts(place: Place) -> set[str]:
    """The roots of this repository's checkouts, removed worktrees among them."""
    roots = {*place.checkouts(), *Activity.recover(place).checkouts}
    return {root for root in roots if os.path.isabs(root)}


def _is_ours(path: Path, place: Place, roots: set[str]) -> bool:
    cwd = transcripts.read(path, head_only=True).cwd
    if not os.path.isabs(cwd):
        return False
    if os.path.isdir(cwd):  # a repository nested in ours is another repository
        return Place(cwd).state == place.state
    return any(Path(cwd).is_relative_to(root) for root in roots)


def goes_on(place: Place, config: Config, conversation: str, path: Path) -> bool:
    """Whether the user is still at it."""
    record = ConversationRecord.recover(place, conversation)
    idle = abs(time.time() - path.stat().st_mtime)
    return bool(record.transcript) and not record.ended and idle < config.idle_minutes * 60
