"""INDEX.md, a table of the team's notes for people."""

import os
import re

from lingxi_hooks.files import read_text, write_text
from lingxi_hooks.place import TRACKED, Place
from lingxi_hooks.search.index import Index

_HEAD = """# Memory index

Generated from the notes; edit those.

| Note | Scope | Rule |
|---|---|---|
"""


def write_contents(place: Place, index: Index) -> None:
    """Only where git is told to ignore it."""
    if "memory/INDEX.md" not in read_text(place.in_tree(".lingxi", ".gitignore")).split():
        return
    path = place.in_tree(".lingxi", "memory", "INDEX.md")
    files = dict(index.db.execute("SELECT row, path FROM files"))
    rules = [rule for rule in index.live() if rule.scope in TRACKED]
    lines = []
    for rule in sorted(rules, key=lambda rule: (rule.scope, rule.id)):
        link = os.fsdecode(files[rule.row]).removeprefix(os.path.dirname(path) + "/")
        text = re.sub(r"([|<\[])", r"\\\1", rule.text)
        lines.append(f"| [{rule.id}](<{link}>) | {rule.scope} | {text} |\n")
    write_text(path, _HEAD + "".join(lines), durable=False)
