"""Trying the notes' checks and triggers on what an agent does."""

from __future__ import annotations

import os
import time

from lingxi_hooks.memory.matching import identity, is_allowed, matches, pieces, searchable, source
from lingxi_hooks.place import Place
from lingxi_hooks.search.index import Index, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.hosts.actions import Action, Edit

_FILE_BYTES = 2_000_000
_REPLACED_FILE_BYTES = 50_000_000
"""Only the file can tell what is old in an edit that does not say what it replaces."""


class Hit:
    def __init__(self, rule: Rule, mode: str, path: str, at: int, among: list[str]) -> None:
        self.rule = rule
        self.blocks = mode == "block"
        self.path = path
        self.at = at
        """Which of the given lines."""
        self.among = among
        self.text = among[at]
        self.origin = ""
        """Another file that has this line, from which the agent may be moving it."""


class Checker:
    def __init__(self, place: Place, index: Index, seconds: float = 0.1) -> None:
        """Each check gets `seconds`, and all together five times that."""
        self.place = place
        self.index = index
        self.too_slow: set[str] = set()
        self._seconds = seconds
        self._pieces: dict[str, list[str]] = {}
        self._deadline = time.process_time() + 5 * seconds

    def on_edits(self, action: Action, target: str = "edit") -> list[Hit]:
        if target not in self.index.summary.targets:
            return []
        changes = [_change(edit, self._content(action, edit)) for edit in action.edits]
        # What one edit of a call takes out, another may put in.
        removed: dict[str, int] = {}
        for _, gone in changes:
            for line, count in gone.items():
                removed[line] = removed.get(line, 0) + count
        hits = []
        for edit, (added, _) in zip(action.edits, changes, strict=True):
            if path := self.place.relative(action.absolute(edit.path)):
                hits += self.on_lines(path, _beyond(removed, added), target)
        return hits

    def on_command(self, command: str, target: str = "command") -> list[Hit]:
        checks = self.index.likely_checks(target, searchable(command))
        if checks and command not in self._pieces:
            self._pieces[command] = pieces("command", command)
        return self._try(checks, "", self._pieces[command]) if checks else []

    def on_pieces(self, command: str, texts: list[str], target: str) -> list[Hit]:
        """On some of a command's pieces."""
        return self._try(self.index.likely_checks(target, searchable(command)), "", texts)

    def on_text(self, text: str, target: str) -> list[Hit]:
        """On a tool's name, or on the lines of a command's output."""
        return self._try(self.index.likely_checks(target, text), "", text.splitlines())

    def on_lines(self, path: str, lines: list[str], target: str = "edit") -> list[Hit]:
        if path.startswith(".lingxi/"):
            return []
        checks = self.index.likely_checks(target, "\n".join(lines))
        if not checks:
            return []
        covered = self.index.covering(path)
        applying = [check for check in checks if not check[0].paths or check[0].row in covered]
        hits = self._try(applying, path, lines)
        if target != "edit" or not hits:
            return hits
        if _is_installed(os.path.join(self.place.root, path)):
            return []
        return [hit for hit in hits if not is_allowed(hit.text)]

    def applies(self, rule: Rule, path: str) -> bool:
        return not rule.paths or rule.row in self.index.covering(path)

    def log_the_slow(self, where: str) -> None:
        if self.too_slow:
            from lingxi_hooks.state.logs import Failure

            error = f"Checks or triggers skipped as too slow: {sorted(self.too_slow)}"
            Failure(where=where, error=error).log(self.place)

    def _try(
        self, checks: list[tuple[Rule, str, str, list[str]]], path: str, texts: list[str]
    ) -> list[Hit]:
        hits = []
        for rule, pattern, mode, literals in checks:
            try:
                if rule.id in self.too_slow or time.process_time() > self._deadline:
                    raise TimeoutError
                found = matches(pattern, texts, literals if path else [""], self._seconds)
            except TimeoutError:
                self.too_slow.add(rule.id)
            else:
                if not path:
                    # A command is reported once, by its last piece that matches.
                    found = found[-1:]
                hits += [Hit(rule, mode, path, at, texts) for at in found]
        return hits

    def _content(self, action: Action, edit: Edit) -> str:
        path = action.absolute(edit.source)
        limit = _REPLACED_FILE_BYTES if edit.old is None else _FILE_BYTES
        if not os.path.isfile(path) or os.path.getsize(path) > limit:
            return ""
        if not self.place.relative(path):
            return ""
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()


def _is_installed(path: str) -> bool:
    """Whether it belongs to one of the skills that `lingxi install` copies."""
    folder = os.path.dirname(path)
    skill_files = [os.path.join(each, "SKILL.md") for each in (folder, os.path.dirname(folder))]
    if not (skill_files := list(filter(os.path.isfile, skill_files))):
        return False
    from pathlib import Path

    from lingxi_hooks.hosts import skills

    return skills.is_ours(Path(skill_files[0]))


def _change(edit: Edit, content: str) -> tuple[list[str], dict[str, int]]:
    """The whole lines that the edit adds, and how often it takes out each of the others."""
    old = content if edit.old is None else edit.old
    new = edit.new
    if edit.in_place and edit.old and edit.old in content:
        count = -1 if edit.everywhere else 1
        old, new = content, content.replace(edit.old, edit.new, count)
    if not edit.is_a_cell:
        new = source(edit.path, new)
    there: dict[str, int] = {}
    for line in map(identity, source(edit.path, old).splitlines()):
        there[line] = there.get(line, 0) + 1
    added = _beyond(there, new.splitlines())
    return added, {line: count for line, count in there.items() if count}


def _beyond(there: dict[str, int], lines: list[str]) -> list[str]:
    """The lines that none of those there accounts for. It uses up those that do."""
    added = []
    for line in lines:
        if there.get(key := identity(line)):
            there[key] -= 1
        else:
            added.append(line)
    return added
