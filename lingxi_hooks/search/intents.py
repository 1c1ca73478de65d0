"""Recall for planning and for challenging a plan.

A model judges the result, so it is wider than a brief.
"""

import re
from typing import Any, Literal

from lingxi_hooks.search.index import Rule
from lingxi_hooks.search.rank import Match

Intent = Literal["turn", "task", "vet"]

_FLOOR, _MOST, _FAVOUR = 0.045, 8, 2.5
# Per intent: the kinds and content types that it favours, and the words that mark such a note.
_FAVOURED = {
    "task": (
        {"constraint", "preference", "decision", "business", "domain"},
        r"(?i)boundar|contract|compatib|interface|roll ?back|revers|回滚|兼容|边界",
    ),
    "vet": (
        {"anti_pattern", "review_tendency", "troubleshooting"},
        r"(?i)\brisk|incident|outage|\bbroke|\bonce\b|\bburned|事故|风险",
    ),
}


def choose(matches: list[Match], intent: str) -> list[Match]:
    kinds, signs = _FAVOURED[intent]

    def odds(match: Match) -> float:
        rule = match.rule
        plain = match.score / (1.001 - match.score)
        if rule.kind in kinds or rule.content_type in kinds or re.search(signs, rule.text):
            return plain * _FAVOUR
        return plain

    likely = [match for match in matches if odds(match) >= _FLOOR]
    return sorted(likely, key=odds, reverse=True)[:_MOST]


def describe(rule: Rule) -> dict[str, Any]:
    return {"id": rule.id, "one_liner": rule.text, "scope": rule.scope, "kind": rule.kind}
