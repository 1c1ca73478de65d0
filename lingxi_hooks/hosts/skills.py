"""Copying our skills to where a host loads them."""

from contextlib import suppress
from pathlib import Path

import lingxi_hooks

_FOR_CODEX = "agents/openai.yaml"
MARK = "<!-- Installed by lingxi-hooks; `lingxi install` replaces this file. -->"


def packaged() -> list[Path]:
    """Each skill's folder. A wheel holds the skills inside the package, a checkout beside it."""
    package = Path(lingxi_hooks.__file__).parent
    folder = package / "skills" if (package / "skills").is_dir() else package.parent / "skills"
    return [path.parent for path in sorted(folder.glob("*/SKILL.md"))]


def files(skill: Path, alias: str, host: str) -> dict[str, str]:
    """The text of a skill's files by their names, as installed under `alias`."""
    text = (
        (skill / "SKILL.md")
        .read_text("utf-8")
        .replace(f"name: {skill.name}\n", f"name: {alias}\n", 1)
    )
    extra = {_FOR_CODEX: (skill / _FOR_CODEX).read_text("utf-8")} if host == "codex" else {}
    return {"SKILL.md": f"{text}\n{MARK}\n", **extra}


def is_ours(path: Path) -> bool:
    with suppress(OSError):
        return MARK.encode() in path.read_bytes()
    return False
