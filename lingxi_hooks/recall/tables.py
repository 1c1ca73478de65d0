"""The index's tables."""

import json
import sqlite3

from lingxi_hooks.recall.index import Index

# `notes` is kept narrow, because every search joins it; a note's whole content is in `documents`.
_SCHEMA = """
CREATE TABLE meta(json);
CREATE TABLE notes(
    row INTEGER PRIMARY KEY, id, path, scope, stamp, card, standing, always, waiting,
    live DEFAULT 0, state DEFAULT ''
);
CREATE INDEX notes_by_id ON notes(id);
CREATE INDEX standing_notes ON notes(always) WHERE always;
CREATE TABLE documents(row INTEGER PRIMARY KEY, json, problem);
CREATE TABLE overlays(path, stamp);
CREATE TABLE globs(row, literal, regex, include);
CREATE INDEX globs_by_row ON globs(row);
CREATE VIRTUAL TABLE search USING fts5(own, examples, tokenize=ascii);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(search, row);
"""


def empty_index() -> Index:
    db = sqlite3.connect(":memory:")
    db.executescript(_SCHEMA)
    db.execute("INSERT INTO meta VALUES (?)", (json.dumps({"fingerprint": 0, "config": 0, "settings": {}}),))
    db.commit()
    return Index(db)
