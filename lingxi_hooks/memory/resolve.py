"""Each note's state, and each pair of rivals' winner. Everything else only reads the result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lingxi_hooks.memory.claim import Claim
from lingxi_hooks.memory.note import INFERRED_THRICE, Note
from lingxi_hooks.memory.rivals import IdPair, Relation, relations
from lingxi_hooks.memory.states import State


class Rivalry(NamedTuple):
    """Two notes to put to the user."""

    note: str
    """The one that lost or, where neither did, the one that came on top of the other."""
    other: str
    relation: Relation
    is_decided: bool


class Resolution(NamedTuple):
    states: dict[str, State]
    rivalries: list[Rivalry]
    replaced: dict[str, str]
    """For a note that was superseded or outranked: the live one that has taken its place."""


def resolve(notes: Iterable[Claim]) -> Resolution:
    """A pure function, which the order of the notes does not change."""
    claims = {claim.id: claim for claim in sorted(notes, key=lambda claim: claim.id)}
    states = {name: own_state(claim) for name, claim in claims.items()}
    superseded = list(_supersessions(claims, states))
    for old, _ in superseded:
        if states[old] is not State.ARCHIVED:
            states[old] = State.SUPERSEDED

    contenders = {name: claims[name] for name, state in states.items() if state is State.LIVE}
    pairs = relations(contenders)
    outranked = _outranked(contenders, pairs)
    states |= dict.fromkeys(outranked, State.OUTRANKED)
    duplicates = _duplicates({n: c for n, c in contenders.items() if n not in outranked}, pairs)
    states |= dict.fromkeys(duplicates, State.DUPLICATE)

    rivalries = list(_rivalries(claims, pairs, outranked | duplicates))
    replaced = {old: new for old, new in [*superseded, *outranked.items()] if states[new].guards}
    return Resolution(states, rivalries, replaced)


def own_state(note: Claim | Note) -> State:
    """The state that a note would have with no other beside it."""
    if note.status != "active":
        return State(note.status)
    if note.scope == "inbox":
        return State.WAITING
    return State.LIVE if note.confidence > INFERRED_THRICE else State.UNSURE


def _precedence(claim: Claim) -> tuple[float, bool, float, float, bool, str]:
    """The user's latest word; then what is theirs; then confidence; then the newer."""
    return (
        claim.said_at,
        claim.is_private,
        claim.confidence,
        claim.updated,
        claim.is_stated,
        claim.id,
    )


def _supersessions(claims: dict[str, Claim], states: dict[str, State]) -> Iterator[IdPair]:
    """Each note that a live one supersedes, with that one."""
    # Of several files with one id, one that is marked as superseded is the one that was meant.
    meant = {claim.shared_id for claim in claims.values() if claim.status == "superseded"}
    for new in claims.values():
        if states[new.id] is not State.LIVE:
            continue
        for old in filter(None, map(claims.get, new.supersedes)):
            is_mutual = new.id in old.supersedes and states[old.id] is State.LIVE
            if _reaches(new, old) and not is_mutual and old.id not in meant:
                yield old.id, new.id


def _reaches(new: Claim, old: Claim) -> bool:
    if new.is_foreign:
        return not old.is_private
    return old.scope == "personal" or not new.is_from_elsewhere


def _may_outrank(winner: Claim, loser: Claim, relation: Relation) -> bool:
    if winner.is_foreign and loser.scope == "personal":
        return False
    if loser.blocks:  # only the user's own act weakens a blocking check
        is_later_act = winner.is_own_act and winner.acted_at >= loser.acted_at
        return is_later_act and relation is Relation.OPPOSITE
    if relation is Relation.CROSSED:  # or the agent would be told one and blocked by the other
        return winner.blocks
    return relation in (Relation.OPPOSITE, Relation.CONTRADICTION)


def _outranked(claims: dict[str, Claim], pairs: dict[IdPair, Relation]) -> dict[str, str]:
    """Each note that loses to a rival, with that rival, which itself loses to none."""
    winners = defaultdict(list)
    held_back = set()
    for pair, relation in pairs.items():
        weaker, stronger = sorted(map(claims.__getitem__, pair), key=_precedence)
        if _may_outrank(stronger, weaker, relation):
            winners[weaker.id].append(stronger.id)
        elif weaker.blocks and _may_outrank(weaker, stronger, relation):
            winners[stronger.id].append(weaker.id)
            held_back.add(stronger.id)

    # The strongest are settled first, and those that a weaker note's check holds back, last.
    order = sorted(winners, key=lambda n: (n not in held_back, _precedence(claims[n])))
    unsettled, outranked = set(winners), dict[str, str]()
    for name in reversed(order):
        unsettled.remove(name)
        for winner in winners[name]:
            if winner not in unsettled and winner not in outranked:
                outranked.setdefault(name, winner)
    return outranked


def _duplicates(claims: dict[str, Claim], pairs: dict[IdPair, Relation]) -> dict[str, str]:
    """Each note that a live one says already, with that one."""
    twins = defaultdict(list)
    for (first, second), relation in pairs.items():
        if relation is Relation.DUPLICATE and first in claims and second in claims:
            twins[first].append(second)
            twins[second].append(first)

    duplicates: dict[str, str] = {}
    live = set()
    for name in sorted(twins, key=lambda n: (claims[n].always, _precedence(claims[n])))[::-1]:
        covering = [
            twin for twin in twins[name] if twin in live and _covers(claims[twin], claims[name])
        ]
        if covering:
            duplicates[name] = covering[0]
        else:
            live.add(name)
    return duplicates


def _covers(one: Claim, other: Claim) -> bool:
    """Whether it arrives wherever the other would. A model's verdict does not see to that."""
    return (one.paths, one.recipients) == (other.paths, other.recipients)


def _rivalries(
    claims: dict[str, Claim], pairs: dict[IdPair, Relation], lost_to: dict[str, str]
) -> Iterator[Rivalry]:
    for (first, second), relation in pairs.items():
        if lost_to.get(first) == second:
            yield Rivalry(first, second, relation, is_decided=True)
        elif lost_to.get(second) == first:
            yield Rivalry(second, first, relation, is_decided=True)
        elif first not in lost_to and second not in lost_to:
            weaker, stronger = sorted((claims[first], claims[second]), key=_precedence)
            yield Rivalry(stronger.id, weaker.id, relation, is_decided=False)
