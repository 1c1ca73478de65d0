"""Our skills, as they are copied to where a host loads them."""

from contextlib import suppress
from pathlib import Path

import lingxi_hooks

MARK = "<!-- Installed by lingxi-hooks; `lingxi install` replaces this file. -->"


def packaged() -> list[Path]:
    """Each skill's folder. A wheel holds the skills inside the package, a checkout beside it."""
    package = Path(lingxi_hooks.__file__).parent
    folder = package / "skills" if (package / "skills").is_dir() else package.parent / "skills"
    return [path.parent for path in sorted(folder.glob("*/SKILL.md"))]


def aliases(skill: Path) -> list[str]:
    """The names that a skill may be installed under, best first. `init` is the hosts' own."""
    prefixed = f"lingxi-{skill.name}"
    return [prefixed] if skill.name == "init" else [skill.name, prefixed]


def files(skill: Path, alias: str, extras: tuple[str, ...]) -> dict[str, str]:
    """The text of SKILL.md and of the `extras`, by their names, as installed under `alias`."""
    text = (skill / "SKILL.md").read_text("utf-8")
    renamed = text.replace(f"name: {skill.name}\n", f"name: {alias}\n", 1)
    texts = {"SKILL.md": f"{renamed}\n{MARK}\n"}
    for name in extras:
        texts[name] = (skill / name).read_text("utf-8")
    return texts


def is_ours(path: Path) -> bool:
    with suppress(OSError):
        return MARK.encode() in path.read_bytes()
    return False
