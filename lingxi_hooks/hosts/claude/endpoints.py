"""Where Claude Code sends its requests. Its transcripts do not say, but its hooks' variables do."""

import json
from pathlib import Path

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.hosts.claude import HOST, home
from lingxi_hooks.hosts.conversation import Conversation

_OWN_URL = "https://api.anthropic.com"


def reached(variables: dict[str, str]) -> dict[str, str]:
    return _with_settings(variables, [Path(home(), "settings.json")])


def held(variables: dict[str, str], conversation: Conversation, was_seen: bool) -> dict[str, str]:
    files = []
    if not was_seen:
        files.append(Path(home(), "settings.json"))
        for name in ("settings.json", "settings.local.json"):
            files.append(Path(conversation.cwd, ".claude", name))
    endpoint = _with_settings(variables, files)
    if not endpoint and conversation.model and "claude" not in conversation.model:
        return {"model": conversation.model}  # the variable was set for that one run
    return endpoint


def _with_settings(variables: dict[str, str], files: list[Path]) -> dict[str, str]:
    """The `env` of a later file prevails, also over the shell's."""
    for path in filter(Path.is_file, files):
        try:
            variables = variables | json.loads(read_text(path).strip() or "{}").get("env", {})
        except (LingxiError, OSError, ValueError, AttributeError, TypeError):
            continue  # the client passes over such a file too
    endpoint = HOST.endpoint_among(variables)
    return {name: value for name, value in endpoint.items() if value != _OWN_URL}
