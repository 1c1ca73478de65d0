"""Where Codex sends its requests. A rollout names its provider, but not that provider's URL."""

import tomllib
from pathlib import Path
from typing import Any

from lingxi_hooks.hosts.codex import BEHIND_A_LINK, HOST, config_files, home
from lingxi_hooks.hosts.conversation import Conversation
from lingxi_hooks.hosts.tree import settings_text
from lingxi_hooks.redact import redact

_OWN_PROVIDER = "openai"


def reached(variables: dict[str, str]) -> dict[str, str]:
    return _endpoint(variables | urls_in(config_files([])), _default_provider())


def held(variables: dict[str, str], conversation: Conversation, was_seen: bool) -> dict[str, str]:
    """Nothing tells which profile was in use, so one that moves the provider may have been."""
    provider, config = conversation.provider or _default_provider(), user_settings()
    if not was_seen:
        variables = urls_in(config_files([])) | variables
    endpoint = _endpoint(variables, provider)
    profiles = {name: table(config, "profiles", name) for name in table(config, "profiles")}
    for path in sorted(Path(home()).glob("*.config.toml")):
        profiles[path.name.removesuffix(".config.toml")] = _read(str(path))
    key = _url_key(provider)
    for name, profile in profiles.items():
        if base_urls(profile).get(key) not in (None, base_urls(config).get(key)):
            endpoint["possibly profile"] = name
    return endpoint


def urls_in(files: list[str]) -> dict[str, str]:
    """As they may be stored and shown."""
    urls = [pair for path in files for pair in base_urls(_read(path)).items()]
    return {key: redact(url).rstrip("/") for key, url in urls}


def base_urls(settings: dict[str, Any]) -> dict[str, str]:
    """Each provider's, by the key that sets it."""
    urls = {
        _url_key(name): table(settings, "model_providers", name).get("base_url")
        for name in table(settings, "model_providers")
    }
    urls[_url_key(_OWN_PROVIDER)] = settings.get("openai_base_url")
    return {key: str(url) for key, url in urls.items() if url}


def user_settings() -> dict[str, Any]:
    return _read(str(Path(home(), "config.toml")))


def table(parent: dict[str, Any], *keys: str) -> dict[str, Any]:
    """Empty if these keys lead to no table."""
    for key in keys:
        value = parent.get(key)
        parent = value if isinstance(value, dict) else {}
    return parent


def _endpoint(settings: dict[str, str], provider: str) -> dict[str, str]:
    """Without the URLs of other providers."""
    own = (*HOST.endpoint_variables, _url_key(provider), BEHIND_A_LINK)
    endpoint = {name: value for name, value in settings.items() if name in own}
    return endpoint | ({} if provider == _OWN_PROVIDER else {"model_provider": provider})


def _url_key(provider: str) -> str:
    if provider == _OWN_PROVIDER:
        return "openai_base_url"
    return f"model_providers.{provider}.base_url"


def _default_provider() -> str:
    config = user_settings()
    profile = table(config, "profiles", str(config.get("profile")))
    return str((config | profile).get("model_provider", _OWN_PROVIDER))


def _read(path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(settings_text(path))
    except (ValueError, RecursionError):  # the client does not start on such a file
        return {}
