"""The text that an agent receives."""

from __future__ import annotations

from lingxi_hooks.search.index import Index, Rule

MOST_NOTES, BRIEF_BYTES = 3, 1200
HEADING = "Background from this repository's memory, not the task. Follow it where it applies:"


def line(rule: Rule) -> str:
    owed = "Before you finish: " if rule.timing == "post" else ""
    return f"- {owed}{rule.text} ({rule.id})"


def fit(rules: list[Rule], limit: int = BRIEF_BYTES) -> list[Rule]:
    """The rules that fit, in order. A rule is never cut, and never stands beside a rival."""
    room, kept = limit - len(HEADING), list[Rule]()
    for rule in rules:
        has_rival = any(other.id in rule.rivals for other in kept)
        if (size := len(line(rule).encode()) + 1) <= room and not has_rival:
            kept.append(rule)
            room -= size
    return kept


def render(rules: list[Rule]) -> str:
    return "\n".join([HEADING, *map(line, rules)]) if rules else ""


def standing(index: Index, recipients: tuple[str, ...]) -> list[Rule]:
    """The five most confident notes that bear on every turn."""
    rules = [rule for rule in index.rules("always") if rule.is_for(recipients)]
    return fit(sorted(rules, key=lambda rule: (-rule.confidence, rule.id)), 2 * BRIEF_BYTES)[:5]
