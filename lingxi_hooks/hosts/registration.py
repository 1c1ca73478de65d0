"""Telling the hosts about us, and taking that back, without disturbing the user's own settings."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text, write_text
from lingxi_hooks.hosts import claude, codex, skills
from lingxi_hooks.hosts.launcher import hook_command, mcp_command, mcp_command_for_codex
from lingxi_hooks.place import Place

# Codex's approval covers each definition and its position: a change here makes every user approve again.
_EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "SubagentStart": "",
    "PreToolUse": "Bash|Read|Edit|MultiEdit|Write|NotebookEdit|apply_patch",
    "PostToolUse": "Bash|Edit|MultiEdit|Write|NotebookEdit|apply_patch|AskUserQuestion|request_user_input",
    "PostToolUseFailure": "Bash",  # Codex ignores it
    "Stop": "",
    "SessionEnd": "",
}
# An agent may read, and may write, since a write is checked. It may not approve, edit or forget.
_COMMANDS = ("write", "recall", "list", "show", "why", "status", "vet")
_TOOLS = ("write", "record_taste", "recall_taste", "get_coaching_brief", "vet", "inbox")
_ALLOWED = [
    *(f"Bash(lingxi {name} *)" for name in _COMMANDS),
    *(f"mcp__lingxi__{name}" for name in _TOOLS),
]

Settings = dict[str, Any]


def hooks(command: Callable[..., str]) -> dict[str, list[Settings]]:
    """Our hook groups per event."""
    groups = {}
    for event, matcher in _EVENTS.items():
        handlers = [
            {"type": "command", "command": command(), "timeout": 3 if event == "SessionEnd" else 10}
        ]
        if event == "UserPromptSubmit":  # it ends at once unless the user has switched it on
            handlers.append(
                {"type": "command", "command": command("second-look"), "timeout": 45, "async": True}
            )
        groups[event] = [({"matcher": matcher} if matcher else {}) | {"hooks": handlers}]
    return groups


@dataclass
class Registration:
    """One host's files, in the repository or in the user's home. Nothing is written before `save`."""

    place: Place
    host: str
    user: bool = False
    changes: dict[Path, str | None] = field(default_factory=dict)
    """New text by file; None removes it."""

    @property
    def hooks_file(self) -> Path:
        if self.host == "codex":
            return self._path(".codex/hooks.json", codex.home() / "hooks.json")
        # Unlike settings.json, the local file also counts in subdirectories and worktrees.
        return self._path(".claude/settings.local.json", claude.home() / "settings.json")

    def is_installed(self) -> bool:
        with suppress(OSError, LingxiError):
            return "lingxi-hook" in read_text(self.hooks_file)
        return False

    def plan(self, *, wanted: bool) -> None:
        self._edit(self.hooks_file, lambda settings: self._hooks(settings, wanted))
        if self.host == "claude":
            personal = (
                claude.home() if claude.home() != Path.home() / ".claude" else Path.home()
            ) / ".claude.json"
            self._edit(
                self._path(".mcp.json", personal),
                lambda s: _server(s, "mcpServers", mcp_command(), wanted),
            )
        else:
            path = self._path(".codex/config.toml", codex.home() / "config.toml")
            self._edit(
                path,
                lambda settings: _server(settings, "mcp_servers", mcp_command_for_codex(), wanted),
            )
        self._skills(wanted)

    def save(self) -> None:
        for path, text in self.changes.items():
            if text is not None:
                write_text(path.resolve(), text)
                continue
            path.unlink(missing_ok=True)
            for folder in path.parents[:4]:
                if folder in (Path(self.place.root), Path.home()) or any(folder.iterdir()):
                    break
                folder.rmdir()

    def _path(self, in_repository: str, in_home: Path) -> Path:
        return in_home if self.user else Path(self.place.in_tree(in_repository))

    def _edit(self, path: Path, change: Callable[[Settings], None]) -> None:
        is_toml = path.suffix == ".toml"
        text = read_text(path, 200_000_000) if path.exists() else ""
        try:
            before, settings = (
                tomlkit.parse(text) if is_toml else json.loads(text.strip() or "{}") for _ in "ab"
            )
            change(settings)
        except (ValueError, TOMLKitError, AttributeError, TypeError) as error:
            raise LingxiError(
                f"Nothing was changed: {path} cannot be read ({error}). Correct it first."
            ) from None
        if settings != before:
            text = (
                tomlkit.dumps(settings)
                if is_toml
                else json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
            )
            self.changes[path] = (
                text if text.strip() not in ("", "{}") or path.is_symlink() else None
            )

    def _hooks(self, settings: Settings, wanted: bool) -> None:
        via = ["user"] if self.user else []
        ours = hooks(lambda *more: hook_command(self.host, *via, *more)) if wanted else {}
        events = settings.setdefault("hooks", {})
        for event in dict.fromkeys([*events, *ours]):
            groups = events.get(event, [])
            at = next(
                (at for at, group in enumerate(groups) if "lingxi-hook" in json.dumps(group)),
                len(groups),
            )
            others = [rest for group in groups if (rest := _without_ours(group))]
            _put(events, event, others[:at] + ours.get(event, []) + others[at:])
        _put(settings, "hooks", events)
        if self.host == "claude":
            permissions = settings.get("permissions", {})
            _include(permissions, "allow", _ALLOWED, wanted)
            _put(settings, "permissions", permissions)
            _include(settings, "enabledMcpjsonServers", ["lingxi"], wanted and not self.user)

    def _skills(self, wanted: bool) -> None:
        base, home = (
            (".claude", claude.home())
            if self.host == "claude"
            else (".agents", Path.home() / ".agents")
        )

        def path(alias: str, name: str = "SKILL.md") -> Path:
            return self._path(f"{base}/skills/{alias}/{name}", home / "skills" / alias / name)

        for skill in skills.packaged():
            # Never in the place of the host's /init, or of a skill that the user has under that name.
            aliases = [skill.name, f"lingxi-{skill.name}"][skill.name == "init" :]
            free = [
                alias
                for alias in aliases
                if not path(alias).exists() or skills.is_ours(path(alias))
            ]
            for alias in free:
                for name, text in skills.files(skill, alias, self.host).items():
                    if wanted and alias == free[0]:
                        self.changes[path(alias, name)] = text
                    elif path(alias, name).exists():
                        self.changes[path(alias, name)] = None


def _without_ours(group: Settings) -> Settings | None:
    handlers = group.get("hooks", [])
    rest = [
        handler for handler in handlers if "/bin/lingxi-hook" not in str(handler.get("command"))
    ]
    return group if rest == handlers else group | {"hooks": rest} if rest else None


def _put(settings: Settings, key: str, value: Any) -> None:
    """Set a key, or drop it if nothing is left in it."""
    if value:
        settings[key] = value
    else:
        settings.pop(key, None)


def _include(settings: Settings, key: str, ours: list[str], wanted: bool) -> None:
    held = settings.get(key, [])
    _put(
        settings,
        key,
        held + [o for o in ours if o not in held] if wanted else [h for h in held if h not in ours],
    )


def _server(settings: Settings, key: str, server: Settings, wanted: bool) -> None:
    if wanted:
        entry = settings.setdefault(key, {}).setdefault("lingxi", {})
        entry.update({name: value for name, value in server.items() if entry.get(name) != value})
    elif "lingxi" in settings.get(key, {}):
        del settings[key]["lingxi"]
        if not settings.get(key):
            settings.pop(key, None)
