"""What a restore will do. All of it is worked out before the first write."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lingxi_hooks.files import remove, temporary


@dataclass
class Plan:
    name: str
    """Of the folder for what this backup has differently."""
    steps: list[Callable[[], object]] = field(default_factory=list)
    restored: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)

    def add(self, what: str, step: Callable[[], object]) -> None:
        self.steps.append(step)
        self.restored[what] += 1

    def copy(self, what: str, source: Path, target: Path) -> None:
        self.add(what, partial(write_bytes, target, source.read_bytes()))

    def aside(self, folder: str) -> Path:
        return Path(folder, "restored", self.name)

    def keep_ours(self, what: str, source: Path, staged: str, folder: str) -> None:
        """The backup's file, under `staged`, goes where nothing reads it, under `folder`."""
        target = self.aside(folder) / source.relative_to(staged)
        if not target.exists():
            self.steps.append(partial(write_bytes, target, source.read_bytes()))
        self.remarks.append(f"Kept {what} as it is here. The backup's differs: {target}")


def write_bytes(path: Path, data: bytes) -> None:
    """Whole or not at all. A note that is not UTF-8 comes back as it was, too."""
    scratch = temporary(path)
    try:
        with open(scratch, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(scratch, path)
    finally:
        remove(scratch)
