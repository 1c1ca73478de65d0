"""Trying the notes' checks and triggers on what an agent does."""

from __future__ import annotations

import os
import time

from lingxi_hooks.memory.matching import matches, pieces, searchable
from lingxi_hooks.place import Place
from lingxi_hooks.search.index import Index, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.hosts.actions import Action, Edit

_FILE_BYTES = 2_000_000


class Hit:
    def __init__(self, rule: Rule, mode: str, path: str, at: int, text: str) -> None:
        self.rule = rule
        self.blocks = mode == "block"
        self.path = path
        self.at = at
        """Which of the given lines."""
        self.text = text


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
        hits = []
        for edit in action.edits:
            if path := self.place.relative(action.absolute(edit.path)):
                content = self._content(action.absolute(edit.source))
                hits += self.on_lines(path, _added(edit, content), target)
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
        return self._try(applying, path, lines)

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
                hits += [Hit(rule, mode, path, at, texts[at]) for at in found]
        return hits

    def _content(self, path: str) -> str:
        if (
            not os.path.isfile(path)
            or os.path.getsize(path) > _FILE_BYTES
            or not self.place.relative(path)
        ):
            return ""
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()


def _added(edit: Edit, content: str) -> list[str]:
    """The whole lines that the edit adds. One that it only moves or indents was there already."""
    old = content if edit.old is None else edit.old
    new = edit.new
    if edit.in_place and edit.old and edit.old in content:
        count = -1 if edit.everywhere else 1
        old, new = content, content.replace(edit.old, edit.new, count)
    there: dict[str, int] = {}
    for line in map(str.strip, old.splitlines()):
        there[line] = there.get(line, 0) + 1
    added = []
    for line in new.splitlines():
        if there.get(line.strip()):
            there[line.strip()] -= 1
        else:
            added.append(line)
    return added
