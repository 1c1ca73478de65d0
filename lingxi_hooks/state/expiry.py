"""Keeping the state bounded."""

import time
from contextlib import suppress
from pathlib import Path

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_state
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.place import TRACKED, Place
from lingxi_hooks.search.index import index_path

_DAYS_KEPT = {"ledgers/*.json": 30, "index/*.db": 14, "queue/jobs/*.json": 90, "**/.*.tmp": 0.05}


def tidy(place: Place) -> None:
    state = Path(place.state)
    for pattern, days in _DAYS_KEPT.items():
        for path in state.glob(pattern):
            with suppress(OSError):
                if _age_in_days(path) > days and str(path) != index_path(place):
                    _expire(path)
    for path in state.glob("checkouts/*"):
        if _age_in_days(path) > 90 and not Path(read_state(path).get("root", "/")).exists():
            path.unlink()
    if not place.linked:
        _drop_merged_copies(place)


def _age_in_days(path: Path) -> float:
    return (time.time() - path.stat().st_mtime) / 86400


def _expire(path: Path) -> None:
    # A paused conversation stays marked for as long as a backfill could find it.
    facts = read_state(path) if path.parent.name == "ledgers" else {}
    if not (facts.get("private") and Path(facts.get("transcript", "")).is_file()):
        path.unlink()


def _drop_merged_copies(place: Place) -> None:
    """A worktree's rule has reached the main checkout, so its local copy has done its job."""
    with Writer(place):
        for copy in Path(place.folder("local")).glob("*.md"):
            for scope in TRACKED:
                with suppress(OSError, LingxiError):
                    if (
                        Path(place.in_tree(".lingxi", "memory", scope, copy.name)).stat().st_mtime
                        >= copy.stat().st_mtime
                    ):
                        copy.unlink()
