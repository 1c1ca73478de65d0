"""Codex's record of the hooks that the user has approved: a hash of each, by its position."""

import hashlib
import json
import re
from pathlib import Path

from lingxi_hooks.files import read_text
from lingxi_hooks.hosts.codex.endpoints import table, user_settings
from lingxi_hooks.hosts.settings import Table, is_our_handler

_IGNORED_EVENT = "PostToolUseFailure"


def are_approved(hooks_file: Path) -> bool:
    """Whether all of ours in the file are. It may raise if the file has another form."""
    approvals = table(user_settings(), "hooks", "state")
    for event, groups in json.loads(read_text(hooks_file))["hooks"].items():
        if event == _IGNORED_EVENT:
            continue
        name = re.sub(r"\B(?=[A-Z])", "_", event).lower()
        for group_at, group in enumerate(groups):
            for at, handler in enumerate(group["hooks"]):
                approval = table(approvals, f"{hooks_file}:{name}:{group_at}:{at}")
                is_approved = approval.get("trusted_hash") == _hash(name, group, handler)
                if is_our_handler(handler) and not is_approved:
                    return False
    return True


def _hash(event: str, group: Table, handler: Table) -> str:
    definition = group | {"event_name": event, "hooks": [{"async": False} | handler]}
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"))
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
