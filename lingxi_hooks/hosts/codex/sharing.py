"""The files that share Codex's limit on instructions, in any clone."""

import os
from pathlib import PurePosixPath

from lingxi_hooks.hosts.allowance import Allowance
from lingxi_hooks.hosts.codex import HOST
from lingxi_hooks.hosts.codex.instructions import NAMES, bytes_read
from lingxi_hooks.hosts.tree import text_in
from lingxi_hooks.place import Place

_SETTINGS = ".codex/config.toml"


def allowance(place: Place, name: str, tracked: list[str]) -> Allowance | None:
    ours = PurePosixPath(name)
    if ours.name not in NAMES:
        return None
    files = [PurePosixPath(file) for file in {name, *tracked} if file.endswith(NAMES)]
    read: dict[PurePosixPath, PurePosixPath] = {}
    for wanted in NAMES:
        for file in files:
            if file.name == wanted:
                read.setdefault(file.parent, file)
    companions = [
        [str(read[above]) for above in file.parents if above in read and above != ours.parent]
        for folder, file in sorted(read.items())
        if folder.is_relative_to(ours.parent)
    ]
    settings = text_in(place, os.path.join(place.root, _SETTINGS)) if _SETTINGS in tracked else ""
    hidden_by = "" if read[ours.parent] == ours else str(read[ours.parent])
    return Allowance(HOST.title, bytes_read(settings), companions, hidden_by)
