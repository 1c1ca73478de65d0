"""Finding and reading instruction files in a repository, which is not trusted."""

import os

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.place import Place

_FILE_BYTES = 200_000


def folders_down_to(place: Place, cwd: str) -> list[str]:
    """From the root on. None at all if `cwd` lies outside it."""
    relative = place.relative(cwd)
    if relative is None:
        return []
    folders = [place.root]
    for step in filter(None, relative.split("/")):
        folders.append(os.path.join(folders[-1], step))
    return folders


def text_in(place: Place, path: str) -> str:
    """Empty unless it is a text file of modest size inside the repository."""
    if not os.path.isfile(path) or not place.relative(path):
        return ""
    try:
        return read_text(path, _FILE_BYTES)
    except (OSError, LingxiError):
        return ""


def settings_text(path: str) -> str:
    """Empty if there is no such file."""
    try:
        return read_text(path) if os.path.isfile(path) else ""
    except (OSError, LingxiError):
        return ""
