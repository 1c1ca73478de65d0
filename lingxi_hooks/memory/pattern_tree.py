"""The structure of a regular expression that `re.compile` has accepted.

The standard library's parser is private, and the published grammars read JavaScript's syntax:
they take `[]a]`, `\\101` and verbose mode for something else. Nothing is validated here.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

_DEEPEST = 50
_CONTROLS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_CATEGORY_SAMPLES = {"d": "1", "D": "a", "s": " ", "S": "a", "w": "a", "W": "-"}
_BOUNDS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
USUAL_CHARACTERS = "a1 -A"


class UnknownSyntaxError(Exception):
    """The pattern is valid, but cannot be read here."""


@dataclass
class Character:
    text: str
    ignores_case: bool


@dataclass
class Wildcard:
    """What stands for no fixed text: a class, an anchor or a back-reference."""

    sample: str


@dataclass
class Group:
    branches: list[list[Node]]
    looks_around: bool = False
    is_negative: bool = False


@dataclass
class Repeat:
    item: Node
    least: int
    most: int | None


Node = Character | Wildcard | Group | Repeat


def parse(compiled: re.Pattern[str]) -> Group:
    reader = _Reader(compiled.pattern)
    tree = Group(reader.branches(compiled.flags, depth=0))
    if reader.at != len(compiled.pattern):
        raise UnknownSyntaxError
    return tree


class _Reader:
    def __init__(self, source: str) -> None:
        self.source = source
        self.at = 0

    def branches(self, flags: int, depth: int) -> list[list[Node]]:
        """The alternatives, up to a closing parenthesis or the end."""
        if depth > _DEEPEST:
            raise UnknownSyntaxError
        branches: list[list[Node]] = [[]]
        while self.at < len(self.source) and self.source[self.at] != ")":
            nodes = branches[-1]
            if self._skip_filler(flags):
                continue
            if self._take(r"\|"):
                branches.append([])
            elif nodes and (bounds := self._bounds()):
                nodes[-1] = Repeat(nodes[-1], *bounds)
            else:
                nodes.append(self._item(flags, depth))
        return branches

    def _take(self, form: str) -> re.Match[str] | None:
        match = re.compile(form, re.DOTALL).match(self.source, self.at)
        if match:
            self.at = match.end()
        return match

    def _expect(self, form: str) -> re.Match[str]:
        if match := self._take(form):
            return match
        raise UnknownSyntaxError

    def _skip_filler(self, flags: int) -> bool:
        """Comments, verbose spacing, and the global flags, which `re.compile` has told us."""
        if self._take(r"\(\?#(?:\\.|[^\\)])*\)|\(\?[aimsux]+\)"):
            return True
        if flags & re.VERBOSE:
            return bool(self._take(r"[ \t\n\r\v\f]+|#(?:\\.|[^\\\n])*"))
        return False

    def _bounds(self) -> tuple[int, int | None] | None:
        """A quantifier's, be it greedy, lazy or possessive. Other braces are plain text."""
        if match := self._take(r"([*+?])[?+]?"):
            return _BOUNDS[match[1]]
        if match := self._take(r"\{([0-9]+)\}[?+]?"):
            return int(match[1]), int(match[1])
        if match := self._take(r"\{([0-9]*),([0-9]*)\}[?+]?"):
            most = int(match[2]) if match[2] else None
            return int(match[1] or 0), most
        return None

    def _item(self, flags: int, depth: int) -> Node:
        if self._take(r"[$^]|\\[AbBZz]|\(\?P=[^)]+\)"):
            return Wildcard("")
        if self._take(r"\\(?![0-7]{3})[1-9][0-9]?"):  # three octal digits are a character
            return Wildcard("")
        if self._take(r"\."):
            return Wildcard("a")
        if self._take(r"\("):
            return self._group(flags, depth + 1)
        if match := self._take(r"\[(\^?+)((?:\\.|[^\\])(?:\\.|[^\\\]])*)\]"):
            return _class(match, flags)
        return self.member(flags)

    def _group(self, flags: int, depth: int) -> Group:
        if match := self._take(r"\?<?([=!])"):
            branches = self.branches(flags, depth)
            group = Group(branches, looks_around=True, is_negative=match[1] == "!")
        elif self._take(r"\?\([^)]+\)"):
            group = Group(self.branches(flags, depth))
            if len(group.branches) == 1:  # a condition that fails then matches the empty text
                group.branches.append([])
        elif match := self._take(r"\?([aimsux]*)(?:-([imsx]+))?:"):
            inner_flags = (flags | _flags(match[1])) & ~_flags(match[2] or "")
            group = Group(self.branches(inner_flags, depth))
        else:
            self._expect(r"\?P<[^>]+>|\?>|(?!\?)")
            group = Group(self.branches(flags, depth))
        self._expect(r"\)")
        return group

    def member(self, flags: int) -> Character | Wildcard:
        """A character or a category, which are written alike inside and outside a class."""
        if match := self._take(r"\\([dDsSwW])"):
            return Wildcard(_CATEGORY_SAMPLES[match[1]])
        return Character(self._character(), ignores_case=bool(flags & re.IGNORECASE))

    def _character(self) -> str:
        if match := self._take(r"\\(?:x..|u....|U........)"):
            return chr(int(match[0][2:], 16))
        if match := self._take(r"\\([0-7]{1,3})"):
            return chr(int(match[1], 8))
        if match := self._take(r"\\N\{([^}]+)\}"):
            return unicodedata.lookup(match[1])
        if match := self._take(r"\\([abfnrtv])"):
            return _CONTROLS[match[1]]
        return self._expect(r"\\[^a-zA-Z0-9]|[^\\]")[0][-1]


def _flags(letters: str) -> int:
    """Those that change how a pattern is read."""
    flags = 0
    if "i" in letters:
        flags |= re.IGNORECASE
    if "x" in letters:
        flags |= re.VERBOSE
    return flags


def _class(match: re.Match[str], flags: int) -> Character | Wildcard:
    source, negation, members = match[0], match[1], match[2]
    if negation:
        allowed = (character for character in USUAL_CHARACTERS if re.match(source, character))
        return Wildcard(next(allowed, "\x01"))
    reader = _Reader(members)
    first = reader.member(flags)
    if isinstance(first, Character) and reader.at < len(members):
        return Wildcard(first.text)
    return first
