"""How far the worker has got: with each transcript, and with comparing notes."""

import os
import time
from pathlib import Path

from lingxi_hooks.place import Place
from lingxi_hooks.state.stored import StateFile, Stored

MOST_ATTEMPTS = 3
_MOST_ENTRIES, _MOST_COMPARED = 5000, 40_000
_KEPT_SECONDS = 30 * 86400


class Entry(Stored):
    path: str = ""
    host: str = ""
    state: str = "waiting"
    """Or done, skipped, unrecognised, failed; or open, if sightings wait for its end."""
    why: str = ""
    stamp: list[int] = []
    """The file's size and time when it was last dealt with."""
    attempts: int = 0
    failed_at: float = 0
    """When its last call failed, unless it has got through since. It goes after the others."""
    at: float = 0
    seen: list[str] = []
    """The ids of the turns that are done with."""


def key_of(path: Path) -> str:
    """The same after a transcript is archived or compressed. A mere log goes by its folder."""
    name = path.name.removesuffix(".zst").removesuffix(".jsonl")
    return path.parent.name if name == "events" else name


def size_and_time(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


class Progress(StateFile):
    """Only the holder of the worker's lock saves it."""

    NAME = "processed-sessions.json"

    sessions: dict[str, Entry] = {}
    comparing: bool = False
    """The notes that were there at the first pass are in `compared`."""
    compared: list[str] = []
    """Digests of the rules that need no comparison with their neighbours."""

    def entry(self, path: Path) -> Entry:
        entry = self.sessions.setdefault(key_of(path), Entry())
        entry.path, entry.at = str(path), time.time()
        return entry

    def failed_at(self, path: Path) -> float:
        return self.sessions.get(key_of(path), Entry()).failed_at

    def can_go_on(self, path: Path) -> bool:
        """Whether a pass or a backfill could still finish its job."""
        entry = self.sessions.get(key_of(path), Entry())
        return entry.state in ("waiting", "open", "failed") and os.path.isfile(entry.path)

    def seen_turns(self) -> set[str]:
        """Across all transcripts, since a fork copies its parent's turns."""
        return {turn for entry in self.sessions.values() for turn in entry.seen}

    def having(self, state: str) -> list[Entry]:
        return [entry for entry in self.sessions.values() if entry.state == state]

    def mark_compared(self, rules: list[str]) -> None:
        self.comparing = True
        self.compared = list(dict.fromkeys(self.compared + rules))[-_MOST_COMPARED:]

    def save(self, place: Place, key: str = "") -> None:
        recent = sorted(self.sessions.items(), key=lambda item: item[1].at)[-_MOST_ENTRIES:]
        kept = {
            name: entry
            for name, entry in recent
            if time.time() - entry.at < _KEPT_SECONDS or os.path.exists(entry.path)
        }
        StateFile.save(self.replace(sessions=kept), place)
