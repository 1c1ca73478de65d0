"""Bringing the index up to date. The hook imports this only when a file has changed."""

import json
import os
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace

from lingxi_hooks.errors import DamagedError, LingxiError
from lingxi_hooks.files import remove, temporary
from lingxi_hooks.memory import copies, notefile
from lingxi_hooks.memory.card import card_of
from lingxi_hooks.memory.check import compile_check
from lingxi_hooks.memory.claim import Claim
from lingxi_hooks.memory.contents import write_contents
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.ids import Applicant, assign_ids, substance
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.resolve import resolve
from lingxi_hooks.memory.scan import LINK, Stamps, fingerprint, scan, stamp_of
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.tables import differences
from lingxi_hooks.memory.triggers import compile_triggers
from lingxi_hooks.place import TRACKED, Place
from lingxi_hooks.search.index import Index, Settings, Summary
from lingxi_hooks.search.tables import RuleWriter
from lingxi_hooks.search.terms import Analyzer
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.text import printable


def refresh(place: Place, old: Index, stamps: Stamps, path: str) -> Index:
    """A changed copy of the index, saved at `path` where that can be written."""
    gone, new = differences(old, stamps)
    if behind := copies.behind(place, [file for file, scope in new if scope in TRACKED]):
        is_done = copies.refresh(place, behind)
        stamps = scan(place)
        if not is_done and place.can_write:
            stamps = _as_unread(stamps, behind)
        gone, new = differences(old, stamps)
    absences = copies.absences(place, stamps)
    summary = old.summary.replace(
        fingerprint=fingerprint(stamps),
        watched={file: stamp_of(file) for file in absences.watched},
        deleted_copies=absences.deleted,
        config_fingerprint=fingerprint(stamps["config"]),
    )
    if summary == old.summary:
        return old
    if summary.config_fingerprint != old.summary.config_fingerprint:
        summary.settings = _settings(place) if stamps["config"] else Settings()

    indexer = _Indexer(place, old)
    indexer.exchange_files(gone, new, stamps)
    indexer.follow_ids(set(absences.deleted))
    index = indexer.finish(summary)
    with suppress(OSError, sqlite3.OperationalError, LingxiError):
        _save(index, path)
        write_contents(place, index)
    return index


def _as_unread(stamps: Stamps, paths: list[str]) -> Stamps:
    """With stamps that no file has, so that the next use of the index comes back to these."""
    return {name: files | dict.fromkeys(files.keys() & paths, 0) for name, files in stamps.items()}


def _settings(place: Place) -> Settings:
    from lingxi_hooks import config

    loaded = config.load(place, environment=False)
    wanted = set(Settings.__annotations__)
    return Settings(**loaded.model_dump(include=wanted, exclude_none=True))


def _save(index: Index, path: str) -> None:
    os.makedirs(os.path.dirname(os.path.dirname(path)), 0o700, exist_ok=True)
    scratch = temporary(path)
    try:
        with closing(sqlite3.connect(scratch)) as file:
            file.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            index.db.backup(file)
        os.replace(scratch, path)
    finally:
        remove(scratch)


