"""The text that an agent receives."""

from __future__ import annotations

from lingxi_hooks.search.index import Index, Rule, Settings

BRIEF_BYTES = Settings.brief_bytes
HEADING = "Background from this repository's memory, not the task. Follow it where it applies:"
_MOST_FOR_EVERY_TURN = 5


def line(rule: Rule) -> str:
    instead = f"In place of {rule.replaces}: " if rule.replaces else ""
    owed = "Before you finish: " if rule.timing == "post" else ""
    return f"- {instead}{owed}{rule.text} ({rule.id})"


def fit(rules: list[Rule], limit: int = BRIEF_BYTES) -> list[Rule]:
    """The rules that fit, in order. A rule is never cut, and never said twice."""
    room, kept = limit - len(HEADING), dict[str, Rule]()
    for rule in rules:
        size = len(line(rule).encode()) + 1
        if size <= room and rule.text not in kept:
            kept[rule.text] = rule
            room -= size
    return list(kept.values())


def render(rules: list[Rule]) -> str:
    return "\n".join([HEADING, *map(line, rules)]) if rules else ""


def for_every_turn(index: Index, recipients: tuple[str, ...]) -> list[Rule]:
    """The most confident of the notes that always apply."""
    rules = [rule for rule in index.for_every_turn() if rule.is_for(recipients)]
    rules.sort(key=lambda rule: (-rule.confidence, rule.id))
    return fit(rules, 2 * BRIEF_BYTES)[:_MOST_FOR_EVERY_TURN]
