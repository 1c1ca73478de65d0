"""The instruction files that a host loads by itself. A rule that stands in one need not be sent."""

from __future__ import annotations

import os
import re

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.hosts.protocol import Host
from lingxi_hooks.place import Place

_MOST_FILES = 60
_FILE_BYTES = 200_000


class Instructions:
    def __init__(self, place: Place, host: Host, cwd: str) -> None:
        lines = [_plain(line) for text in _texts(place, host, cwd) for line in text.split("\n")]
        self._lines = [line for line in lines if line]

    def hold(self, rule: str) -> bool:
        """Whether whole lines say just this. "Use uv" does not stand in "Never use uv"."""
        if not self._lines:
            return False
        wanted = _plain(rule)
        for number, passage in enumerate(self._lines):
            following = number + 1
            while wanted.startswith(passage + " ") and following < len(self._lines):
                passage += " " + self._lines[following]
                following += 1
            if passage == wanted:
                return True
        return False


def _plain(text: str) -> str:
    """The words alone, without case, markup or a list's numbers."""
    return " ".join(re.findall(r"[^\W_]+", text.lstrip(" \t0123456789").lower()))


def _texts(place: Place, host: Host, cwd: str) -> list[str]:
    paths = _on_the_way(place, host, cwd) + _in_rules_folder(place, host)
    texts: list[str] = []
    for path in paths:  # imports are added to the list on the way
        if len(texts) == _MOST_FILES:
            break
        if not os.path.isfile(path) or not place.relative(path):
            continue
        try:
            text = read_text(path, _FILE_BYTES)[: host.instruction_characters]
        except (OSError, LingxiError):
            continue
        texts.append(text)
        if host.follows_imports:
            paths.extend(_imports(path, text).difference(paths))
    return texts


def _on_the_way(place: Place, host: Host, cwd: str) -> list[str]:
    """The files that may stand in each folder from the root down to `cwd`."""
    folders = [place.root]
    for step in (place.relative(cwd) or "").split("/"):
        if step:
            folders.append(os.path.join(folders[-1], step))
    return [os.path.join(folder, name) for folder in folders for name in host.instruction_files]


def _in_rules_folder(place: Place, host: Host) -> list[str]:
    rules = os.path.join(place.root, host.rules_folder)
    if not host.rules_folder or not os.path.isdir(rules) or not place.relative(rules):
        return []
    return [
        os.path.join(folder, name)
        for folder, _, names in os.walk(rules)
        for name in names
        if name.endswith(".md")
    ]


def _imports(path: str, text: str) -> set[str]:
    folder = os.path.dirname(path)
    names = [word[1:] for word in text.split() if word.startswith("@")]
    return {os.path.normpath(os.path.join(folder, name)) for name in names}
