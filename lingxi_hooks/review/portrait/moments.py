"""When a note speaks to an agent, in words."""

from collections.abc import Iterator
from typing import NamedTuple

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.check import compile_check
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.triggers import MOST_OF_A_KIND, compile_trigger

_TRIGGERS = {
    "command": "Holds, once, a command that matches",
    "tool": "Holds, once, a call of",
    "added": "Reminds when an added line matches",
    "error": "Reminds when a failure matches",
}


class Moment(NamedTuple):
    words: str
    patterns: list[str]


def in_force(note: Note, *, waits_for_added_lines: bool) -> list[Moment]:
    """Those that its state and a mute leave it."""
    if not note.state.guards:
        return []
    if note.overlay.muted:
        return list(_forbidden(note)) if note.blocks and _has_a_check(note) else []
    if note.state is State.DUPLICATE:
        return list(_of_the_check(note))
    return written(note, waits_for_added_lines=waits_for_added_lines)


def written(note: Note, *, waits_for_added_lines: bool = False) -> list[Moment]:
    """Those that it has when it is live. A check or a trigger that is not applied is none."""
    moments = []
    if note.always:
        moments.append(Moment("Bears on every turn", []))
    if note.paths and waits_for_added_lines:
        moments.append(Moment("Watches the lines added under", note.paths))
    elif note.paths:
        moments.append(Moment("Reminds on reading or editing", note.paths))
    for kind, patterns in note.triggers.items():
        if usable := [one for one in patterns[:MOST_OF_A_KIND] if _is_usable(kind, one)]:
            moments.append(Moment(_TRIGGERS[kind], usable))
    moments += _of_the_check(note)
    is_checked = note.check.keys() & {"require_command", "require_edit"}
    if note.timing in ("post", "both") and not is_checked:
        moments.append(Moment("Is due before the finish", []))
    return moments or [Moment("Reminds beside a prompt that calls for it", [])]


def _of_the_check(note: Note) -> Iterator[Moment]:
    if not _has_a_check(note):
        return
    yield from _forbidden(note)
    if command := note.check.get("require_command"):
        yield Moment("Before a commit or the finish, asks for a command that matches", [command])
    if globs := note.check.get("require_edit"):
        yield Moment("Before a commit or the finish, asks for an edit under", globs)


def _forbidden(note: Note) -> Iterator[Moment]:
    if pattern := note.check.get("forbid"):
        effect = "Blocks" if note.blocks else "Warns of"
        act = "a command" if note.check.get("target", "").lower() == "command" else "an added line"
        yield Moment(f"{effect} {act} that matches", [pattern])


def _has_a_check(note: Note) -> bool:
    try:
        compile_check(note.check)
    except LingxiError:
        return False
    return bool(note.check)


def _is_usable(kind: str, pattern: str) -> bool:
    try:
        compile_trigger(kind, pattern)
    except LingxiError:
        return False
    return True
