"""The front matter's keys, read as people type them."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.note import ID_PATTERN
from lingxi_hooks.text import epoch, one_line, timestamp

CONTENT_TYPE_ALIASES = {
    "decision_experience": "decision",
    "domain_knowledge": "domain",
    "product_knowledge": "business",
    "org_experience": "organization",
    "anti_pattern_signal": "pattern",
}
_CONFIDENCE_WORDS = {"high": 0.95, "medium": 0.85, "low": 0.5}
_TRUTH = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


def key_name(key: object) -> str:
    return re.sub(r"[\s-]+", "_", str(key).strip().lower())


def _text(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, list | dict):
        raise ValueError("must be one value")
    return one_line(str(value))


def _texts(value: Any) -> list[str]:
    texts = []
    items = value if isinstance(value, list) else [value]
    for item in items:
        if isinstance(item, dict):  # to YAML, "- Reviewing: anything" is a mapping
            texts += [f"{_text(key)}: {_text(rest or '')}".strip() for key, rest in item.items()]
        elif item is not None:
            texts.append(_text(item))
    return [text for text in texts if text]


def words(value: Any) -> list[str]:
    """A list, or one value with commas; those inside a glob's braces do not count."""
    if isinstance(value, list):
        return _texts(value)
    return _texts(re.split(r"[,，](?![^{]*\})", _text(value)))


def _recipients(value: Any) -> list[str]:
    names = [name.lower() for name in words(value)]
    return [] if {"all", "*"} & set(names) else names


def _id(value: Any) -> str:
    if not ID_PATTERN.fullmatch(text := _text(value)):
        raise ValueError("may hold only letters, digits, `-`, `_` and `.`, 64 at most")
    return text


def _one_of(*choices: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if (word := _text(value).lower()) not in choices:
            raise ValueError("must be one of " + ", ".join(choices))
        return word

    return read


def confidence(value: Any) -> float:
    text = _text(value).lower().replace(",", ".")
    if text in _CONFIDENCE_WORDS:
        return _CONFIDENCE_WORDS[text]
    if match := re.fullmatch(r"(\d*\.?\d+) ?(%?)", text):
        number = float(match[1])
        if match[2]:
            number /= 100
        if number <= 1:
            return number
    raise ValueError("must be a number from 0 to 1")


def _truth(value: Any) -> bool:
    word = _one_of(*_TRUTH)(value)
    return _TRUTH[word]


def _time(value: Any) -> str:
    text = value.isoformat() if isinstance(value, date) else _text(value)
    return timestamp(epoch(text)) if epoch(text) > 0 else text


def _content_type(value: Any) -> str:
    name = key_name(_text(value))
    return CONTENT_TYPE_ALIASES.get(name, name)


def _check(value: Any) -> dict[str, Any]:
    form = "must be `key: value` lines, such as `forbid: 'pattern'`, with the pattern quoted"
    if not isinstance(value, dict):
        raise ValueError(form)
    check: dict[str, Any] = {}
    for key, item in value.items():
        if item is None:
            continue
        if key_name(key) == "require_edit":
            check["require_edit"] = words(item)
        elif isinstance(item, list | dict):
            raise ValueError(form)
        else:
            check[key_name(key)] = str(item)
    return check


def _triggers(value: Any) -> dict[str, list[str]]:
    """A mapping, or a list of them. Anything else reads as an unknown kind, and is named later."""
    triggers: dict[str, list[str]] = {}
    for entry in value if isinstance(value, list) else [value]:
        mapping = entry if isinstance(entry, dict) else {str(entry): entry}
        for kind, given in mapping.items():
            items = given if isinstance(given, list) else [given]
            if patterns := [str(item) for item in items if item not in (None, "")]:
                triggers.setdefault(key_name(kind), []).extend(patterns)
    return triggers


# In the order in which they are written. The gist is the rule in short, and so leads.
READERS: dict[str, Callable[[Any], Any]] = {
    "gist": lambda value: " ".join(_texts(value)),
    "title": _text,
    "id": _id,
    "kind": lambda value: key_name(_text(value)),
    "content_type": _content_type,
    "category": _text,
    "source": lambda value: _text(value).lower(),
    "status": _one_of("active", "superseded", "archived"),
    "supersedes": words,
    "confidence": confidence,
    "layer": lambda value: _text(value).upper(),
    "pattern_hint": _text,
    "updated_at": _time,
    "always": _truth,
    "recipients": _recipients,
    "timing": _one_of("pre", "post", "both"),
    "when_to_load": _texts,
    "paths": words,
    "tags": words,
    "triggers": _triggers,
    "check": _check,
}


def read_keys(front: dict[Any, Any]) -> dict[str, Any]:
    values = {}
    for key, value in front.items():
        name = key_name(key)
        if name in READERS and value is not None and value != "":
            try:
                values[name] = READERS[name](value)
            except ValueError as error:
                raise LingxiError(f"its `{name}` {error}") from None
    return values
