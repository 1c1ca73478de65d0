"""Telling a host about us, and taking that back."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.hosts import skills
from lingxi_hooks.hosts.launcher import hook_command
from lingxi_hooks.hosts.plan import Plan
from lingxi_hooks.hosts.plugin import Plugin
from lingxi_hooks.hosts.settings import Table
from lingxi_hooks.place import Place

_EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch")
_TOOLS = (
    *("Bash", "Read", *_EDITS),
    *("WebFetch", "WebSearch", "ExitPlanMode", "Skill"),
    # Codex joins a tool's namespace to its name without a separator.
    *("Task", "Agent", "spawn_agent", "collaborationspawn_agent"),
)
_MCP = "mcp__"

# The plugin registers one table with all hosts, so it names the tools of all. Codex's approval
# covers each definition and its position: a change here makes every user approve again.
# By event: the handler's name, and its matcher. A plain list of names is compared exactly, but a
# regular expression is searched for, so without anchors `Write` would take in `TodoWrite`.
_EVENTS = {
    "SessionStart": ("summarise the rules", ""),
    "UserPromptSubmit": ("recall rules for the prompt", ""),
    "SubagentStart": ("summarise the rules for a subagent", ""),
    "PreToolUse": ("check a tool call", f"^({'|'.join(_TOOLS)}|{_MCP}.*)$"),
    "PostToolUse": (
        "note what a tool did",
        "|".join(("Bash", *_EDITS, "AskUserQuestion", "request_user_input")),
    ),
    "PostToolUseFailure": ("recall rules for an error", "Bash"),  # Codex ignores it
    "Stop": ("check what is still owed", ""),
    "SessionEnd": ("queue the conversation for learning", ""),
}


def hooks(command: Callable[..., str], *, named: bool = True) -> dict[str, list[Table]]:
    """Our hook groups per event."""
    groups = {}
    for event, (name, matcher) in _EVENTS.items():
        handlers = [_handler(name, command(), 3 if event == "SessionEnd" else 10)]
        if event == "UserPromptSubmit":  # it ends at once unless the user has switched it on
            handlers.append(
                _handler("take a second look", command("second-look"), 45) | {"async": True}
            )
        if not named:
            for handler in handlers:
                del handler["statusMessage"]
        group: Table = {"matcher": matcher} if matcher else {}
        group["hooks"] = handlers
        groups[event] = [group]
    return groups


def _handler(name: str, command: str, timeout: int) -> Table:
    """Codex has no key for a name: its review dialog shows the status message."""
    return {
        "type": "command",
        "command": command,
        "timeout": timeout,
        "statusMessage": f"lingxi: {name}",
    }


def sees_tool(glob: str) -> bool:
    """Whether the glob, read by `fnmatchcase`, can match a tool that PreToolUse fires for."""
    if any(fnmatchcase(tool, glob) for tool in _TOOLS):
        return True
    # Anything may follow the prefix, so it is enough that a beginning of the glob matches it.
    parts = re.findall(r"\[!?+.[^]]*\]|.", glob)
    return any(
        fnmatchcase(_MCP, "".join(parts[:end])) and (end < len(parts) or parts[-1] == "*")
        for end in range(1, len(parts) + 1)
    )


class Registration(ABC):
    """One host's files, in the repository or the user's home."""

    trust_step: str
    """What the user does so that the host runs the hooks."""
    needs_trust_after_a_change = False
    """Whether the host skips hooks that have changed, until the user takes that step again."""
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

    @property
    @abstractmethod
    def hooks_file(self) -> Path: ...

    @abstractmethod
    def skill_file(self, name: str) -> Path:
        """Where a file goes, by its path inside the host's folder of skills."""

    @abstractmethod
    def plan_settings(self, plan: Plan) -> None:
        """Add the hooks and the MCP server, or remove them."""

    def is_installed(self) -> bool:
        with suppress(OSError, LingxiError):
            # The same file may name the plugin's marketplace, `lingxi-hooks`.
            return bool(re.search(r"lingxi-hook\b", read_text(self.hooks_file)))
        return False

    def is_trusted(self) -> bool:
        """Whether the host's own files show that it runs the hooks as they are now."""
        return False

    def uses_the_main_checkouts_hooks(self) -> bool:
        """Whether the host does so in this checkout, which is a linked worktree."""
        return False

    def outdated_files(self) -> list[Path]:
        """Those that `install` would change. Raises LingxiError where it would."""
        plan = Plan(self.place, {}, wanted=True)
        self.plan(plan)
        return [edit.path for edit in plan.edits]

    def plugin(self) -> Plugin | None:
        """The one that the user has switched on, as far as the host's own files tell."""
        with suppress(OSError, LingxiError, ValueError, LookupError, TypeError):
            return self.find_plugin()
        return None

    def find_plugin(self) -> Plugin | None:
        """It may raise where those files are missing, or have another form."""
        return None

    def has_skill_extras(self) -> bool:
        """Then a teammate uses this host, though git may not have brought its hooks."""
        aliases = [alias for skill in skills.packaged() for alias in skills.aliases(skill)]
        with suppress(OSError, LingxiError):
            return any(
                self.skill_file(f"{alias}/{extra}").exists()
                and skills.is_ours(self.skill_file(f"{alias}/SKILL.md"))
                for alias in aliases
                for extra in self.skill_extras
            )
        return False

    def is_among(self, hooks_files: list[str]) -> bool:
        with suppress(LingxiError):
            return str(self.hooks_file) in hooks_files
        return False

    def plan(self, plan: Plan) -> None:
        self.plan_settings(plan)
        self.plan_skills(plan)

    def plan_skills(self, plan: Plan) -> None:
        out_of_reach = []
        for skill in skills.packaged():
            try:
                self._plan_skill(plan, skill)
            except LingxiError:
                if plan.wanted:
                    raise
                out_of_reach.append(skill.name)  # no reason to keep the hooks
        if out_of_reach:
            plan.remarks.append(
                f"Skills of {self.host} that cannot be read, or whose link leaves the repository, "
                f"were passed over: {', '.join(out_of_reach)}. Delete ours there by hand."
            )

    def locate(self, in_repository: str, in_home: Path) -> Path:
        return in_home if self.user else Path(self.place.in_tree(in_repository))

    def command(self, *arguments: str) -> str:
        """The hook command, which tells the hook who calls it and by which registration."""
        if self.user:
            return hook_command(self.host, "user", *arguments)
        return hook_command(self.host, *arguments)

    def _plan_skill(self, plan: Plan, skill: Path) -> None:
        placed = False
        for alias in skills.aliases(skill):
            texts = skills.files(skill, alias, self.skill_extras)
            paths = {name: self.skill_file(f"{alias}/{name}") for name in texts}
            taken = any(path.exists() for path in paths.values())
            if taken and not skills.is_ours(paths["SKILL.md"]):
                continue
            for name, path in paths.items():
                if plan.wanted and not placed:
                    plan.file(path).replace(texts[name])
                elif path.exists():
                    plan.file(path).delete()
            placed = True
