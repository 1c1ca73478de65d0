"""What a check's pattern is tried on, and for how long."""

from __future__ import annotations

from lingxi_hooks.posix import TimeLimit

_LINE_CHARACTERS = 10_000
_QUOTING = "\\'\"$\n"


def pieces(target: str, text: str) -> list[str]:
    """An edit's lines; or a command and each simple command in it, so that `^` holds after `&&`."""
    if target == "edit":
        return text.splitlines()
    # Most commands could match no pattern, and need no parser.
    from lingxi_hooks import shell

    return shell.pieces(text)


def word_of(literal: str) -> str:
    """What `searchable(command)` holds, if one of the command's pieces holds the literal.

    A piece may differ from the command in its spacing and quoting, and by words left out.
    """
    return max(map(searchable, literal.split()), key=len, default="")


def searchable(command: str) -> str:
    """In lower case and without quoting, since `--mode="a"` has the piece `--mode=a`."""
    for character in _QUOTING:
        command = command.replace(character, "")
    return command.lower()


def matches(pattern: str, texts: list[str], literals: list[str], seconds: float) -> list[int]:
    """Which of the texts match. Raises TimeoutError past `seconds` of processor time."""
    likely = sorted(
        {at for literal in literals for at, text in enumerate(texts) if literal in text.lower()}
    )
    if not likely:
        return []
    import re  # most commands hold no literal, and need no pattern

    search = re.compile(pattern).search
    with TimeLimit(seconds):
        return [at for at in likely if search(texts[at][:_LINE_CHARACTERS])]
