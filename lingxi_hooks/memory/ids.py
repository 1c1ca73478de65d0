"""Which file has which id. It follows from the files alone, in whatever order they are found."""

import json
import os
from collections.abc import Iterable
from typing import NamedTuple

from lingxi_hooks.memory import names
from lingxi_hooks.memory.note import Note, new_id
from lingxi_hooks.place import FOLDERS, TRACKED, digest


class Applicant(NamedTuple):
    """A file that asks for an id."""

    path: str
    scope: str
    wanted: str
    fallback: str
    """The id that follows from the file's name."""
    substance: str
    is_copy: bool


def substance(note: Note) -> str:
    """The same for two files that hold the same, whenever each was written."""
    return digest(json.dumps(note.content() | {"id": "", "updated_at": ""}, sort_keys=True))


def assign_ids(applicants: Iterable[Applicant]) -> dict[str, str]:
    """The id of each path. A private file that only repeats the holder of its id gets none."""
    ordered = sorted(applicants, key=_precedence)
    taken = {applicant.wanted for applicant in ordered}
    holders: dict[str, Applicant] = {}
    ids = {}
    for applicant in ordered:
        holder = holders.setdefault(applicant.wanted, applicant)
        if holder is applicant:
            ids[applicant.path] = applicant.wanted
        elif not _repeats(applicant, holder):
            own = applicant.fallback
            while own in taken:
                own = new_id(own)
            taken.add(own)
            ids[applicant.path] = own
    return ids


def _precedence(applicant: Applicant) -> tuple[int, int, int, str]:
    """The words after an id do not count, or a file would lose its id to most copies of it."""
    path = applicant.path
    length = len(path)
    if os.path.basename(path).startswith(applicant.wanted + "-"):
        length -= len(names.stem(path)) - len(applicant.wanted)
    return FOLDERS.index(applicant.scope), length, len(path), path


def _repeats(applicant: Applicant, holder: Applicant) -> bool:
    if applicant.is_copy and holder.scope in TRACKED:
        return True
    is_in_the_state = applicant.scope in ("local", "inbox") and applicant.scope != holder.scope
    return is_in_the_state and applicant.substance == holder.substance
