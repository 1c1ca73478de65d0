"""The files in which coding agents keep a repository's rules, as an import sees them."""

import os
from pathlib import Path

from lingxi_hooks import hosts
from lingxi_hooks.place import Place

# Of agents that are no hosts.
_OTHER_FILES = (".cursorrules",)
_OTHER_PATTERNS = (
    ".cursor/rules/**/*.md*",
    ".github/copilot-instructions.md",
    ".github/instructions/**/*.md",
)


def patterns() -> list[str]:
    """Globs from a repository's root."""
    in_folders = [f"{folder}/**/*.md" for folder in _rules_folders()]
    return list(
        dict.fromkeys([*_instruction_files(), *_OTHER_FILES, *in_folders, *_OTHER_PATTERNS])
    )


def usual_names() -> list[str]:
    """The instruction file that each host is known for."""
    return list(dict.fromkeys(host.instruction_files[0] for host in hosts.every()))


def memory_files(place: Place) -> list[Path]:
    """The hosts' auto memories of this repository, which lie outside it."""
    folders = [host.memory_folder(place) for host in hosts.every()]
    return [path for folder in folders if folder for path in sorted(Path(folder).glob("*.md"))]


def is_private(path: Path) -> bool:
    return any(path.name in host.private_instruction_files for host in hosts.every())


def is_loaded_for_the_team(path: Path) -> bool:
    """Whether every teammate's host loads the whole file by itself."""
    if path.name in usual_names():
        return True
    return any(f"/{folder}/" in path.as_posix() for folder in _rules_folders())


def governed_folder(place: Place, path: Path) -> str:
    """The subfolder to which a file's rules are confined by where it stands, if there is one."""
    folder = place.relative(str(path.parent))
    if not folder or path.name not in usual_names():
        return ""
    # A host's own folder holds files that speak for the whole repository.
    if folder in map(os.path.dirname, _instruction_files()):
        return ""
    return folder


def _instruction_files() -> list[str]:
    return [name for host in hosts.every() for name in host.instruction_files]


def _rules_folders() -> list[str]:
    return [host.rules_folder for host in hosts.every() if host.rules_folder]
