"""An agent moves code in two calls, so a line that one of them adds may not be new.

This asks git, and so is imported only when a line breaks a check.
"""

from __future__ import annotations

from collections import Counter

from lingxi_hooks.deliver import changes
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.matching import identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.deliver.checks import Checker, Hit

_GIT_SECONDS = 1
_MOST_SEARCHES = 3
_MOST_FILES = 20
_PASSAGE_CHARACTERS = 20
"""The letters and digits that two passages share by more than chance, as git counts for a move."""


def without_the_moved(checker: Checker, hits: list[Hit]) -> list[Hit]:
    """A line that was taken out elsewhere is dropped. One that may yet be only warns."""
    try:
        wanted = {identity(hit.text) for hit in hits}
        hits = _beyond(changes.taken_out(checker.place, wanted, _GIT_SECONDS), hits)
        _find_origins(checker, [hit for hit in hits if hit.blocks])
    except (LingxiError, OSError, ValueError):  # without git's word, a line counts as new
        pass
    return hits


def _beyond(taken_out: Counter[str], hits: list[Hit]) -> list[Hit]:
    used: Counter[tuple[str, str]] = Counter()
    new = []
    for hit in hits:
        line = identity(hit.text)
        used[hit.rule.id, line] += 1
        if used[hit.rule.id, line] > taken_out[line]:
            new.append(hit)
    return new


def _find_origins(checker: Checker, hits: list[Hit]) -> None:
    """Stops at the first line that is new, since that decides the call."""
    known: dict[str, list[str]] = {}
    searches = 0
    for hit in hits:
        line = identity(hit.text)
        if not _is_from(checker, hit, known) and searches < _MOST_SEARCHES:
            searches += 1
            for name in changes.holding(checker.place, line, _GIT_SECONDS)[:_MOST_FILES]:
                known[name] = list(map(identity, changes.lines_of(checker.place, name)))
        if not _is_from(checker, hit, known):
            return
        hit.blocks = False


def _is_from(checker: Checker, hit: Hit, known: dict[str, list[str]]) -> bool:
    """Whether its passage breaks the same check in another file. It notes where the line stands."""
    for name, lines in known.items():
        places = [at for at, line in enumerate(lines) if line == identity(hit.text)]
        if name == hit.path or not places:
            continue
        hit.origin = name
        is_shared = any(_shared(hit, lines, at) >= _PASSAGE_CHARACTERS for at in places)
        if is_shared and checker.applies(hit.rule, name):
            return True
    return False


def _shared(hit: Hit, lines: list[str], at: int) -> int:
    """The letters and digits of the passage that the edit and the file have around this line."""
    passage = lines[at]
    for step in (-1, 1):
        ours, theirs = hit.at + step, at + step
        while 0 <= ours < len(hit.among) and 0 <= theirs < len(lines):
            if identity(hit.among[ours]) != lines[theirs] or len(passage) > 1000:
                break
            passage += lines[theirs]
            ours, theirs = ours + step, theirs + step
    return len(list(filter(str.isalnum, passage)))