class _Indexer:
    """Only what is read from one file is kept from the old index. Ids and states are made anew."""

    def __init__(self, place: Place, old: Index) -> None:
        self.place = place
        self.db = sqlite3.connect(":memory:")
        old.db.backup(self.db)
        self.analyzer = Analyzer()
        self.rules = RuleWriter(self.db, self.analyzer)
        self._read: dict[str, Note] = {}

    def exchange_files(self, gone: list[int], new: list[tuple[str, str]], stamps: Stamps) -> None:
        self._remove_notes(gone)
        self.db.executemany("DELETE FROM files WHERE row = ?", [(row,) for row in gone])
        for path, scope in sorted(new, key=lambda file: (len(file[0]), file[0])):
            stamp = stamps[scope][path]
            try:
                applicant, problem = self._applicant(path, scope, stamp), None
            except (LingxiError, OSError) as error:
                applicant, problem = None, printable(str(error))
            wanted, stored = (
                (applicant.wanted, json.dumps(applicant)) if applicant else (None, None)
            )
            values = (os.fsencode(path), scope, stamp, wanted, stored, problem)
            self.db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?)", values)
        self.db.execute("DELETE FROM overlays")
        self.db.executemany("INSERT INTO overlays VALUES (?, ?)", stamps["overlay"].items())

    def follow_ids(self, deleted: set[str]) -> None:
        """Index each file whose id is not the one that it was indexed under."""
        query = (
            "SELECT row, applicant, id FROM files LEFT JOIN notes USING (row) WHERE wanted NOT NULL"
        )
        files = [
            (row, Applicant(*json.loads(text)), had) for row, text, had in self.db.execute(query)
        ]
        ids = assign_ids(applicant for _, applicant, _ in files if applicant.path not in deleted)
        changed = [(row, one) for row, one, had in files if ids.get(one.path) != had]
        self._remove_notes([row for row, _ in changed])
        for row, applicant in changed:
            if applicant.path in ids:
                with suppress(LingxiError, OSError):  # it changed just now, and is read next time
                    self._add_note(row, applicant, ids[applicant.path])

    def finish(self, summary: Summary) -> Index:
        rows = self.db.execute("SELECT row, id, claim, to_review, state FROM notes").fetchall()
        resolution = resolve(Claim.from_json(json.loads(claim)) for _, _, claim, _, _ in rows)
        summary.to_review = 0
        for row, note_id, _, to_review, was in rows:
            state = resolution.states[note_id]
            if state != was:
                self.db.execute("UPDATE notes SET state = ? WHERE row = ?", (state.value, row))
                self.rules.set_use(row, live=state is State.LIVE, guards=state.guards)
            if to_review and not state.is_retired:
                summary.to_review += 1
        self.db.execute("DELETE FROM rivalries")
        self.db.executemany("INSERT INTO rivalries VALUES (?, ?, ?, ?)", resolution.rivalries)
        self.rules.finish(summary, resolution.replaced)
        return Index(self.db)

    def _remove_notes(self, rows: list[int]) -> None:
        self.rules.remove(rows)
        for table in ("notes", "documents"):
            self.db.executemany(f"DELETE FROM {table} WHERE row = ?", [(row,) for row in rows])

    def _applicant(self, path: str, scope: str, stamp: int) -> Applicant:
        if stamp == LINK:
            advice = "links in a repository are not followed. Use the file itself."
            raise LingxiError(f"{path} is a link, and {advice}")
        if printable(path) != path:
            raise LingxiError(f"{path} has a name that is not plain UTF-8. Rename it.")
        note = self._read[path] = notefile.read(self.place, path, scope)
        try:
            compile_globs(note.paths)
        except LingxiError as error:
            raise LingxiError(f"{path}: {error}.") from None
        is_copy = False
        if scope == "local":
            with suppress(DamagedError):
                is_copy = copies.is_copy(path, Overlay.read(self.place, note.id))
        fallback = notefile.file_id(self.place, path, scope)
        return Applicant(path, scope, note.id, fallback, substance(note), is_copy)

    def _add_note(self, row: int, applicant: Applicant, note_id: str) -> None:
        path, problems = applicant.path, []
        note = self._read.pop(path, None) or notefile.read(self.place, path, applicant.scope)
        globs = compile_globs(note.paths)
        note = replace(note, id=note_id, is_copy=applicant.is_copy)
        if note_id != applicant.wanted:
            note.shared_id = applicant.wanted
        try:
            note = notefile.overlaid(note, Overlay.read(self.place, note_id))
        except DamagedError as error:
            problems.append(str(error))
        check = note.check if note.status == "active" else {}
        try:
            checks = compile_check(check)
        except LingxiError as error:
            check, checks = {}, []
            problems.append(f"{path}: the check of {note_id} is not applied: {error}.")
        triggers, faults = compile_triggers(note.triggers if note.status == "active" else {})
        problems += [f"{path}: a trigger of {note_id} is not applied: {f}." for f in faults]

        claim = Claim.of(note, checks, self.analyzer)
        values = (row, note_id, json.dumps(claim), bool(note.overlay.review), json.dumps(problems))
        self.db.execute("INSERT INTO notes VALUES (?, ?, ?, ?, '', ?)", values)
        document = vars(note) | {"overlay": note.overlay.to_json()}
        self.db.execute("INSERT INTO documents VALUES (?, ?)", (row, json.dumps(document)))

        card = card_of(note, checks + triggers, check.get("require_edit", []))
        own = [note.one_liner, note.title, *note.when_to_load, " ".join(note.tags + note.paths)]
        self.rules.add(row, note_id, card, own, note.examples)
        self.rules.add_globs(row, globs)
        for each in checks + triggers:
            self.rules.add_check(row, each.target, each.pattern, each.mode, each.prefilter())
