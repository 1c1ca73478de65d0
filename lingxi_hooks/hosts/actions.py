"""What a tool call does, in one form for all hosts."""

from __future__ import annotations

import os

from lingxi_hooks.place import as_stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_MOST_WORDS = 60
_PUNCTUATION = str.maketrans(dict.fromkeys("\"'`;|&<>()=", " "))
_PATCH_START = "*** Begin Patch"


class Edit:
    def __init__(
        self,
        path: str,
        old: str | None,
        new: str,
        *,
        in_place: bool = False,
        everywhere: bool = False,
    ) -> None:
        self.path = path
        self.source = path
        """Where the file is now, if the edit moves it."""
        self.old = old
        """The text that `new` replaces; None if that is the whole file."""
        self.new = new
        self.in_place = in_place
        """`old` is a passage of the file, maybe part of a line."""
        self.everywhere = everywhere
        """`old` is replaced wherever it stands."""
        self.is_a_cell = False
        """`new` is the text of a notebook's cell, and no part of the file as it is stored."""


class Action:
    def __init__(
        self,
        cwd: str,
        *,
        command: str = "",
        edits: list[Edit] | None = None,
        read: list[str] | None = None,
    ) -> None:
        self.cwd = cwd
        self.command = command
        self.edits = edits or []
        self.read = read or []

    def absolute(self, path: str) -> str:
        return os.path.join(self.cwd, path)

    def files(self, root: str) -> list[str]:
        """The real paths that it touches, which its edits bear from then on.

        For a shell command, the existing files that it names.
        """
        for edit in self.edits:
            edit.source = as_stored(self.absolute(edit.source), root)
            edit.path = as_stored(self.absolute(edit.path), root) if edit.path else ""
        words = self.command[:4000].replace("\0", "").translate(_PUNCTUATION).split()
        named = [word for word in words[:_MOST_WORDS] if os.path.isfile(self.absolute(word))]
        others = [as_stored(self.absolute(path), root) for path in [*self.read, *named] if path]
        return list(dict.fromkeys([*(edit.path for edit in self.edits if edit.path), *others]))


def target(tool_input: dict[str, Any]) -> str:
    """The file that a tool reads or edits."""
    return str(tool_input.get("file_path") or tool_input.get("notebook_path") or "")


def file_action(cwd: str, tool: str, given: dict[str, Any]) -> Action:
    """`Read`, or one of the edit tools."""
    path = target(given)
    if tool == "Read":
        return Action(cwd, read=[path])
    if tool == "Write":
        return Action(cwd, edits=[Edit(path, None, given.get("content", ""))])
    if tool == "NotebookEdit":
        is_deleted = given.get("edit_mode") == "delete"
        edit = Edit(path, None, "" if is_deleted else given.get("new_source", ""))
        edit.is_a_cell = True
        return Action(cwd, edits=[edit])
    edits = []
    for part in given.get("edits") or [given]:
        old = part.get("old_string") or None
        new = part.get("new_string") or ""
        everywhere = bool(part.get("replace_all"))
        edits.append(Edit(path, old, new, in_place=True, everywhere=everywhere))
    return Action(cwd, edits=edits)


def shell_action(cwd: str, command: str) -> Action:
    """A shell command. A patch that it feeds to the `apply_patch` program is edits, not command."""
    before, start, _ = command.partition(_PATCH_START)
    cwd = _folder_of(before, cwd)
    if start and "apply_patch" in before:
        return Action(cwd, command=before, edits=patch_edits(command))
    return Action(cwd, command=command)


def _folder_of(command: str, cwd: str) -> str:
    """Where it runs: in the folder that it opens by changing to, if it stays there.

    So many commands open like this that the parser would slow the usual path.
    """
    if not command.startswith("cd "):
        return cwd
    if command.translate(_PUNCTUATION).split().count("cd") > 1:
        return cwd
    name = command[3:4000].replace("&&", "\n").replace(";", "\n").partition("\n")[0].strip()
    folder = os.path.join(cwd, os.path.expanduser(name.strip("\"'").replace("\\ ", " ")))
    return os.path.realpath(folder) if os.path.isdir(folder) else cwd


def patch_edits(text: str) -> list[Edit]:
    """`apply_patch` takes a header per file, then lines that start with a space, `-` or `+`."""
    files: list[tuple[Edit, list[str], list[str]]] = []
    for line in text.partition(_PATCH_START)[2].split("\n"):
        header, _, name = line.partition(": ")
        if header == "*** Add File" or header == "*** Delete File":
            files.append((Edit(name.strip(), None, ""), [], []))
        elif header == "*** Update File":
            files.append((Edit(name.strip(), "", ""), [], []))
        elif files:
            edit, removed, added = files[-1]
            if header == "*** Move to":
                edit.path = name.strip()
            elif line.startswith("-"):
                removed.append(line[1:])
            elif line.startswith("+"):
                added.append(line[1:])
    for edit, removed, added in files:
        if edit.old is not None:
            edit.old = "\n".join(removed)
        edit.new = "\n".join(added)
    return [edit for edit, _, _ in files]
