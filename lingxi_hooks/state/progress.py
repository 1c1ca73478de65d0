"""processed-sessions.json: how far each transcript has been read, and which jobs wait."""

import os
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from lingxi_hooks.files import read_state, write_state
from lingxi_hooks.place import Place

MOST_ATTEMPTS = 3
_MOST_ENTRIES = 5000
_KEPT_SECONDS = 30 * 86400

State = Literal["waiting", "done", "skipped", "unrecognised", "failed"]


@dataclass
class Entry:
    path: str
    host: str = ""
    state: State = "waiting"
    why: str = ""
    stamp: list[int] = field(default_factory=list)
    """The file's size and time when it was last dealt with."""
    attempts: int = 0
    at: float = 0
    seen: list[str] = field(default_factory=list)
    """The ids of the turns that are done with."""


def key_of(path: Path) -> str:
    """The same after a rollout is archived or compressed."""
    return path.name.removesuffix(".zst").removesuffix(".jsonl")


def stamp_of(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


class Progress:
    def __init__(self, place: Place) -> None:
        self._path = place.at("processed-sessions.json")
        self.entries = {
            key: Entry(**entry) for key, entry in read_state(self._path).get("sessions", {}).items()
        }
        self.seen = {turn for entry in self.entries.values() for turn in entry.seen}
        """Across all transcripts, since a fork copies its parent's turns."""

    def entry(self, path: Path) -> Entry:
        entry = self.entries.setdefault(key_of(path), Entry(str(path)))
        entry.path, entry.at = str(path), time.time()
        return entry

    def mark_seen(self, entry: Entry, turns: list[str]) -> None:
        entry.seen = list(dict.fromkeys(entry.seen + turns))
        self.seen.update(turns)

    def having(self, state: State) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.state == state]

    def save(self) -> None:
        def is_kept(entry: Entry) -> bool:
            return time.time() - entry.at < _KEPT_SECONDS or os.path.exists(entry.path)

        recent = sorted(self.entries.items(), key=lambda item: item[1].at)[-_MOST_ENTRIES:]
        write_state(
            self._path, {"format": 1, "sessions": {k: asdict(e) for k, e in recent if is_kept(e)}}
        )
