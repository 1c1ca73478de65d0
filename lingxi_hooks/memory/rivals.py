"""Duplicates and contradictions that show in the words alone. The worker has a model find the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from lingxi_hooks.memory.resolve import Claim, Verdict
from lingxi_hooks.search.terms import Analyzer

_CLAUSES = re.compile(r"[,;:(，；。：]|\.(?:\s|$)|\b(?:but|because|since)\b")
_NEGATION = re.compile(
    r"(?i)\b(?:never|not|no|don['’]?t|avoid|instead of|rather than|over|stop|without)\b|不要|禁止|不能|不用|避免|别"
)
_FILLER = re.compile(r"(?i)\b(?:always|use|using|prefer|we|ever)\b|一律|必须|使用")
_NAMES_A_CHOICE = re.compile(r"(?i)^\W*(?:always |we )?(?:use|prefer)\b|\b(?:with|using|as) \S+$")
_WIDESPREAD = 50


def stance(analyzer: Analyzer, rule: str) -> tuple[list[str], list[list[str]], bool]:
    """The terms that a rule asks for, those of each thing that it rules out, and whether it names a choice."""
    asked, ruled_out = set(), []
    for clause in _CLAUSES.split(rule[:1000]):
        before, *after = (
            analyzer.terms(_FILLER.sub(" ", part)) for part in _NEGATION.split(clause)
        )
        asked |= set(before)
        ruled_out += [sorted(set(terms)) for terms in after if terms]
    return sorted(asked), ruled_out, bool(_NAMES_A_CHOICE.search(rule[:1000]))


def _terms(claim: Claim) -> set[str]:
    return {*claim.asked, *(term for terms in claim.ruled_out for term in terms)}


def pairs(claims: dict[int, Claim], changed: set[int]) -> Iterator[tuple[int, int, Verdict]]:
    """The rivals of the changed rows. Only notes that share uncommon terms are compared."""
    keys = {
        row: {*terms, " ".join(sorted(terms))}
        for row, claim in claims.items()
        if (terms := _terms(claim))
    }
    holders = defaultdict(list)
    for row, terms in keys.items():
        for term in terms:
            holders[term].append(row)
    for row in changed & keys.keys():
        shared = Counter(
            other
            for term in keys[row]
            if len(holders[term]) <= _WIDESPREAD
            for other in holders[term]
        )
        for other, _ in shared.most_common(8):
            if other != row and (verdict := compare(claims[row], claims[other])):
                yield min(row, other), max(row, other), verdict


def compare(one: Claim, other: Claim) -> Verdict | None:
    if not one.competes_with(other):
        return None
    ours, theirs = _terms(one), _terms(other)
    if ours == theirs and one.asked == other.asked:
        # The same words in another order may say the opposite: "cache before auth".
        return "duplicate" if one.rule == other.rule else "suspect"
    if _rules_out(one, other) or _rules_out(other, one):
        alike = len(ours & theirs) / len(ours | theirs)
        return "contradiction" if ours == theirs else "suspect" if alike >= 0.5 else None
    differing = ours ^ theirs
    if (
        len(ours) == len(theirs) > 1
        and len(differing) == 2
        and differing <= {*one.asked, *other.asked}
    ):
        return "suspect" if one.names_a_choice and other.names_a_choice else None
    return None


def _rules_out(one: Claim, other: Claim) -> bool:
    asked = set(other.asked)
    return bool(asked) and any(
        (set(terms) <= asked or asked <= set(terms)) and not set(terms) <= set(one.asked)
        for terms in one.ruled_out
    )
