"""Which notes stand, seen all together."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from lingxi_hooks.memory.note import INFERRED_THRICE, Note
from lingxi_hooks.place import FOLDERS, TRACKED, digest
from lingxi_hooks.text import epoch, wording

Verdict = Literal["duplicate", "contradiction", "suspect", "none"]
Pairs = dict[tuple[int, int], str]

_MOST_SUSPECTS = 2
"""More look-alikes than this are a family of rules, not rivals."""


class Claim(NamedTuple):
    """What is needed of a note to weigh it against the others."""

    id: str
    scope: str
    status: str
    confidence: float
    supersedes: list[str]
    updated: float
    stated: bool
    own: bool
    """This user said it."""
    paths: list[str]
    recipients: list[str]
    rule: str
    """A digest of its wording."""
    verdicts: dict[str, list[str]]
    asked: list[str]
    ruled_out: list[list[str]]
    names_a_choice: bool

    @classmethod
    def of(cls, note: Note, stance: tuple[list[str], list[list[str]], bool]) -> "Claim":
        stated = bool(note.evidence) or note.source != "heartbeat"
        facts = (
            note.id,
            note.scope,
            note.status,
            note.confidence,
            note.supersedes,
            epoch(note.updated_at),
            stated,
        )
        return cls(
            *facts,
            bool(note.overlay.said_at),
            sorted(note.paths),
            sorted(note.recipients),
            rule_digest(note),
            note.overlay.verdicts,
            *stance,
        )

    @property
    def precedence(self) -> tuple[float, float, bool]:
        return self.confidence, self.updated, self.stated

    def competes_with(self, other: "Claim") -> bool:
        """A narrower rule is an exception, not a rival."""
        return self.id != other.id and (self.paths, self.recipients) == (
            other.paths,
            other.recipients,
        )


def rule_digest(note: Note) -> str:
    return digest(wording(note.one_liner))


def settle(claims: dict[int, Claim], found: Pairs) -> tuple[dict[int, str], Pairs]:
    """Per note, "live" if it may be delivered, else why not; and the pairs of rivals among those in force."""
    first: dict[str, int] = {}
    for row in sorted(claims, key=lambda row: FOLDERS.index(claims[row].scope)):
        first.setdefault(claims[row].id, row)
    states = {
        row: _own_state(claim) if first[claim.id] == row else "copy"
        for row, claim in claims.items()
    }
    for claim in [claims[row] for row, state in states.items() if state == "live"]:
        for row in filter(None, map(first.get, claim.supersedes)):
            if (
                _may_silence(claim, claims[row])
                and claims[row].status == "active"
                and claim.id not in claims[row].supersedes
            ):
                states[row] = "superseded"
    rivals = _rivals(claims, found, first, states)
    for pair, verdict in rivals.items():
        loser, winner = sorted(pair, key=lambda row: (claims[row].precedence, claims[row].id))
        decided = verdict == "duplicate" or claims[loser].precedence < claims[winner].precedence
        if verdict != "suspect" and decided and _may_silence(claims[winner], claims[loser]):
            states[loser] = "outranked"
    return states, rivals


def _own_state(claim: Claim) -> str:
    if claim.status != "active":
        return claim.status
    if claim.scope == "inbox":
        return "waiting"
    return "live" if claim.confidence > INFERRED_THRICE else "unsure"


def _may_silence(claim: Claim, other: Claim) -> bool:
    """A clone may not switch off the user's own notes."""
    return claim.own or claim.scope not in TRACKED or other.scope != "personal"


def _rivals(
    claims: dict[int, Claim], found: Pairs, first: dict[str, int], states: dict[int, str]
) -> Pairs:
    pairs = {pair: verdict for pair, verdict in found.items() if _both_live(pair, states)}
    suspects = Counter(
        row for pair, verdict in pairs.items() if verdict == "suspect" for row in pair
    )
    pairs = {
        p: v
        for p, v in pairs.items()
        if v != "suspect" or max(map(suspects.__getitem__, p)) <= _MOST_SUSPECTS
    }
    # What a model or the user said of a pair holds for as long as both are worded as they were.
    for row, claim in claims.items():
        for name, (verdict, rules) in claim.verdicts.items():
            if (other := first.get(name)) and rules == claim.rule + claims[other].rule:
                pairs[min(row, other), max(row, other)] = verdict
    return {
        pair: verdict
        for pair, verdict in pairs.items()
        if verdict != "none" and _both_live(pair, states)
    }


def _both_live(pair: Iterable[int], states: dict[int, str]) -> bool:
    return all(states[row] == "live" for row in pair)
