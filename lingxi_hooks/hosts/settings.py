"""Adding our entries to a host's settings, and taking them out, without disturbing the user's."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text

Settings = dict[str, Any]

_FILE_BYTES = 200_000_000


def edited(path: Path, change: Callable[[Settings], None]) -> str | None:
    """The text of a JSON or TOML file after a change, or None if that makes no difference."""
    text = read_text(path, _FILE_BYTES) if path.exists() else ""
    try:
        before = _parse(path, text)
        after = _parse(path, text)
        change(after)
    except (ValueError, TOMLKitError, AttributeError, TypeError) as error:
        raise LingxiError(
            f"Nothing was changed: {path} cannot be read ({error}). Correct it first."
        ) from None
    if after == before:
        return None
    if path.suffix == ".toml":
        return tomlkit.dumps(after)
    return json.dumps(after, indent=2, ensure_ascii=False) + "\n"


def put(settings: Settings, key: str, value: Any) -> None:
    """Set a key, or drop it if nothing is left in it."""
    if value:
        settings[key] = value
    else:
        settings.pop(key, None)


def set_members(settings: Settings, key: str, ours: list[str], *, wanted: bool) -> None:
    """Add our members to a list, or remove them."""
    held = settings.get(key, [])
    if wanted:
        put(settings, key, held + [member for member in ours if member not in held])
    else:
        put(settings, key, [member for member in held if member not in ours])


def set_server(settings: Settings, key: str, server: Settings, *, wanted: bool) -> None:
    """Add our MCP server, or remove it. Keys that the user has added to it are kept."""
    if wanted:
        entry = settings.setdefault(key, {}).setdefault("lingxi", {})
        entry.update({name: value for name, value in server.items() if entry.get(name) != value})
    elif "lingxi" in settings.get(key, {}):
        del settings[key]["lingxi"]
        if not settings.get(key):
            settings.pop(key, None)


def set_hooks(settings: Settings, ours: dict[str, list[Settings]]) -> None:
    """Replace our hook groups where they stand, since an approval covers a hook's position."""
    events = settings.setdefault("hooks", {})
    for event in dict.fromkeys([*events, *ours]):
        groups = events.get(event, [])
        position = _our_position(groups)
        others = [rest for rest in map(_without_ours, groups) if rest]
        put(events, event, others[:position] + ours.get(event, []) + others[position:])
    put(settings, "hooks", events)


def _parse(path: Path, text: str) -> Any:
    if path.suffix == ".toml":
        return tomlkit.parse(text)
    return json.loads(text.strip() or "{}")


def _our_position(groups: list[Settings]) -> int:
    for position, group in enumerate(groups):
        if "lingxi-hook" in json.dumps(group):
            return position
    return len(groups)


def _without_ours(group: Settings) -> Settings | None:
    handlers = group.get("hooks", [])
    rest = [
        handler for handler in handlers if "/bin/lingxi-hook" not in str(handler.get("command"))
    ]
    if rest == handlers:
        return group
    if rest:
        return group | {"hooks": rest}
    return None
