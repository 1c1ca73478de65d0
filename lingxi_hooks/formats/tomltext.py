"""TOML, rewritten only where its data changes."""

from typing import Any

import tomlrt

from lingxi_hooks.formats.values import same

NAME = "TOML"


def parse(text: str) -> dict[str, Any]:
    return tomlrt.loads(text).to_dict()


def rewrite(text: str, wanted: dict[str, Any]) -> str:
    document = tomlrt.loads(text)
    _update(document, document.to_dict(), wanted)
    return tomlrt.dumps(document)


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
