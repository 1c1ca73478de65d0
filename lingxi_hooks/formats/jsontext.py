"""JSON, rewritten only where its data changes. The standard decoder finds where each value ends."""

import json
import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Any

from lingxi_hooks.formats.values import fingerprint, same

NAME = "JSON"

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\n]*")
_INDENT = re.compile(r"\n([ \t]*)\S")


@dataclass
class _Entry:
    """A member of an object or an item of an array, as it is written."""

    before: str
    label: str
    """The key with its colon and spaces. Empty in an array."""
    source: str
    after: str = ""
    key: str = ""
    value: Any = None


def parse(text: str) -> dict[str, Any]:
    data = json.loads(text) if text.strip() else {}
    if not isinstance(data, dict):
        raise ValueError("it holds no object")
    return data


def rewrite(text: str, wanted: dict[str, Any]) -> str:
    text = text if text.strip() else "{}\n"
    source, old = text.strip(), parse(text)
    if not old:
        step: str | None = "  "
    else:
        step = match[1] if (match := _INDENT.search(source)) else None
    return text.replace(source, _Writer(step).rewrite(source, old, wanted, "\n"), 1)


@dataclass
class _Writer:
    """`margin` is the space before a value's entry: a line break and its indentation, if any."""

    step: str | None
    """One level of indentation. None for a file of one line."""

    def rewrite(self, source: str, old: Any, new: Any, margin: str) -> str:
        if same(old, new):
            return source
        if not (old and new and isinstance(old, dict | list) and type(old) is type(new)):
            return self._fresh(new, margin)
        entries = _entries(source)
        first, last = entries[0], entries[-1]
        between = last.before if len(entries) > 1 else first.before or " "
        if isinstance(new, dict):
            kept = self._members(entries, new, between)
        else:
            kept = self._items(entries, new, between)
        # The space inside the brackets stays there, whichever entries come and go.
        parts = []
        for number, entry in enumerate(kept):
            before = between if entry.before == first.before else entry.before
            after = "" if entry.after == last.after or entry is kept[-1] else entry.after
            parts.append((before if number else first.before) + entry.label + entry.source + after)
        return source[0] + ",".join(parts) + last.after + source[-1]

    def _members(self, entries: list[_Entry], new: dict[str, Any], margin: str) -> list[_Entry]:
        in_force = {entry.key: entry for entry in entries}  # of a repeated key, the last
        kept = [
            self._changed(entry, new[entry.key]) if entry is in_force[entry.key] else entry
            for entry in entries
            if entry.key in new
        ]
        for key, value in new.items():
            if key not in in_force:
                kept.append(_Entry(margin, f"{json.dumps(key)}: ", self._fresh(value, margin)))
        return kept

    def _items(self, entries: list[_Entry], new: list[Any], margin: str) -> list[_Entry]:
        old_prints = [fingerprint(entry.value) for entry in entries]
        matcher = SequenceMatcher(None, old_prints, list(map(fingerprint, new)), autojunk=False)
        kept: list[_Entry] = []
        for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            olds, values = entries[old_start:old_end], new[new_start:new_end]
            kept += map(self._changed, olds, values)
            kept += [
                _Entry(margin, "", self._fresh(value, margin)) for value in values[len(olds) :]
            ]
        return kept

    def _changed(self, entry: _Entry, value: Any) -> _Entry:
        return replace(entry, source=self.rewrite(entry.source, entry.value, value, entry.before))

    def _fresh(self, value: Any, margin: str) -> str:
        _, line_break, indent = margin.rpartition("\n")
        text = json.dumps(value, indent=self.step if line_break else None, ensure_ascii=False)
        return text.replace("\n", "\n" + indent)


def _entries(source: str) -> list[_Entry]:
    """Those of a valid object or array that is not empty."""
    entries = []
    start = 1
    while start < len(source):
        label_start = value_start = _past_space(source, start)
        key = ""
        if source[0] == "{":
            key, key_end = _DECODER.raw_decode(source, label_start)
            value_start = _past_space(source, _past_space(source, key_end) + 1)
        value, value_end = _DECODER.raw_decode(source, value_start)
        end = _past_space(source, value_end)
        entries.append(
            _Entry(
                before=source[start:label_start],
                label=source[label_start:value_start],
                source=source[value_start:value_end],
                after=source[value_end:end],
                key=key,
                value=value,
            )
        )
        start = end + 1
    return entries


def _past_space(source: str, position: int) -> int:
    match = _SPACE.match(source, position)
    return match.end() if match else position
