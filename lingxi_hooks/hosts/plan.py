"""All that one install or uninstall changes, for every host. Nothing is written before `save`."""

import os
from collections.abc import Callable
from pathlib import Path

from lingxi_hooks.edits import Edit
from lingxi_hooks.formats import change_data
from lingxi_hooks.hosts.settings import Settings, Table
from lingxi_hooks.place import Place

_FILE_BYTES = 200_000_000
_ITSELF = ""
# From a skill's deepest file up to the host's folder.
_FOLDERS = 4


class Plan:
    def __init__(self, place: Place, found: dict[str, list[str]], *, wanted: bool) -> None:
        self.place = place
        self.wanted = wanted
        self.found = dict(found)
        """The receipt, as it is to be after `save`."""
        self.remarks: list[str] = []
        self.names: dict[Path, Edit] = {}
        """Two names for one file have one edit."""
        self._receipt = found

    @property
    def edits(self) -> list[Edit]:
        """Those that make a difference."""
        return [edit for edit in dict.fromkeys(self.names.values()) if edit.changed]

    def file(self, path: Path) -> Edit:
        for name, edit in self.names.items():
            if same_file(name, path):
                self.names[path] = edit
                return edit
        self.names[path] = Edit.of(path, _FILE_BYTES)
        for folder in self._folders(path):
            empty = self.wanted and folder.is_dir() and not any(folder.iterdir())
            self._record(folder, {_ITSELF} if empty else set())
        return self.names[path]

    def settings(self, path: Path, change: Callable[[Settings], object], form: str = "") -> None:
        """Change a settings file. One that only we filled goes, unless it has another name.

        `form` is the suffix of its format, if that is not its own.
        """
        edit = self.file(path)
        found = set(self._receipt.get(str(edit.path), []))

        def change_settings(data: Table) -> None:
            if edit.existed and not data:
                found.add(_ITSELF)
            settings = Settings(data, found, wanted=self.wanted)
            change(settings)
            self.remarks += [f"{path} {remark}." for remark in settings.remarks]

        change_data(edit, form or path.suffix, change_settings)
        self._record(edit.path, found)
        emptied = edit.changed and edit.text.strip() in ("", "{}")
        if emptied and _ITSELF not in found and not _is_linked(path):
            edit.delete()

    def spare(self, other: "Plan") -> None:
        """Leave the files of another plan alone."""
        for path in list(self.names):
            if any(same_file(path, name) for name in other.names):
                del self.names[path]

    def check(self) -> None:
        for edit in self.edits:
            edit.check()

    def save(self) -> dict[Edit, str]:
        """Returns the sentence on how to undo each edit."""
        self.check()
        undo = {edit: edit.save(self.place) for edit in self.edits}
        for path, edit in self.names.items():
            if edit.changed and not edit.exists:
                self._tidy(path)
        return undo

    def _record(self, path: Path, names: set[str]) -> None:
        key = os.path.realpath(path)
        if not self.wanted:
            self.found.pop(key, None)
        elif names:
            self.found[key] = sorted(names.union(self.found.get(key, [])))

    def _folders(self, path: Path) -> list[Path]:
        """Those above a file that we may have made, nearest first."""
        roots = (Path(self.place.root), Path.home())
        folders = path.parents[:_FOLDERS]
        return [each for each in folders if not any(root.is_relative_to(each) for root in roots)]

    def _tidy(self, path: Path) -> None:
        """Remove a deleted file's other name, and the folders that it leaves empty."""
        path.unlink(missing_ok=True)
        for folder in self._folders(path):
            if folder.is_symlink() or os.path.realpath(folder) in self._receipt:
                return
            if folder.exists():
                if any(folder.iterdir()) or not os.access(folder.parent, os.W_OK):
                    return
                folder.rmdir()


def same_file(one: Path, other: Path) -> bool:
    """Whether two names lead to one file, which need not exist yet."""
    if os.path.exists(one) and os.path.exists(other):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _is_linked(path: Path) -> bool:
    return path.is_symlink() or path.stat().st_nlink > 1
