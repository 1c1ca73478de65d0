"""Which model a backend is asked for."""

import re

from lingxi_hooks.config import Config


def model_for(config: Config, backend: str, foreign: list[str] | None = None) -> str:
    """Empty for the backend's own. `foreign` has patterns for the names of other vendors' models.

    A setting that names no backend holds for each, but under `auto` not for another vendor's.
    """
    wishes = [(config.models, config.model)]
    if config.is_second_look:
        wishes.insert(0, (config.second_look_models, config.second_look_model))
    for by_backend, general in wishes:
        if by_backend.get(backend):
            return by_backend[backend]
        is_foreign = any(re.match(names, general, re.IGNORECASE) for names in foreign or ())
        if general and not (is_foreign and config.backend == "auto"):
            return general
    return ""
