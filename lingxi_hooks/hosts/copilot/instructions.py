"""The instruction files that Copilot is sure to load at a conversation's start."""

import os

from lingxi_hooks.hosts.copilot import HOST
from lingxi_hooks.hosts.prose import front_matter
from lingxi_hooks.hosts.tree import folders_down_to, text_in
from lingxi_hooks.place import Place

_MOST_FILES = 60


def texts(place: Place, cwd: str) -> list[str]:
    folders = folders_down_to(place, cwd)
    ends = dict.fromkeys(folders[:1] + folders[-1:])
    paths = [os.path.join(folder, name) for folder in ends for name in HOST.instruction_files]
    found = [text_in(place, path) for path in paths + (_modular(place) if folders else [])]
    return [text for text in found if text and "applyTo" not in front_matter(text)]


def _modular(place: Place) -> list[str]:
    folder = os.path.join(place.root, ".github", "instructions")
    try:
        names = sorted(name for name in os.listdir(folder) if name.endswith(".instructions.md"))
    except OSError:
        return []
    return [os.path.join(folder, name) for name in names[:_MOST_FILES]]
