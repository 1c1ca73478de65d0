"""The one way by which a file of the user's is changed: read, change and verify, back up, save."""

import difflib
import os
import re
import shlex
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text, remove, write_text
from lingxi_hooks.place import Place, digest

_MARK = "\ufeff"
_LINE_END = re.compile(r"\r\n|\r|\n")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_BACKUPS_OF_A_FILE = 5
_BACKUPS = 200


class Edit:
    """One file, which need not exist. Nothing is written before `save`."""

    def __init__(self, path: Path, stored: str | None) -> None:
        self.path = path
        """The real file, with all links resolved."""
        self.original = _LINE_END.sub("\n", (stored or "").removeprefix(_MARK))
        self.text = self.original
        """The text with the changes so far. Its lines end in `\\n`; it has no byte-order mark."""
        self.existed = stored is not None
        self.exists = self.existed
        """Whether the file will be there after `save`."""
        self._stored = stored

    @classmethod
    def of(cls, path: str | Path, limit: int = 2_000_000) -> Self:
        real = Path(os.path.realpath(path))
        if not os.path.lexists(real):
            return cls(real, None)
        if not real.is_file():
            raise LingxiError(f"Nothing was changed: {path} is no file. Move it, or name another.")
        try:
            read_text(real, limit)  # it refuses what is too large, or no text
            return cls(real, real.read_bytes().decode())
        except OSError as error:
            raise LingxiError(
                f"Nothing was changed: {path} cannot be read ({error.strerror})."
            ) from None

    @property
    def changed(self) -> bool:
        return (self.exists, self.text) != (self.existed, self.original)

    def change(self, text: str, *, verify: Callable[[str], bool]) -> None:
        """Take a new text, if `verify`, which parses it, finds in it just what was intended."""
        try:
            as_intended = verify(text)
        except ValueError:
            as_intended = False
        if not as_intended:
            raise LingxiError(
                f"Nothing was changed: the edit of {self.path} would have altered more than was "
                "meant. Make the change by hand, or write that part of the file more plainly."
            )
        self.replace(text)

    def replace(self, text: str) -> None:
        """Take a new text for a file that is generated whole, so that nothing in it is to stay."""
        self.text = text
        self.exists = True

    def delete(self) -> None:
        self.text = ""
        self.exists = False

    def diff(self) -> str:
        name = str(self.path)
        lines = difflib.unified_diff(_lines(self.original), _lines(self.text), name, name)
        return "".join(line.removesuffix("\n") + "\n" for line in lines)

    def check(self) -> None:
        """Refuse what `save` would refuse. Whoever saves several files checks them all first."""
        if not self.changed:
            return
        now = self.path.read_bytes().decode(errors="replace") if self.path.is_file() else None
        if now != self._stored:
            raise LingxiError(f"{self.path} has changed meanwhile, and is left so. Try again.")
        folder = next(filter(os.path.lexists, self.path.parents))
        if not folder.is_dir():
            raise LingxiError(f"Nothing was changed: {folder} is no folder. Move it away first.")
        for path in (folder, self.path) if self.existed else (folder,):
            if not os.access(path, os.W_OK):
                raise LingxiError(f"Nothing was changed: {path} is read-only. Make it writable.")

    def save(self, place: Place) -> str:
        """Write the change. Returns the sentence on how to undo it, or "" if there was none."""
        if not self.changed:
            return ""
        self.check()
        name = shlex.quote(str(self.path))
        if self._stored is None:
            undo = f"rm {name}"
        else:
            undo = f"cp {shlex.quote(str(_back_up(place, self.path, self._stored)))} {name}"
        if not self.exists:
            remove(self.path)
        elif self.existed and self.path.stat().st_nlink > 1:
            # A rename would part the file from its other names.
            self.path.write_bytes(self._as_stored().encode(errors="replace"))
        else:
            write_text(self.path, self._as_stored())
        return f"To undo: {undo}"

    def _as_stored(self) -> str:
        """The text with the file's mark. Old lines keep their ends; new ones get the commonest."""
        stored = self._stored or ""
        mark = _MARK if stored.startswith(_MARK) else ""
        ends = _LINE_END.findall(stored)
        counts = Counter(ends)
        usual = counts.most_common(1)[0][0] if ends else "\n"
        if len(counts) <= 1:
            return mark + self.text.replace("\n", usual)
        lines = _lines(self.text)
        kept: dict[int, str] = {}
        matcher = difflib.SequenceMatcher(None, _lines(self.original), lines)
        for old, new, size in matcher.get_matching_blocks():
            kept.update(enumerate(ends[old : old + size], new))
        return mark + "".join(
            line.replace("\n", kept.get(number, usual)) for number, line in enumerate(lines)
        )


def backup_folder(place: Place) -> Path:
    return Path(place.home, "backups")


def _lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this takes no form feed or U+2028 for a line's end."""
    return _LINE.findall(text)


def _back_up(place: Place, path: Path, stored: str) -> Path:
    """Settings can hold keys, so a backup is for its owner's eyes, and never for git."""
    folder = backup_folder(place)
    os.makedirs(place.home, 0o700, exist_ok=True)
    folder.mkdir(0o700, exist_ok=True)
    write_text(folder / ".gitignore", "*\n", durable=False)
    ending = f"-{digest(str(path))}-{path.name[-40:]}"
    backup = folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}{ending}"
    write_text(backup, stored, mode=0o600)
    older = sorted(set(folder.glob("[0-9]*T*-*")) - {backup}, reverse=True)
    of_this_file = [each for each in older if each.name.endswith(ending)]
    for each in older[_BACKUPS - 1 :] + of_this_file[_BACKUPS_OF_A_FILE - 1 :]:
        remove(each)
    return backup
