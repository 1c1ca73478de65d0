"""Vetting a check's regular expression, and finding text without which it cannot match."""

import re
import warnings
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.posix import TimeLimit

_LONGEST = 500
_PUMPED, _PROBE_SECONDS = 250, 0.04
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
_OF_CATEGORY = {"CATEGORY_DIGIT": "1", "CATEGORY_SPACE": " ", "CATEGORY_NOT_WORD": "-"}

Tree = list[tuple[Any, Any]]


def vet(pattern: str) -> list[str]:
    """Lower-case strings of which every match holds one. Raises if the pattern is invalid or can run away."""
    if len(pattern) > _LONGEST:
        raise LingxiError(f"the pattern is longer than {_LONGEST} characters")
    if "\b" in pattern:
        raise LingxiError("the pattern holds a backspace; in double quotes, write `\\\\b`")
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled, tree = re.compile(pattern), list(_parser.parse(pattern))
        with TimeLimit(_PROBE_SECONDS):
            matches_anything = compiled.search("") and compiled.search("a")
            for probe in _probes(tree, ""):
                compiled.search(probe)
    except (re.error, OverflowError, RecursionError) as error:
        raise LingxiError(f"the pattern is not a valid regular expression ({error})") from None
    except TimeoutError:
        raise LingxiError(
            "the pattern can take very long to fail; do not nest or chain repetitions"
        ) from None
    if matches_anything:
        raise LingxiError("the pattern matches every line")
    return _required(tree) or [""]


def _inner(operation: str, value: Any) -> list[Tree]:
    if operation == "BRANCH":
        return [list(branch) for branch in value[1]]
    if operation in (*_REPEATS, "SUBPATTERN", "ASSERT", "ASSERT_NOT"):
        return [list(value[-1])]
    return [list(value)] if operation == "ATOMIC_GROUP" else []


def _required(tree: Tree) -> list[str]:
    choices, run = [], ""
    end: Tree = [("END", None)]
    for code, value in tree + end:
        if (operation := str(code)) == "LITERAL":
            run += chr(value).lower()
            continue
        choices.append([run])
        run = ""
        if operation != "ASSERT_NOT" and not (operation in _REPEATS and value[0] == 0):
            choices.append(
                [text for inner in _inner(operation, value) for text in _required(inner) or [""]]
            )
    return max(
        (texts for texts in choices if texts and all(texts)),
        key=lambda texts: min(map(len, texts)),
        default=[],
    )


def _sample(tree: Tree) -> str:
    """A short text that is likely to match."""
    text = ""
    for code, value in tree:
        operation = str(code)
        if operation == "IN":
            operation, value = str(value[0][0]), value[0][1]
        if operation in ("LITERAL", "RANGE"):
            text += chr(value if operation == "LITERAL" else value[0])
        elif operation in ("ANY", "NEGATE", "NOT_LITERAL", "CATEGORY"):
            text += _OF_CATEGORY.get(str(value), "a")
        elif not operation.startswith("ASSERT"):
            text += "".join(map(_sample, _inner(operation, value)[:1]))
    return text


def _probes(tree: Tree, before: str) -> list[str]:
    """Per repetition: a text that reaches it, feeds it, and then fails."""
    probes = []
    for at, (code, value) in enumerate(tree):
        lead = before + _sample(tree[:at])
        for inner in _inner(str(code), value):
            if str(code) in _REPEATS and value[1] > 1:
                probes.append(lead + _sample(inner)[:8] * _PUMPED + "\0")
            probes += _probes(inner, lead)
    return probes
