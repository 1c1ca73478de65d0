"""Where things are, for one checkout. Found without running git, which would double a hook's time."""

from __future__ import annotations

import os
import zlib

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import append_log

TRACKED = ("project", "share")
# Where two files hold one id, the earlier folder wins.
FOLDERS = (*TRACKED, "personal", "local", "inbox")


def digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def user_home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("LINGXI_HOME") or "~/.lingxi"))


class Place:
    def __init__(self, start: str = ".") -> None:
        self.home = user_home()
        start = os.path.realpath(start)
        self.root, self.git, self.linked = _checkout(start) or (self._plain_root(start), "", False)
        if self.git:
            self.state = os.path.join(self.git, "lingxi")
        else:
            name = f"{os.path.basename(self.root)[:40]}-{digest(self.root)}"
            self.state = os.path.join(self.home, "state", name)

    @property
    def main_root(self) -> str:
        """The root of the main checkout, also from a linked worktree."""
        return self.git.removesuffix("/.git") if self.linked else self.root

    def _plain_root(self, start: str) -> str:
        for folder in _upwards(start):
            marker = os.path.join(folder, ".lingxi")
            if os.path.isdir(marker + "/memory/project") and marker != self.home:
                return folder
        return start

    def prepare(self) -> None:
        """Create the state folder, for its owner's eyes only."""
        if not self.git:
            os.makedirs(self.home, 0o700, exist_ok=True)
        os.makedirs(self.state, 0o700, exist_ok=True)

    def at(self, *names: str) -> str:
        """A path in the state folder."""
        return os.path.join(self.state, *names)

    def in_tree(self, *names: str) -> str:
        """A path in the work tree. A clone's links must lead neither out of it nor into git's own files."""
        path = os.path.join(self.root, *names)
        real = self.relative(path)
        if real is None or ".git" in real.lower().split("/"):
            raise LingxiError(
                f"{path} leads outside the repository. Replace the link with the real thing."
            )
        return path

    def relative(self, path: str) -> str | None:
        """A path as seen from the root, or None if it lies outside."""
        real = os.path.realpath(path) + "/"
        prefix = self.root.rstrip("/") + "/"
        return real[len(prefix) : -1] if real.startswith(prefix) else None

    def folder(self, scope: str) -> str:
        if scope in TRACKED:
            return self.in_tree(".lingxi", "memory", scope)
        return os.path.join(self.home, "memory") if scope == "personal" else self.at(scope)

    @property
    def paused(self) -> bool:
        return (
            os.environ.get("LINGXI_DISABLE", "").lower() in ("1", "true", "yes")
            or os.path.exists(self.at("paused"))
            or os.path.exists(os.path.join(self.home, "paused"))
        )

    def log(self, name: str, /, **record: object) -> None:
        """Add to a log. The work that it tells of does not fail for want of a log line."""
        try:
            self.prepare()
            append_log(self.at(name + ".jsonl"), **record)
        except (OSError, LingxiError):
            pass


def _upwards(folder: str) -> list[str]:
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [folder, *_upwards(parent)]


def _checkout(start: str) -> tuple[str, str, bool] | None:
    """The root, git's common folder, and whether this is a linked worktree."""
    submodule = None
    for folder in _upwards(start):
        git = os.path.join(folder, ".git")
        if os.path.isfile(git):
            git = _follow(git, "gitdir:")
            if os.path.isfile(git + "/commondir"):
                return folder, _follow(git + "/commondir"), True
            # A submodule with no memory of its own belongs to the repository around it.
            if "/modules/" in git and not os.path.isdir(folder + "/.lingxi"):
                submodule = submodule or (folder, git, False)
                continue
        if os.path.isfile(git + "/HEAD"):
            return folder, git, False
    return submodule


def _follow(pointer: str, prefix: str = "") -> str:
    with open(pointer, "rb") as file:
        target = os.fsdecode(file.readline(8192)).removeprefix(prefix).strip()
    return os.path.realpath(os.path.join(os.path.dirname(pointer), target))
