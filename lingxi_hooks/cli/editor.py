"""Editing a note in the user's own editor."""

import os
import shlex
import subprocess
from pathlib import Path

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text, write_text
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.scan import NOTE_BYTES
from lingxi_hooks.memory.store import Store


def edit_in_editor(store: Store, note: Note) -> Note:
    """The user edits a draft, so that a mistake never replaces a working note."""
    draft = Path(store.place.at("drafts", note.id + ".md"))
    original = read_text(note.path)
    store.place.prepare()
    if not draft.exists() or draft.stat().st_mtime < os.stat(note.path).st_mtime:
        write_text(draft, original)
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    if subprocess.run(f"{editor} {shlex.quote(str(draft))}", shell=True).returncode:
        raise LingxiError(
            f"`{editor}` failed, and the note is unchanged. Set $EDITOR, or edit {note.path}."
        )
    text = read_text(draft, NOTE_BYTES)
    try:
        if text != original:
            with store.writing() as writer:
                note = writer.annotate(writer.rewrite(note, text), verbatim=False)
    except LingxiError as error:
        raise LingxiError(
            f"Not saved: {error}. Edit it again to go on from your draft, {draft}."
        ) from None
    draft.unlink()
    return note
