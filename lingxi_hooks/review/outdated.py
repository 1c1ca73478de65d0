"""Notes that ask for something by a name that has left the repository since they were said."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from lingxi_hooks.memory import stance
from lingxi_hooks.memory.note import Note
from lingxi_hooks.place import Place
from lingxi_hooks.review.removals import NAME, removals
from lingxi_hooks.search.vocabulary import everyday_words
from lingxi_hooks.text import epoch

_SHORTEST = 2


def outdated(place: Place, notes: list[Note]) -> Iterator[tuple[Note, str, float]]:
    """Each such note, with the name and when it went.

    A name that the note marks as code may have gone from any file. Any other word of it may be mere
    prose, and counts only if it has gone from the repository's settings.
    """
    everyday = everyday_words()
    named = [(note, *_names(note, everyday)) for note in notes]
    wanted = {name for _, code, words in named for name in code | words}
    if not wanted or not place.git:
        return
    gone = removals(place, wanted, since=min(map(_said_at, notes)))
    for note, code, words in named:
        went = {name: gone.from_settings[name] for name in words if name in gone.from_settings}
        went |= {name: gone.anywhere[name] for name in code if name in gone.anywhere}
        since = [name for name in sorted(went) if _is_news(note, went[name])]
        if name := max(since, key=len, default=""):
            yield note, name, went[name]


def _is_news(note: Note, went_at: float) -> bool:
    return went_at >= _said_at(note) and went_at > note.overlay.reviewed_at


def _names(note: Note, everyday: frozenset[str]) -> tuple[set[str], set[str]]:
    """Those that it asks for as code or as a command, and its other words.

    Not what it rules out: if that is gone, the rule has been followed. A trigger may watch for just
    that, so it only tells which words of the rule are commands.
    """
    rule = note.one_liner.lower()
    asked = set(NAME.findall(stance.asking(rule)))
    code = re.findall(r"`([^`]+)`", rule) + list(map(_plain, note.triggers.get("command", ())))
    in_code = asked.intersection(NAME.findall(" ".join(code).lower()))
    required = note.check.get("require_command", "")
    if "|" not in required:  # otherwise another command will do
        in_code.update(NAME.findall(_plain(required).lower()))
    return _telling(in_code - everyday), _telling(asked - in_code - everyday)


def _plain(pattern: str) -> str:
    """A regular expression without its classes and flags, whose letters spell no name."""
    return re.sub(r"\\[a-zA-Z]|\[[^]]*\]|\(\?[a-z]+", " ", pattern).replace("\\", "")


def _telling(names: set[str]) -> set[str]:
    return {name for name in names if len(name) >= _SHORTEST and not name[0].isdigit()}


def _said_at(note: Note) -> int:
    """In whole seconds, as git keeps time. A note may be written long after it was said."""
    at = note.said_at or epoch(note.updated_at)
    with suppress(OSError):
        at = at or os.path.getmtime(note.path)
    return int(at)
