"""Every file that the index depends on, with a stamp that changes when the file does."""

from __future__ import annotations

import marshal
import os
import zlib

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.place import FOLDERS, TRACKED, Place

MOST_NOTES, NOTE_BYTES = 20_000, 256_000
LINK = -1  # a stamp that `hash` never returns
_NOT_NOTES = {"index.md", "readme.md", "license.md", "changelog.md", "contributing.md"}

Stamps = dict[str, dict[str, int]]
"""Per scope, and for "overlay" and "config": each file's stamp by its path."""


def scan(place: Place) -> Stamps:
    stamps: Stamps = {name: {} for name in (*FOLDERS, "overlay", "config")}
    for scope in FOLDERS:
        try:
            _walk(place.folder(scope), ".md", stamps[scope], scope)
        except LingxiError:
            stamps[scope][os.path.join(place.root, ".lingxi", "memory", scope)] = LINK
    _walk(place.at("overlay"), ".json", stamps["overlay"], "overlay")
    for folder in (place.home, os.path.join(place.root, ".lingxi")):
        path = os.path.join(folder, "config.toml")
        if stamp := stamp_of(path):
            stamps["config"][path] = stamp
    # The local ones are counted apart, since a published note has a copy among them.
    local = len(stamps["local"])
    if max(local, sum(len(stamps[scope]) for scope in FOLDERS) - local) > MOST_NOTES:
        advice = "Move some out of the memory folders."
        raise LingxiError(f"There are more than {MOST_NOTES:,} note files. {advice}")
    return stamps


def stamp_of(path: str) -> int:
    """0 if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return 0
    return hash((status.st_ctime_ns, status.st_size, status.st_ino))


def fingerprint(stamps: Stamps | dict[str, int]) -> int:
    return zlib.crc32(marshal.dumps(stamps, 2))


def _walk(folder: str, suffix: str, found: dict[str, int], scope: str) -> None:
    try:
        fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        return
    prefix, trusted = folder + "/", scope not in TRACKED
    try:
        # Through the descriptor, the kernel resolves the folder once and not once per note.
        for entry in os.scandir(fd):
            name = entry.name
            if name[0] == "." or (lowered := name.lower()) in _NOT_NOTES:
                continue
            if lowered.endswith(suffix) and entry.is_file(follow_symlinks=trusted):
                try:
                    status = entry.stat()
                except FileNotFoundError:
                    continue
                found[prefix + name] = hash((status.st_ctime_ns, status.st_size, status.st_ino))
            elif not trusted and entry.is_symlink():
                found[prefix + name] = LINK
            elif not trusted and entry.is_dir() and len(found) <= MOST_NOTES:
                _walk(prefix + name, suffix, found, scope)
    finally:
        os.close(fd)
