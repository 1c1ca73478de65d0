"""Scoring the notes against a request."""

from __future__ import annotations

import math
import re

from lingxi_hooks.recall.index import Index, Rule
from lingxi_hooks.recall.terms import Analyzer

THRESHOLD = 0.3
_CANDIDATES, _MOST_TERMS = 30, 48


class Match:
    def __init__(self, rule: Rule, score: float, signals: dict[str, float], words: list[str]) -> None:
        self.rule = rule
        self.score = score
        self.signals = signals
        self.words = words

    @property
    def reason(self) -> str:
        shared = ["its paths match"] * bool(self.signals["path"]) + ["shares " + ", ".join(self.words[:6])] * bool(
            self.words
        )
        return f"score {self.score:.2f}: " + "; ".join(shared)


def rank(index: Index, text: str, root: str, recipients: tuple[str, ...], previous: str = "") -> list[Match]:
    """The candidates, best first."""
    terms = list(dict.fromkeys(Analyzer().terms(text[:4000])))[:_MOST_TERMS]
    paths = re.findall(r"[\w.-]+(?:/[\w.-]+)+", text[:4000].replace(root + "/", ""))
    covered = {row for path in paths[:10] for row in index.covering(path)}
    matches = []
    for rule in index.among("row", {*index.search(terms, _CANDIDATES), *covered}):
        own, examples = index.db.execute("SELECT own, examples FROM search WHERE rowid = ?", (rule.row,)).fetchone()
        shared = [term for term in terms if term in {*own.split(), *examples.split()}]
        signals = {"words": len(shared) / math.sqrt(len(terms) + 8), "path": float(rule.row in covered)}
        if rule.is_for(recipients):
            matches.append(Match(rule, min(sum(signals.values()), 1), signals, shared))
    return sorted(matches, key=lambda match: -sum(match.signals.values()))


def choose(index: Index, matches: list[Match]) -> list[Match]:
    """The few that are worth the agent's attention."""
    threshold = index.settings.get("threshold", THRESHOLD)
    return [match for match in matches if match.score >= threshold][: index.settings.get("max_notes", 3)]
