"""Outside git, the state is found by the folder's path. It follows a `git init` or a new name."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lingxi_hooks.errors import DamagedError
from lingxi_hooks.place import Place
from lingxi_hooks.state.label import FORMAT, Label

_NOT_MOVED = ("index", "locks", Label.NAME)


def birthmark(folder: str) -> str:
    """The inode with its time of birth, since a deleted folder's inode soon serves another."""
    status = os.stat(folder)
    born = getattr(status, "st_birthtime", "")
    if not born:  # on Linux, Python does not give it
        with suppress(OSError):
            done = subprocess.run(["stat", "-c", "%.9W", folder], capture_output=True, text=True)
            born = done.stdout.strip().strip("0.,")
    return f"{status.st_ino} {born}" if born else ""


def adopt(place: Place) -> None:
    """Move in the state that this folder had without git, or under another name."""
    link = Path(place.root, ".lingxi", "state")
    for folder, label in _others(place):
        if label.format > FORMAT or not _is_ours(place, folder, label, link):
            continue
        _move(folder, Path(place.state))
        if link.is_symlink() and not link.exists() and not link.parent.is_symlink():
            link.unlink()
            link.symlink_to(os.path.relpath(place.state, link.parent))


def stranded(place: Place) -> Iterator[tuple[Path, str]]:
    """Folders of notes that nothing reads any more, each with the root that it belonged to."""
    for folder, label in _others(place):
        is_ours = str(folder) == place.state_without_git
        if label.root and os.path.isdir(label.root):
            is_ours = Place(label.root).state == place.state
        if is_ours or (label.root and not os.path.exists(label.root)):
            for notes in (folder / "local", folder / "inbox"):
                if any(notes.glob("*.md")):
                    yield notes, label.root or place.root


def _others(place: Place) -> Iterator[tuple[Path, Label]]:
    for folder in sorted(Path(place.home, "state").glob("*/")):
        if str(folder) != place.state:
            with suppress(DamagedError):
                yield folder, _label_in(folder)


def _label_in(folder: Path) -> Label:
    # Format 1 had no label, but named its root in a file of the same shape.
    paths = [*folder.glob(Label.NAME), *folder.glob("checkouts/[!.]*")]
    return Label.read_path(str(paths[0])) if paths else Label()


def _is_ours(place: Place, folder: Path, label: Label, link: Path) -> bool:
    if str(folder) == place.state_without_git:
        return True
    if not label.root or os.path.exists(label.root):  # a copy of a folder takes nothing from it
        return False
    inode = label.birthmark.partition(" ")[0]
    if inode == str(os.stat(place.root).st_ino) and label.birthmark == birthmark(place.root):
        return True
    return link.is_symlink() and link.resolve() == folder.resolve()


def _move(source: Path, target: Path) -> None:
    """File by file, so that it can be resumed. A file that the target has too stays behind."""
    is_whole = True
    for path in sorted(source.rglob("*")):
        name = path.relative_to(source)
        if name.parts[0] in _NOT_MOVED or path.is_dir():
            continue
        if (target / name).exists():
            is_whole = False
            continue
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target / name)
    if is_whole:
        shutil.rmtree(source)
