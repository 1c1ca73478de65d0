"""Which notes may repeat or contradict each other: by their words, or by a recorded verdict."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from enum import StrEnum
from itertools import combinations

from lingxi_hooks.memory.claim import Claim

_LARGEST_GROUP = 50
_MOST_LOOK_ALIKES = 2
"""A note with more belongs to a family of rules."""


class Relation(StrEnum):
    DUPLICATE = "duplicate"
    """The same words, or a model says that they mean the same."""
    OPPOSITE = "opposite"
    """The same sentence, negated or changed round."""
    CONTRADICTION = "contradiction"
    """A model says that nobody could follow both."""
    CROSSED = "crossed"
    """Each rules out what the other asks for, as a reversal does, but also an exception."""
    SUSPECT = "suspect"
    """They only look alike."""
    NONE = "none"
    """The user says that both hold."""


Pair = tuple[str, str]


def relations(claims: dict[str, Claim]) -> dict[Pair, Relation]:
    """The rivals among these notes, each pair with its ids in order."""
    found = {}
    for first, second in set(_candidates(claims)):
        if relation := _by_words(claims[first], claims[second]):
            found[first, second] = relation
    found = _without_families(found, claims) | dict(_by_verdict(claims))
    return {pair: found[pair] for pair in sorted(found) if found[pair] is not Relation.NONE}


def _pair(one: str, other: str) -> Pair:
    return min(one, other), max(one, other)


def _candidates(claims: dict[str, Claim]) -> Iterator[Pair]:
    """The pairs that are worth comparing, found without trying all."""
    groups: dict[Hashable, list[str]] = defaultdict(list)
    askers: dict[str, set[str]] = defaultdict(set)
    for claim in claims.values():
        terms = claim.stance.terms
        keys: list[Hashable] = [claim.rule_digest, terms]
        if claim.stance.names_a_choice:
            keys += [("all but one", terms - {term}) for term in claim.stance.asked]
        for key in filter(None, keys):
            groups[key].append(claim.id)
        for term in claim.stance.asked:
            askers[term].add(claim.id)
    for members in groups.values():
        if 1 < len(members) <= _LARGEST_GROUP:
            yield from combinations(sorted(members), 2)
    for claim in claims.values():
        for ruled_out in claim.stance.ruled_out:
            for other in _asking_for(ruled_out, askers, claims):
                if other != claim.id:
                    yield _pair(claim.id, other)


def _asking_for(
    terms: list[str], askers: dict[str, set[str]], claims: dict[str, Claim]
) -> set[str]:
    """The notes that ask for all of the terms, or for nothing but some of them."""
    each = sorted((askers.get(term, set()) for term in terms), key=len)
    all_of_them = set.intersection(*each)
    found = all_of_them if len(all_of_them) <= _LARGEST_GROUP else set()
    allowed = set(terms)
    for names in each:
        if len(names) <= _LARGEST_GROUP:
            found |= {name for name in names if allowed.issuperset(claims[name].stance.asked)}
    return found


def _by_words(one: Claim, other: Claim) -> Relation | None:
    ours, theirs = one.stance, other.stance
    if one.recipients != other.recipients:
        return None
    if one.paths != other.paths:
        # A narrower rule is an exception, but a blocking check knows of none.
        overlap = not one.paths or not other.paths
        return Relation.SUSPECT if overlap and _meets_a_block(one, other) else None
    if one.rule_digest == other.rule_digest:
        return Relation.DUPLICATE
    if ours.is_opposite_of(theirs):
        return Relation.OPPOSITE
    if ours.rules_out(theirs) and theirs.rules_out(ours):
        return Relation.CROSSED
    likeness = len(ours.terms & theirs.terms) / (len(ours.terms | theirs.terms) or 1)
    is_at_odds = likeness >= 0.5 and (ours.rules_out(theirs) or theirs.rules_out(ours))
    # The same words in another order may say the opposite: "cache before auth".
    if likeness == 1 or is_at_odds or ours.differs_in_one_choice(theirs):
        return Relation.SUSPECT
    return Relation.SUSPECT if _meets_a_block(one, other) else None


def _meets_a_block(one: Claim, other: Claim) -> bool:
    if one.blocks and one.stance.rules_out(other.stance):
        return True
    return other.blocks and other.stance.rules_out(one.stance)


def _without_families(
    found: dict[Pair, Relation], claims: dict[str, Claim]
) -> dict[Pair, Relation]:
    look_alikes = [
        (first, second)
        for (first, second), relation in found.items()
        if relation is Relation.SUSPECT and not _meets_a_block(claims[first], claims[second])
    ]
    counts = Counter(name for pair in look_alikes for name in pair)
    family = {
        pair for pair in look_alikes if max(map(counts.__getitem__, pair)) > _MOST_LOOK_ALIKES
    }
    return {pair: relation for pair, relation in found.items() if pair not in family}


def _by_verdict(claims: dict[str, Claim]) -> Iterator[tuple[Pair, Relation]]:
    """What a model or the user said of a pair holds while both are worded as they were."""
    for name in sorted(claims):
        claim = claims[name]
        for other, (verdict, wordings) in claim.verdicts.items():
            is_current = (
                other in claims and wordings == claim.rule_digest + claims[other].rule_digest
            )
            if is_current and other != name and verdict in tuple(Relation):
                yield _pair(name, other), Relation(verdict)
