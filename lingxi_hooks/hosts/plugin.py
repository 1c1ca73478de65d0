"""A host's own copy of lingxi as a plugin, which no upgrade of the runtime reaches."""

import json
from dataclasses import dataclass
from pathlib import Path

from lingxi_hooks.files import read_text

MARKETPLACE = "lingxi-hooks"
NAME = "lingxi"
FULL_NAME = f"{NAME}@{MARKETPLACE}"


@dataclass
class Plugin:
    hooks_file: Path
    version: str
    update: str
    """The command that renews it."""

    @classmethod
    def at(cls, folder: Path, update: str) -> "Plugin":
        manifest = json.loads(read_text(folder / ".claude-plugin/plugin.json"))
        return cls(folder / "hooks/hooks.json", str(manifest["version"]), update)
