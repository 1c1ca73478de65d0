"""The one writer. Every change to a note is locked, checked for secrets, atomic and logged."""

import os
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

from lingxi_hooks.files import read_text, remove, write_state, write_text
from lingxi_hooks.memory import notefile
from lingxi_hooks.memory.note import Note, new_id
from lingxi_hooks.place import TRACKED, Place
from lingxi_hooks.posix import Lock
from lingxi_hooks.secrets import scrub_all
from lingxi_hooks.state.overlay import Overlay, overlay_path, read_overlay
from lingxi_hooks.text import timestamp

IGNORED = "memory/INDEX.md\nstate\n*.tmp\n"


def prepare_tree(place: Place) -> None:
    """Create `.lingxi/` with its ignore file."""
    ignore = Path(place.in_tree(".lingxi", ".gitignore"))
    if not ignore.exists():
        write_text(ignore, IGNORED)
    os.makedirs(place.folder("project"), exist_ok=True)


class Writer:
    """Use as a context manager, which holds the lock."""

    def __init__(self, place: Place) -> None:
        self.place = place

    def __enter__(self) -> Self:
        self.place.prepare()
        self._lock = Lock(self.place.at("locks", "memory")).__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._lock.__exit__()

    def add(self, note: Note, scope: str, why: str, original: str = "") -> Note:
        """Store a new note with its overlay. `original` is text whose unknown parts it should keep."""
        content = scrub_all({key: value for key, value in note.public().items() if key != "path"})
        note = replace(note, **content)
        note.id = note.id or new_id()
        note.updated_at = note.updated_at or timestamp(time.time())
        note.scope, note.path = scope, self._free_path(scope, note.id)
        self._write_overlay(note.id, note.overlay)
        self._write(note, notefile.render(note, scrub_all(original)), is_new=True)
        self._log("create", note, why)
        return notefile.overlaid(note)

    def change(self, note: Note, operation: str, why: str = "", **fields: Any) -> Note:
        """Set fields in the note's file, as it is now."""
        with Lock(self._lock_for(note)):
            current = notefile.read(self.place, note.path, note.scope)
            fields = {"updated_at": timestamp(time.time()), **scrub_all(fields), "id": note.id}
            changed = replace(current, **fields)
            self._write(changed, notefile.render(changed, read_text(note.path)))
        self._log(operation, changed, why)
        return notefile.overlaid(changed)

    def rewrite(self, note: Note, text: str) -> Note:
        """Replace the file with the user's edit. It keeps its id."""
        text = scrub_all(text)
        edited = replace(notefile.parse(text), id=note.id, updated_at=timestamp(time.time()))
        edited = replace(edited, scope=note.scope, path=note.path, overlay=note.overlay)
        self._write(edited, notefile.render(edited, text))
        self._log(
            "edit", edited, f"was: {note.one_liner}" if note.one_liner != edited.one_liner else ""
        )
        return notefile.overlaid(edited)

    def move(self, note: Note, scope: str, why: str = "", **fields: Any) -> Note:
        """Move the file to another scope, setting `fields` on the way, so that a dropped quote never lands."""
        current = notefile.read(self.place, note.path, note.scope)
        fields = {
            **scrub_all(fields),
            "id": note.id,
            "scope": scope,
            "path": self._free_path(scope, note.id),
        }
        moved = replace(current, **fields)
        copy = self._local_copy(note)
        self._write(moved, notefile.render(moved, scrub_all(read_text(note.path))), is_new=True)
        kept = {moved.path, self._local_copy(moved) if self.place.linked and moved.tracked else ""}
        for path in {note.path, copy} - kept:
            remove(path)
        self._log("move", moved, why or f"from {note.scope}")
        return notefile.overlaid(moved)

    def annotate(self, note: Note, **fields: Any) -> Note:
        """Set fields in the note's overlay. Its file is not touched."""
        overlay = replace(read_overlay(self.place, note.id), **scrub_all(fields))
        self._write_overlay(note.id, overlay)
        return notefile.overlaid(replace(note, overlay=overlay))

    def _lock_for(self, note: Note) -> str:
        """Personal notes are shared between repositories, so their changes meet at a lock in the home."""
        return os.path.join(
            self.place.home if note.scope == "personal" else self.place.state, "locks", "file"
        )

    def _local_copy(self, note: Note) -> str:
        return os.path.join(self.place.folder("local"), note.id + ".md")

    def _free_path(self, scope: str, note_id: str) -> str:
        if scope in TRACKED:
            prepare_tree(self.place)
        elif scope == "personal":
            os.makedirs(self.place.home, 0o700, exist_ok=True)
        path = os.path.join(self.place.folder(scope), note_id + ".md")
        # In the state folder, a file of this name is an earlier copy of the same note.
        taken = scope not in ("local", "inbox") and os.path.lexists(path)
        return path.removesuffix(".md") + f"-{os.urandom(2).hex()}.md" if taken else path

    def _write(self, note: Note, text: str, *, is_new: bool = False) -> None:
        write_text(os.path.realpath(note.path) if note.scope == "personal" else note.path, text)
        # A linked worktree may be removed before its branch is merged, so its rules are kept locally too.
        copy = self._local_copy(note)
        if note.tracked and ((is_new and self.place.linked) or os.path.exists(copy)):
            write_text(copy, text)

    def _write_overlay(self, note_id: str, overlay: Overlay) -> None:
        state = {key: value for key, value in asdict(overlay).items() if value}
        if state:
            write_state(overlay_path(self.place, note_id), state)
        else:
            remove(overlay_path(self.place, note_id))

    def _log(self, operation: str, note: Note, why: str) -> None:
        record = {"id": note.id, "scope": note.scope, "one_liner": note.one_liner, "why": why}
        self.place.log("memory-ops", op=operation, **scrub_all(record))
