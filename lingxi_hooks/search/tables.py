"""Writing the tables that a search reads."""

import json
import sqlite3
from collections.abc import Iterable

from lingxi_hooks.search import vocabulary
from lingxi_hooks.search.index import Card, Summary
from lingxi_hooks.search.terms import Analyzer

_SMALL = 2000

# A rule that may be delivered has a positive row in `search`, any other a negative one.
_SCHEMA = """
CREATE TABLE summary(json);
CREATE TABLE rules(
  row INTEGER PRIMARY KEY, id, always, owed, standing, changed_at, live, guards, card
);
CREATE INDEX rules_by_id ON rules(id);
CREATE INDEX rules_for_every_turn ON rules(always) WHERE always;
CREATE TABLE replacements(old PRIMARY KEY, new) WITHOUT ROWID;
CREATE TABLE globs(row, literal, regex, include);
CREATE INDEX globs_by_row ON globs(row);
CREATE TABLE checks(row, target, literal, pattern, mode);
CREATE TABLE terms(term PRIMARY KEY, notes DEFAULT 0, common DEFAULT 0) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5(own, examples, tokenize=ascii);
INSERT INTO summary VALUES ('{}');
"""


def create(db: sqlite3.Connection) -> None:
    db.executescript(_SCHEMA)
    vocabulary.create(db)
    db.commit()


class RuleWriter:
    def __init__(self, db: sqlite3.Connection, analyzer: Analyzer) -> None:
        self._db = db
        self._analyzer = analyzer
        self._added = 0

    def add(self, row: int, note_id: str, card: Card, own: list[str], examples: list[str]) -> None:
        """A rule, found by its own lines and its examples. It is not in use until `set_use`."""
        is_owed = card.is_checked or card.timing != "pre"
        values = (row, note_id, card.always, is_owed, card.standing, card.changed_at)
        query = "INSERT INTO rules VALUES (?, ?, ?, ?, ?, ?, 0, 0, ?)"
        self._db.execute(query, (*values, json.dumps(vars(card))))
        columns = vocabulary.add(self._db, self._analyzer, row, own, examples)
        self._db.execute(
            "INSERT INTO search(rowid, own, examples) VALUES (?, ?, ?)", (-row, *columns)
        )
        self._count_terms(columns, 1)
        self._added += 1

    def add_globs(self, row: int, globs: list[tuple[str, str, bool]]) -> None:
        rows = [(row, *glob) for glob in globs]
        self._db.executemany("INSERT INTO globs VALUES (?, ?, ?, ?)", rows)

    def add_check(
        self, row: int, target: str, pattern: str, mode: str, literals: list[str]
    ) -> None:
        rows = [(row, target, literal, pattern, mode) for literal in literals]
        self._db.executemany("INSERT INTO checks VALUES (?, ?, ?, ?, ?)", rows)

    def remove(self, rows: list[int]) -> None:
        for table in ("rules", "globs", "checks", *vocabulary.TABLES):
            query = f"DELETE FROM {table} WHERE row IN (SELECT value FROM json_each(?))"
            self._db.execute(query, (json.dumps(rows),))
        for row in rows:
            query = "SELECT own, examples FROM search WHERE rowid IN (?1, -?1)"
            for columns in self._db.execute(query, (row,)).fetchall():
                self._count_terms(columns, -1)
            self._db.execute("DELETE FROM search WHERE rowid IN (?1, -?1)", (row,))

    def set_use(self, row: int, *, live: bool, guards: bool) -> None:
        """Whether the rule is delivered, and whether its check is applied."""
        self._db.execute("UPDATE rules SET live = ?, guards = ? WHERE row = ?", (live, guards, row))
        wanted = row if live else -row
        self._db.execute("UPDATE search SET rowid = ?1 WHERE rowid = -?1", (wanted,))

    def finish(self, summary: Summary, replaced: dict[str, str]) -> None:
        """Store the summary, with the counts filled in."""
        self._db.execute("DELETE FROM replacements")
        self._db.executemany("INSERT INTO replacements VALUES (?, ?)", replaced.items())
        summary.size = self._count("rules")
        summary.obligations = self._count("rules WHERE guards AND owed")
        summary.live, summary.changed_at = self._db.execute(
            "SELECT count(*), coalesce(max(changed_at), 0) FROM rules WHERE live"
        ).fetchone()
        targets = self._db.execute("SELECT DISTINCT target FROM checks ORDER BY target")
        summary.targets = [target for (target,) in targets]
        # In one piece, the table is searched twice as fast. A large one is not redone for a trifle.
        if summary.size <= max(_SMALL, 10 * self._added):
            self._db.execute("INSERT INTO search(search) VALUES ('optimize')")
        self._db.execute("UPDATE summary SET json = ?", (json.dumps(summary.to_json()),))
        self._db.commit()

    def _count(self, rows: str) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    def _count_terms(self, columns: Iterable[str], change: int) -> None:
        self._db.executemany(
            "INSERT INTO terms(term, notes) VALUES (?1, ?2)"
            " ON CONFLICT(term) DO UPDATE SET notes = notes + ?2",
            [(term, change) for term in set(" ".join(columns).split())],
        )
