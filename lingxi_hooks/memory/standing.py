"""Which notes stand, seen all together."""

from collections.abc import Sequence
from typing import NamedTuple

from lingxi_hooks.memory.note import INFERRED_THRICE, Note
from lingxi_hooks.place import FOLDERS, TRACKED


class Claim(NamedTuple):
    """What is needed of a note to weigh it against the others."""

    id: str
    scope: str
    status: str
    confidence: float
    supersedes: list[str]

    @classmethod
    def of(cls, note: Note) -> "Claim":
        return cls(note.id, note.scope, note.status, note.confidence, note.supersedes)


def states(claims: Sequence[Claim]) -> list[str]:
    """Per note: "live" if it may be delivered, else why not."""
    first: dict[str, Claim] = {}
    for claim in sorted(claims, key=lambda claim: FOLDERS.index(claim.scope)):
        first.setdefault(claim.id, claim)
    result = {name: _own_state(claim) for name, claim in first.items()}
    for claim in [first[name] for name, state in result.items() if state == "live"]:
        for old in filter(None, map(first.get, claim.supersedes)):
            # A clone may not switch off the user's own notes.
            allowed = claim.scope not in TRACKED or old.scope != "personal"
            if allowed and old.status == "active" and claim.id not in old.supersedes:
                result[old.id] = "superseded"
    return [result[claim.id] if first[claim.id] is claim else "copy" for claim in claims]


def _own_state(claim: Claim) -> str:
    if claim.status != "active":
        return claim.status
    if claim.scope == "inbox":
        return "waiting"
    return "live" if claim.confidence > INFERRED_THRICE else "unsure"
