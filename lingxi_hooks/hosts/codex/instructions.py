"""The instruction files that Codex is sure to load at a conversation's start."""

import os
import re

from lingxi_hooks.hosts.codex import config_files
from lingxi_hooks.hosts.tree import folders_down_to, settings_text, text_in
from lingxi_hooks.place import Place

# It takes the first of these that a folder has, even an empty one.
NAMES = ("AGENTS.override.md", "AGENTS.md")
_BYTES = 32 * 1024
"""For all files together, from the root down."""


def texts(place: Place, cwd: str) -> list[str]:
    folders = folders_down_to(place, cwd)
    paths = {folder: path for folder in folders if (path := _file_of(folder))}
    if not paths:
        return []
    settings = _settings(folders)
    if "project_root_markers" in settings:
        return []  # its root may not be ours
    if "project_doc_fallback_filenames" in settings:
        # A folder without the usual file may have another, which uses up bytes.
        gaps = [at for at, folder in enumerate(folders) if folder not in paths]
        folders = folders[: min(gaps, default=None)]
    left = bytes_read(settings)
    found: list[str] = []
    for path in (paths[folder] for folder in folders if folder in paths):
        size = os.path.getsize(path)
        if size > left:
            return [*found, _beginning(place, path, left)]
        found.append(text_in(place, path))
        left -= size
    return found


def bytes_read(settings: str) -> int:
    """Which of several settings counts depends on trust and profiles, so the least is taken."""
    limits = re.findall(r"(?m)^\s*project_doc_max_bytes\s*=\s*(\d+(?:_\d+)*)", settings)
    return min([_BYTES, *map(int, limits)])


def _file_of(folder: str) -> str:
    return next(filter(os.path.isfile, (os.path.join(folder, name) for name in NAMES)), "")


def _settings(folders: list[str]) -> str:
    """As text, since the TOML parser is too slow an import for the hook."""
    return "\n".join(map(settings_text, config_files(folders)))


def _beginning(place: Place, path: str, size: int) -> str:
    """The paragraphs and list items that lie whole within the file's first bytes."""
    if not place.relative(path):
        return ""
    try:
        with open(path, "rb") as file:
            text = file.read(size).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except OSError:
        return ""
    return text[: max(0, *map(text.rfind, ("\n\n", "\n- ", "\n* ")))]
