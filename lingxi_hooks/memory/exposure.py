"""A secret in a note that the user wrote. It is theirs to remove, so they are told of it."""

from contextlib import suppress

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.memory.note import Note
from lingxi_hooks.secrets import scrub


def line_with_a_secret(note: Note) -> int:
    """The first such line of the note's file, or 0."""
    with suppress(OSError, LingxiError):
        text = read_text(note.path)
        lines = zip(text.split("\n"), scrub(text).split("\n"), strict=False)
        return next((number for number, (was, now) in enumerate(lines, 1) if was != now), 0)
    return 0


def warnings(note: Note) -> list[str]:
    """One, if the note seems to hold a secret. It does not repeat the secret."""
    if not (line := line_with_a_secret(note)):
        return []
    found = f"{note.id} seems to hold a secret, in line {line} of {note.path}."
    kept = "The file stays as written; what lingxi gives to a model is redacted."
    if note.tracked:
        advice = (
            f"It is meant for git: before you commit it, run `lingxi edit {note.id}` or "
            f"`lingxi move {note.id} local`. If it was pushed, replace the secret."
        )
    else:
        advice = f"To take it out: lingxi edit {note.id}"
    return [f"{found} {kept} {advice}"]
