"""The files in which coding agents keep a repository's rules, as an import sees them."""

import os
import re
from functools import cache
from pathlib import Path

from lingxi_hooks import hosts
from lingxi_hooks.hosts.prose import prose
from lingxi_hooks.place import Place

# Of agents that are no hosts. A name that ends in a slash is a folder of rule files.
_OTHERS = (
    "AGENT.md",
    "QWEN.md",
    "WARP.md",
    "CRUSH.md",
    "CONVENTIONS.md",
    ".rules",
    ".cursorrules",
    ".clinerules",
    ".windsurfrules",
    ".roorules",
    ".goosehints",
    ".augment-guidelines",
    ".gemini/GEMINI.md",
    ".gemini/styleguide.md",
    ".github/copilot-instructions.md",
    ".junie/guidelines.md",
    ".agent/rules/",
    ".agents/rules/",
    ".aiassistant/rules/",
    ".amazonq/rules/",
    ".augment/rules/",
    ".clinerules/",
    ".continue/rules/",
    ".cursor/rules/",
    ".github/instructions/",
    ".kilocode/rules/",
    ".kiro/steering/",
    ".roo/rules/",
    ".trae/rules/",
    ".windsurf/rules/",
)
_OVERRIDES = ("AGENTS.override.md",)
TEXT_SUFFIXES = (".md", ".mdc", ".markdown", ".txt")


@cache
def patterns() -> list[str]:
    """From the root or any subfolder, the longest first."""
    names = dict.fromkeys([*_of_hosts(), *_OTHERS])
    return sorted(names, key=lambda name: -name.count("/"))


def usual_names() -> list[str]:
    """The instruction file that each host is known for."""
    return list(dict.fromkeys(host.instruction_files[0] for host in hosts.every()))


def memory_files(place: Place) -> list[Path]:
    """The hosts' auto memories of this repository, which lie outside it."""
    folders = [host.memory_folder(place) for host in hosts.every()]
    return [path for folder in folders if folder for path in sorted(Path(folder).glob("*.md"))]


def governed_folder(path: str) -> str | None:
    """The folder for which a rule file speaks by where it stands. None if it is no rule file."""
    folder = _folder_before(path, patterns())
    if folder and os.path.basename(folder).startswith("."):  # some tool's settings
        return os.path.dirname(folder)
    return folder


def is_tools_folder(name: str) -> bool:
    return any(pattern.startswith(f"{name}/") for pattern in patterns())


def is_private(path: Path) -> bool:
    return any(path.name in host.private_instruction_files for host in hosts.every())


def is_in_a_hosts_home(path: Path) -> bool:
    return any(path.is_relative_to(os.path.abspath(host.user_folder())) for host in hosts.every())


def is_loaded(path: Path) -> bool:
    """Whether a host loads the file by itself."""
    return _folder_before(path.as_posix(), _of_hosts()) is not None


def included(text: str) -> list[str]:
    """What an instruction file names as `@path`, outside its code."""
    outside_code = re.sub(r"`[^`\n]*`", "`", prose(text))
    names = re.findall(r"(?<![^\s(*])@((?:\\ |[\w./~-])+)", outside_code)
    return [name.rstrip(".").replace("\\ ", " ") for name in names]


def _folder_before(path: str, names: list[str]) -> str | None:
    whole = f"/{path}"
    for name in names:
        if name.endswith("/"):
            before, found, _ = whole.partition(f"/{name}")
            if found and whole.lower().endswith(TEXT_SUFFIXES):
                return before.lstrip("/")
        elif whole.endswith(f"/{name}"):
            return whole.removesuffix(f"/{name}").lstrip("/")
    return None


def _of_hosts() -> list[str]:
    files = [name for host in hosts.every() for name in host.instruction_files]
    folders = [f"{host.rules_folder}/" for host in hosts.every() if host.rules_folder]
    return [*files, *_OVERRIDES, *folders]
