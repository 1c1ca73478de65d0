"""The edit checks on a git diff, and on the files as they are today."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lingxi_hooks.deliver.checks import Checker, Hit
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.git import git
from lingxi_hooks.memory.check import compile_check
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.matching import matches
from lingxi_hooks.memory.note import Note
from lingxi_hooks.place import Place

_MOST_FILES = 5000


def files(place: Place, *flags: str) -> list[str]:
    """Those that git tracks or would; with flags, the kind that they name."""
    kinds = flags or ("--cached", "--others")
    listed = git(place.root, "ls-files", "-z", "--exclude-standard", *kinds)
    return [name for name in listed.split("\0") if name and not name.startswith(".lingxi/")]


def under(globs: list[str], names: list[str]) -> Iterator[str]:
    compiled = compile_globs(globs)[::-1]
    for name in names:
        # The last glob that matches decides.
        includes = (
            include for text, regex, include in compiled if text in name and re.search(regex, name)
        )
        if next(includes, not globs):
            yield name


def _lines(place: Place, name: str) -> list[str]:
    with suppress(OSError, LingxiError):
        if Path(path := place.in_tree(name)).is_file():
            return read_text(path).split("\n")
    return []


def matches_today(place: Place, note: Note) -> int | None:
    """How many lines of today's files a note's edit check would stop; None if that is unknown."""
    with suppress(LingxiError, TimeoutError, StopIteration):
        check = next(check for check in compile_check(note.check) if check.target == "edit")
        names = list(under(note.paths, files(place)))[:_MOST_FILES]
        return sum(
            len(matches(check.pattern, _lines(place, name), check.literals, 1)) for name in names
        )
    return None


def check_changes(checker: Checker, base: str, *, staged: bool) -> Iterator[tuple[int, Hit]]:
    """The hits in what was added since `base`, each with its line number.

    Untracked files count unless `staged`.
    """
    place = checker.place
    flags = [*_DIFF, "--cached"] if staged else _DIFF
    added = _added_lines(git(place.root, "diff", *flags, _start(place, base), "--"))
    if not staged:
        for name in files(place, "--others"):
            added[name] = list(enumerate(_lines(place, name), 1))
    for name, lines in added.items():
        for hit in checker.on_lines(name, [text for _, text in lines]):
            yield lines[hit.at][0], hit


# The user's settings must change neither the form of the diff, nor have git run a program.
_DIFF = (
    "-U0",
    "-M",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-prefix",
    "--inter-hunk-context=0",
)


def _start(place: Place, base: str) -> str:
    """Where this branch left `base`; in a repository without commits, the empty tree."""
    found = git(
        place.root,
        "rev-parse",
        "-q",
        "--verify",
        "--end-of-options",
        f"{base}^{{commit}}",
        allowed=(0, 1),
    )
    if found:
        fork = git(place.root, "merge-base", found.strip(), "HEAD", allowed=(0, 1))
        return (fork or found).strip()
    if base != "HEAD":
        raise LingxiError(
            f"`{base}` is no commit here. Fetch it first; in CI, check out with the full history."
        )
    return git(place.root, "hash-object", "-t", "tree", "--stdin").strip()


def _marked(hunk: str, sign: str) -> list[str]:
    return [line[1:] for line in hunk.split("\n") if line.startswith(sign)]


def _added_lines(diff: str) -> dict[str, list[tuple[int, str]]]:
    """Per file. As in the hook, a line that was only moved or indented is not new."""
    added: dict[str, list[tuple[int, str]]] = {}
    for part in re.split(r"(?m)^diff --git .*\n", diff):
        header, *hunks = re.split(r"(?m)^@@ -\S+ \+(\d+).*\n", part)
        if not hunks or not (named := re.search(r"(?m)^\+\+\+ (.*?)\t?$", header)):
            continue
        name = named[1]
        if name.startswith('"'):
            name = re.sub(r'\\(["\\])', r"\1", name[1:-1])
        starts, bodies = hunks[::2], hunks[1::2]
        removed = Counter(text.strip() for body in bodies for text in _marked(body, "-"))
        lines = added.setdefault(name, [])
        for start, body in zip(starts, bodies, strict=True):
            for number, text in enumerate(_marked(body, "+"), int(start)):
                removed[text.strip()] -= 1
                if removed[text.strip()] < 0:
                    lines.append((number, text.removesuffix("\r")))
    return added
