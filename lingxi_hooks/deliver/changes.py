"""Which lines of a checkout are new, by git. One that was moved, indented or merged in is not."""

import os
import re
from collections import Counter

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.git import git
from lingxi_hooks.memory.matching import identity, source_line
from lingxi_hooks.place import Place

Lines = dict[str, list[tuple[int, str]]]
"""By file: lines, each with its number."""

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
_DEEPEN = "Run `git fetch --unshallow`; in CI, check out with the full history (`fetch-depth: 0`)."


def files(place: Place, *flags: str, timeout: float | None = None) -> list[str]:
    """Those that git tracks or would; with flags, the kind that they name."""
    kinds = flags or ("--cached", "--others")
    listed = git(place.root, "ls-files", "-z", "--exclude-standard", *kinds, timeout=timeout)
    return [name for name in listed.split("\0") if name and not name.startswith(".lingxi/")]


def lines_of(place: Place, name: str) -> list[str]:
    """None, unless it is a text file in the work tree."""
    try:
        path = place.in_tree(name)
        content = read_text(path) if os.path.isfile(path) else ""
    except (OSError, LingxiError):
        return []
    return [source_line(name, line) for line in content.split("\n")]


def whole(place: Place, names: list[str]) -> Lines:
    return {name: list(enumerate(lines_of(place, name), 1)) for name in names}


def staged_files(place: Place) -> set[str]:
    return set(git(place.root, "diff", "--cached", "--name-only", "-z").split("\0"))


def being_merged(place: Place) -> list[str]:
    """The commits that a merge under way brings in."""
    path = os.path.join(place.own_git, "MERGE_HEAD")
    if os.path.isfile(path):
        return read_text(path).split()
    # Git runs the hook of a merge without conflicts before it writes that file.
    return [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]


def uncommitted(place: Place, base: str, *, staged: bool) -> Lines:
    """What is new since this branch left `base`. Untracked files count unless `staged`."""
    untracked = {} if staged else whole(place, files(place, "--others"))
    flags = ["--cached"] if staged else []
    first, *others = [
        _new(_diff(place, *flags, start), untracked) for start in _starts(place, base)
    ]
    for other in others:  # in a merge, a line is new if neither side has it
        first = {name: sorted({*lines} & {*other.get(name, ())}) for name, lines in first.items()}
    return first


def between(place: Place, base: str, tip: str) -> Lines:
    """What the commits of `tip` have added since they left `base`."""
    end = _commit(place, tip)
    return _new(_diff(place, _fork(place, base, end), end), {})


def taken_out(place: Place, wanted: set[str], seconds: float) -> Counter[str]:
    """How often each of these lines was committed, and stands nowhere in the work tree now."""
    found: Counter[str] = Counter()
    for start in _starts(place, "HEAD"):
        diff = _diff(place, start, timeout=seconds)
        if wanted.isdisjoint(diff.removed):
            continue
        untracked = whole(place, files(place, "--others", timeout=seconds))
        added = [line for lines in (diff.added | untracked).values() for _, line in lines]
        found |= diff.removed - Counter(map(identity, added))
    return found


def holding(place: Place, line: str, seconds: float) -> list[str]:
    """The tracked files in which this text stands."""
    arguments = ("grep", "-IlzF", "--no-color", "-e", line)
    return git(place.root, *arguments, allowed=(0, 1), timeout=seconds).split("\0")[:-1]


def _starts(place: Place, base: str) -> list[str]:
    """What the work is compared with: one commit, and in a merge one for each side."""
    if base != "HEAD":
        return [_fork(place, base, tip) for tip in ("HEAD", *being_merged(place))]
    if not _find(place, "HEAD"):
        return [git(place.root, "hash-object", "-t", "tree", "--stdin").strip()]
    return ["HEAD", *(_commit(place, name) for name in being_merged(place))]


def _fork(place: Place, base: str, tip: str) -> str:
    start = _commit(place, base)
    fork = git(place.root, "merge-base", "--end-of-options", start, tip, allowed=(0, 1)).strip()
    if not fork and _is_shallow(place):
        raise LingxiError(
            f"This clone is too shallow to tell which lines are new since `{base}`. {_DEEPEN}"
        )
    return fork or start


def _commit(place: Place, name: str) -> str:
    if found := _find(place, name):
        return found
    if _is_shallow(place):
        raise LingxiError(f"`{name}` is no commit in this shallow clone. Fetch it. {_DEEPEN}")
    raise LingxiError(f"`{name}` is no commit here. Fetch it first.")


def _find(place: Place, name: str) -> str:
    arguments = ("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")
    return git(place.root, *arguments, allowed=(0, 1)).strip()


def _is_shallow(place: Place) -> bool:
    return git(place.root, "rev-parse", "--is-shallow-repository").strip() == "true"


class _Diff:
    def __init__(self) -> None:
        self.added: Lines = {}
        self.removed: Counter[str] = Counter()
        """Neither holds a line that was only moved or indented within its file."""


def _diff(place: Place, *arguments: str, timeout: float | None = None) -> _Diff:
    diff = _Diff()
    text = git(place.root, "diff", *_DIFF, *arguments, "--", timeout=timeout)
    for part in re.split(r"(?m)^diff --git .*\n", text):
        header, *hunks = re.split(r"(?m)^@@ -\S+ \+(\d+).*\n", part)
        if not hunks:
            continue
        old_name, name = _name(header, "---"), _name(header, "+++")
        starts, bodies = hunks[::2], hunks[1::2]
        removed = Counter(
            identity(line) for body in bodies for line in _marked(old_name, body, "-")
        )
        added = [
            numbered
            for start, body in zip(starts, bodies, strict=True)
            for numbered in enumerate(_marked(name, body, "+"), int(start))
        ]
        diff.added[name] = _beyond(removed, added)
        diff.removed += removed
    return diff


def _name(header: str, sign: str) -> str:
    line = next(line for line in header.split("\n") if line.startswith(f"{sign} "))
    name = line.removeprefix(f"{sign} ").removesuffix("\t")
    return re.sub(r'\\(["\\])', r"\1", name[1:-1]) if name.startswith('"') else name


def _marked(name: str, hunk: str, sign: str) -> list[str]:
    return [source_line(name, line[1:]) for line in hunk.split("\n") if line.startswith(sign)]


def _new(diff: _Diff, untracked: Lines) -> Lines:
    """Each removed line accounts for one that was added elsewhere."""
    added = diff.added | untracked

    def share_of_moved(name: str) -> float:
        moved = [line for _, line in added[name] if identity(line) in diff.removed]
        return len(moved) / max(len(added[name]), 1)

    # Of a file that was moved and one that repeats a line of it, the second is the one to blame.
    for name in sorted(added, key=share_of_moved, reverse=True):
        added[name] = _beyond(diff.removed, added[name])
    return added


def _beyond(removed: Counter[str], added: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The added lines that no removed one accounts for. It uses up those that do."""
    new = []
    for number, line in added:
        if removed[identity(line)]:
            removed[identity(line)] -= 1
        else:
            new.append((number, line))
    return new
