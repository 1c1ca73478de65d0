"""Recall for planning and for challenging a plan. A model judges the result, so it is wider than a brief."""

import re
from typing import Any, Literal

from lingxi_hooks.search.index import Rule
from lingxi_hooks.search.rank import Match

Intent = Literal["turn", "task", "vet"]

_FLOOR, _MOST, _FAVOUR = 0.06, 8, 2.5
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
        favoured = kinds & {match.rule.kind, match.rule.content_type} or re.search(
            signs, match.rule.text
        )
        return match.score / (1.001 - match.score) * (_FAVOUR if favoured else 1)

    return sorted((match for match in matches if odds(match) >= _FLOOR), key=odds, reverse=True)[
        :_MOST
    ]


def describe(rule: Rule) -> dict[str, Any]:
    return {"id": rule.id, "one_liner": rule.text, "scope": rule.scope, "kind": rule.kind}
