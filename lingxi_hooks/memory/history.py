"""What git knows of the notes' files."""

import math
import os
import time
from contextlib import suppress

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.git import git

OWN_BRANCHES = ("HEAD", "--branches", "--glob=refs/stas[h]")
ALL_EVER_SEEN = ("--all", "--reflog")

_SECONDS = 2
_CLOCK_SLACK = 86400
_EARLIEST = 100_000_000
"""Git reads a smaller number as a date."""


class History:
    """A hook may be asking, so each question is put once, and all share one time limit.

    Every method raises LingxiError where git fails, or that time is up.
    """

    def __init__(self, root: str, since: float) -> None:
        self._root = root
        self._since = f"--since=@{max(since - _CLOCK_SLACK, _EARLIEST):.0f}"
        self._deadline = time.monotonic() + _SECONDS
        self._heads: dict[tuple[str, str], set[str]] = {}
        self._changes: dict[tuple[str, tuple[str, ...]], dict[str, str]] = {}
        self._untracked: dict[str, float] = {}

    def is_in_head(self, root: str, name: str) -> bool:
        folder, file = os.path.split(name)
        if (root, folder) not in self._heads:
            listed = self._ask(root, folder, "ls-tree", "-r", "--name-only", "HEAD")
            self._heads[root, folder] = set(map(os.path.basename, listed))
        return file in self._heads[root, folder]

    def last_change(self, name: str, commits: tuple[str, ...]) -> str:
        """Git's letter for what these commits last did to the file; empty if they did nothing."""
        folder, file = os.path.split(name)
        if (folder, commits) not in self._changes:
            walk = ("--full-history", "--date-order", self._since)
            form = ("--name-status", "-M", "--format=", "--no-show-signature")
            changes: dict[str, str] = {}
            for line in self._ask(self._root, folder, "log", *commits, *walk, *form):
                letter, *paths = line.split("\t")
                # A renamed file fares as it did under its last name.
                for path in reversed(paths):
                    letter = changes.setdefault(os.path.basename(path), letter)
            self._changes[folder, commits] = changes
        return self._changes[folder, commits].get(file, "")

    def oldest_untracked(self, root: str) -> float:
        """When the oldest untracked file under `.lingxi/` was written, if there is one."""
        if root not in self._untracked:
            times = [math.inf]
            for name in self._ask(root, ".lingxi", "ls-files", "--others", "--exclude-standard"):
                with suppress(OSError):
                    times.append(os.lstat(os.path.join(root, name)).st_mtime)
            self._untracked[root] = min(times)
        return self._untracked[root]

    def _ask(self, root: str, folder: str, *arguments: str) -> list[str]:
        """Git's lines about a folder, which may be a submodule."""
        if not os.path.isdir(root):
            return []
        if os.path.exists(os.path.join(root, folder, ".git")):
            root, folder = os.path.join(root, folder), "."
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise LingxiError("git takes too long.")
        # Status 128: there is no commit yet.
        return git(root, *arguments, "--", folder, allowed=(0, 128), timeout=seconds).splitlines()
