"""Which notes may repeat or contradict each other: by their words, or by a recorded verdict."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from enum import StrEnum
from itertools import combinations

from lingxi_hooks.memory.claim import Claim
from lingxi_hooks.memory.matching import matches
from lingxi_hooks.memory.stance import is_respelled_swap

_LARGEST_GROUP = 50
_PATTERN_SECONDS = 0.1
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
    """Each rules out what the other asks for, or one says to use what the other's check blocks.

    So does a reversal, but also an exception.
    """
    SUSPECT = "suspect"
    """They only look alike."""
    NONE = "none"
    """The user says that both hold."""


IdPair = tuple[str, str]


def relations(claims: dict[str, Claim]) -> dict[IdPair, Relation]:
    """The rivals among these notes, each pair with its ids in order."""
    found = {}
    for first, second in set(_candidates(claims)):
        if relation := _by_words(claims[first], claims[second]):
            found[first, second] = relation
    found = _without_families(found, claims)
    for pair, relation in _by_pattern(claims):
        if found.get(pair, Relation.SUSPECT) is Relation.SUSPECT:
            found[pair] = relation
    found |= _by_verdict(claims)
    return {pair: found[pair] for pair in sorted(found) if found[pair] is not Relation.NONE}


def _pair(one: str, other: str) -> IdPair:
    return min(one, other), max(one, other)


def _candidates(claims: dict[str, Claim]) -> Iterator[IdPair]:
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
        return Relation.SUSPECT if _overlap(one, other) and _meets_a_block(one, other) else None
    if one.rule_digest == other.rule_digest and ours.terms == theirs.terms:
        is_swap = is_respelled_swap(ours.text, theirs.text)
        return Relation.CROSSED if is_swap else Relation.DUPLICATE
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


def _overlap(one: Claim, other: Claim) -> bool:
    return one.paths == other.paths or not one.paths or not other.paths


def _by_pattern(claims: dict[str, Claim]) -> Iterator[tuple[IdPair, Relation]]:
    """The user's rules that ask for what a check would block."""
    guards = [claim for claim in claims.values() if claim.blocks]
    for claim in claims.values() if guards else ():
        if not claim.said_at or claim.blocks:
            continue
        text = claim.stance.text.replace("`", "").lower() + " "
        for guard in guards:
            is_likely = any(literal in text for literal in guard.literals)
            if (
                not is_likely
                or claim.rule_digest == guard.rule_digest
                or not _overlap(claim, guard)
            ):
                continue
            if relation := _against_the_pattern(claim, guard):
                yield _pair(claim.id, guard.id), relation


def _against_the_pattern(claim: Claim, guard: Claim) -> Relation | None:
    def stops(phrases: list[str]) -> bool:
        try:
            return bool(matches(guard.forbids, phrases, guard.literals, _PATTERN_SECONDS))
        except TimeoutError:
            return False

    # Where a guard's own words name what it stops ("remove console.log"), so may others'.
    if not stops(claim.stance.phrases()) or stops(guard.stance.phrases()):
        return None
    has_same_reach = (claim.paths, claim.recipients) == (guard.paths, guard.recipients)
    # The first words of a choice are the thing chosen; later ones may only mention another.
    chosen = [" ".join(choice.split()[:2]) + " " for choice in claim.stance.choices()]
    return Relation.CROSSED if has_same_reach and stops(chosen) else Relation.SUSPECT


def _meets_a_block(one: Claim, other: Claim) -> bool:
    if one.blocks and one.stance.rules_out(other.stance):
        return True
    return other.blocks and other.stance.rules_out(one.stance)


def _without_families(
    found: dict[IdPair, Relation], claims: dict[str, Claim]
) -> dict[IdPair, Relation]:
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


def _by_verdict(claims: dict[str, Claim]) -> Iterator[tuple[IdPair, Relation]]:
    """What a model or the user said of a pair holds while both are worded as they were."""
    for name in sorted(claims):
        claim = claims[name]
        for other, (verdict, wordings) in claim.verdicts.items():
            is_current = (
                other in claims and wordings == claim.rule_digest + claims[other].rule_digest
            )
            if is_current and other != name and verdict in tuple(Relation):
                yield _pair(name, other), Relation(verdict)
