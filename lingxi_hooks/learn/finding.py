"""What extraction has found, and what it has to do with all that was known."""

from typing import Literal

from pydantic import BaseModel

from lingxi_hooks.memory.note import INFERRED_THRICE
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.state.sightings import Sighting

Bearing = Literal["none", "repeats", "amends", "reverses"]
"""What something that the user said does to a note."""


class Finding(BaseModel):
    """A candidate or a sighting that code has found in the human's words."""

    scene: str
    choice: str
    rationale: str = ""
    alternatives: list[str] = []
    evidence: list[str]
    confidence: float
    is_candidate: bool = True
    """It is meant to last. Of a mere sighting, only repetition shows that."""
    is_correction: bool = True
    asks_to_remember: bool = False
    answered: bool = False

    said: list[str]
    said_at: float
    turn: str = ""
    """The id of the last turn that it quotes."""
    assistant: str = ""
    request: str
    """What the human had asked for before saying this."""
    did_before: list[str] = []
    did_after: list[str] = []
    author: str = ""
    link: str = ""
    pull_request: int = 0
    """Of a review comment."""

    @property
    def is_inferred(self) -> bool:
        return self.confidence <= INFERRED_THRICE and not self.asks_to_remember

    def sighting(self, conversation: str, provider: str) -> Sighting:
        return Sighting(
            conversation=f"pull request {self.pull_request}" if self.author else conversation,
            author=self.author,
            link=self.link,
            provider=provider,
            turn=self.turn,
            at=self.said_at,
            quotes=self.evidence,
            is_correction=self.is_correction,
            went_along=self.is_inferred,
            assistant=self.assistant,
            human="\n\n".join(self.said),
            did_before=self.did_before,
            did_after=self.did_after,
        )


class Case(BaseModel):
    """One job's findings of one thing, on their way to a note."""

    findings: list[Finding]
    line: str
    lessons: list[str] = []
    """The keys of the earlier lessons that are the same thing."""
    notes: list[str] = []
    bearing: Bearing = "none"
    basis: str = ""
    """A digest of the lessons and notes that there were when its job last looked."""
    is_compared: bool = True
    """False if it has not been set against all the notes, so that the next sweep has to."""

    is_judged: bool = False
    payload: Payload | None = None
    doubt: str = ""
    """Why only the user can make the payload active."""
    rests_on_reviews: bool = False
    """The payload was written with review comments, so the user does not stand behind it."""
    rewords: bool = False
    """The payload is to take the place of its target's wording."""
    further_targets: list[str] = []
    """The notes whose place it takes, beside its target."""

    @property
    def candidate(self) -> Finding | None:
        """The firmest, and of those the latest."""
        candidates = [finding for finding in self.findings if finding.is_candidate]
        return max(candidates, key=_firmness, default=None)

    @property
    def asks_to_remember(self) -> bool:
        return any(finding.asks_to_remember for finding in self.findings)

    @property
    def own(self) -> list[Finding]:
        """Those in the user's words."""
        return [finding for finding in self.findings if not finding.author]

    @property
    def correction(self) -> Finding | None:
        """The user's first."""
        firm = (f for f in self.own if not f.is_inferred and not f.asks_to_remember)
        return next((finding for finding in firm if finding.is_correction), None)

    @property
    def said_at(self) -> float:
        return max(finding.said_at for finding in self.findings)


def _firmness(finding: Finding) -> tuple[bool, float, float]:
    return finding.asks_to_remember, finding.confidence, finding.said_at
