"""The full secret check, for all that goes to a model, and all that one writes into a note."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from lingxi_hooks.redact import MARK, find, masked

# Addresses are no secrets, and `redact` already takes whole key blocks and URL credentials.
_LEFT_OUT = ("IPPublicDetector", "PrivateKeyDetector", "BasicAuthDetector")
# Some of the library's patterns take quadratic time, so they see long lines in overlapping pieces.
_PIECE, _OVERLAP = 1000, 300
# Every vendor's key holds such a stretch. Most texts have none, and need not load the library.
_STRETCH = r"(?a)[^\W_]{24}|(?=[^\W_]{0,11}\d)[^\W_]{12}|(?=[\w-]{0,19}\d)[\w-]{20}"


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
    """The text without what `redact` or detect-secrets' vendor rules find.

    Nothing is verified online.
    """
    spans = find(text)
    for offset in range(0, len(text), _PIECE - _OVERLAP):
        piece = text[offset : offset + _PIECE]
        if not re.search(_STRETCH, piece):
            continue
        for pattern in _patterns():
            for start, end in map(_secret_in, pattern.finditer(piece)):
                if end - start >= 12 and MARK not in piece[start:end]:
                    spans.append((offset + start, offset + end))
    return masked(text, spans)


def _secret_in(match: re.Match[str]) -> tuple[int, int]:
    """Patterns capture the value, or only a prefix of it, or nothing and what delimits it."""
    spans = [match.span(number + 1) for number in range(len(match.groups()))]
    if values := [(start, end) for start, end in spans if end - start >= 16]:
        return max(values, key=lambda span: span[1] - span[0])
    secret = match[0].strip(' \t\r\n=:"')
    start = match.start() + match[0].index(secret)
    return start, start + len(secret)


def scrub_all(value: Any, spared: Sequence[str] = ()) -> Any:
    """`scrub` over every string in plain data, but not over the `spared` passages in them."""
    if isinstance(value, str):
        for passage in spared:
            if passage in value:
                return passage.join(scrub_all(value.split(passage), spared))
        return scrub(value)
    if isinstance(value, dict):
        return {key: scrub_all(item, spared) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [scrub_all(item, spared) for item in value]
    return value


def with_secrets(value: Any) -> Iterator[str]:
    """The strings in plain data that seem to hold a secret."""
    if isinstance(value, str) and scrub(value) != value:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from with_secrets(item)
