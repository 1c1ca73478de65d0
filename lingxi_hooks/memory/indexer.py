"""Bringing the index up to date. The hook imports this only when a file has changed."""

import json
import os
import re
import sqlite3
import sys
from contextlib import closing, suppress
from dataclasses import asdict, replace
from typing import Any

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text, remove, temporary, write_text
from lingxi_hooks.memory import notefile, rivals
from lingxi_hooks.memory.check import compile_check
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.resolve import Claim, settle
from lingxi_hooks.memory.scan import LINK, Stamps
from lingxi_hooks.place import FOLDERS, TRACKED, Place
from lingxi_hooks.redact import redact
from lingxi_hooks.search.index import Index, fingerprint, index_path, open_index
from lingxi_hooks.search.terms import Analyzer
from lingxi_hooks.state.overlay import read_overlay
from lingxi_hooks.text import one_line, printable

_HOOK_SETTINGS = {
    "threshold",
    "max_notes",
    "brief_bytes",
    "recipient",
    "interval_minutes",
    "second_look",
}
_HOST_TAG = re.compile(r"<(/?(?:system|developer|assistant|user|human|hook)(?:[-_][\w-]*)?)>")


def refresh(
    place: Place, old: Index, stamps: Stamps, gone: list[int], new: list[tuple[str, str]]
) -> Index:
    """A changed copy of the index, saved where the state can be written."""
    db = sqlite3.connect(":memory:")
    old.db.backup(db)
    for table in ("notes", "documents", "globs", "checks"):
        db.executemany(f"DELETE FROM {table} WHERE row = ?", [(row,) for row in gone])
    db.executemany("DELETE FROM pairs WHERE ?1 IN (first, second)", [(row,) for row in gone])
    for row in gone:
        for columns in db.execute(
            "SELECT own, examples FROM search WHERE rowid IN (?1, -?1)", (row,)
        ).fetchall():
            _count_terms(db, columns, -1)
        db.execute("DELETE FROM search WHERE rowid IN (?1, -?1)", (row,))
    analyzer = Analyzer()
    new.sort(key=lambda file: (FOLDERS.index(file[1]), len(file[0]), file[0]))
    added = {_add(db, place, analyzer, path, scope, stamps[scope][path]) for path, scope in new}
    db.execute("DELETE FROM overlays")
    db.executemany("INSERT INTO overlays VALUES (?, ?)", stamps["overlay"].items())
    _settle(db, added)

    config = fingerprint(stamps["config"])
    meta = {
        "fingerprint": fingerprint(stamps),
        "config": config,
        "settings": old.settings if old.meta["config"] == config else _settings(place, stamps),
        "waiting": db.execute(
            "SELECT count(*) FROM notes WHERE waiting AND state != 'superseded'"
        ).fetchone()[0],
        "obligations": db.execute("SELECT count(*) FROM notes WHERE live AND owed").fetchone()[0],
        "edit_checks": db.execute("SELECT count(*) FROM checks WHERE target = 'edit'").fetchone()[
            0
        ],
        "size": db.execute("SELECT count(id) FROM notes").fetchone()[0],
    }
    db.execute("UPDATE meta SET json = ?", (json.dumps(meta),))
    db.commit()
    with suppress(OSError, sqlite3.OperationalError, LingxiError):
        _save(place, db)
        _write_contents(place, db)
    return Index(db)


def _settings(place: Place, stamps: Stamps) -> dict[str, Any]:
    """What the user or the repository set for the hook, which cannot afford to parse TOML."""
    if not stamps["config"]:
        return {}
    from lingxi_hooks import config

    return config.load(place, environment=False).model_dump(
        include=_HOOK_SETTINGS, exclude_defaults=True
    )


def _add(
    db: sqlite3.Connection, place: Place, analyzer: Analyzer, path: str, scope: str, stamp: int
) -> int:
    insert = "INSERT INTO notes(path, scope, stamp) VALUES (?, ?, ?)"
    row = db.execute(insert, (os.fsencode(path), scope, stamp)).lastrowid or 0
    try:
        note, globs = _read(db, place, path, scope, stamp)
    except (LingxiError, OSError) as error:
        db.execute("INSERT INTO documents VALUES (?, NULL, ?)", (row, printable(str(error))))
        return row
    try:
        checks, problem = compile_check(note.check if note.status == "active" else {}), None
    except LingxiError as error:
        checks, problem = [], printable(f"{path}: the check of {note.id} is not applied: {error}.")
    requires = next((check.pattern for check in checks if check.target == "finish"), "")
    claim = Claim.of(note, rivals.stance(analyzer, note.one_liner))
    flags = note.always, bool(note.overlay.review), bool(requires) or note.timing != "pre"
    db.execute(
        "UPDATE notes SET id = ?, card = ?, standing = ?, always = ?, waiting = ?, owed = ? WHERE row = ?",
        (note.id, _card(note, requires), json.dumps(claim), *flags, row),
    )
    db.execute("INSERT INTO documents VALUES (?, ?, ?)", (row, json.dumps(asdict(note)), problem))
    db.executemany("INSERT INTO globs VALUES (?, ?, ?, ?)", [(row, *glob) for glob in globs])
    rows = [
        (row, check.target, literal, check.pattern, check.mode)
        for check in checks
        for literal in check.literals
    ]
    db.executemany("INSERT INTO checks VALUES (?, ?, ?, ?, ?)", rows)
    own = [note.one_liner, note.title, *note.when_to_load, " ".join(note.tags + note.paths)]
    columns = [
        "\n".join(" ".join(analyzer.terms(line)) for line in lines)
        for lines in (own, note.examples)
    ]
    db.execute("INSERT INTO search(rowid, own, examples) VALUES (?, ?, ?)", (-row, *columns))
    _count_terms(db, columns, 1)
    return row


