"""A note that the user publishes stays theirs: a local copy stands in where its file is missing.

It is missing on other branches, in other worktrees and after `git clean`. But a file that someone
deleted takes its copy along, and git is asked which of the two has happened.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text, write_text
from lingxi_hooks.git import git
from lingxi_hooks.locks import locked
from lingxi_hooks.memory.scan import NOTE_BYTES, Stamps
from lingxi_hooks.place import TRACKED, Place, digest
from lingxi_hooks.state.overlay import Overlay

_GIT_SECONDS, _LOCK_SECONDS = 2, 0.5
_CLOCK_SLACK = 86400


class Absences(NamedTuple):
    """Of the copies whose tracked file this checkout lacks."""

    deleted: list[str]
    """The paths of those that do not stand in."""
    watched: list[str]
    """The files on which that depends, beside the notes."""


def copy_path(place: Place, note_id: str) -> str:
    return os.path.join(place.folder("local"), note_id + ".md")


def is_copy(path: str, overlay: Overlay) -> bool:
    """Whether this local file is a copy that nobody has changed."""
    with suppress(OSError, LingxiError):
        return bool(overlay.copy) and overlay.copy == digest(read_text(path, NOTE_BYTES))
    return False


def refresh(place: Place, changed: Iterable[str]) -> bool:
    """Bring the copies of these tracked files up to date. Returns whether any had to be."""
    wrote = False
    for path in changed:
        note_id = Path(path).stem
        copy = copy_path(place, note_id)
        with suppress(OSError, LingxiError):
            if not os.path.exists(copy) or os.path.islink(path):
                continue
            text = read_text(path, NOTE_BYTES)
            if _is_behind(place, note_id, path, text):
                with locked(place.lock("memory"), _LOCK_SECONDS):
                    if _is_behind(place, note_id, path, text):
                        write_text(copy, text, durable=False)
                        _note_down(place, note_id, copy=digest(text))
                        wrote = True
    return wrote


def _is_behind(place: Place, note_id: str, path: str, text: str) -> bool:
    overlay = Overlay.read(place, note_id)
    is_its_file = path == os.path.join(place.root, overlay.tracked_path)
    is_changed = overlay.copy != digest(text) or overlay.uncommitted_loss == "deleted"
    return is_its_file and is_changed and is_copy(copy_path(place, note_id), overlay)


def _note_down(place: Place, note_id: str, copy: str = "", uncommitted_loss: str = "") -> None:
    overlay = Overlay.read(place, note_id)
    overlay.copy = copy or overlay.copy
    if uncommitted_loss or overlay.uncommitted_loss == "deleted":  # or else its file is back
        overlay.uncommitted_loss = uncommitted_loss
    overlay.save(place, note_id)


def absences(place: Place, stamps: Stamps) -> Absences:
    present = {os.path.basename(path) for scope in TRACKED for path in stamps[scope]}
    missing = {}
    for path in stamps["local"] if place.git else ():
        with suppress(LingxiError):
            if os.path.basename(path) not in present:
                overlay = Overlay.read(place, Path(path).stem)
                if is_copy(path, overlay):
                    missing[path] = overlay
    if not missing:
        return Absences([], [])
    history = _History(place, min(overlay.published_at for overlay in missing.values()))
    deleted = [
        path for path in sorted(missing) if _was_deleted(place, path, missing[path], history)
    ]
    originals = {os.path.join(each.checkout, each.tracked_path) for each in missing.values()}
    return Absences(deleted, [os.path.join(place.own_git, "HEAD"), *sorted(originals)])


def _was_deleted(place: Place, path: str, overlay: Overlay, history: "_History") -> bool:
    name, original = overlay.tracked_path, Path(overlay.checkout, overlay.tracked_path)
    try:
        if history.is_in_head(place.root, name):
            return True
        if last := history.last_change(name):
            is_gone = not original.exists() and history.is_in_head(overlay.checkout, name)
            return last == "D" or is_gone
    except LingxiError:  # in doubt, the rule is kept
        return False
    if original.exists():
        return False
    if overlay.uncommitted_loss:
        return overlay.uncommitted_loss == "deleted"
    # Git never saw it. `rm` leaves its folder and the ignored files, and `git clean` does not.
    contents = Path(overlay.checkout, ".lingxi", "memory", "INDEX.md")
    by_hand = original.parent.exists() and contents.exists()
    with suppress(OSError, LingxiError), locked(place.lock("memory"), _LOCK_SECONDS):
        _note_down(place, Path(path).stem, uncommitted_loss="deleted" if by_hand else "kept")
    return by_hand


class _History:
    """What git knows of the notes' files. It is asked once per folder, however many are missing."""

    def __init__(self, place: Place, since: float) -> None:
        self._place = place
        self._since = f"--since=@{max(since - _CLOCK_SLACK, 100_000_000):.0f}"
        self._heads: dict[tuple[str, str], set[str]] = {}
        self._changes: dict[str, dict[str, str]] = {}

    def is_in_head(self, root: str, name: str) -> bool:
        folder, file = os.path.split(name)
        if (root, folder) not in self._heads:
            listed = _git_on(root, folder, "ls-tree", "-r", "--name-only", "HEAD")
            self._heads[root, folder] = set(map(os.path.basename, listed))
        return file in self._heads[root, folder]

    def last_change(self, name: str) -> str:
        """Git's letter for what was last done to the file, on any branch; empty if nothing was."""
        folder, file = os.path.split(name)
        if folder not in self._changes:
            everywhere = ("--all", "--reflog", "--full-history", "--date-order", self._since)
            form = ("--name-status", "-M", "--format=", "--no-show-signature")
            changes = self._changes[folder] = {}
            for line in _git_on(self._place.root, folder, "log", *everywhere, *form):
                letter, *paths = line.split("\t")
                for path in paths:
                    changes.setdefault(os.path.basename(path), letter)
        return self._changes[folder].get(file, "")


def _git_on(root: str, folder: str, *arguments: str) -> list[str]:
    """Git's lines about a scope's folder, which may be a submodule."""
    if not os.path.isdir(root):
        return []
    if os.path.exists(os.path.join(root, folder, ".git")):
        root, folder = os.path.join(root, folder), "."
    # Status 128: there is no commit yet.
    return git(root, *arguments, "--", folder, allowed=(0, 128), timeout=_GIT_SECONDS).splitlines()
