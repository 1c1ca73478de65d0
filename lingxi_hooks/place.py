"""Where things are, for one checkout. Found without git, which would double a hook's time."""

from __future__ import annotations

import os
import zlib

from lingxi_hooks.errors import LingxiError

TRACKED = ("project", "share")
# Where two files hold one id, the one in the earlier folder keeps it.
FOLDERS = (*TRACKED, "personal", "local", "inbox")


def digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def user_home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("LINGXI_HOME") or "~/.lingxi"))


def as_stored(path: str, known: str) -> str:
    """The real path, in the disk's letter case where the file system ignores that.

    The folder `known` is taken as it is written.
    """
    path = os.path.realpath(path)
    folder = known if path.startswith(known + "/") else ""
    for name in path[len(folder) + 1 :].split("/"):
        if os.path.lexists(f"{folder}/{name.swapcase()}") and os.path.lexists(f"{folder}/{name}"):
            name = _stored_name(folder or "/", name)
        folder += "/" + name
    return folder


def _stored_name(folder: str, name: str) -> str:
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    if name in names:
        return name
    return next((other for other in names if other.casefold() == name.casefold()), name)


class Place:
    def __init__(self, start: str = ".") -> None:
        self.home = user_home()
        start = os.path.realpath(start)
        self.root, self.own_git, self.git = _checkout(start) or (self._plain_root(start), "", "")
        """`git` is what all worktrees share, `own_git` this checkout's part. Empty outside git."""
        self.state = os.path.join(self.git, "lingxi") if self.git else self.state_without_git

    @property
    def linked(self) -> bool:
        """Whether this is a linked worktree."""
        return self.own_git != self.git

    @property
    def is_known_by_our_folder(self) -> bool:
        """Without git, and in a submodule, only `.lingxi/` makes this a root."""
        return not self.git or (not self.linked and os.path.isfile(self.root + "/.git"))

    @property
    def state_without_git(self) -> str:
        name = f"{os.path.basename(self.root)[:40]}-{digest(self.root)}"
        return os.path.join(self.home, "state", name)

    @property
    def main_root(self) -> str:
        """The root of the main checkout, also from a linked worktree."""
        return self.git.removesuffix("/.git") if self.linked else self.root

    def checkouts(self) -> list[str]:
        """The roots of all that git knows of, this one first."""
        roots = [self.root, self.main_root]
        folder = os.path.join(self.git, "worktrees")
        for name in os.listdir(folder) if self.git and os.path.isdir(folder) else []:
            if os.path.isfile(pointer := os.path.join(folder, name, "gitdir")):
                roots.append(os.path.dirname(_follow(pointer)))
        return list(dict.fromkeys(roots))

    def _plain_root(self, start: str) -> str:
        for folder in _upwards(start):
            marker = os.path.join(folder, ".lingxi")
            if os.path.isdir(marker + "/memory/project") and marker != self.home:
                return folder
        return start

    def prepare(self) -> None:
        """Create the state folder, for its owner's eyes only."""
        if os.path.isdir(self.state):
            return
        if not self.git:
            os.makedirs(self.home, 0o700, exist_ok=True)
        os.makedirs(self.state, 0o700, exist_ok=True)

    def at(self, *names: str) -> str:
        """A path in the state folder."""
        return os.path.join(self.state, *names)

    def lock(self, name: str) -> str:
        """The file behind one of this repository's locks."""
        return self.at("locks", name)

    @property
    def can_write(self) -> bool:
        """Whether the state folder can be written, or made."""
        existing = next(filter(os.path.exists, _upwards(self.state)))
        return os.path.isdir(existing) and os.access(existing, os.W_OK)

    def in_tree(self, *names: str) -> str:
        """A path in the work tree. A clone's links may lead neither out of it nor into `.git`."""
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

    def own(self, path: str) -> str | None:
        """A real path as seen from the root, unless it lies outside or in a nested checkout."""
        if not path.startswith(self.root + "/"):
            return None
        relative, folder = path[len(self.root) + 1 :], self.root
        for name in relative.split("/")[:-1]:
            folder += "/" + name
            if os.access(folder + "/.git", os.F_OK) or os.access(folder + "/.lingxi", os.F_OK):
                return None
        return relative

    def folder(self, scope: str) -> str:
        if scope not in TRACKED:
            return os.path.join(self.home, "memory") if scope == "personal" else self.at(scope)
        path = self.root.rstrip("/")
        for name in (".lingxi", "memory", scope):
            path += "/" + name
            if os.path.islink(path):  # only then is it worth resolving the whole path
                return self.in_tree(".lingxi", "memory", scope)
        return path


def _upwards(folder: str) -> list[str]:
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [folder, *_upwards(parent)]


def _checkout(start: str) -> tuple[str, str, str] | None:
    """The root, its own git folder, and git's common one."""
    submodule = None
    for folder in _upwards(start):
        git = os.path.join(folder, ".git")
        if os.path.isfile(git):
            git = _follow(git, "gitdir:")
            if os.path.isfile(git + "/commondir"):
                return folder, git, _follow(git + "/commondir")
            # A submodule with no memory of its own belongs to the repository around it.
            if "/modules/" in git and not os.path.isdir(folder + "/.lingxi"):
                submodule = submodule or (folder, git, git)
                continue
        if os.path.isfile(git + "/HEAD"):
            return folder, git, git
    return submodule


def _follow(pointer: str, prefix: str = "") -> str:
    with open(pointer, "rb") as file:
        target = os.fsdecode(file.readline(8192)).removeprefix(prefix).strip()
    return os.path.realpath(os.path.join(os.path.dirname(pointer), target))
