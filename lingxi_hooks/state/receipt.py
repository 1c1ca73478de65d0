"""What `install` did, and what it found that `uninstall` would otherwise take for ours."""

import os

from lingxi_hooks.place import Place
from lingxi_hooks.state.stored import StateFile


class Receipt(StateFile):
    NAME = "installed.json"

    found: dict[str, list[str]] = {}
    """By real path: the empty tables and lists, and the members that we would have added. The
    empty name stands for an empty file or folder."""
    hooks_files: list[str] = []
    """Those that it wrote our hooks to, so that `doctor` can tell when one has lost them."""
    removed_at: dict[str, float] = {}
    """By such a file: when `uninstall` took the hooks out."""

    @classmethod
    def location(cls, place: Place, key: str = "") -> str:
        return os.path.join(place.home, cls.NAME)
