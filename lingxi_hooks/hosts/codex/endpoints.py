"""Where Codex sends its requests. A rollout names its provider, which a thread cannot change."""

import tomllib
from pathlib import Path
from typing import Any

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.hosts.codex import home
from lingxi_hooks.hosts.conversation import Conversation

_OWN_PROVIDER = "openai"


def reached(variables: dict[str, str]) -> dict[str, str]:
    return _endpoint(variables, _default_provider())


def held(variables: dict[str, str], conversation: Conversation, was_seen: bool) -> dict[str, str]:
    """Nothing tells which profile was in use, so one that moves the provider may have been."""
    provider = conversation.provider or _default_provider()
    endpoint, config = _endpoint(variables, provider), _config()
    profiles = dict(config.get("profiles", {}))
    for path in sorted(Path(home()).glob("*.config.toml")):
        profiles[path.name.removesuffix(".config.toml")] = _read(path)
    for name, profile in profiles.items():
        if _base_url(profile, provider) not in (None, _base_url(config, provider)):
            endpoint["possibly profile"] = name
    return endpoint


def _endpoint(variables: dict[str, str], provider: str) -> dict[str, str]:
    return variables | ({} if provider == _OWN_PROVIDER else {"model_provider": provider})


def _default_provider() -> str:
    config = _config()
    profile = config.get("profiles", {}).get(config.get("profile"), {})
    return str((config | profile).get("model_provider", _OWN_PROVIDER))


def _base_url(settings: dict[str, Any], provider: str) -> object:
    if provider == _OWN_PROVIDER:
        return settings.get("openai_base_url")
    return settings.get("model_providers", {}).get(provider, {}).get("base_url")


def _config() -> dict[str, Any]:
    return _read(Path(home(), "config.toml"))


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (LingxiError, OSError, ValueError):  # the client does not start on such a file
        return {}
