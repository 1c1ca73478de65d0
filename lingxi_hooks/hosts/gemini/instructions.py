"""The instruction files that Gemini CLI is sure to load at a conversation's start."""

import os

from lingxi_hooks.hosts.gemini import HOST, home
from lingxi_hooks.hosts.tree import folders_down_to, settings_text, text_in
from lingxi_hooks.place import Place

# With these, the files may have other names, or its root may not be ours.
_RESTRICTIONS = ('"fileName"', '"memoryBoundaryMarkers"')


def texts(place: Place, cwd: str) -> list[str]:
    folders = folders_down_to(place, cwd)
    paths = [os.path.join(folder, name) for folder in folders for name in HOST.instruction_files]
    found = [text for path in paths if (text := text_in(place, path))]
    return found if found and not _is_restricted(cwd) else []


def _is_restricted(cwd: str) -> bool:
    folders = (home(), os.path.join(cwd, ".gemini"))
    settings = "".join(settings_text(os.path.join(folder, "settings.json")) for folder in folders)
    return any(key in settings for key in _RESTRICTIONS)
