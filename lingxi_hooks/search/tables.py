"""The index's tables."""

import json
import os
import sqlite3

from lingxi_hooks.search.index import Index
from lingxi_hooks.search.terms import Analyzer

# `notes` is kept narrow, because every search joins it; a note's whole content is in `documents`.
# `pairs` are look-alikes among all notes, and `rivals` those of them that are both in force.
_SCHEMA = """
CREATE TABLE meta(json);
CREATE TABLE notes(
    row INTEGER PRIMARY KEY, id, path, scope, stamp, card, standing, always, waiting, owed,
    live DEFAULT 0, state DEFAULT '', rivals DEFAULT ''
);
CREATE INDEX notes_by_id ON notes(id);
CREATE INDEX standing_notes ON notes(always) WHERE always;
CREATE TABLE documents(row INTEGER PRIMARY KEY, json, problem);
CREATE TABLE overlays(path, stamp);
CREATE TABLE globs(row, literal, regex, include);
CREATE INDEX globs_by_row ON globs(row);
CREATE TABLE checks(row, target, literal, pattern, mode);
CREATE TABLE pairs(first, second, verdict, PRIMARY KEY(first, second));
CREATE TABLE rivals(first, second, verdict);
CREATE TABLE terms(term PRIMARY KEY, notes DEFAULT 0, common DEFAULT 0) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5(own, examples, tokenize=ascii);
"""


def empty_index() -> Index:
    db = sqlite3.connect(":memory:")
    db.executescript(_SCHEMA)
    db.execute(
        "INSERT INTO meta VALUES (?)",
        (json.dumps({"fingerprint": 0, "config": 0, "settings": {}}),),
    )
    # Words that say little, in four paragraphs: next to nothing, little, somewhat more, and Chinese ones.
    with open(os.path.join(os.path.dirname(__file__), "common.txt"), encoding="utf-8") as file:
        for number, paragraph in enumerate(file.read().split("\n\n"), 1):
            terms = [(term, number) for term in Analyzer().terms(paragraph)]
            db.executemany("INSERT OR IGNORE INTO terms(term, common) VALUES (?, ?)", terms)
    db.commit()
    return Index(db)
