"""TOML, rewritten only where its data changes."""

from collections import Counter
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import tomlrt

from lingxi_hooks.formats.values import same

NAME = "TOML"


def parse(text: str) -> dict[str, Any]:
    return tomlrt.loads(text).to_dict()


def rewrite(text: str, wanted: dict[str, Any]) -> str:
    document = tomlrt.loads(text)
    old = document.to_dict()
    _update(document, old, wanted)
    updated = tomlrt.dumps(document)
    # The library puts a new table above the last comments, and removes one with those above it.
    for gentler in (_appended(text, _added(old, wanted)), _with_comments_of(text, updated)):
        with suppress(ValueError):
            if same(parse(gentler), wanted):
                return gentler
    return updated


def _added(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    added = {}
    for key, value in new.items():
        if key not in old:
            added[key] = value
        elif isinstance(value, dict) and isinstance(old[key], dict) and not same(old[key], value):
            added[key] = _added(old[key], value)
    return added


def _appended(text: str, values: dict[str, Any]) -> str:
    document = tomlrt.loads("")
    _update(document, {}, values)
    added = tomlrt.dumps(document)
    if not text:
        return added
    # The file ends as it did, so that a removal gives back the very bytes.
    return f"{text}\n{added}" if text.endswith("\n") else f"{text}\n\n{added.rstrip()}"


def _with_comments_of(before: str, after: str) -> str:
    """Put back the comment lines that went with a removed entry. We write none ourselves."""
    old, new = before.split("\n"), after.split("\n")
    lost = Counter(line for line in old if line.lstrip().startswith("#")) - Counter(new)
    if not lost:
        return after
    lines = []
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            gone = [line for line in old[old_start:old_end] if line in lost or not line.strip()]
            while gone and gone[-1] not in lost:
                gone.pop()
            lines += gone
        lines += new[new_start:new_end]
    return "\n".join(lines)


def _update(
    table: tomlrt.Document | tomlrt.Table, old: dict[str, Any], new: dict[str, Any]
) -> None:
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _update(table[key], old[key], value)
        elif isinstance(value, dict) and not _is_inline(table):
            table[key] = _section(value)
        elif key not in old or not same(old[key], value):
            table[key] = value
    for key in old.keys() - new.keys():
        del table[key]


def _is_inline(table: tomlrt.Document | tomlrt.Table) -> bool:
    return isinstance(table, tomlrt.Table) and table.is_inline


def _section(values: dict[str, Any]) -> tomlrt.Table:
    return tomlrt.Table.section(
        {
            key: _section(value) if isinstance(value, dict) else value
            for key, value in values.items()
        }
    )
