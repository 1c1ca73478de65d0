"""A note's check. It is a pattern, never a program."""

from dataclasses import dataclass
from typing import Any

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.matching import matches, pieces, word_of
from lingxi_hooks.memory.patterns import required_literals

_KEYS = ("target", "forbid", "mode", "require_command", "require_edit")


@dataclass
class Check:
    target: str
    """edit or command; finish for a command that must have run; on_ and the kind of a trigger."""
    pattern: str
    mode: str
    literals: list[str]

    def prefilter(self) -> list[str]:
        """Texts of which one stands in all that it could match, before any parsing."""
        if self.target in ("command", "finish", "on_command"):
            return list(dict.fromkeys(map(word_of, self.literals)))
        return self.literals


def compile_check(keys: dict[str, Any]) -> list[Check]:
    target, mode = keys.get("target", "edit").lower(), keys.get("mode", "warn").lower()
    if unknown := [key for key in keys if key not in _KEYS]:
        raise LingxiError(f"`{unknown[0]}` is none of {', '.join(_KEYS)}")
    if target not in ("edit", "command") or mode not in ("warn", "block"):
        raise LingxiError("`target` must be edit or command, and `mode` warn or block")
    patterns = {target: keys.get("forbid"), "finish": keys.get("require_command")}
    required_edits = compile_globs(keys.get("require_edit", []))
    if keys and not any(patterns.values()) and not required_edits:
        raise LingxiError("it needs `forbid`, `require_command` or `require_edit`")
    return [
        Check(name, pattern, mode, required_literals(pattern))
        for name, pattern in patterns.items()
        if pattern
    ]


def _stops(check: Check, example: str) -> bool:
    found = bool(matches(check.pattern, pieces(check.target, example), [""], 1))
    return not found if check.target == "finish" else found


def verify(check: Check, violating: str, passing: str) -> None:
    """Raises unless the check tells the two examples apart."""
    if violating and not _stops(check, violating):
        raise LingxiError("it lets the `violating` example through")
    if passing and _stops(check, passing):
        raise LingxiError("it stops the `passing` example")
