"""What git makes of the files in a work tree. Names are relative to its root."""

import re
from pathlib import Path

from lingxi_hooks.git import git
from lingxi_hooks.place import Place


def tracked(place: Place, names: list[str]) -> set[str]:
    if not place.git or not names:
        return set()
    listed = git(place.root, "--literal-pathspecs", "ls-files", "-z", *names, allowed=(0, 128))
    return set(listed.split("\0")) & set(names)


def ignored(place: Place, names: list[str]) -> set[str]:
    if not place.git:
        return set()
    # Git refuses a name that leads through a link.
    real = {name: place.relative(str(Path(place.root, name))) or name for name in names}
    listed = git(place.root, "check-ignore", "--", *real.values(), allowed=(0, 1, 128)).splitlines()
    return {name for name in names if real[name] in listed}


def to_add(place: Place, name: str) -> list[str]:
    """Git adds nothing through a link, so it is given the link and what that leads to."""
    for part in (*reversed(Path(name).parents), Path(name)):
        if Path(place.root, part).is_symlink():
            return [str(part), place.relative(str(Path(place.root, name))) or str(part)]
    return [name]


def keep_out(place: Place, name: str) -> None:
    """Have git ignore a file in this clone."""
    if not place.git or ignored(place, [name]):
        return
    exclude = Path(place.git, "info", "exclude")
    exclude.parent.mkdir(exist_ok=True)
    entry = "/" + re.sub(r"[][*?\\]", r"\\\g<0>", name)  # git reads an entry as a glob
    if exclude.exists() and entry.encode() in exclude.read_bytes().splitlines():
        return
    with exclude.open("a", encoding="utf-8") as file:
        file.write(f"\n{entry}\n")
