"""The instruction files that a host loads by itself. A rule that stands in one need not be sent."""

from __future__ import annotations

import os
import re

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.place import Place

_NAMES = {"claude": ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"), "codex": ("AGENTS.md",)}
_CODEX_READS = 32 * 1024
_MOST_FILES = 60


def plain(text: str) -> str:
    """The words alone, without case, markup or a list's numbers."""
    return " ".join(re.findall(r"[^\W_]+", text.lstrip(" \t0123456789").lower()))


class Instructions:
    def __init__(self, place: Place, host: str, cwd: str) -> None:
        self._lines = [
            words
            for text in _texts(place, host, cwd)
            for line in text.split("\n")
            if (words := plain(line))
        ]

    def hold(self, rule: str) -> bool:
        """Whether whole lines say just this. "Use uv" does not stand in "Never use uv"."""
        wanted = plain(rule) if self._lines else ""
        for at, line in enumerate(self._lines):
            while wanted.startswith(line + " ") and (at := at + 1) < len(self._lines):
                line += " " + self._lines[at]
            if line == wanted:
                return True
        return False


def _texts(place: Place, host: str, cwd: str) -> list[str]:
    steps = [step for step in (place.relative(cwd) or "").split("/") if step]
    folders = [os.path.join(place.root, *steps[:depth]) for depth in range(len(steps) + 1)]
    paths = [os.path.join(folder, name) for folder in folders for name in _NAMES[host]]
    rules = os.path.join(place.root, ".claude", "rules")
    if host == "claude" and os.path.isdir(rules) and place.relative(rules):
        paths += [
            os.path.join(at, name)
            for at, _, names in os.walk(rules)
            for name in names
            if name.endswith(".md")
        ]
    texts: list[str] = []
    for path in paths:
        if len(texts) < _MOST_FILES and os.path.isfile(path) and place.relative(path):
            try:
                texts.append(read_text(path, 200_000)[: _CODEX_READS if host == "codex" else None])
            except (OSError, LingxiError):
                continue
            imports = (
                word[1:] for word in texts[-1].split() if host == "claude" and word.startswith("@")
            )
            paths += {
                os.path.normpath(os.path.join(os.path.dirname(path), name)) for name in imports
            } - {*paths}
    return texts
