"""Where a rule file's front matter says that its rules apply."""

import re
from typing import Any

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory import keys, markdown
from lingxi_hooks.text import one_line

_EVERYTHING = {"*", "**", "**/*", "**/**"}


def load(source: str) -> dict[str, Any]:
    """By lower-case key. Editors write values that are no YAML, as `globs: *.ts`."""
    try:
        front = dict(markdown.load_front(source))
    except LingxiError:
        front = {}
        for entry in re.split(r"(?m)^(?=[\w-]+:)", source):
            front |= _entry(entry)
    return {str(key).lower(): value for key, value in front.items()}


def _entry(source: str) -> dict[str, Any]:
    try:
        return dict(markdown.load_front(source))
    except LingxiError:
        key, _, value = source.partition(":")
        value = re.sub(r"(?m)(?:^|\s)#.*|^\s*- ", "", value).strip()
        if value.startswith("[") and value.endswith("]"):
            value = value[1:-1]
        return {key: ",".join(filter(None, map(str.strip, value.split("\n"))))}


def description(front: dict[str, Any]) -> str:
    return one_line(str(front.get("description") or ""))


def _always_applies(front: dict[str, Any]) -> bool:
    return str(front.get("alwaysapply")).lower() == "true" or front.get("trigger") == "always_on"


def condition(front: dict[str, Any]) -> str:
    """The description of a file that an editor loads only when that fits the work."""
    is_on_request = "alwaysapply" in front or "trigger" in front
    if is_on_request and not _always_applies(front) and not _listed(front.get("globs")):
        return description(front)
    return ""


def globs(front: dict[str, Any], folder: str) -> list[str]:
    """As a note's `paths`, for a file whose rules are confined to `folder`."""
    found = _listed(front.get("paths")) + _listed(front.get("filematchpattern"))
    if not _always_applies(front):
        found += _listed(front.get("globs"))
    # In `applyTo`, a glob without a slash means one folder. In ours, it means any.
    found += [
        glob if "/" in glob or glob.startswith("**") else f"/{glob}"
        for glob in _listed(front.get("applyto"))
    ]
    if _EVERYTHING & set(found):
        exceptions = [glob for glob in found if glob.startswith("!")]
        found = ["**", *exceptions] if exceptions else []
    if not folder:
        return found
    return [_under(folder, glob) for glob in found or ["**"]]


def _listed(value: Any) -> list[str]:
    entries = value if isinstance(value, list) else [value]
    if not all(isinstance(entry, str | None) for entry in entries):
        raise LingxiError("the globs in its front matter are not text; put each in quotes")
    each = (glob.strip("\"' ") for entry in entries if entry for glob in keys.words(str(entry)))
    return list(filter(None, each))


def _under(folder: str, glob: str) -> str:
    if glob.startswith("!"):
        return "!" + _under(folder, glob[1:])
    if glob.startswith(f"{folder}/"):
        return glob
    if "/" in glob.rstrip("/") or glob == "**":
        return f"{folder}/{glob.removeprefix('./').lstrip('/')}"
    return f"{folder}/**/{glob}"
