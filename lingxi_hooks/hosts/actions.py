"""What a tool call is about to do, in one form for both hosts."""

from __future__ import annotations

import os

from lingxi_hooks.hosts.event import Event

EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_MOST_WORDS = 60
_PUNCTUATION = str.maketrans(dict.fromkeys("\"'`;|&<>()=", " "))


class Edit:
    def __init__(self, path: str, old: str | None, new: str) -> None:
        """`old` is the text that `new` replaces; None if that is the whole file."""
        self.path = path
        self.old = old
        self.new = new
        self.source = path
        """Where the file is now, if the edit moves it."""
        self.in_place = self.everywhere = False
        """`old` is a passage of the file, maybe part of a line; and it is replaced wherever it stands."""


class Action:
    def __init__(self, event: Event) -> None:
        given = event.payload.get("tool_input")
        given = given if isinstance(given, dict) else {}
        path = str(given.get("file_path") or given.get("notebook_path") or "")
        self.cwd = event.cwd
        self.command = ""
        self.edits: list[Edit] = []
        self.read = [path] if event.tool == "Read" else []
        if event.tool == "Write":
            self.edits = [Edit(path, None, given.get("content", ""))]
        elif event.tool in EDIT_TOOLS:
            for part in given.get("edits") or [given]:
                new = part.get("new_string") or part.get("new_source", "")
                self.edits.append(edit := Edit(path, part.get("old_string") or None, new))
                edit.in_place, edit.everywhere = True, bool(part.get("replace_all"))
        elif event.tool in ("Bash", "apply_patch"):
            text = str(given.get("command", ""))
            before, begins, patch = text.partition("*** Begin Patch")
            is_patch = begins and (event.tool == "apply_patch" or "apply_patch" in before)
            self.edits = _patched(patch) if is_patch else []
            self.command = "" if event.tool == "apply_patch" else before if is_patch else text

    def absolute(self, path: str) -> str:
        return os.path.join(self.cwd, path)

    def files(self) -> list[str]:
        """The files that it touches. Those of a shell command are the existing ones that it names."""
        words = self.command[:4000].replace("\0", "").translate(_PUNCTUATION).split()[:_MOST_WORDS]
        named = [word for word in words if os.path.isfile(self.absolute(word))]
        paths = [*self.read, *(edit.path for edit in self.edits), *named]
        return [self.absolute(path) for path in dict.fromkeys(paths) if path]


def _patched(patch: str) -> list[Edit]:
    """Codex's patch format: a header per file, then lines that start with a space, `-` or `+`."""
    files: list[tuple[Edit, list[str], list[str]]] = []
    for line in patch.split("\n"):
        header, _, name = line.partition(": ")
        if header in ("*** Add File", "*** Update File", "*** Delete File"):
            files.append((Edit(name.strip(), None if header == "*** Add File" else "", ""), [], []))
        elif files and header == "*** Move to":
            files[-1][0].path = name.strip()
        elif files and line[:1] in ("-", "+"):
            _, removed, added = files[-1]
            (removed if line[0] == "-" else added).append(line[1:])
    for edit, removed, added in files:
        edit.old, edit.new = None if edit.old is None else "\n".join(removed), "\n".join(added)
    return [edit for edit, _, _ in files]
