"""The team's rules in AGENTS.md, for agents without lingxi. Every clone makes the same text."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lingxi_hooks.edits import Edit
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange import listing, section
from lingxi_hooks.exchange.room import Room, room_in
from lingxi_hooks.git import git
from lingxi_hooks.locks import locked
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.memory.team import team_notes
from lingxi_hooks.memory.watching import watching
from lingxi_hooks.place import TRACKED, Place

NAME = "AGENTS.md"
_MEMORY = ".lingxi/memory"
_TEAMS = ("", *TRACKED)
"""The scopes of a section that follows from tracked files."""
_MOST_NAMED = 20
"""Of the notes that are left out, where the user did not ask for an export."""


def update(place: Place, edit: Edit, scope: str, most_named: int | None = None) -> list[str]:
    """Put today's section into the edit, unsaved. Returns what its readers will miss."""
    name = _name(place, edit)
    notes, warnings = _notes(place, name, scope)
    for state in (State.OUTRANKED, State.UNSURE):
        if held_back := [note for note in notes if note.state is state]:
            names = _named(held_back, most_named)
            warnings.append(f"Left out as {state}: {names}. Confirm, edit or forget them.")
    before, _, after = section.parts(edit)
    tracked = _files(place, "--cached")
    room = room_in(place, name, before + after, tracked, listing.least_size(scope))
    live = [note for note in notes if note.state is State.LIVE]
    listed = listing.compose(live, scope, room.size if room else None)
    section.put(edit, listed.text)
    if room:
        warnings += [*room.warnings, *_losses(listed, room, most_named)]
    return warnings


def scope_of(edit: Edit) -> str:
    return listing.scope_of(section.parts(edit)[1])


def staleness(edit: Edit, scope: str, output: Path | None = None) -> str:
    command = listing.command(scope) + (f" -o {shlex.quote(str(output))}" if output else "")
    fault = "has a stale section" if section.is_in(edit.original) else "has no section"
    return f"{edit.path.name} {fault} of rules. Run `{command}`, and commit it."


def examine(place: Place) -> list[str]:
    """What is amiss with the section, if there is one."""
    try:
        if not (edit := _with_a_section(place)):
            return []
        scope = scope_of(edit)
        warnings = update(place, edit, scope, _MOST_NAMED)
    except (LingxiError, OSError) as error:
        return [f"The section of {NAME} cannot be kept current. {error}"]
    return [staleness(edit, scope), *warnings] if edit.changed else warnings


@contextmanager
def kept_current(tell: Callable[[str], None]) -> Iterator[None]:
    """Around an act of the user's: if it changes a tracked note, the section follows."""
    with watching() as changed:
        try:
            yield
        finally:
            for place in changed.values():
                for line in _refresh(place):
                    tell(line)


def _refresh(place: Place) -> list[str]:
    try:
        with locked(place.lock("memory")):
            if not (edit := _with_a_section(place)):
                return []
            warnings = update(place, edit, scope_of(edit), _MOST_NAMED)
            undo = edit.save(place)
    except (LingxiError, OSError) as error:
        return [
            f"The notes are saved, but {NAME} is not brought up to date. {error}",
            f"Afterwards, run `{listing.command('')}`.",
        ]
    return [f"Updated {NAME}; commit it with the notes.", *warnings] if undo else warnings


def _with_a_section(place: Place) -> Edit | None:
    """The file, if it has a section of the team's rules."""
    path = Path(place.root, NAME)
    if not path.is_file() or not place.relative(str(path)):
        return None
    if b"<!-- lingxi:" not in path.read_bytes():  # no fault of a file without one is our business
        return None
    edit = Edit.of(place.in_tree(NAME))
    return edit if section.is_in(edit.text) and scope_of(edit) in _TEAMS else None


def _name(place: Place, edit: Edit) -> str:
    """From the root, as agents find it: it may be a link. Empty for a file outside."""
    if edit.path == Path(os.path.realpath(Path(place.root, NAME))):
        return NAME
    return place.relative(str(edit.path)) or ""


def _notes(place: Place, name: str, scope: str) -> tuple[list[Note], list[str]]:
    if scope not in _TEAMS:
        notes = [note for note in Store(place).active() if note.scope == scope]
        return notes, [f"These are your {scope} notes. Do not commit them by accident."]
    _require_every_note(place)
    found = team_notes(place, _ignored_notes(place, name))
    notes = [note for note in found.notes if scope in ("", note.scope)]
    return notes, [f"Left out: {problem}" for problem in found.problems]


def _ignored_notes(place: Place, name: str) -> set[str]:
    """They count only for a file that stays on this machine too."""
    if not place.git or not name:
        return set()
    ignored = _files(place, "--others", "--ignored", "--exclude-standard", "--", _MEMORY)
    if not ignored or git(place.root, "check-ignore", "--", name, allowed=(0, 1)):
        return set()
    return {os.path.join(place.root, file) for file in ignored}


def _require_every_note(place: Place) -> None:
    """A checkout that lacks some would take the team's rules out."""
    for entry in _files(place, "-t", "--stage", "--", _MEMORY):
        facts, _, name = entry.partition("\t")
        tag, mode, *_ = facts.split()
        path = Path(place.root, name)
        if mode == "160000" and not any(path.glob("*")):
            raise LingxiError(
                f"The submodule {name} is not checked out, so its rules are unknown. "
                "Run `git submodule update --init`."
            )
        if tag == "S" and not path.exists():
            raise LingxiError(
                "This sparse checkout lacks some notes. Run `git sparse-checkout add .lingxi`."
            )


def _files(place: Place, *options: str) -> list[str]:
    return git(place.root, "ls-files", "-z", *options).split("\0")[:-1] if place.git else []


def _losses(listed: listing.Listing, room: Room, most_named: int | None) -> list[str]:
    losses = []
    if listed.shortened:
        losses.append(f"Shortened: {listed.shortened:,} of the rules.")
    if listed.left_out:
        losses.append(f"Left out for lack of room: {_named(listed.left_out, most_named)}.")
    if not losses:
        return []
    advice = "To make room, shorten that text, give long rules a gist, or `lingxi forget` some."
    return [room.limit, *losses, advice]


def _named(notes: list[Note], most: int | None) -> str:
    names = [note.id for note in notes[:most]]
    more = f" and {len(notes) - len(names):,} more" if len(names) < len(notes) else ""
    return ", ".join(names) + more
