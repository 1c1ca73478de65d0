"""The user's settings: saved without credentials, and restored beside those that are set."""

import tomllib
from pathlib import Path
from typing import Any

from lingxi_hooks.config import Config
from lingxi_hooks.edits import Edit
from lingxi_hooks.formats import change_data
from lingxi_hooks.secrets import scrub, with_secrets

TOKEN_COMMAND = "matrix_token_command"
"""It yields a credential, and may hold one. Nor does an archive get to name a command to run."""

# Each group says where text goes. Half of one with half of another would send it elsewhere.
_TOGETHER = (
    {"backend", "base_url", "model", "models", "second_look_model", "second_look_models"},
    {"matrix_homeserver_url", "matrix_user_id", "matrix_default_room", "matrix_inbox"},
)


def without_credentials(path: Path) -> tuple[str, list[str]]:
    """The text to save, and remarks on what it lacks."""
    edit = Edit.of(path)
    kept: dict[str, Any] = {}
    remarks = []

    def leave_out(values: dict[str, Any]) -> None:
        unsafe = [key for key, value in values.items() if _may_be_secret(key, value)]
        for key in unsafe:
            del values[key]
            remarks.append(f"Left out the setting `{key}`, which may hold a credential.")
        if "base_url" in unsafe:
            values["backend"] = "none"
            remarks.append('Without its `base_url`, the backup has `backend = "none"`.')
        kept.update(values)

    change_data(edit, ".toml", leave_out)
    if scrub(edit.text) != edit.text:
        edit = Edit(path, None)
        change_data(edit, ".toml", lambda values: values.update(kept))
        remarks.append(f"Left out the comments of {path}, which may hold a credential.")
    return edit.text, remarks


def _may_be_secret(key: str, value: Any) -> bool:
    return key == TOKEN_COMMAND or key not in Config.model_fields or any(with_secrets(value))


def merge(edit: Edit, saved: str) -> tuple[list[str], list[str]]:
    """Add what is not set here. Returns the keys that were added, and those that differ."""
    theirs = tomllib.loads(saved)
    if theirs.pop(TOKEN_COMMAND, None) is None and not edit.existed:
        edit.replace(saved)
        return list(theirs), []
    added, differing = [], []

    def fill(ours: dict[str, Any]) -> None:
        held = {key for key, value in ours.items() if theirs.get(key) != value}
        held = held.union(*(group for group in _TOGETHER if group & held))
        for key, value in theirs.items():
            if key not in ours and key not in held:
                ours[key] = value
                added.append(key)
            elif ours.get(key) != value:
                differing.append(key)

    change_data(edit, ".toml", fill)
    return added, differing
