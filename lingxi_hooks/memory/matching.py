"""What a check's pattern is tried on, and for how long."""

from __future__ import annotations

import re

from lingxi_hooks.posix import TimeLimit

_LINE_CHARACTERS = 10_000
_SIMPLE_COMMAND = r"""(?:"(?:\\.|[^"\\])*+"|'[^']*+'|\\.|[^;&|\n()])++"""
_PREFIX = r"^(?:\s|\w+=\S*\s|(?:then|do|else|time|env)\s)+"


def pieces(target: str, text: str) -> list[str]:
    """An edit's lines; or a command and each simple command in it, so that `^` holds after `&&`."""
    if target == "edit":
        return text.splitlines()
    text = text.replace("\\\n", " ")
    simple = [re.sub(_PREFIX, "", part).rstrip() for part in re.findall(_SIMPLE_COMMAND, text)]
    return [text, *simple]


def matches(pattern: str, texts: list[str], literals: list[str], seconds: float) -> list[int]:
    """Which of the texts match. Raises TimeoutError past `seconds` of processor time."""
    likely = sorted(
        {at for literal in literals for at, text in enumerate(texts) if literal in text.lower()}
    )
    if not likely:
        return []
    search = re.compile(pattern).search
    with TimeLimit(seconds):
        return [at for at in likely if search(texts[at][:_LINE_CHARACTERS])]
