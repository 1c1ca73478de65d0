"""The one writer. Every change to a note is atomic and logged.

What a change brings is scrubbed, unless the user typed it. What a file already holds never is.
"""

import os
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text, remove, write_text
from lingxi_hooks.git import git
from lingxi_hooks.locks import locked
from lingxi_hooks.memory import copies, names, notefile
from lingxi_hooks.memory.ids import substance
from lingxi_hooks.memory.note import Note, new_id
from lingxi_hooks.memory.resolve import own_state
from lingxi_hooks.place import TRACKED, Place, digest
from lingxi_hooks.secrets import scrub, scrub_all, with_secrets
from lingxi_hooks.state.logs import Change
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.text import timestamp, wording

IGNORED = "memory/INDEX.md\nstate\n*.tmp\n"
_NO_COPY = {
    "copy": [],
    "checkout": "",
    "tracked_path": "",
    "published_at": 0,
    "uncommitted_loss": "",
}


def prepare_tree(place: Place) -> None:
    """Create `.lingxi/` with its ignore file."""
    ignore = Path(place.in_tree(".lingxi", ".gitignore"))
    if not ignore.exists():
        write_text(ignore, IGNORED)
    os.makedirs(place.folder("project"), exist_ok=True)


def is_tree_bare(place: Place) -> bool:
    """Whether `.lingxi/` holds only what lingxi generates."""
    folder = Path(place.in_tree(".lingxi"))
    ignore = folder / ".gitignore"
    generated = {ignore, folder / "memory", folder / "memory/project", folder / "memory/INDEX.md"}
    found = {folder, *folder.rglob("*")}
    if found - generated != {folder} or any(map(Path.is_symlink, found)) or not ignore.is_file():
        return False
    return ignore.read_bytes() == IGNORED.encode()


