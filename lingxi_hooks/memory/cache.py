"""The index as a cache of the notes, checked against their files on every use.

Its file is never changed in place, only replaced, so readers need no lock and no write access.
"""

from __future__ import annotations

import os
import sys

from lingxi_hooks import __version__, quickjson
from lingxi_hooks.files import remove
from lingxi_hooks.memory.scan import NOTE_BYTES, Stamps, fingerprint, scan, stamp_of
from lingxi_hooks.place import FOLDERS, Place, digest
from lingxi_hooks.search.index import Index, Rule

FORMAT = 6
"""Raise it whenever the tables, or the terms made from a text, change."""
_ON_THE_SPOT, _BYTES_PER_NOTE = 200, 5000
_ON_THE_SPOT_IF_READ_ONLY = 1000


def forgotten(index: Index, ids: list[str]) -> list[Rule]:
    """Those of these notes that are archived now."""
    query = "SELECT row, rules.id, card FROM rules CROSS JOIN notes USING (row)"
    query += " WHERE rules.id IN (SELECT value FROM json_each(?)) AND state = 'archived'"
    return [Rule(*row) for row in index.db.execute(query, (quickjson.dumps(ids),))]


def index_path(place: Place) -> str:
    """One per checkout, since worktrees hold different branches. In the home, if need be."""
    folder = place.state if place.can_write else place.home
    return _path_in(folder, place)


def _path_in(folder: str, place: Place) -> str:
    return os.path.join(folder, "index", f"{digest(place.root)}-{__version__}-{FORMAT}.db")


def discard_index(place: Place) -> None:
    remove(index_path(place))


def open_index(place: Place, *, patient: bool = False) -> Index:
    """The index, brought up to date. Unless `patient`, a large rebuild goes to the background."""
    stamps = scan(place)
    index = Index.at(_path_in(place.state, place))
    if not _is_fresh(index, stamps) and not place.can_write:
        index = Index.at(index_path(place)) or index
    # What is watched covers the usual ways in which git's history changes; asking git covers all.
    if index and _is_fresh(index, stamps) and not (patient and index.summary.watched):
        return index

    from lingxi_hooks.memory import tables

    index = index or tables.empty_index()
    gone, new = tables.differences(index, stamps)
    if not patient and _is_too_much(place, new):
        _rebuild_in_the_background(place)
        index.outdated = set(gone)
        return index

    from lingxi_hooks.memory.indexer import refresh

    return refresh(place, index, stamps, index_path(place))


def _is_fresh(index: Index | None, stamps: Stamps) -> bool:
    if not index or index.summary.fingerprint != fingerprint(stamps):
        return False
    return all(stamp_of(path) == stamp for path, stamp in index.summary.watched.items())


def _is_too_much(place: Place, files: list[tuple[str, str]]) -> bool:
    most = _ON_THE_SPOT if place.can_write else _ON_THE_SPOT_IF_READ_ONLY
    # A published note and its copy are one note.
    if max(len([path for path, of in files if of == scope]) for scope in FOLDERS) > most:
        return True
    # A file past the limit on a note's size is refused unread.
    sizes = [min(os.lstat(path).st_size, NOTE_BYTES) for path, _ in files if os.path.lexists(path)]
    return sum(sizes) > most * _BYTES_PER_NOTE


def _rebuild_in_the_background(place: Place) -> None:
    from lingxi_hooks.posix import detach

    folder = os.path.dirname(os.path.dirname(index_path(place)))
    os.makedirs(folder, 0o700, exist_ok=True)
    detach(os.path.join(folder, "locks", "rebuild"), __name__, place.root)


if __name__ == "__main__":
    from lingxi_hooks.state.logs import Failure

    checkout = Place(sys.argv[1])
    try:
        open_index(checkout, patient=True)
    except Exception as error:
        Failure.of("index", error).log(checkout)
