"""Editing a note in the user's own editor."""

import os
import shlex
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from lingxi_hooks.cli.output import warn
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.git import git
from lingxi_hooks.learn import agents
from lingxi_hooks.memory import exposure, lifecycle
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.scan import NOTE_BYTES
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.draft import Draft

_CONFLICTS = tuple(range(128))
"""`git merge-file` exits with their number."""


def edit_in_editor(store: Store, note: Note) -> Note:
    """What is changed in the note meanwhile is merged with the edit."""
    agents.leave_blocks_to_the_user([note])
    agents.leave_reviewers_to_the_user(store.place, note)
    draft = Draft(store.place, note.id)
    if not draft.exists() or read_text(draft.path) == read_text(draft.base):
        store.place.prepare()
        text = read_text(note.path)
        draft.write(text, base=text)
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    if subprocess.run(f"{editor} {shlex.quote(draft.path)}", shell=True).returncode:
        advice = f"Set $EDITOR, or edit {note.path}."
        raise LingxiError(f"`{editor}` failed, and the note is unchanged. {advice}")
    try:
        if read_text(draft.path, NOTE_BYTES) != read_text(draft.base):
            _save(store, note.id, draft)
    except LingxiError as error:
        advice = f"Edit it again to go on from your draft, {draft.path}."
        raise LingxiError(f"Not saved: {str(error).rstrip('.')}. {advice}") from None
    draft.remove()
    note = store.get(note.id)
    warn(*exposure.warnings(note))
    return note


def _save(store: Store, note_id: str, draft: Draft) -> None:
    with store.writing() as writer:
        before = store.get(note_id)
        current = read_text(before.path)
        if current != read_text(draft.base):
            draft.write(_merged(draft, current), base=current)
        text = read_text(draft.path)
        if not agents.called_by_agent():
            writer.spare(text)
        note = writer.rewrite(before, text)
        note = writer.annotate(note, verbatim=False)
        if note.rule_digest != before.rule_digest:
            lifecycle.mark_said(writer, note, time.time(), own_act=not agents.called_by_agent())


def _merged(draft: Draft, current: str) -> str:
    """Where both changed the same lines, the text has conflict markers, and is no note yet."""
    with TemporaryDirectory(prefix="lingxi-") as folder:
        texts = {"your edit": read_text(draft.path), "base": read_text(draft.base)}
        texts["changed meanwhile"] = current
        for name, text in texts.items():
            Path(folder, name).write_text(text, "utf-8")
        return git(folder, "merge-file", "-p", *texts, allowed=_CONFLICTS)
