"""JSON with comments. It is rewritten as JSON, and each comment goes back where it stood."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lingxi_hooks.formats import jsontext

NAME = "JSON"

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*(?s:.*?)\*/"
_STRING_OR_COMMENTS = re.compile(rf"({_STRING})|(?<!\s)(?:\s*+(?:{_COMMENT}))++")
_TOKEN = re.compile(
    rf"(?P<token>\A|{_STRING}|[][{{}}:]|[^][{{}}:,\s/]++)"
    rf"(?P<before_comma>(?:\s*+(?:{_COMMENT}))*+)(?:\s*+,)?"
    rf"(?P<after_comma>(?:\s*+(?:{_COMMENT}))*+)"
)


@dataclass
class _Token:
    place: tuple[str | int, ...]
    """Where it stands in the data, whatever the layout."""
    end: int
    """Past its comma, if it has one."""
    comments: list[str]
    """Those that follow it, with the space before each."""


def parse(text: str) -> dict[str, Any]:
    return jsontext.parse(_bare(text))


def rewrite(text: str, wanted: dict[str, Any]) -> str:
    bare = jsontext.rewrite(_bare(text), wanted)
    ends = {token.place: token.end for token in _tokens(bare)}
    comments: dict[int, list[str]] = {}
    end = 0
    for token in _tokens(text):
        end = ends.get(token.place, end)  # those of an entry that is gone move up
        comments.setdefault(end, []).extend(token.comments)
    for end in sorted(comments, reverse=True):
        for comment in reversed(comments[end]):
            bare = bare[:end] + _joined(comment, bare[end:])
    return bare


def _bare(text: str) -> str:
    return _STRING_OR_COMMENTS.sub(lambda match: match[1] or "", text)


def _joined(comments: str, rest: str) -> str:
    """A comment that runs to the end of its line may not swallow the rest."""
    is_open = re.findall(_COMMENT, comments)[-1].startswith("//")
    return comments + ("\n" if is_open and rest.partition("\n")[0].strip() else "") + rest


def _tokens(text: str) -> Iterator[_Token]:
    """Those of a valid text. The first is its empty beginning."""
    path: list[str | int] = []
    previous = ""
    for match in _TOKEN.finditer(text):
        token = match["token"]
        if token in ("}", "]"):
            path.pop()
        elif path and isinstance(path[-1], int):
            path[-1] += 1
        elif path and ":" not in (previous, token):
            path[-1] = token
        role = token if token in "{}[]:" else "value" if previous == ":" else "name"
        comments = [match[name] for name in ("before_comma", "after_comma") if match[name]]
        yield _Token((*path, role), match.end(), comments)
        if token in ("{", "["):
            path.append("" if token == "{" else 0)
        previous = token
