"""The index as the hook reads it: a cache of the notes, checked against their files on every use.

The file is never changed in place, only replaced, so readers need no lock and no write access.
"""

from __future__ import annotations

import json
import marshal
import os
import re
import sqlite3
import zlib

from lingxi_hooks import __version__
from lingxi_hooks.files import remove
from lingxi_hooks.memory.scan import NOTE_BYTES, Stamps, scan
from lingxi_hooks.place import FOLDERS, Place, digest
from lingxi_hooks.posix import detach

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

FORMAT = 1
"""Raise it whenever the tables, or the terms made from a text, change."""
ON_THE_SPOT, _BYTES_ON_THE_SPOT = 200, 1_000_000


class Rule:
    """What delivery needs of a note."""

    def __init__(self, row: int, note_id: str, card: str, rivals: str) -> None:
        values = json.loads(card)
        self.row = row
        self.id = note_id
        self.rivals = rivals.split()
        self.text: str = values["text"]
        self.confidence: float = values["confidence"]
        self.kind: str = values["kind"]
        self.content_type: str = values["content_type"]
        self.scope: str = values["scope"]
        self.always: bool = values["always"]
        self.recipients: list[str] = values["recipients"]
        self.timing: str = values["timing"]
        self.paths: list[str] = values["paths"]
        self.why: str = values["why"]
        self.requires: str = values["requires"]
        self.bullet: str = values["bullet"] or self.text
        """How it would stand in an instruction file, where a lead-in such as "Never:" is on a line of its own."""

    def is_for(self, recipients: Iterable[str]) -> bool:
        return not self.recipients or any(name in self.recipients for name in recipients)


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.meta: dict[str, Any] = json.loads(db.execute("SELECT json FROM meta").fetchone()[0])
        self.settings: dict[str, Any] = self.meta["settings"]
        self.outdated: set[int] = set()
        """Rows whose files changed and that a background rebuild has yet to reach."""

    def rules(self, condition: str, *values: object) -> list[Rule]:
        """The deliverable notes that meet an SQL condition."""
        rows = self.db.execute(
            f"SELECT row, id, card, rivals FROM notes WHERE live AND {condition}", values
        )
        return [Rule(*row) for row in rows if row[0] not in self.outdated]

    def among(self, column: str, values: Iterable[object]) -> list[Rule]:
        return self.rules(f"{column} IN (SELECT value FROM json_each(?))", json.dumps(list(values)))

    def search(self, terms: Iterable[str], limit: int, *, live: bool = True) -> list[int]:
        """The rows that share most with the terms, by BM25."""
        query = " OR ".join(f'"{term}"' for term in terms)
        if not query:
            return []
        # Deliverable notes have positive rows in `search`, all others negative ones.
        found = self.db.execute(
            f"SELECT abs(rowid) FROM search WHERE search MATCH ? {'AND rowid > 0' if live else ''}"
            " ORDER BY bm25(search) LIMIT ?",
            (query, limit),
        )
        return [row for (row,) in found]

    def covering(self, path: str) -> set[int]:
        """The rows whose `paths` match a path from the root. As in gitignore, the last match decides."""
        verdicts = {}
        query = "SELECT row, regex, include FROM globs WHERE instr(?, literal) ORDER BY rowid"
        for row, regex, include in self.db.execute(query, (path,)):
            if re.search(regex, path):
                verdicts[row] = include
        return {row for row, include in verdicts.items() if include}

    def differences(self, stamps: Stamps) -> tuple[list[int], list[tuple[str, str]]]:
        """The rows that are out of date, and the files to read, each with its scope."""
        files = {path: (scope, stamp) for scope in FOLDERS for path, stamp in stamps[scope].items()}
        overlays = (
            dict(self.db.execute("SELECT path, stamp FROM overlays")).items()
            ^ stamps["overlay"].items()
        )
        annotated = {path.rpartition("/")[2].removesuffix(".json") for path, _ in overlays}
        gone = []
        for row, note_id, path, scope, stamp in self.db.execute(
            "SELECT row, id, path, scope, stamp FROM notes"
        ):
            path = path.decode(errors="surrogateescape")
            if files.get(path) == (scope, stamp) and note_id not in annotated:
                del files[path]
            else:
                gone.append(row)
        return gone, [(path, scope) for path, (scope, _) in files.items()]


def index_path(place: Place) -> str:
    """One index per checkout, since worktrees hold different branches."""
    return place.at("index", f"{digest(place.root)}-{__version__}-{FORMAT}.db")


def fingerprint(stamps: Stamps | dict[str, int]) -> int:
    return zlib.crc32(marshal.dumps(stamps, 2))


def stored_index(place: Place) -> Index | None:
    """The index on disk, fresh or not."""
    address = index_path(place).replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    try:
        return Index(sqlite3.connect(f"file:{address}?mode=ro&immutable=1", uri=True))
    except (sqlite3.Error, TypeError, ValueError):
        return None


def discard_index(place: Place) -> None:
    remove(index_path(place))


def _size(files: list[tuple[str, str]]) -> int:
    """Of those that would be read: one past the limit on a note's size is refused unread."""
    return sum(
        min(os.lstat(path).st_size, NOTE_BYTES) for path, _ in files if os.path.lexists(path)
    )


def open_index(place: Place, *, patient: bool = False) -> Index:
    """The index, brought up to date. Unless `patient`, a large rebuild is left to the background."""
    stamps = scan(place)
    index = stored_index(place)
    if index and index.meta["fingerprint"] == fingerprint(stamps):
        return index

    from lingxi_hooks.search.tables import empty_index

    index = index or empty_index()
    gone, new = index.differences(stamps)
    if not patient and (len(new) > ON_THE_SPOT or _size(new) > _BYTES_ON_THE_SPOT):
        place.prepare()
        detach(place.at("locks", "rebuild"), "lingxi_hooks.memory.indexer", place.root)
        index.outdated = set(gone)
        return index

    from lingxi_hooks.memory.indexer import refresh

    return refresh(place, index, stamps, gone, new)
