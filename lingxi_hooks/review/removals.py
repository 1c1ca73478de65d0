"""Which names a commit took out of the repository, so that no tracked file has them any more.

All names are looked for at once: in one pass over the last commits, and one over today's files.
"""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from lingxi_hooks.deliver import changes
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.git import git
from lingxi_hooks.place import Place, digest
from lingxi_hooks.state.removals import Removals

NAME = re.compile(r"\w+(?:[-.]\w+)*", re.ASCII)
_PART = re.compile(r"\w+", re.ASCII)
_MOST_COMMITS, _MOST_BYTES, _MOST_SECONDS = 500, 500_000, 5
# A changelog or a file of rules goes on naming what is gone.
_PROSE = (".md", ".mdc", ".mdx", ".rst", ".adoc")
_SETTINGS = ("", ".toml", ".json", ".yaml", ".yml", ".ini", ".cfg", ".txt", ".xml", ".mod")
# A partial clone must fetch nothing, and the user's settings must not have git run a program.
_LOG = (
    *("-c", "protocol.allow=never", "-c", f"core.bigFileThreshold={_MOST_BYTES}"),
    *("log", "--first-parent", "-m", "-p", "-U0", "-M", "--diff-filter=MDR", "--format=%x00%ct"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-prefix"),
)


def removals(place: Place, names: set[str], since: float) -> Removals:
    """For names in lower case. Where git fails or the repository is too large, none is found."""
    try:
        head = git(place.root, "rev-parse", "--verify", "HEAD")
    except LingxiError:
        return Removals()
    question = digest(" ".join([head, str(int(since)), *sorted(names)]))
    found = Removals.recover(place)
    if found.question != question:
        found = Removals(question=question)
        with suppress(LingxiError, TimeoutError):
            found = _look(place, names, since).replace(question=question)
        with suppress(OSError):
            found.save(place)
    return found


def _look(place: Place, names: set[str], since: float) -> Removals:
    anywhere: dict[str, float] = {}
    from_settings: dict[str, float] = {}
    for at, path, text in _removed(place, since):
        for name in names.intersection(_names_in(text)):
            anywhere.setdefault(name, at)
            if _holds_settings(path):
                from_settings.setdefault(name, at)
    gone = _absent(place, set(anywhere))
    return Removals(
        anywhere={name: at for name, at in anywhere.items() if name in gone},
        from_settings={name: at for name, at in from_settings.items() if name in gone},
    )


def _removed(place: Place, since: float) -> Iterator[tuple[int, str, str]]:
    """What each commit took from each file, the latest first. A file's name goes with the file."""
    limits = f"--max-count={_MOST_COMMITS}", f"--max-age={int(since)}"
    log = git(place.root, *_LOG, *limits, "HEAD", "--", timeout=_MOST_SECONDS)
    for at, commit in re.findall(r"(?m)^\0(\d+)\n([^\0]*)", log):
        for diff in commit.split("\ndiff --git ")[1:]:
            header, _, hunks = diff.partition("\n@@")
            named = re.search(r'(?m)^--- "?(.*?)"?\t?$', header)
            if named and _counts(named[1]):
                lines = [line for line in hunks.split("\n") if line.startswith("-")]
                if "\ndeleted file" in header:
                    lines.append(named[1])
                yield int(at), named[1], "\n".join(lines)


def _absent(place: Place, names: set[str]) -> set[str]:
    if not names:
        return names
    deadline = time.monotonic() + _MOST_SECONDS
    for path in filter(_counts, changes.files(place, "--cached")):
        text = path
        with suppress(OSError, LingxiError):
            text += "\n" + read_text(place.in_tree(path), _MOST_BYTES)
        names = names - _among(names, text)
        if not names:
            break
        if time.monotonic() > deadline:
            raise TimeoutError
    return names


def _among(names: set[str], text: str) -> set[str]:
    """Most files hold none of them, which is far quicker to see than all the names of a file."""
    text = text.lower()
    likely = {name for name in names if name in text}
    return likely & _names_in(text) if likely else likely


def _names_in(text: str) -> set[str]:
    """`date-fns.config.js` holds itself, `date-fns`, `config.js`, `date` and so on."""
    names = set(NAME.findall(text.lower()))
    for name in [name for name in names if "." in name or "-" in name]:
        parts = list(_PART.finditer(name))[:8]
        for at, first in enumerate(parts):
            names.update(name[first.start() : last.end()] for last in parts[at:])
    return names


def _counts(path: str) -> bool:
    return not path.startswith(".lingxi/") and not path.lower().endswith(_PROSE)


def _holds_settings(path: str) -> bool:
    """Whether it is no source code, and lies at the top or in a hidden folder there."""
    is_at_the_top = "/" not in path or path.startswith(".")
    return is_at_the_top and PurePosixPath(path).suffix.lower() in _SETTINGS
