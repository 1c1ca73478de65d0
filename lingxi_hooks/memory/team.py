"""The notes as every clone has them: without private notes, overlays or the index."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory import notefile
from lingxi_hooks.memory.check import compile_check
from lingxi_hooks.memory.claim import Claim
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.ids import Applicant, assign_ids, substance
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.resolve import resolve
from lingxi_hooks.memory.scan import LINK, scan
from lingxi_hooks.place import TRACKED, Place
from lingxi_hooks.search.terms import Analyzer


class TeamNotes(NamedTuple):
    notes: list[Note]
    """Each with the state that it has among these alone."""
    problems: list[str]
    """Why each file that was skipped is none of them."""


def team_notes(place: Place, ignored: Collection[str] = ()) -> TeamNotes:
    """Nothing is written. `ignored` are the paths of files that no other clone will have."""
    stamps, notes, problems = scan(place), [], []
    for scope in TRACKED:
        for path, stamp in sorted(stamps[scope].items()):
            if path in ignored:
                problems.append(f"{path} is ignored by git, so no teammate has it.")
                continue
            try:
                notes.append(_read(place, path, scope, stamp))
            except (LingxiError, OSError) as error:
                problems.append(str(error))
    notes = _with_their_ids(place, notes)
    analyzer = Analyzer()
    states = resolve(_claim(note, analyzer) for note in notes).states
    return TeamNotes([replace(note, state=states[note.id]) for note in notes], problems)


def _read(place: Place, path: str, scope: str, stamp: int) -> Note:
    if stamp == LINK:
        raise LingxiError(f"{path} is a link. Use the file itself.")
    note = notefile.read(place, path, scope)
    try:
        compile_globs(note.paths)
    except LingxiError as error:
        raise LingxiError(f"{path}: {error}.") from None
    return note


def _with_their_ids(place: Place, notes: list[Note]) -> list[Note]:
    applicants = []
    for note in notes:
        fallback = notefile.file_id(place, note.path, note.scope)
        applicants.append(
            Applicant(note.path, note.scope, note.id, fallback, substance(note), is_copy=False)
        )
    ids = assign_ids(applicants)
    for note in notes:
        if ids[note.path] != note.id:
            note.id, note.shared_id = ids[note.path], note.id
    return notes


def _claim(note: Note, analyzer: Analyzer) -> Claim:
    checks = []
    with suppress(LingxiError):  # the rule holds without its check
        checks = compile_check(note.check)
    return Claim.of(note, checks, analyzer)
