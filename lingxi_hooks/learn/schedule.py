"""Which conversations are due to be read."""

import math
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
from lingxi_hooks.state.progress import Entry, Progress, key_of, size_and_time


def due(
    place: Place,
    config: Config,
    progress: Progress,
    *,
    backfill: bool = False,
    ended_by: float = math.inf,
) -> list[Path]:
    """This repository's finished conversations that hold something unread, newest first."""
    records = ConversationRecord.read_all(place).values()
    known = {key_of(Path(record.transcript)): record for record in records if record.transcript}
    roots = checkouts(place)
    paths = [Path(entry.path) for entry in progress.having("waiting")]
    paths += [Path(record.transcript) for record in known.values()]
    paths += transcripts.find(roots)
    found: dict[str, tuple[float, Path]] = {}
    for path in dict.fromkeys(paths):
        with suppress(OSError, LingxiError):
            key, idle = key_of(path), time.time() - path.stat().st_mtime
            entry, record = progress.sessions.get(key), known.get(key)
            if entry and _is_dealt_with(entry, path, backfill):
                continue
            is_expected = bool(record or (entry and entry.state == "waiting"))
            if idle > config.lookback_days * 86400 and not (backfill or is_expected):
                continue
            has_ended = record and 0 < record.ended <= ended_by
            is_finished = has_ended or abs(idle) >= config.idle_minutes * 60
            if is_finished and (is_expected or _is_ours(path, place, roots)):
                found[key] = (idle, path)
    return [path for _, path in sorted(found.values())]


def _is_dealt_with(entry: Entry, path: Path, backfill: bool) -> bool:
    if entry.state == "waiting" or entry.stamp != size_and_time(path):
        return False
    return entry.state == "done" or not backfill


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
