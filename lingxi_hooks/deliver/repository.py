"""The edit checks on a git diff, and on the files as they are today."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from lingxi_hooks.deliver import changes
from lingxi_hooks.deliver.changes import Lines
from lingxi_hooks.deliver.checks import Checker, Hit
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.check import compile_check
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.matching import is_allowed, matches
from lingxi_hooks.memory.note import Note
from lingxi_hooks.place import Place

_MOST_FILES = 5000


def under(globs: list[str], names: list[str]) -> Iterator[str]:
    compiled = compile_globs(globs)[::-1]
    for name in names:
        # The last glob that matches decides.
        includes = (
            include for text, regex, include in compiled if text in name and re.search(regex, name)
        )
        if next(includes, not globs):
            yield name


def matches_today(place: Place, note: Note) -> int | None:
    """How many lines of today's files a note's edit check would stop; None if that is unknown."""
    with suppress(LingxiError, TimeoutError, StopIteration):
        check = next(check for check in compile_check(note.check) if check.target == "edit")
        count = 0
        for name in list(under(note.paths, changes.files(place)))[:_MOST_FILES]:
            lines = changes.lines_of(place, name)
            found = matches(check.pattern, lines, check.literals, 1)
            count += len([at for at in found if not is_allowed(lines[at])])
        return count
    return None


def violations(checker: Checker, lines: Lines) -> Iterator[tuple[int, Hit]]:
    """The hits in these lines, each with its line number."""
    for name, numbered in lines.items():
        for hit in checker.on_lines(name, [text for _, text in numbered]):
            yield numbered[hit.at][0], hit


def for_pre_commit(place: Place, names: list[str]) -> Lines:
    """The lines that a run of the pre-commit framework is about.

    It names a range in variables. Of `--all-files` the only sign is a file that is not staged.
    """
    base, tip = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if base and tip:
        new = changes.between(place, base, tip)
    elif changes.being_merged(place) or changes.staged_files(place).issuperset(names):
        new = changes.uncommitted(place, "HEAD", staged=True)
    else:
        return changes.whole(place, names)
    return {name: new[name] for name in names or new if name in new}
