"""The rules that stand in the files a host loads by itself. When in doubt, one does not."""

from __future__ import annotations

import re

from lingxi_hooks.hosts.protocol import Host
from lingxi_hooks.place import Place

_MOST_LINES = 12
"""Over which one rule may be wrapped."""


class Instructions:
    def __init__(self, place: Place, host: Host, cwd: str) -> None:
        self._passages: set[str] = set()
        for text in host.instructions(place, cwd):
            for block in _blocks(text):
                self._passages.update(_passages(block))

    def contain(self, rule: str) -> bool:
        """Whether whole sentences on whole lines say just this.

        "Use uv" does not stand in "Never use uv", wherever that is wrapped.
        """
        return bool(self._passages) and _plain(rule) in self._passages


def _plain(text: str) -> str:
    """The words alone, without case, markup or a list's numbers. `C++` and `<` are words."""
    unnumbered = re.sub(r"^\s*(?:\d+[.)]|>)\s", "", text)
    return " ".join(re.findall(r"[^\W_]+[+#]*|[<>=]", unnumbered.lower()))


def _blocks(text: str) -> list[list[str]]:
    """The lines of each paragraph, heading, list item and table row."""
    from lingxi_hooks.hosts.prose import prose

    blocks: list[list[str]] = [[]]
    for line in prose(text).split("\n"):
        if not line.strip() or re.match(r"\s*(?:(?:[-*+•]|\d+[.)]|#+)\s|\|)", line):
            blocks.append([])
        if line.strip():
            blocks[-1].append(line)
        if line.startswith("#"):
            blocks.append([])
    return blocks


def _passages(lines: list[str]) -> list[str]:
    """The whole block, and each run of its lines from a sentence's start to a sentence's end."""
    ends = [at for at, line in enumerate(lines, 1) if line.rstrip(" \t*_")[-1:] in ".!?。！？"]
    bounds = sorted({0, *ends, len(lines)})
    plain = [_plain(line) for line in lines]
    runs = [plain] + [
        plain[start:end]
        for at, start in enumerate(bounds)
        for end in bounds[at + 1 : at + 1 + _MOST_LINES]
        if end - start <= _MOST_LINES
    ]
    return [passage for run in runs if (passage := " ".join(filter(None, run)))]
