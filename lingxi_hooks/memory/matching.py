"""What a check's pattern is tried on, and for how long."""

from __future__ import annotations

from lingxi_hooks import quickjson
from lingxi_hooks.posix import TimeLimit

_LINE_CHARACTERS = 10_000
_QUOTING = "\\'\"$\n"
_STRING = r"""(["'`])(?:\\.|(?!\1)[^\\])*+\1(?!\w)"""
_COMMENT = r"#|//|/\*|<!--|--|\(\*|\{-|[;%]|^\s*\*"
_MARK = r"(?i)\blingxi:\s*allow(?![\w-])"


def pieces(target: str, text: str) -> list[str]:
    """An edit's lines; or a command and each simple command in it, so that `^` holds after `&&`."""
    if target == "edit":
        return text.splitlines()
    # Most commands could match no pattern, and need no parser.
    from lingxi_hooks import shell

    return shell.pieces(text)


def identity(line: str) -> str:
    """The same for a line wherever it stands, and however it is indented."""
    return line.removeprefix("\ufeff").strip()


def is_allowed(line: str) -> bool:
    """Whether its comment says `lingxi: allow`. In a string, those words are only data."""
    if "lingxi:" not in line.lower():
        return False
    import re

    code = re.sub(_STRING, "", line[-_LINE_CHARACTERS:])
    comment = re.search(_COMMENT, code)
    return bool(comment and re.search(_MARK, code[comment.end() :]))


def _is_notebook(path: str) -> bool:
    return path.endswith(".ipynb")


def source(path: str, content: str) -> str:
    """The content; of a notebook, what its cells say."""
    if not _is_notebook(path):
        return content
    try:
        return "\n".join("".join(cell["source"]) for cell in quickjson.loads(content)["cells"])
    except (ValueError, KeyError, TypeError):
        return content


def source_line(path: str, line: str) -> str:
    """One line of a file. A notebook holds each line of a cell as a JSON string in a list."""
    if _is_notebook(path) and line.lstrip().startswith('"'):
        try:
            return str(quickjson.loads(line.rstrip().removesuffix(","))).rstrip("\r\n")
        except ValueError:
            pass
    return line.removesuffix("\r")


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
