"""The instruction files that Claude Code is sure to load at a conversation's start."""

import os
import re

from lingxi_hooks.hosts.claude import HOST, home
from lingxi_hooks.hosts.prose import front_matter, prose
from lingxi_hooks.hosts.tree import folders_down_to, settings_text, text_in
from lingxi_hooks.place import Place

_MOST_FILES = 60
_MOST_HOPS = 4
# It imports only the extensions that it knows for text.
_EXTENSIONS = ("", ".md", ".txt")


def texts(place: Place, cwd: str) -> list[str]:
    # A conversation's cwd follows the agent's `cd`; what is loaded depends on where it began.
    launched = os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or cwd)
    folders = folders_down_to(place, launched)
    paths = [path for folder in folders for path in _files_of(place, folder)]
    if not paths or _is_restricted(folders):
        return []
    found: dict[str, str] = {}
    for _ in range(1 + _MOST_HOPS):
        imported = []
        for path in map(os.path.realpath, paths):
            if path in found or len(found) == _MOST_FILES:
                continue
            text = text_in(place, path)
            if text and "paths" not in front_matter(text):
                found[path] = text
                imported += _imports(path, text)
        # An import from outside the launch folder waits for the user's approval.
        paths = [path for path in imported if path.startswith(os.path.join(launched, ""))]
    return list(found.values())


def _files_of(place: Place, folder: str) -> list[str]:
    paths = [os.path.join(folder, name) for name in HOST.instruction_files]
    rules = os.path.join(folder, HOST.rules_folder)
    if os.path.isdir(rules) and place.relative(rules):
        for parent, _, names in os.walk(rules):
            paths += [os.path.join(parent, name) for name in sorted(names) if name.endswith(".md")]
    return list(filter(os.path.isfile, paths))


def _is_restricted(folders: list[str]) -> bool:
    """Whether the user has switched off any instruction files. Which ones is not worked out."""
    if os.environ.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
        return True
    return any(
        "claudeMdExcludes" in settings_text(os.path.join(folder, name))
        for folder in (home(), *(os.path.join(folder, ".claude") for folder in folders))
        for name in ("settings.json", "settings.local.json")
    )


def _imports(path: str, text: str) -> list[str]:
    if "@" not in text:
        return []
    names = []
    for paragraph in prose(text).split("\n\n"):
        before_html = re.split(r"(?m)^\s*<", paragraph, maxsplit=1)[0]
        outside_code = re.sub(r"(?s)(`++).*?(?:(?<!`)\1(?!`)|\Z)", "`", before_html)
        names += re.findall(r"(?<!\S)@([\w./-]+)(?![^\s#])", outside_code)
    return [
        os.path.realpath(os.path.join(os.path.dirname(path), name))
        for name in (name.rstrip(".") for name in names)
        if os.path.splitext(name)[1] in _EXTENSIONS
    ]