def _card(note: Note, requires: str) -> str:
    """The note as `Rule` reads it. Its text is bound for a model, so it holds no secret and none of a host's tags."""

    def safe(text: str) -> str:
        return _HOST_TAG.sub(r"‹\1›", redact(one_line(text)))

    why = note.decision or next((quote for quote in note.evidence if quote != note.one_liner), "")
    card = {
        name: getattr(note, name)
        for name in (
            "confidence",
            "kind",
            "content_type",
            "scope",
            "always",
            "recipients",
            "timing",
        )
    }
    card |= {"text": safe(note.one_liner), "paths": note.paths[:5], "requires": safe(requires)}
    card["why"] = safe(why[:2000])[:300] if note.check else ""
    card["bullet"] = next(
        (quote for quote in note.evidence[:1] if note.one_liner.endswith(f": {quote}")), ""
    )
    return json.dumps(card)


def _count_terms(db: sqlite3.Connection, columns: list[str], change: int) -> None:
    db.executemany(
        "INSERT INTO terms(term, notes) VALUES (?1, ?2) ON CONFLICT(term) DO UPDATE SET notes = notes + ?2",
        [(term, change) for term in set(" ".join(columns).split())],
    )


def _read(
    db: sqlite3.Connection, place: Place, path: str, scope: str, stamp: int
) -> tuple[Note, list[tuple[str, str, bool]]]:
    if stamp == LINK:
        raise LingxiError(
            f"{path} is a link, and links in a repository are not followed. Use the file itself."
        )
    if printable(path) != path:
        raise LingxiError(f"{path} has a name that is not plain UTF-8. Rename it.")
    note = notefile.read(place, path, scope)
    # Numbered ids repeat between a project and a shared folder, and a copied file keeps its id.
    scopes = (*TRACKED, "personal") if scope in (*TRACKED, "personal") else (scope,) * 3
    if db.execute(
        "SELECT 1 FROM notes WHERE id = ? AND scope IN (?, ?, ?)", (note.id, *scopes)
    ).fetchone():
        own_id = notefile.file_id(place, path, scope)
        note = replace(note, id=own_id, overlay=read_overlay(place, own_id))
    try:
        return notefile.overlaid(note), compile_globs(note.paths)
    except LingxiError as error:
        raise LingxiError(f"{path}: {error}.") from None


def _settle(db: sqlite3.Connection, changed: set[int]) -> None:
    rows = db.execute(
        "SELECT row, state, standing FROM notes WHERE id NOT NULL ORDER BY row"
    ).fetchall()
    claims = {row: Claim(*json.loads(standing)) for row, _, standing in rows}
    db.executemany("INSERT OR REPLACE INTO pairs VALUES (?, ?, ?)", rivals.pairs(claims, changed))
    states, in_force = settle(
        claims, {(one, other): verdict for one, other, verdict in db.execute("SELECT * FROM pairs")}
    )
    for row, was, _ in rows:
        if (state := states[row]) != was:
            db.execute(
                "UPDATE notes SET state = ?, live = ? WHERE row = ?", (state, state == "live", row)
            )
        if (state == "live") != (was == "live"):
            db.execute(
                "UPDATE search SET rowid = -rowid WHERE rowid = ?",
                (row if was == "live" else -row,),
            )
    db.execute("DELETE FROM rivals")
    db.execute("UPDATE notes SET rivals = '' WHERE rivals != ''")
    for pair, verdict in in_force.items():
        weaker, stronger = sorted(pair, key=lambda row: (claims[row].precedence, claims[row].id))
        db.execute("INSERT INTO rivals VALUES (?, ?, ?)", (weaker, stronger, verdict))
        for row, other in (pair, pair[::-1]):
            db.execute(
                "UPDATE notes SET rivals = rivals || ' ' || ? WHERE row = ?",
                (claims[other].id, row),
            )


def _save(place: Place, db: sqlite3.Connection) -> None:
    place.prepare()
    scratch = temporary(index_path(place))
    try:
        with closing(sqlite3.connect(scratch)) as file:
            file.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            db.backup(file)
        os.replace(scratch, index_path(place))
    finally:
        remove(scratch)


def _write_contents(place: Place, db: sqlite3.Connection) -> None:
    """INDEX.md, for people; only where git is told to ignore it."""
    if "memory/INDEX.md" not in read_text(place.in_tree(".lingxi", ".gitignore")).split():
        return
    path = place.in_tree(".lingxi", "memory", "INDEX.md")
    lines = [
        "# Memory index",
        "",
        "Generated from the notes; edit those.",
        "",
        "| Note | Scope | Rule |",
        "|---|---|---|",
    ]
    query = "SELECT id, scope, path, card FROM notes WHERE live AND scope != 'personal' ORDER BY scope DESC, id"
    for note_id, scope, file, card in db.execute(query):
        link = os.fsdecode(file).removeprefix(os.path.dirname(path) + "/")
        rule = re.sub(r"([|<\[])", r"\\\1", json.loads(card)["text"])
        lines.append(f"| [{note_id}](<{link}>) | {scope} | {rule} |")
    write_text(path, "\n".join(lines) + "\n", durable=False)


if __name__ == "__main__":
    open_index(Place(sys.argv[1]), patient=True)
