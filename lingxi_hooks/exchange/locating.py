"""Finding the files that can be imported, and whose each is."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange.found import Source
from lingxi_hooks.files import read_text
from lingxi_hooks.git import git
from lingxi_hooks.hosts import rulefiles
from lingxi_hooks.place import Place

_MEMORY_PATTERNS = (
    ".commandcode/taste/**/taste.md",
    ".cursor/.lingxi/memory/notes/**/*.md",
    ".cursor/.lingxi/memory/project/**/*.md",
    ".cursor/.lingxi/memory/share/**/*.md",
)
_SUFFIXES = (".md", ".mdc", ".jsonl")
_NEVER_ENTERED = (".git", ".lingxi", "node_modules")


def files_at(place: Place, path: Path, remarks: list[str] | None = None) -> list[Path]:
    """`remarks` gains a line for each rule file or nested repository that is passed over."""
    remarks = [] if remarks is None else remarks
    if not path.exists():
        raise LingxiError(
            f"There is no {path}. Name a rule file, a folder of them, or `.` for this repository's."
        )
    is_in_the_tree = Path(os.path.abspath(path)).is_relative_to(place.root)
    if is_in_the_tree and not path.resolve().is_relative_to(place.root):
        raise LingxiError(
            f"{path} is a link that leads outside the repository. "
            f"If you mean to import {path.resolve()}, name that."
        )
    if path.is_file():
        beside = sorted(path.parent.glob("*/taste.md")) if path.name.lower() == "taste.md" else []
        return [path, *_within(path.parent, beside, remarks)]
    known = [*_rule_files(path, remarks)]
    known += [file for pattern in _MEMORY_PATTERNS for file in sorted(path.glob(pattern))]
    if path.resolve() == Path(place.root):
        return _within(path, known, remarks) + rulefiles.memory_files(place)
    if known or (path / ".git").exists():
        return _within(path, known, remarks)
    files = [file for file in sorted(path.rglob("*")) if file.suffix.lower() in _SUFFIXES]
    return _within(path, files, remarks)


def _rule_files(folder: Path, remarks: list[str]) -> Iterator[Path]:
    ignored = _ignored(folder)
    for parent, folders, names in os.walk(folder):
        entered = []
        for name in sorted(folders):
            inner = Path(parent, name)
            is_tools = any(map(rulefiles.is_tools_folder, inner.relative_to(folder).parts))
            if name in _NEVER_ENTERED or (inner in ignored and not is_tools):
                continue
            if (inner / ".git").exists():
                remarks.append(f"Passed over {inner}: it is a repository of its own.")
            elif inner.is_symlink() and is_tools:
                names += [str(file.relative_to(parent)) for file in inner.rglob("*")]
            else:
                entered.append(name)
        folders[:] = entered
        for name in sorted(names):
            if rulefiles.governed_folder(os.path.abspath(Path(parent, name))) is not None:
                yield Path(parent, name)


def _ignored(folder: Path) -> set[Path]:
    """The files and whole folders that git ignores."""
    with suppress(LingxiError):
        listed = git(str(folder), "ls-files", "-zoi", "--exclude-standard", "--directory")
        return {folder / name for name in listed.split("\0") if name}
    return set()


def _within(folder: Path, paths: list[Path], remarks: list[str]) -> list[Path]:
    """A repository's links are not followed out of it."""
    inside = []
    for path in filter(Path.is_file, paths):
        if path.resolve().is_relative_to(folder.resolve()):
            inside.append(path)
        else:
            remarks.append(f"Passed over {path}: it is a link that leads outside {folder}.")
    return inside


def sources(place: Place, paths: list[Path], remarks: list[str]) -> list[Source]:
    """The files and all that they include. Each comes once, with the widest reach that it has."""
    ignored = _ignored(Path(place.root))
    named = [_source(place, Path(os.path.abspath(path)), ignored) for path in paths]
    named.sort(key=lambda source: (bool(source.scope), bool(source.folder), not source.is_loaded))
    found: dict[Path, Source] = {}
    for source in named:
        waiting = [source]
        while waiting:
            current = waiting.pop(0)
            if current.path.resolve() not in found:
                found[current.path.resolve()] = current
                waiting += _included(place, current, ignored, remarks)
    return list(found.values())


def _source(place: Place, path: Path, ignored: set[Path]) -> Source:
    parent = place.relative(str(path.parent))
    is_loaded = rulefiles.is_loaded(path)
    if rulefiles.is_in_a_hosts_home(path) and (parent is None or Path(place.root) == Path.home()):
        return Source(path, "personal", is_loaded=is_loaded)
    if parent is None:
        return Source(path, _scope_outside(place, path))
    inside = Path(place.root, parent, path.name)
    is_private = rulefiles.is_private(path) or not ignored.isdisjoint([inside, *inside.parents])
    folder = rulefiles.governed_folder(f"{parent}/{path.name}") or ""
    return Source(path, "local" if is_private else "", folder, is_loaded)


def _scope_outside(place: Place, path: Path) -> str:
    """What lies in the home folder itself, or among its settings, is the user's everywhere."""
    if path.is_relative_to(Path.home()):
        first, *rest = path.relative_to(Path.home()).parts
        if not rest or first.startswith("."):
            return "personal"
    is_above = Path(place.root).is_relative_to(path.parent.resolve())
    return "local" if is_above or rulefiles.is_private(path) else ""


def _included(
    place: Place, source: Source, ignored: set[Path], remarks: list[str]
) -> Iterator[Source]:
    if source.path.suffix.lower() == ".jsonl":
        return
    try:
        names = rulefiles.included(read_text(source.path))
    except (LingxiError, OSError):
        return  # reading it will say why
    for name in names:
        path = Path(os.path.abspath(source.path.parent / os.path.expanduser(name)))
        is_text = path.suffix.lower() in rulefiles.TEXT_SUFFIXES
        inside = place.relative(str(path))
        may_be_read = source.scope == "personal" or (inside and ".git" not in inside.split("/"))
        passed_over = f"Passed over @{name}, which {source.path.name} includes"
        if not os.path.isfile(path):
            if is_text:
                remarks.append(f"{passed_over}: there is no such file.")
        elif not is_text and rulefiles.governed_folder(path.as_posix()) is None:
            remarks.append(f"{passed_over}: it is no rule file.")
        elif not may_be_read:
            remarks.append(f"{passed_over}: it lies outside the repository. Import it by name.")
        else:
            own = _source(place, path, ignored)
            scope = source.scope or own.scope
            yield replace(own, scope=scope, folder=source.folder or own.folder)
