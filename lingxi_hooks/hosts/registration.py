"""Telling a host about us, and taking that back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text, write_text
from lingxi_hooks.hosts import skills
from lingxi_hooks.hosts.launcher import hook_command
from lingxi_hooks.hosts.settings import Settings, edited
from lingxi_hooks.place import Place

# The plugin registers one table with all hosts, so it names the tools of all. Codex's approval
# covers each definition and its position: a change here makes every user approve again.
_MATCHERS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "SubagentStart": "",
    "PreToolUse": "Bash|Read|Edit|MultiEdit|Write|NotebookEdit|apply_patch",
    "PostToolUse": (
        "Bash|Edit|MultiEdit|Write|NotebookEdit|apply_patch|AskUserQuestion|request_user_input"
    ),
    "PostToolUseFailure": "Bash",  # Codex ignores it
    "Stop": "",
    "SessionEnd": "",
}


def hooks(command: Callable[..., str]) -> dict[str, list[Settings]]:
    """Our hook groups per event."""
    groups = {}
    for event, matcher in _MATCHERS.items():
        timeout = 3 if event == "SessionEnd" else 10
        handlers = [{"type": "command", "command": command(), "timeout": timeout}]
        if event == "UserPromptSubmit":  # it ends at once unless the user has switched it on
            handlers.append(
                {"type": "command", "command": command("second-look"), "timeout": 45, "async": True}
            )
        group: Settings = {"matcher": matcher} if matcher else {}
        group["hooks"] = handlers
        groups[event] = [group]
    return groups


class Registration(ABC):
    """One host's files, in the repository or the user's home. Nothing is written before `save`."""

    trust_step: str
    """What the user does so that the host runs the hooks."""
    notice = ""
    """What the user must be told on installing."""
    shared_paths: tuple[str, ...]
    """What the user should commit."""
    private_paths: tuple[str, ...] = ()
    """What is kept out of git."""
    skill_extras: tuple[str, ...] = ()
    """The files of a skill that the host needs beside SKILL.md."""

    def __init__(self, host: str, place: Place, *, user: bool = False) -> None:
        self.host = host
        self.place = place
        self.user = user
        self.changes: dict[Path, str | None] = {}
        """New text by file; None removes it."""

    @property
    @abstractmethod
    def hooks_file(self) -> Path: ...

    @abstractmethod
    def skill_file(self, name: str) -> Path:
        """Where a file goes, by its path inside the host's folder of skills."""

    @abstractmethod
    def plan_settings(self, *, wanted: bool) -> None:
        """Add the hooks and the MCP server, or remove them, by calls of `edit`."""

    def is_installed(self) -> bool:
        with suppress(OSError, LingxiError):
            return "lingxi-hook" in read_text(self.hooks_file)
        return False

    def plan(self, *, wanted: bool) -> None:
        self.plan_settings(wanted=wanted)
        for skill in skills.packaged():
            self._plan_skill(skill, wanted=wanted)

    def save(self) -> None:
        for path, text in self.changes.items():
            if text is None:
                self._remove(path)
            else:
                write_text(path.resolve(), text)

    def locate(self, in_repository: str, in_home: Path) -> Path:
        return in_home if self.user else Path(self.place.in_tree(in_repository))

    def command(self, *arguments: str) -> str:
        """The hook command, which tells the hook who calls it and by which registration."""
        if self.user:
            return hook_command(self.host, "user", *arguments)
        return hook_command(self.host, *arguments)

    def edit(self, path: Path, change: Callable[[Settings], None]) -> None:
        """Plan a change of a settings file. One that is left empty goes, unless it is a link."""
        text = edited(path, change)
        if text is None:
            return
        if text.strip() in ("", "{}") and not path.is_symlink():
            self.changes[path] = None
        else:
            self.changes[path] = text

    def _plan_skill(self, skill: Path, *, wanted: bool) -> None:
        free = [alias for alias in skills.aliases(skill) if self._is_free(alias)]
        for alias in free:
            for name, text in skills.files(skill, alias, self.skill_extras).items():
                path = self.skill_file(f"{alias}/{name}")
                if wanted and alias == free[0]:
                    self.changes[path] = text
                elif path.exists():
                    self.changes[path] = None

    def _is_free(self, alias: str) -> bool:
        """Whether the user has no skill of their own under that name."""
        path = self.skill_file(f"{alias}/SKILL.md")
        return not path.exists() or skills.is_ours(path)

    def _remove(self, path: Path) -> None:
        """Remove a file, and the folders that it leaves empty."""
        path.unlink(missing_ok=True)
        for folder in path.parents[:4]:
            if folder in (Path(self.place.root), Path.home()) or any(folder.iterdir()):
                break
            folder.rmdir()
