"""Scoring notes against a request: FTS5 finds candidates, and a logistic model weighs them.

A score estimates how likely the note is to matter. `python -m benchmarks.fit` makes the weights.
"""

from __future__ import annotations

import math

from lingxi_hooks.search import turn, weights
from lingxi_hooks.search.index import Index, Rule
from lingxi_hooks.search.query import USUAL_SIZE, Query
from lingxi_hooks.search.terms import Analyzer

SHORTLIST = 20
_CANDIDATES = 24
_OWN_WEIGHT, _HALF_SATURATED = 1.5, 1.0
_ENOUGH_EXAMPLES = 9
_SURE = 0.6
_EXAMPLE = 0.9
"""The least score of a note whose example the request is."""
_FIRST_NOTES, _IN_DOUBT, _FAR_BEHIND = 0.11, 1.3, 0.8


class Match:
    def __init__(self, rule: Rule, query: Query, own: str, examples: str) -> None:
        self.rule = rule
        example_count = examples.count("\n") + 1
        self.model = "with_examples" if example_count >= _ENOUGH_EXAMPLES else "without_examples"
        self.score = 0.0
        self._is_asked = query.asks
        stated, shown = own.split(), examples.split()
        held, shares = {*stated, *shown}, {}
        for term in held.intersection(query.weights):
            count = _OWN_WEIGHT * stated.count(term) + shown.count(term)
            shares[term] = query.weights[term] * count / (count + _HALF_SATURATED)
        self.words = sorted(shares, key=lambda term: (-shares[term], term))
        self.overlap = sum(shares.values())
        phrases = 0
        if len(shares) > 1 and (pairs := list(filter(held.issuperset, query.pairs))):
            text = f" {own}\n{examples} ".replace("\n", " \n ")
            phrases = len([pair for pair in pairs if f" {' '.join(pair)} " in text])
        in_own = sum(query.weights[term] for term in shares if term in stated)
        # "Test" and "commit" turn up in the examples of notes that are about something else.
        in_passing = sum(shares.get(term, 0) for term in query.shop_talk if term not in stated)
        scale = math.sqrt(len(query.weights) + 3)
        on_path, is_placed = rule.row in query.covered, rule.row in query.placed
        self.signals = {
            "coverage": self.overlap / query.length,
            "density": self.overlap / scale,
            "shop_talk": in_passing / scale,
            "own_words": in_own / query.length,
            "phrases": math.log1p(phrases),
            "example": float(rule.row in query.example_of),
            # The files in a traceback say nothing, unlike one that the user names.
            "path": float(is_placed and not query.has_paste),
            "other_path": float(bool(rule.paths) and not on_path and query.names_a_folder),
        }
        if self.model == "without_examples":
            self.signals["note_size"] = math.log1p(len(stated) + len(shown))

    def threshold(self, thresholds: dict[str, float]) -> float:
        """Lower for someone's first few notes: little can go wrong, and no example helps yet.

        Higher for a question, which more often discusses the work than asks for some, and for
        a note that shares much less than the best one does.
        """
        is_new_store = self.signals["small_store"] > math.log(USUAL_SIZE / 6)
        if is_new_store and self.model == "without_examples":
            return _FIRST_NOTES
        is_doubtful = self._is_asked or self.signals["lead"] < _FAR_BEHIND
        return thresholds[self.model] * (_IN_DOUBT if is_doubtful else 1)

    def score_by(self, models: dict[str, dict[str, float]]) -> float:
        model = models[self.model]
        total = model["bias"]
        for name, value in self.signals.items():
            total += model.get(name, 0) * value
        score = 1 / (1 + math.exp(-total))
        return _EXAMPLE + (1 - _EXAMPLE) * score if self.signals["example"] else score

    @property
    def reason(self) -> str:
        parts = []
        if self.signals["example"]:
            parts.append("the request is one of its examples")
        if self.signals["path"]:
            parts.append("its paths match")
        if self.words:
            parts.append("it shares " + ", ".join(self.words[:6]))
        return f"score {self.score:.2f}: " + "; ".join(parts)


def rank(
    index: Index, text: str, root: str, recipients: tuple[str, ...], previous: str = ""
) -> list[Match]:
    """The candidates, best first, each scored by the reading of the request that suits it best."""
    analyzer, best = Analyzer(), dict[str, Match]()
    for reading in turn.readings(text, previous):
        for match in candidates(index, Query(index, analyzer, reading, root), recipients):
            if match.rule.id not in best or match.score > best[match.rule.id].score:
                best[match.rule.id] = match
    return sorted(
        best.values(), key=lambda match: (-match.score, -match.rule.confidence, match.rule.id)
    )


def candidates(index: Index, query: Query, recipients: tuple[str, ...]) -> list[Match]:
    rows = {*index.search(query.searched, _CANDIDATES), *sorted(query.covered)[:_CANDIDATES]}
    rows.update(sorted(query.example_of)[:_CANDIDATES])
    matches = []
    for rule, own, examples in index.with_terms(rows):
        if rule.is_for(recipients):
            matches.append(Match(rule, query, own, examples))
    overlaps = sorted((match.overlap for match in matches), reverse=True)
    scale = math.log(max(index.summary.size, 1) / USUAL_SIZE)
    shared = {
        "rivals": sum(overlaps[1:6]) / 5,
        "length": math.log1p(len(query.weights)),
        "small_store": max(-scale, 0),
        "large_store": min(max(scale, 0), 3),
    }
    for match in matches:
        match.signals |= {"lead": match.overlap / (overlaps[0] or 1), **shared}
        match.score = match.score_by(weights.WEIGHTS)
    return matches


def choose(index: Index, matches: list[Match], *, judged: bool = False) -> list[Match]:
    """The few that are worth the agent's attention; often none."""
    settings = index.settings
    # Where a model will judge the doubtful ones, only the sure ones go ahead.
    threshold = settings.threshold or (_SURE if judged else None)
    good = [
        match
        for match in matches
        if match.score >= (threshold or match.threshold(weights.THRESHOLDS))
    ]
    return good[: settings.max_notes]


def shortlist(index: Index, matches: list[Match], recipients: tuple[str, ...]) -> list[Rule]:
    """For a model, which needs no shared word: the best matches, filled up with other notes."""
    rules = {match.rule.id: match.rule for match in matches[:SHORTLIST]}
    for rule in index.any_others(2 * SHORTLIST):
        if len(rules) < SHORTLIST and rule.is_for(recipients):
            rules.setdefault(rule.id, rule)
    return list(rules.values())