class Writer:
    """`Store.writing` gives one, and holds the lock for it.

    It keeps `notes` current as it writes. There, a note whose file it changed has the state that it
    would have by itself, until the store resolves them all again.
    """

    def __init__(self, place: Place, notes: dict[str, Note]) -> None:
        self.place = place
        self.notes = notes
        self._typed: list[str] = []

    def spare(self, typed: Any) -> None:
        """The user typed the strings in this, so they are written as they are."""
        self._typed += with_secrets(typed)

    def add(self, note: Note, scope: str, why: str, original: str = "") -> Note:
        """Store a new note with its overlay. Of `original`, the unknown parts are kept."""
        note = replace(note, **self._scrubbed(note.content()))
        note.id = note.id or new_id()
        note.updated_at = note.updated_at or timestamp(time.time())
        note.scope, note.path = scope, self._free_path(scope, self._new_name(note, scope))
        if not original and wording(note.title) in map(wording, (note.gist, note.one_liner)):
            note.title = ""
        note.overlay = note.overlay.replace(created_at=time.time())
        if note.overlay.said_at:
            note.overlay = note.overlay.replace(said=note.rule_digest)
        self._save_overlay(note.id, note.overlay)
        text = notefile.render(note, scrub(original))
        self._write(note, text)
        if note.tracked and (note.overlay.said_at or self.place.linked):
            self._write_copy(note, text, uncommitted_loss="")
        return self._written(note, "create", why)

    def change(self, note: Note, operation: str, why: str = "", **fields: Any) -> Note:
        """Set fields in the note's file, as it is now."""
        fields = {"updated_at": timestamp(time.time()), **fields}
        with self._file_lock(note):
            held = self.on_disk(note)
            changed = replace(held, **self._scrubbed(fields, held.content()))
            self._write(changed, notefile.render(changed, read_text(note.path)))
        return self._written(changed, operation, why)

    def rewrite(self, note: Note, text: str) -> Note:
        """Replace the file with an edit. It keeps its id."""
        text = self._scrubbed(text, read_text(note.path).splitlines())
        edited = replace(notefile.parse(text), id=note.id, scope=note.scope, path=note.path)
        edited.updated_at = timestamp(time.time())
        with self._file_lock(note):
            self._write(edited, notefile.render(edited, text))
        was = f"was: {note.one_liner}" if note.one_liner != edited.one_liner else ""
        return self._written(edited, "edit", was)

    def move(self, note: Note, scope: str, why: str = "", **fields: Any) -> Note:
        """Move the file to another scope, with `fields` set, so a dropped quote never lands."""
        for other in list(self.notes.values()):
            if other.shared_id == note.id:  # or it would take over the id, and the overlay too
                self.change(other, "edit", f"its id was {note.id}", updated_at=other.updated_at)
        copy = self._own_copy(note)
        held = self.on_disk(note)
        moved = replace(held, **self._scrubbed(fields, held.content()), scope=scope)
        text = notefile.render(moved, read_text(note.path))
        name = self._name_after_move(note, moved)
        moved.path = copy if copy and scope == "local" else self._free_path(scope, name)
        if moved.tracked and note.scope == "local" and not copy:
            copy = self._rename(note.path, copies.copy_path(self.place, note.id))
        self._write(moved, text)
        kept = [moved.path]
        if moved.tracked and (copy or not note.tracked):
            kept.append(self._write_copy(moved, text, uncommitted_loss="kept", over=copy))
        else:
            self.annotate(moved, **_NO_COPY)
        for left in {note.path, copy}.difference(kept, [""]):
            remove(left)
        if scope == "local" and note.tracked:  # it may have been written over its copy
            named = os.path.join(self.place.folder(scope), name)
            moved.path = self._rename(moved.path, named) or moved.path
        return self._written(moved, "move", why or f"from {note.scope}")

    def annotate(self, note: Note, **fields: Any) -> Note:
        """Set fields in the note's overlay. Its file is not touched."""
        overlay = Overlay.recover(self.place, note.id)
        overlay = overlay.replace(**scrub_all(fields))
        self._save_overlay(note.id, overlay)
        try:
            held = self.on_disk(note)
        except (FileNotFoundError, LingxiError):  # git takes no lock of ours to switch branches
            held = note
        annotated = notefile.overlaid(held, overlay)
        annotated.state, annotated.is_copy = note.state, note.is_copy and bool(overlay.copy)
        self.notes[note.id] = annotated
        return annotated

    def keep_copy(self, note: Note) -> Note:
        """The user has made a tracked note theirs, so it is to follow them as their own do."""
        if not note.tracked or note.overlay.copy or not names.is_named_for(note.path, note.id):
            return note
        self._write_copy(note, read_text(note.path), uncommitted_loss="kept")
        return self.annotate(note)

    def on_disk(self, note: Note) -> Note:
        """The note as its file has it now, without what the overlay adds."""
        return replace(notefile.read(self.place, note.path, note.scope), id=note.id)

    def log(self, note: Note, operation: str, why: str) -> None:
        told = {"one_liner": scrub(note.one_liner), "why": scrub(why)}
        Change(op=operation, id=note.id, scope=note.scope).replace(**told).log(self.place)

    def _scrubbed(self, new: Any, held: Any = None) -> Any:
        spared = sorted({*self._typed, *with_secrets(held)}, key=len, reverse=True)
        return scrub_all(new, spared)

    def _written(self, note: Note, operation: str, why: str) -> Note:
        note = notefile.overlaid(note, Overlay.recover(self.place, note.id))
        note.state = own_state(note)
        self.notes[note.id] = note
        self.log(note, operation, why)
        return note

    def _file_lock(self, note: Note) -> AbstractContextManager[None]:
        """Personal notes are shared between repositories, so their changes meet in the home."""
        if note.scope == "personal":
            return locked(os.path.join(self.place.home, "locks", "file"))
        return nullcontext()

    def _own_copy(self, note: Note) -> str:
        """The local file that is this note, or a copy of it; never another note with its id."""
        path = copies.copy_path(self.place, note.id)
        if path == note.path or copies.is_copy(path, Overlay.recover(self.place, note.id)):
            return path
        namesake = os.path.join(self.place.folder("local"), os.path.basename(note.path))
        for twin in (path, namesake):
            with suppress(OSError, LingxiError):
                held = notefile.read(self.place, twin, "local")
                is_another_file = twin != note.path and names.is_named_for(twin, note.id)
                if is_another_file and substance(held) == substance(self.on_disk(note)):
                    return twin
        return ""

    def _write_copy(self, note: Note, text: str, uncommitted_loss: str, over: str = "") -> str:
        """Returns the copy's path, if one could be kept."""
        path = copies.copy_path(self.place, note.id)
        if not self.place.git or (os.path.lexists(path) and path != over):
            return ""
        write_text(path, text)
        overlay = Overlay.recover(self.place, note.id)
        overlay.copy, overlay.uncommitted_loss = [digest(text)], uncommitted_loss
        overlay.checkout, overlay.published_at = self.place.root, time.time()
        overlay.tracked_path = os.path.relpath(note.path, self.place.root)
        self._save_overlay(note.id, overlay)
        return path

    def _new_name(self, note: Note, scope: str) -> str:
        """Without words that git would ignore the file for, as by a pattern `*secret*`."""
        name = names.for_note(note)
        if scope in TRACKED and self.place.git:
            plain, folder = f"{note.id}.md", self.place.folder(scope)
            prepare_tree(self.place)
            os.makedirs(folder, exist_ok=True)
            with suppress(LingxiError):
                if git(folder, "check-ignore", "--", name, plain, allowed=(0, 1)).split() == [name]:
                    return plain
        return name

    def _name_after_move(self, note: Note, moved: Note) -> str:
        """A file keeps its name. Only git, which has not seen it, gets one for today's wording."""
        if moved.tracked and not note.tracked:
            # With the name that it has on another branch, a merge leaves one file.
            known = Overlay.recover(self.place, note.id).tracked_path
        else:
            known = note.path
        if names.is_named_for(known, note.id):
            return os.path.basename(known)
        return self._new_name(moved, moved.scope)

    def _rename(self, path: str, new: str) -> str:
        """Returns the new path, if it was free. A kill never leaves a note in two local files."""
        if os.path.lexists(new):
            return ""
        os.rename(path, new)
        return new

    def _free_path(self, scope: str, name: str) -> str:
        if scope in TRACKED:
            prepare_tree(self.place)
        elif scope == "personal":
            os.makedirs(self.place.home, 0o700, exist_ok=True)
        path = os.path.join(self.place.folder(scope), name)
        if os.path.lexists(path):
            return f"{path.removesuffix('.md')}-{os.urandom(2).hex()}.md"
        return path

    def _write(self, note: Note, text: str) -> None:
        write_text(os.path.realpath(note.path) if note.scope == "personal" else note.path, text)
        if note.tracked:
            copies.follow(self.place, note.id, note.path, text)

    def _save_overlay(self, note_id: str, overlay: Overlay) -> None:
        if overlay.to_json():
            overlay.save(self.place, note_id)
        else:
            Overlay.remove(self.place, note_id)
