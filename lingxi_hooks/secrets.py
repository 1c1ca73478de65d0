"""The full secret check, for all that goes to a model or into a note."""

import re
from functools import cache
from typing import Any

from lingxi_hooks.redact import MARK, redact

# Addresses are no secrets, and the light set already takes whole key blocks and URL credentials.
_LEFT_OUT = ("IPPublicDetector", "PrivateKeyDetector", "BasicAuthDetector")
# Some of the library's patterns take quadratic time, so they see long lines in overlapping pieces.
_PIECE, _OVERLAP = 1000, 300


@cache
def _patterns() -> list[re.Pattern[str]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    detectors: list[Any] = list(get_mapping_from_secret_type_to_class().values())
    return [
        pattern
        for detector in detectors
        if issubclass(detector, RegexBasedDetector) and detector.__name__ not in _LEFT_OUT
        for pattern in detector.denylist
    ]


def scrub(text: str) -> str:
    """The text without what the light set or detect-secrets' vendor rules find.

    Nothing is verified online.
    """
    text = redact(text)
    found: set[str] = set()
    for start in range(0, len(text), _PIECE - _OVERLAP):
        piece = text[start : start + _PIECE]
        for pattern in _patterns():
            found.update(_secret_in(match) for match in pattern.finditer(piece))
    for secret in sorted(found, key=len, reverse=True):
        if len(secret) >= 12:
            text = text.replace(secret, MARK)
    return text


def _secret_in(match: re.Match[str]) -> str:
    """Patterns capture the value, or only a prefix of it, or nothing."""
    values = [group for group in match.groups() if group and len(group) >= 16]
    return max(values, key=len, default=match[0]).strip()


def scrub_all(value: Any) -> Any:
    """`scrub` over every string in plain data."""
    if isinstance(value, str):
        return scrub(value)
    if isinstance(value, dict):
        return {key: scrub_all(item) for key, item in value.items()}
    if isinstance(value, list):
        return [scrub_all(item) for item in value]
    return value
