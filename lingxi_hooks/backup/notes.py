"""Restoring notes and their overlays. A note is known by its id, whatever its file is called."""

import os
from collections import defaultdict
from contextlib import suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from lingxi_hooks.backup import merging
from lingxi_hooks.backup.plan import Plan
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory import copies, notefile
from lingxi_hooks.memory.ids import substance
from lingxi_hooks.memory.scan import MOST_NOTES, scan
from lingxi_hooks.place import FOLDERS, TRACKED, Place
from lingxi_hooks.state.overlay import Overlay

_NOUNS = {"personal": "personal note", "local": "local note", "inbox": "waiting note"}


class _File(NamedTuple):
    scope: str
    path: Path
    id: str
    substance: str


def _files(place: Place, scopes: tuple[str, ...]) -> list[_File]:
    """One that is no note has its name for an id, and its bytes for a substance."""
    found, stamps = [], scan(place)
    for scope in scopes:
        for path in map(Path, sorted(stamps[scope])):
            with suppress(OSError):
                try:
                    note = notefile.read(place, str(path), scope)
                    found.append(_File(scope, path, note.id, substance(note)))
                except LingxiError:
                    if scope not in TRACKED:
                        found.append(_File(scope, path, path.name, path.read_bytes().hex()))
    return found


def plan_notes(plan: Plan, place: Place, staged: Place, were_tracked: list[str]) -> None:
    here = defaultdict(list)
    for file in (ours := _files(place, FOLDERS)):
        here[file.id].append(file)
    new, differing, no_copy = [], set(), set()
    for file in _files(staged, tuple(_NOUNS)):
        is_copy = copies.is_copy(str(file.path), Overlay.read(staged, file.id))
        stood_beside = is_copy or file.id in were_tracked
        twins = [one for one in here[file.id] if not (stood_beside and one.scope in TRACKED)]
        if not twins:
            new.append(file)
            continue
        no_copy.add(file.id)
        if not any((one.scope, one.substance) == (file.scope, file.substance) for one in twins):
            differing.add(file.id)
            owner = attrgetter("home" if file.scope == "personal" else "state")
            plan.keep_ours(file.id, file.path, owner(staged), owner(place))
    _check_room([*ours, *new])
    # Overlays go first, so that a copy is never there without what marks it as one.
    _plan_overlays(plan, place, staged, differing, no_copy)
    for file in new:
        target = Path(place.folder(file.scope), file.path.name)
        if os.path.lexists(target):  # another note has that name
            target = target.with_stem(f"{target.stem}-{os.urandom(2).hex()}")
        plan.copy(_NOUNS[file.scope], file.path, target)


def _check_room(files: list[_File]) -> None:
    local = sum(1 for file in files if file.scope == "local")
    if max(local, len(files) - local) > MOST_NOTES:
        raise LingxiError(
            f"Nothing was changed: there would be more than {MOST_NOTES:,} note files. "
            "Move some out of the memory folders."
        )


def _plan_overlays(
    plan: Plan, place: Place, staged: Place, differing: set[str], no_copy: set[str]
) -> None:
    for note_id, theirs in Overlay.read_all(staged).items():
        ours, before = Overlay.read(place, note_id), Overlay.read(place, note_id)
        if note_id in differing:  # it speaks of the other version, and stays with that
            if ours != theirs:
                source = Path(Overlay.location(staged, note_id))
                plan.keep_ours(f"the overlay of {note_id}", source, staged.state, place.state)
            continue
        if note_id in no_copy:
            theirs = merging.without(theirs, merging.OF_THE_COPY)
        merging.overlay(ours, theirs)
        if ours != before:
            plan.add("overlay", partial(ours.save, place, note_id))
        if ours.muted and not before.muted:
            plan.remarks.append(f"Muted {note_id}, as it is in the backup.")
