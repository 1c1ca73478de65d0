"""A history's checkouts, all laid onto one scratch repository."""

import re
from collections.abc import Iterable
from pathlib import Path

_HOME = r"/(?:home|Users)/[\w.-]+"


def checkouts(directories: Iterable[str]) -> list[str]:
    """The roots among the folders that were worked in, the innermost first."""
    roots: list[str] = []
    for directory in sorted(set(directories), key=len):
        around = next((root for root in roots if directory.startswith(root + "/")), None)
        if around is None or "worktrees/" in directory.removeprefix(around):
            roots.insert(0, directory)
    return roots


class Paths:
    def __init__(self, roots: list[str], repository: Path) -> None:
        # A name without spaces, since it goes into commands unquoted.
        self._repository = repository.with_name("checkout")
        self._repository.symlink_to(repository)
        self._elsewhere = repository.with_name("elsewhere")
        names = "|".join(map(re.escape, roots))
        self._pattern = re.compile(rf"(?P<root>{names})(?![\w.-])|{_HOME}")

    def mapped(self, text: str) -> str:
        return self._pattern.sub(self._target, text)

    def _target(self, found: re.Match[str]) -> str:
        return str(self._repository if found["root"] else self._elsewhere)
