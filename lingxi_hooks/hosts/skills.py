"""Copying our skills to where a host loads them."""

from contextlib import suppress
from pathlib import Path

import lingxi_hooks

MARK = "<!-- Installed by lingxi-hooks; `lingxi install` replaces this file. -->"


def packaged() -> dict[str, str]:
    """Each skill's text by its name. A wheel holds the skills inside the package, a checkout beside it."""
    package = Path(lingxi_hooks.__file__).parent
    folder = package / "skills" if (package / "skills").is_dir() else package.parent / "skills"
    return {path.parent.name: path.read_text("utf-8") for path in sorted(folder.glob("*/SKILL.md"))}


def installed(text: str, name: str, alias: str) -> str:
    return text.replace(f"name: {name}\n", f"name: {alias}\n", 1) + f"\n{MARK}\n"


def is_ours(path: Path) -> bool:
    with suppress(OSError):
        return MARK.encode() in path.read_bytes()
    return False
