"""The index's tables of files and notes, beside those that a search reads."""

import os
import sqlite3

from lingxi_hooks.memory.scan import Stamps
from lingxi_hooks.place import FOLDERS
from lingxi_hooks.search import tables
from lingxi_hooks.search.index import Index

# A file has a row in `notes` only if it could be read and was given an id.
_SCHEMA = """
CREATE TABLE files(row INTEGER PRIMARY KEY, path, scope, stamp, wanted, applicant, problem);
CREATE TABLE notes(row INTEGER PRIMARY KEY, id, claim, to_review, state, problem);
CREATE TABLE documents(row INTEGER PRIMARY KEY, json);
CREATE TABLE overlays(path, stamp);
CREATE TABLE rivalries(note, other, relation, is_decided);
"""


def empty_index() -> Index:
    db = sqlite3.connect(":memory:")
    db.executescript(_SCHEMA)
    tables.create(db)
    return Index(db)


def differences(index: Index, stamps: Stamps) -> tuple[list[int], list[tuple[str, str]]]:
    """The rows that are out of date, and the files to read, each with its scope."""
    files = {path: (scope, stamp) for scope in FOLDERS for path, stamp in stamps[scope].items()}
    known = dict(index.db.execute("SELECT path, stamp FROM overlays"))
    overlays = known.items() ^ stamps["overlay"].items()
    annotated = {os.path.basename(path).removesuffix(".json") for path, _ in overlays}
    gone = []
    query = "SELECT row, path, scope, stamp, wanted, id FROM files LEFT JOIN notes USING (row)"
    for row, name, scope, stamp, *ids in index.db.execute(query):
        path = os.fsdecode(name)
        if files.get(path) == (scope, stamp) and annotated.isdisjoint(ids):
            del files[path]
        else:
            gone.append(row)
    return gone, [(path, scope) for path, (scope, _) in files.items()]
